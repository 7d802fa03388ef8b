"""A waveform to Frames: the vocoder's inverse."""

from functools import cache

import numpy as np
import torch
from torch import Tensor

from descant.audio.frames import (
    BANDS,
    FFT_SIZE,
    HOP,
    NOISE_BANDS,
    NYQUIST,
    SAMPLE_RATE,
    SILENT,
    Frames,
    band_centres,
    band_weights,
    log_rms,
    read_rows_at,
)
from descant.audio.pitch import track_pitch, windows
from descant.audio.vocoder import f0_per_sample

_BIN = SAMPLE_RATE / FFT_SIZE  # Hz
_DEPTH = 11.0  # how far the envelope may fall below the frame's loudness
_CHUNK, _BLOCK, _MARGIN = 256, 2000, 40  # frames
_FRACTIONS = 16_384  # of a sample, to which positions are rounded


def _band_means(power: Tensor, bands: int) -> Tensor:
    weights = band_weights(bands, 2 * (power.shape[1] - 1))
    return power @ (weights / weights.sum(1, keepdim=True)).T


def _power(pieces: Tensor, window: Tensor) -> Tensor:
    """Power spectra, scaled so that white noise of unit power gives 1."""
    spectrum = torch.view_as_real(torch.fft.rfft(pieces * window))
    return (spectrum[..., 0] ** 2 + spectrum[..., 1] ** 2) / (window**2).sum(-1, keepdim=True)


def _high_pass(samples: Tensor) -> Tensor:
    size = 1 << (len(samples) + 4096).bit_length()
    ramp = (torch.fft.rfftfreq(size, 1 / SAMPLE_RATE) / 30 - 1).clamp(0, 1)
    return torch.fft.irfft(torch.fft.rfft(samples, size) * ramp)[: len(samples)]


@cache
def _sinc_taps() -> Tensor:
    """The weights of eight samples, for each fraction of the way from the fourth to the fifth."""
    offset = torch.arange(-3, 5) - torch.linspace(0, 1, _FRACTIONS + 1)[:, None]
    return torch.sinc(offset) * torch.cos(offset * (torch.pi / 8))


def _read_between(samples: Tensor, positions: Tensor) -> Tensor:
    """Samples at fractional positions. Straight lines would dull the upper harmonics."""
    near = torch.nn.functional.pad(samples, (3, 4)).unfold(0, 8, 1)
    pieces = []
    for part in positions.split(16_384):  # few enough to stay in the processor's cache
        taps = _sinc_taps().index_select(0, (part.frac() * _FRACTIONS + 0.5).long())
        pieces.append((near.index_select(0, part.long()) * taps) @ torch.ones(8))
    return torch.cat(pieces)


def _aperiodicity(samples: Tensor, f0: Tensor) -> Tensor:
    """The share of each band that the cycles before and after don't predict."""
    phase = (f0_per_sample(f0)[: len(samples)] / SAMPLE_RATE).cumsum(0).numpy()
    index = np.arange(len(samples))
    earlier, later = (
        _read_between(samples, torch.from_numpy(np.interp(phase + cycles, phase, index)))
        for cycles in (-1, 1)
    )
    window = torch.hann_window(1024)
    residual, whole = (
        torch.cat([_band_means(_power(part, window), NOISE_BANDS) for part in parts.split(_CHUNK)])
        for parts in (windows(samples - (earlier + later) / 2, 1024), windows(samples, 1024))
    )
    # Pure noise leaves 1.5 times its own power.
    return ((residual + 1e-14) / (1.5 * whole + 1e-14)).clamp(max=1).sqrt()


@cache
def _band_fit() -> Tensor:
    return torch.linalg.pinv(band_weights(BANDS))


def _envelope(pieces: Tensor, f0: Tensor, noisy: Tensor) -> Tensor:
    """Log amplitude through the harmonics, or plain band power as far as a frame is `noisy`."""
    length = torch.lerp((4 * SAMPLE_RATE / f0).clamp(512, FFT_SIZE), torch.tensor(800.0), noisy)
    offset = ((torch.arange(FFT_SIZE) - FFT_SIZE // 2) / length[:, None]).clamp(-0.5, 0.5)
    power = _power(pieces, torch.cos(torch.pi * offset) ** 2) + 1e-14
    # Summed from the top down, so that quiet high bins aren't lost in the total of loud low ones.
    above = power.double().flip(1).cumsum(1).flip(1)
    spacing = (f0 / _BIN)[:, None]
    count = int(NYQUIST / f0.min())
    edges = spacing.double() * (torch.arange(count + 1) + 0.5) + 0.5
    means = -read_rows_at(above, edges).diff(dim=1).float() / spacing
    last = (NYQUIST / f0[:, None]).floor() - 2
    harmonic = (torch.arange(power.shape[1]) / spacing - 1).minimum(last)
    through = read_rows_at(means.clamp(min=1e-14).log(), harmonic) @ _band_fit()
    return 0.5 * torch.lerp(through, _band_means(power, BANDS).log(), noisy[:, None])


@torch.no_grad()
def analyse(samples: Tensor) -> Frames:
    """Frames of mono audio at 44.1 kHz, worked out a block at a time to bound the memory."""
    blocks = []
    for start in range(0, -(-len(samples) // HOP), _BLOCK):
        first = max(start - _MARGIN, 0)
        frames = _analyse_block(samples[first * HOP : (start + _BLOCK + _MARGIN) * HOP])
        blocks.append(frames[start - first : start - first + _BLOCK])
    return Frames.join(blocks)


def _analyse_block(samples: Tensor) -> Frames:
    samples = _high_pass(samples.float())
    f0, voiced = track_pitch(samples)
    aperiodicity = _aperiodicity(samples, f0)
    low = (aperiodicity[:, band_centres(NOISE_BANDS) < 4000] ** 2).mean(1)
    noisy = ((low - 0.2) / 0.4).clamp(0, 1)
    chunks = (part.split(_CHUNK) for part in (windows(samples, FFT_SIZE), f0, noisy))
    envelope = torch.cat([_envelope(*chunk) for chunk in zip(*chunks, strict=True)])
    loudness = log_rms(envelope, aperiodicity, f0)
    envelope = (envelope - loudness[:, None]).clamp(min=-_DEPTH)
    return Frames(envelope, aperiodicity, loudness.clamp(min=SILENT), voiced.float(), f0)
