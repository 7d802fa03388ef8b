"""The tempo map of a performance, with fermatas, rit. and accel. if they are asked for."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise

from descant.score import limits
from descant.score.model import TempoMap
from descant.score.sheet import Direction, Sheet
from descant.score.verses import Passage

DEFAULT_TEMPO = Fraction(120)
FERMATA = Fraction(1, 2)  # of the tempo
GOALS = {"slower": Fraction(3, 4), "faster": Fraction(5, 4)}
RAMP = Fraction(8)  # quarter notes in which rit. or accel. reaches its goal
RAMP_STEPS = 8
REACH = 16  # quarter notes after which the tempo returns, if nothing says so

Span = tuple[Fraction, Fraction]


def tempo_map(sheet: Sheet, passages: Sequence[Passage], rubato: bool) -> TempoMap:
    kinds = ("tempo", "tempo ratio", "a tempo", *GOALS) if rubato else ("tempo", "tempo ratio")
    # Parts repeat one another's marks, and the top one counts.
    found = {
        (m.onset, m.kind): m for p in sheet.parts[::-1] for m in p.directions if m.kind in kinds
    }
    marks = sorted(found.values(), key=lambda mark: (mark.onset, kinds.index(mark.kind)))
    first = next((mark for mark in marks if mark.kind == "tempo"), None)
    if first is None or first.onset > 0:
        where = " at its start" if first else ""
        sheet.notices.append(f"the score has no tempo{where}, so it is taken at {DEFAULT_TEMPO}")

    onsets = [mark.onset for mark in marks]
    changes = {Fraction(0): DEFAULT_TEMPO}
    played: list[Direction] = []
    entered: dict[int, Fraction] = {}
    bpm = DEFAULT_TEMPO
    for passage in passages:
        start, end = _span(sheet, passage)
        if passage.returns:  # music that comes back has the tempo that it had before
            bpm = changes[start + passage.shift] = entered.get(passage.section, bpm)
            played.append(Direction(start + passage.shift, "a tempo"))
        entered.setdefault(passage.section, bpm)
        for mark in marks[bisect_left(onsets, start) : bisect_left(onsets, end)]:
            played.append(replace(mark, onset=mark.onset + passage.shift))
            if mark.kind == "tempo":
                bpm = mark.value
            elif mark.kind == "tempo ratio" and (mark.onset, "tempo") not in found:
                bpm *= mark.value
                limits.check_tempo(bpm, sheet.place(passage.bars.start))
            changes[mark.onset + passage.shift] = bpm
        limits.check_count(len(played), limits.MAX_NOTES, "tempo marks", sheet.source)

    steady = _tidy(changes)
    if not rubato or not passages:
        return steady
    end = _span(sheet, passages[-1])[1] + passages[-1].shift
    return _scale(_scale(steady, _ramps(played, end)), _holds(sheet, passages))


def _span(sheet: Sheet, passage: Passage) -> Span:
    return sheet.measures[passage.bars.start].onset, sheet.measures[passage.bars[-1]].end


def _tidy(changes: dict[Fraction, Fraction]) -> TempoMap:
    kept: list[tuple[Fraction, Fraction]] = []
    for position, bpm in sorted(changes.items()):
        if bpm.numerator > limits.FASTEST_TEMPO:
            # Whole nanoseconds a beat, or the sum of many odd tempos would outgrow any fraction.
            bpm = Fraction(60 * 10**9, round(60 * 10**9 / bpm))
        if not kept or bpm != kept[-1][1]:
            kept.append((position, bpm))
    return TempoMap(tuple(kept))


def _scale(tempo: TempoMap, factors: dict[Fraction, Fraction]) -> TempoMap:
    """Multiply a tempo by factors, each of which holds until the next."""
    changes, factor = {}, Fraction(1)
    for position in sorted({*factors, *(position for position, _ in tempo.changes)}):
        factor = factors.get(position, factor)
        changes[position] = tempo.bpm(position) * factor
    return _tidy(changes)


def _ramps(marks: list[Direction], end: Fraction) -> dict[Fraction, Fraction]:
    # The same word a little later, in another part or not, goes on with the same change.
    kept: list[Direction] = []
    for mark in marks:
        if not (
            kept and mark.kind == kept[-1].kind in GOALS and mark.onset < kept[-1].onset + RAMP
        ):
            kept.append(mark)
    factors = {}
    for mark, following in pairwise([*kept, Direction(end, "a tempo")]):
        if mark.kind in GOALS and following.onset > mark.onset:
            room = following.onset - mark.onset
            for step in range(RAMP_STEPS):
                position = mark.onset + min(room, RAMP) * step / RAMP_STEPS
                factors[position] = 1 + (GOALS[mark.kind] - 1) * (step + 1) / RAMP_STEPS
            factors[mark.onset + (room if room <= REACH else RAMP)] = Fraction(1)
    return factors


def _holds(sheet: Sheet, passages: Sequence[Passage]) -> dict[Fraction, Fraction]:
    spans = {(c.onset, c.end) for p in sheet.parts for c in p.chords if "fermata" in c.marks}
    spans |= {
        (max(Fraction(0), mark.onset - 1), mark.onset)
        for part in sheet.parts
        for mark in part.directions
        if mark.kind == "fermata"
    }
    # Parts reach one fermata on different notes, and wait together where all have arrived.
    holds: list[Span] = []
    for onset, end in sorted(spans):
        if holds and onset < holds[-1][1]:
            end = min(end, holds.pop()[1])
        holds.append((onset, end))
    factors = {}
    for passage in passages:
        start, stop = _span(sheet, passage)
        for onset, end in holds[bisect_left(holds, (start,)) : bisect_left(holds, (stop,))]:
            factors[onset + passage.shift] = FERMATA
            factors[min(end, stop) + passage.shift] = Fraction(1)
    return factors
