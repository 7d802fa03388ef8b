"""Tempos and bars for the formats that place notes by position alone."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import NamedTuple

from descant.errors import DescantError
from descant.score.limits import MAX_BARS, check_count, check_tempo
from descant.score.model import Bar, TempoMap

DEFAULT_TEMPO = Fraction(120)
MANY_TEMPOS = 100
MINUTE = 60 * 10**9  # nanoseconds
NO_TEMPO = f"the score has no tempo, so it is taken at {DEFAULT_TEMPO}"


class Meter(NamedTuple):
    beats: int
    unit: int

    @property
    def length(self) -> Fraction:
        return Fraction(4 * self.beats, self.unit)

    @property
    def beat(self) -> Fraction:
        compound = self.beats > 3 and self.beats % 3 == 0 and self.unit >= 8
        return Fraction(12 if compound else 4, self.unit)


COMMON_TIME = Meter(4, 4)


def meter(count: int, unit: int, place: str) -> Meter:
    if not (1 <= count <= 255 and 1 <= unit <= 128):
        raise DescantError(f"{place}: {count}/{unit} is no time signature; use one such as 3/4")
    return Meter(count, unit)


def place_meters(by_bar: Iterable[tuple[int, Meter]]) -> list[tuple[Fraction, Meter]]:
    """Turn changes at bar indexes, from 0, into changes at positions."""
    placed = [(Fraction(0), COMMON_TIME)]
    previous = 0
    for index, change in sorted(by_bar, key=lambda pair: pair[0]):
        position, current = placed[-1]
        placed.append((position + (max(index, 0) - previous) * current.length, change))
        previous = max(index, 0)
    return placed


class Grid:
    """The bars up to `end`, and the tempos. Of two changes at one position the later holds."""

    def __init__(
        self,
        source: str,
        end: Fraction,
        tempos: Iterable[tuple[Fraction, Fraction]],
        meters: Iterable[tuple[Fraction, Meter]] = (),
    ) -> None:
        self.source = source
        self.bars = _lay_bars(
            sorted({Fraction(0): COMMON_TIME, **dict(meters)}.items()), end, source
        )
        self._onsets = [bar.onset for bar in self.bars]

        given = {max(at, Fraction(0)): bpm for at, bpm in sorted(tempos, key=lambda pair: pair[0])}
        self.notices = () if given else (NO_TEMPO,)
        changes: list[tuple[Fraction, Fraction]] = []
        for at, bpm in {Fraction(0): DEFAULT_TEMPO, **given}.items():
            if not changes or (at < end and bpm != changes[-1][1]):
                check_tempo(bpm, self.place(at))
                changes.append((at, bpm))
        if len(changes) > MANY_TEMPOS:
            # Whole nanoseconds a beat keep the running sum of seconds a small fraction.
            changes = [(at, Fraction(MINUTE, round(MINUTE / bpm))) for at, bpm in changes]
        self.tempo = TempoMap(tuple(changes))

    def bar(self, position: Fraction) -> str:
        return str(max(1, bisect_right(self._onsets, position)))

    def place(self, position: Fraction) -> str:
        return f"{self.source}, bar {self.bar(position)}"


def _lay_bars(
    meters: Sequence[tuple[Fraction, Meter]], end: Fraction, source: str
) -> tuple[Bar, ...]:
    bars: list[Bar] = []
    following = [at for at, _ in meters[1:]]
    for (at, current), stop in zip(meters, [*following, None], strict=True):
        until = end if stop is None else min(stop, end)
        check_count(len(bars) + (until - at) // current.length, MAX_BARS, "bars", source)
        while at < until:
            # A change in the middle of a bar cuts that bar short.
            length = current.length if stop is None else min(current.length, stop - at)
            bars.append(Bar(str(len(bars) + 1), at, length, current.beat))
            at += length
    return tuple(bars)
