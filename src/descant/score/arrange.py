"""Changes to a score before it is sung. Each returns a new score."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import groupby
from math import ceil

from descant.errors import DescantError
from descant.score.grid import COMMON_TIME
from descant.score.limits import (
    MAX_BARS,
    MAX_NOTES,
    MAX_SECONDS,
    check_count,
    check_pitch,
    check_tempo,
)
from descant.score.model import Bar, Line, Note, Score, TempoMap
from descant.score.splice import splice
from descant.score.values import number, quoted

MAX_LEAD_IN = 100  # bars

_RANGE = re.compile(r"(\d{1,9})?\s*(?:-|–|:|\.\.)\s*(\d{1,9})?|(\d{1,9})")


def find_lines(score: Score, part: str | int) -> list[int]:
    """The indexes of the lines that a name, a number from 1 or the start of a name means.

    "Alto" means both "Alto 1" and "Alto 2". A start that fits unlike names is refused.
    """
    wanted = " ".join(str(part).casefold().split())
    names = [" ".join(line.name.casefold().split()) for line in score.lines]
    found = (
        [at for at, name in enumerate(names) if name == wanted]
        or [at for at in range(len(names)) if str(at + 1) == wanted]
        or [at for at, name in enumerate(names) if name.startswith(wanted + " ")]
    )
    if not found and wanted:
        found = [at for at, name in enumerate(names) if name.startswith(wanted)]
        if len({names[at].split()[0] for at in found}) > 1:
            found = []
    if not found:
        parts = ", ".join(f"{at} {line.name}" for at, line in enumerate(score.lines, 1))
        raise DescantError(
            f"{score.source}: {quoted(part)} names no one part; choose by name or number: {parts}"
        )
    return found


def select_parts(score: Score, parts: str | int | Iterable[str | int]) -> Score:
    """Keep these lines, in the score's order."""
    chosen: set[int] = set()
    for part in [parts] if isinstance(parts, str | int) else parts:
        listed = all(line.name.casefold() != str(part).casefold() for line in score.lines)
        for one in str(part).split(",") if listed else [part]:
            chosen.update(find_lines(score, one))
    return replace(score, lines=tuple(score.lines[at] for at in sorted(chosen)) or score.lines)


def select_bars(score: Score, bars: str | int) -> Score:
    """Keep printed bars such as "5-12", "9-", "-8" or "1-4,9", each time that they are played."""
    numbers = _bar_numbers(score.bars)
    known = f"bars run from {min(numbers, default=0)} to {max(numbers, default=0)}"
    ranges = []
    for text in str(bars).split(","):
        found = _RANGE.fullmatch(text.strip())
        if not found:
            raise DescantError(f"--bars takes a range such as 5-12, not {quoted(bars)}")
        first = int(found[1] or found[3] or min(numbers, default=0))
        last = int(found[2] or found[3] or max(numbers, default=0))
        if not numbers or not min(numbers) <= first <= last <= max(numbers):
            raise DescantError(f"{score.source}: no bars {text.strip()}; its {known}")
        ranges.append((first, last))

    spans = []
    marked = zip(score.bars, numbers, strict=True)
    for keep, run in groupby(marked, lambda pair: any(a <= pair[1] <= b for a, b in ranges)):
        if keep:
            kept = [bar for bar, _ in run]
            spans.append((kept[0].onset, kept[-1].onset + kept[-1].length))
    result = splice(score, spans)
    if not result.lines:
        raise DescantError(f"{score.source}: nothing is sung in bars {bars}; choose others")
    return result


def repeat(score: Score, times: int) -> Score:
    check_count(times * len(_notes(score)), MAX_NOTES, "notes", score.source)
    check_count(times * len(score.bars), MAX_BARS, "bars", score.source)
    return _checked(splice(score, [(Fraction(0), _end(score))] * times))


def set_tempo(score: Score, tempo: float | Fraction | str) -> Score:
    """Open at this many quarter notes a minute, or at "80%". Later changes keep their ratio."""
    text = str(tempo).strip()
    value = number(text.removesuffix("%"), "the tempo", "--tempo")
    # Editors often open with a bar of set-up at a tempo that nobody hears.
    opening = min((n.onset for line in score.lines for n in line.notes[:1]), default=Fraction(0))
    factor = value / (100 if text.endswith("%") else score.tempo.bpm(opening))
    changes = tuple((at, bpm * factor) for at, bpm in score.tempo.changes)
    for _, bpm in changes:
        check_tempo(bpm, f"{score.source}, with --tempo {text}")
    return _checked(replace(score, tempo=TempoMap(changes)))


def transpose(score: Score, semitones: int) -> Score:
    """Move the voices and the pitched instruments together."""
    lines = tuple(_moved(line, semitones, score.source) for line in score.lines)
    instruments = tuple(
        part
        if part.drums
        else replace(
            part,
            notes=tuple(
                replace(note, pitch=note.pitch + semitones)
                for note in part.notes
                if 0 <= note.pitch + semitones <= 127
            ),
        )
        for part in score.instruments
    )
    return replace(score, lines=lines, instruments=instruments)


def shift_octave(score: Score, part: str | int, octaves: int) -> Score:
    chosen = find_lines(score, part)
    lines = tuple(
        _moved(line, 12 * octaves, score.source) if at in chosen else line
        for at, line in enumerate(score.lines)
    )
    return replace(score, lines=lines)


def lead_in(score: Score, bars: int) -> Score:
    """Put whole empty bars first. An upbeat's bar is filled out too, so the count stays steady."""
    if not 0 <= bars <= MAX_LEAD_IN:
        raise DescantError(f"--lead-in takes 0 to {MAX_LEAD_IN} bars, not {bars}")
    if not bars:
        return score
    opening = score.bars[:2] or (Bar("", Fraction(0), COMMON_TIME.length),)
    full = max(opening, key=lambda bar: bar.length)
    count_in = bars * full.length
    moved = splice(score, [(opening[0].length - full.length - count_in, _end(score))])
    added = [Bar("", index * full.length, full.length, full.beat) for index in range(bars)]
    first = [replace(bar, onset=count_in, length=full.length) for bar in moved.bars[:1]]
    return _checked(replace(moved, bars=(*added, *first, *moved.bars[1:])))


def _moved(line: Line, semitones: int, source: str) -> Line:
    for note in line.notes:
        check_pitch(note.pitch + semitones, f"{source}, {line.name}, bar {note.bar}, once moved")
    return replace(line, notes=tuple(replace(n, pitch=n.pitch + semitones) for n in line.notes))


def _notes(score: Score) -> list[Note]:
    sung = [note for line in score.lines for note in line.notes]
    return sung + [note for part in score.instruments for note in part.notes]


def _end(score: Score) -> Fraction:
    last_bar = score.bars[-1].onset + score.bars[-1].length if score.bars else Fraction(0)
    return max([last_bar, *(note.end for note in _notes(score))])


def _checked(score: Score) -> Score:
    check_count(ceil(score.tempo.seconds(_end(score))), MAX_SECONDS, "seconds", score.source)
    return score


def _bar_numbers(bars: Sequence[Bar]) -> list[int]:
    """A bar with no number, such as "X1" after a repeat in mid-bar, goes with the one before."""
    numbers: list[int] = []
    for bar in bars:
        digits = re.match(r"\d{1,9}", bar.name)
        numbers.append(int(digits[0]) if digits else numbers[-1] if numbers else 0)
    return numbers
