"""Stretches of a score, played one after another."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from descant.errors import DescantError
from descant.score.model import Line, Note, Score, TempoMap
from descant.score.pronunciation import pronounce_line
from descant.score.typed_lyrics import language_of
from descant.score.words import bare

CONTEXT = 50  # notes on each side whose words tell the language

Span = tuple[Fraction, Fraction]


def splice(score: Score, spans: Sequence[Span]) -> Score:
    """A span may start before the score does. Parts that are left with no notes are dropped."""
    sung: list[list[Note]] = [[] for _ in score.lines]
    played: list[list[Note]] = [[] for _ in score.instruments]
    changes: list[tuple[Fraction, Fraction]] = []
    bars = []
    position = Fraction(0)
    for start, end in spans:
        shift = position - start
        for kept, line in zip(sung, score.lines, strict=True):
            first = bisect_right(line.notes, start, key=lambda note: note.end)
            stop = bisect_left(line.notes, end, key=lambda note: note.onset)
            kept += _clipped(_excerpt(score, line.notes, first, stop), start, end, shift)
        for kept, part in zip(played, score.instruments, strict=True):
            kept += _clipped(part.notes, start, end, shift)
        changes.append((position, score.tempo.bpm(start)))
        changes += [(at + shift, bpm) for at, bpm in score.tempo.changes[1:] if start < at < end]
        bars += [replace(b, onset=b.onset + shift) for b in score.bars if start <= b.onset < end]
        position += end - start
    return replace(
        score,
        lines=tuple(
            replace(a, notes=tuple(b)) for a, b in zip(score.lines, sung, strict=True) if b
        ),
        instruments=tuple(
            replace(a, notes=tuple(b)) for a, b in zip(score.instruments, played, strict=True) if b
        ),
        tempo=TempoMap(tuple(changes)),
        bars=tuple(bars),
    )


def _clipped(notes: Sequence[Note], start: Fraction, end: Fraction, shift: Fraction) -> list[Note]:
    result = []
    for note in notes:
        onset, stop = max(note.onset, start), min(note.end, end)
        if onset < stop:
            result.append(replace(note, onset=onset + shift, length=stop - onset))
    return result


def _excerpt(score: Score, notes: Sequence[Note], first: int, stop: int) -> list[Note]:
    """These notes, with a word that is cut at either end still sounding as it did in full."""
    kept = list(notes[first:stop])
    for edge in {first, stop - 1} if kept else ():
        begin = next((at for at in range(edge, -1, -1) if _opens_word(notes[at])), None)
        if begin is None:
            continue
        finish = next(
            (at for at in range(edge + 1, len(notes)) if _opens_word(notes[at])), len(notes)
        )
        syllables = [at for at in range(begin, finish) if notes[at].lyric]
        # A melisma that runs into the excerpt brings its syllable along.
        low = max(0, bisect_right(syllables, first) - 1)
        high = bisect_left(syllables, stop)
        word = notes[begin].word
        if (low, high) != (0, len(syllables)):
            near = notes[max(0, begin - CONTEXT) : finish + CONTEXT]
            context = " ".join(note.word or "" for note in near if _opens_word(note))
            word = _fragment(score, [notes[at] for at in syllables], low, high, context)
            for at in range(max(begin, first), min(finish, stop)):
                kept[at - first] = replace(kept[at - first], word=word)
        if begin < first:
            lyric = notes[syllables[low]].lyric
            kept[0] = replace(kept[0], lyric=lyric, word=word, starts_word=True)
    return kept


def _opens_word(note: Note) -> bool:
    return note.lyric is not None and note.starts_word


def _fragment(score: Score, syllables: Sequence[Note], low: int, high: int, context: str) -> str:
    """Part of a word, as phonemes: "heav" of "heaven" would not be read as it is sung."""
    try:
        sounds = pronounce_line(score, Line("", tuple(syllables)), language_of(context))[low:high]
    except DescantError:
        sounds = []  # singing it will say what is wrong
    kept = [syllable for piece in sounds for syllable in piece]
    if not kept or any(syllable.language == "zh" for syllable in kept):
        return "".join(bare(note.lyric or "") for note in syllables[low:high])
    return f"[{' '.join(name for syllable in kept for name in syllable.phonemes)}]"
