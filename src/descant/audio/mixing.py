"""Tracks into one mix that never clips."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from descant.audio.files import read_blocks
from descant.audio.tape import BLOCK, Tape
from descant.files import PathLike

CEILING = 0.85  # leaves room for the overshoot of MP3 and Vorbis


def pan_gains(pan: float) -> np.ndarray:
    """Left and right, of constant power, from -1 (left) to 1 (right)."""
    angle = (pan + 1) * np.pi / 4
    return np.array([np.cos(angle), np.sin(angle)], np.float32)


def spread(count: int, width: float) -> list[float]:
    """Evenly spaced places from left to right."""
    return np.linspace(-width, width, count).tolist() if count > 1 else [0.0]


def headroom(peak: float) -> float:
    """The gain that brings a peak under the ceiling. Nothing is turned up."""
    return CEILING / max(peak, CEILING)


@dataclass(frozen=True)
class Track:
    tape: Tape
    gain: float = 1.0
    pan: float = 0.0


def add_up(tracks: Sequence[Track]) -> Tape:
    """The sum: mono, unless a track is stereo or panned. A centred track keeps its level."""
    stereo = any(track.tape.channels > 1 or track.pan for track in tracks)
    total = Tape(tracks[0].tape.rate, 2 if stereo else 1)
    gains = [(t.gain * 2**0.5 * pan_gains(t.pan)) if t.pan else t.gain for t in tracks]
    length = max(track.tape.length for track in tracks)
    for start in range(0, length, BLOCK):
        block = np.zeros((min(BLOCK, length - start), total.channels), np.float32)
        for track, gain in zip(tracks, gains, strict=True):
            block += track.tape.read(start, len(block)) * gain
        total.add(start, block)
    return total


@dataclass(frozen=True)
class Sound:
    """A finished tape, at the gain and length that it is heard with."""

    tape: Tape
    gain: float
    length: int

    @cached_property
    def samples(self) -> np.ndarray:
        """float32, as (samples,) in mono and (samples, 2) in stereo."""
        samples = self.tape.read(0, self.length)
        samples *= self.gain
        return samples[:, 0] if self.tape.channels == 1 else samples

    def blocks(self) -> Iterator[np.ndarray]:
        return (block * self.gain for block in self.tape.blocks(self.length))


def mix(tracks: Sequence[Track], length: int = 0) -> Sound:
    """One gain for the whole piece keeps it from clipping, so its dynamics stay as they are."""
    total = add_up(tracks)
    return Sound(total, headroom(total.peak()), max(length, total.length))


def read_backing(path: PathLike, rate: int, start: float = 0.0) -> Tape:
    """A file on a tape, from `start` seconds. More than two channels are folded to mono."""
    tape, position = None, round(start * rate)
    for block in read_blocks(path, rate):
        tape = tape or Tape(rate, 2 if block.shape[1] == 2 else 1)
        tape.add(position, block if tape.channels == 2 else block.mean(axis=1, keepdims=True))
        position += len(block)
    return tape or Tape(rate)


def with_backing(samples: np.ndarray, rate: int, path: PathLike, gain: float = 1.0) -> np.ndarray:
    """Mono or stereo samples over a file, both from time zero and at their own levels."""
    columns = samples.reshape(len(samples), -1)
    voice = Tape(rate, columns.shape[1])
    voice.add(0, columns)
    return mix([Track(voice), Track(read_backing(path, rate), gain)]).samples
