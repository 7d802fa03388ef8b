"""A metronome that follows a score's bars and tempo."""

from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from descant.audio.tape import Tape
from descant.score.model import Score

_LENGTH, _FASTEST = 0.04, 0.1  # seconds: of a click, and between two


def beats(score: Score) -> Iterator[tuple[Fraction, bool]]:
    """Each beat's position, and whether it is the first of a bar."""
    bars = score.bars
    for index, bar in enumerate(bars):
        full = bars[min(index + 1, len(bars) - 1)].length
        upbeat = bar.length < full and (not index or bars[index - 1].length + bar.length == full)
        beat = bar.beat
        while beat * 60 / score.tempo.bpm(bar.onset) < _FASTEST:
            beat *= 2
        within = bar.length % beat if upbeat else Fraction(0)  # an upbeat counts from its end
        while within < bar.length:
            yield bar.onset + within, not (within or upbeat)
            within += beat


def click_track(score: Score, rate: int) -> Tape:
    time = np.arange(round(_LENGTH * rate))[:, None] / rate
    decay = np.exp(-6 * time / _LENGTH)
    weak, strong = (
        size * np.sin(2 * np.pi * hz * time) * decay for size, hz in ((0.2, 1100), (0.3, 1650))
    )
    tape = Tape(rate)
    for position, first in beats(score):
        tape.add(round(score.tempo.seconds(position) * rate), strong if first else weak)
    return tape
