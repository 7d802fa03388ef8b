"""F0 at the frame rate: SwiftF0's estimate, refined on the waveform."""

from functools import cache
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from descant.audio.frames import HOP, SAMPLE_RATE
from descant.phrase import FRAME_RATE

LOWEST, HIGHEST = 55.0, 1500.0  # Hz
_UNPITCHED = 200.0  # stands in where nothing at all is voiced
_SURELY = 0.03  # of `_doubled`


@cache
def _tracker() -> Any:
    from swift_f0 import SwiftF0  # here, so that singing doesn't wait for ONNX Runtime to load

    return SwiftF0(threads=torch.get_num_threads(), spin=False)


def _detect(samples: Tensor) -> Any:
    """SwiftF0's estimate. Fed in pieces, it gives the same in a fraction of the memory."""
    from swift_f0 import concat

    stream = _tracker().stream(LOWEST, HIGHEST)
    pieces = [stream.push(piece.numpy(), SAMPLE_RATE) for piece in samples.split(5 * SAMPLE_RATE)]
    return concat([*pieces, stream.flush()])


def windows(samples: Tensor, size: int) -> Tensor:
    """A (T, size) view of the samples around each frame."""
    padded = functional.pad(samples, (size // 2, size // 2))
    return padded.unfold(0, size, HOP)[: -(-len(samples) // HOP)]


def _refine(pieces: Tensor, f0: Tensor) -> Tensor:
    """Move F0 to the amplitude-weighted instantaneous frequency of its first six harmonics."""
    size = pieces.shape[1]
    length = (3 * SAMPLE_RATE / f0).clamp(0.02 * SAMPLE_RATE, size)[:, None]
    turn = 2 * torch.pi * ((torch.arange(size) - size // 2) / length).clamp(-0.5, 0.5)
    cos = torch.cos(turn)
    blackman = (0.16 * cos).add_(0.5).mul_(cos).add_(0.34)
    slope = (0.32 * cos).add_(0.5).mul_(torch.sin(turn)).div_(-length)
    harmonics = torch.arange(1, 7)
    bins = (f0[:, None] * harmonics * (size / SAMPLE_RATE)).round().long()
    spectrum = torch.fft.rfft(pieces * blackman).gather(1, bins)
    change = torch.fft.rfft(pieces * slope).gather(1, bins)
    amplitude = spectrum.abs() + 1e-9
    hz = (bins / size - (change * spectrum.conj()).imag / amplitude**2) * SAMPLE_RATE
    refined = (amplitude * hz).sum(1) / (amplitude * harmonics).sum(1)
    return torch.where((refined / f0 - 1).abs() < 0.1, refined, f0)


def _doubled(pieces: Tensor, f0: Tensor) -> Tensor:
    """How much better the sound repeats after two periods than after one."""
    size = pieces.shape[1]
    power = torch.fft.rfft(pieces * torch.hann_window(size))[:, : size // 12].abs() ** 2
    lags = SAMPLE_RATE / f0[:, None] * torch.tensor([1, 2]) / size
    waves = torch.cos(2 * torch.pi * lags[..., None] * torch.arange(power.shape[1]))
    once, twice = ((waves * power[:, None]).sum(2) * torch.exp(6.6 * lags**2)).T  # unwindowed
    total = power.sum(1) + 1e-12
    return (twice - once) / total * (twice / total > 0.8) * (f0 > 250)


def _median_near(values: Tensor) -> Tensor:
    return functional.pad(values, (7, 7)).unfold(0, 15, 1).median(1).values


def _between(times: np.ndarray, known: np.ndarray, hz: np.ndarray) -> np.ndarray:
    """Interpolate pitch. Where it jumps an octave at once, nothing in between was sung."""
    octaves, place = np.log2(hz), np.interp(times, known, np.arange(len(known)))
    jumps = np.append((abs(np.diff(octaves)) > 0.8) & (np.diff(known) < 0.02), False)
    place = np.where(jumps[place.astype(int)], place.round(), place)
    return 2 ** np.interp(place, np.arange(len(known)), octaves)


def track_pitch(samples: Tensor) -> tuple[Tensor, Tensor]:
    """F0 in Hz, carried on through gaps, and whether each frame is voiced."""
    pieces = windows(samples, 2048)
    times = np.arange(len(pieces)) / FRAME_RATE
    level = samples.abs().max().clamp(min=1e-6)  # the tracker takes quiet audio for silence
    padded = functional.pad(samples * (0.8 / level), (0, HOP))
    found = _detect(padded)
    sure = found.confidence >= 0.5
    if not sure.any():
        return torch.full((len(times),), _UNPITCHED), torch.zeros(len(times), dtype=torch.bool)
    rough = torch.from_numpy(_between(times, found.timestamps[sure], found.pitch_hz[sure])).float()
    voiced = torch.from_numpy(np.interp(times, found.timestamps, found.confidence) >= 0.5)
    # The tracker takes a belted note's loud second harmonic for its pitch.
    doubled = torch.cat(list(map(_doubled, pieces.split(256), rough.split(256))))
    usual = _median_near(doubled)
    lasting = (usual > _SURELY) & (doubled > 0.05 * usual)
    passing = (doubled > _SURELY) & (rough > 1.8 * _median_near(rough))
    rough = torch.where(lasting | passing, rough / 2, rough)
    chunks = zip(pieces.split(256), rough.split(256), strict=True)
    refined = torch.cat([_refine(piece, _refine(piece, f0)) for piece, f0 in chunks])
    return torch.where(voiced, refined, rough), voiced
