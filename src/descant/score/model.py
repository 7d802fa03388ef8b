"""A score as it is performed: unfolded, and free of any file format.

Positions and lengths are exact counts of quarter notes from the start.
"""

from bisect import bisect_right
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Literal

Mark = Literal["accent", "staccato", "tenuto", "breath", "fermata", "slur", "glissando"]
MEZZO_FORTE = 0.6  # dynamics run from 0 (ppp) to 1 (fff)


@dataclass(frozen=True)
class Note:
    onset: Fraction
    length: Fraction
    pitch: int  # sounding MIDI number
    lyric: str | None = None  # the syllable as written; None holds the one before
    word: str | None = None  # the whole word
    starts_word: bool = True
    bar: str = ""  # as printed, for messages
    dynamics: tuple[float, float] = (MEZZO_FORTE, MEZZO_FORTE)  # at its start and its end
    marks: frozenset[Mark] = frozenset()  # breath, slur and glissando lead on to the next note

    @property
    def end(self) -> Fraction:
        return self.onset + self.length


@dataclass(frozen=True)
class Line:
    """What one singer sings: notes in order that never overlap."""

    name: str
    notes: tuple[Note, ...]


@dataclass(frozen=True)
class Instrument:
    """A part that is played, not sung. Its notes may overlap."""

    name: str
    notes: tuple[Note, ...]
    program: int = 0  # General MIDI, from 0
    drums: bool = False


@dataclass(frozen=True)
class Bar:
    name: str
    onset: Fraction
    length: Fraction
    beat: Fraction = Fraction(1)


@dataclass(frozen=True)
class TempoMap:
    changes: tuple[tuple[Fraction, Fraction], ...]  # (position, quarters a minute), the first at 0

    @cached_property
    def _starts(self) -> list[Fraction]:
        starts = [Fraction(0)]
        for (position, bpm), (following, _) in zip(self.changes, self.changes[1:], strict=False):
            starts.append(starts[-1] + (following - position) * 60 / bpm)
        return starts

    def _index(self, position: Fraction) -> int:
        return max(0, bisect_right(self.changes, position, key=lambda change: change[0]) - 1)

    def bpm(self, position: Fraction) -> Fraction:
        return self.changes[self._index(position)][1]

    def seconds(self, position: Fraction) -> float:
        index = self._index(position)
        start, bpm = self.changes[index]
        return float(self._starts[index] + (position - start) * 60 / bpm)


@dataclass(frozen=True)
class Score:
    lines: tuple[Line, ...]
    tempo: TempoMap
    bars: tuple[Bar, ...] = ()
    instruments: tuple[Instrument, ...] = ()
    title: str = ""
    source: str = "score"  # the file's name, for messages
    notices: tuple[str, ...] = ()  # what was assumed, for the user to see
