"""A source-filter vocoder in batched FFTs, with no weights."""

from functools import cache

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from descant.audio.frames import (
    BANDS,
    FFT_SIZE,
    HOP,
    NOISE_BANDS,
    NYQUIST,
    SAMPLE_RATE,
    Frames,
    band_weights,
    log_rms,
)
from descant.phrase.expression import wander

_LEAD = 256  # zeros before each window, which take the mixing filter's ringing
_TAPS = 32
_CHUNK = 256  # frames filtered at once: few enough to stay in the processor's cache
_NOISE_LOOP, _NOISE_WINDOW = 2**18, 256  # samples
_SCATTER = 0.0013  # seconds by which the upper harmonics lead or lag the pulse


@cache
def _minimum_phase() -> Tensor:
    """The matrix from log-amplitude bands to the phase of their minimum-phase filter."""
    cepstrum = torch.fft.irfft(band_weights(BANDS))
    cepstrum[:, 1 : FFT_SIZE // 2] *= 2
    cepstrum[:, FFT_SIZE // 2 + 1 :] = 0
    return torch.fft.rfft(cepstrum).imag.contiguous()


@cache
def _scatter() -> Tensor:
    """An all-pass filter. A real voice's harmonics never all peak at once, as a pulse's do."""
    hz = np.linspace(0, NYQUIST, FFT_SIZE // 2 + 1)
    delay = _SCATTER * wander(len(hz), 8, np.random.default_rng(0)) * (hz / 3000).clip(max=1)
    return torch.from_numpy(np.exp(2j * np.pi * hz[1] * delay.cumsum())).to(torch.complex64)


@cache
def _even_noise() -> Tensor:
    """Noise of unit power whose spectrum is nearly flat at every moment.

    An envelope that was measured on noise holds that noise's chance peaks already. Plain white
    noise would add a second lot, and make breaths and consonants rough.
    """
    noise = torch.from_numpy(np.random.default_rng(0).standard_normal(_NOISE_LOOP)).float()
    window = torch.hann_window(_NOISE_WINDOW)
    for _ in range(3):
        phases = torch.stft(noise, _NOISE_WINDOW, window=window, return_complex=True).sgn()
        noise = torch.istft(phases, _NOISE_WINDOW, window=window)
    return noise / noise.std()


def _noise(length: int, generator: torch.Generator | None) -> Tensor:
    start = int(torch.randint(_NOISE_LOOP, (), generator=generator))
    return _even_noise().roll(-start).repeat(-(-length // _NOISE_LOOP))[:length]


def f0_per_sample(f0: Tensor) -> Tensor:
    """F0 at each of the `len(f0) * HOP` samples, in double precision so that it can be summed."""
    following = torch.cat([f0[1:], f0[-1:]])
    return torch.lerp(f0[:, None], following[:, None], torch.arange(HOP) / HOP).flatten().double()


def pulse_train(f0: Tensor) -> Tensor:
    """Band-limited pulses of unit power and no mean, one for each cycle."""
    step = f0_per_sample(f0) / SAMPLE_RATE
    phase = step.cumsum(0)
    after = (phase.floor().diff() > 0).nonzero()[:, 0] + 1
    late = (phase[after].frac() / step[after]).float()  # samples since the cycle began
    taps = torch.arange(_TAPS) - _TAPS // 2
    offset = taps + late[:, None]
    shape = torch.sinc(offset) * torch.cos(offset * (torch.pi / _TAPS)) ** 2
    pulses = torch.zeros(len(step) + _TAPS)
    values = shape * step[after, None].float().rsqrt()
    pulses.index_add_(0, (after[:, None] + taps + _TAPS // 2).flatten(), values.flatten())
    return pulses[_TAPS // 2 : -_TAPS // 2] - step.float().sqrt()


def _spectra(windows: Tensor) -> Tensor:
    padded = torch.zeros(len(windows), FFT_SIZE)
    padded[:, _LEAD : _LEAD + 2 * HOP] = windows * torch.hann_window(2 * HOP)
    return torch.fft.rfft(padded)


def _filter(frames: Frames, pulses: Tensor, noise: Tensor) -> Tensor:
    """(T, FFT_SIZE) pieces of sound from (T, 2 * HOP) pieces of each source."""
    gain = frames.loudness - log_rms(frames.envelope, frames.aperiodicity, frames.f0)
    amplitude = torch.exp((frames.envelope + gain[:, None]) @ band_weights(BANDS))
    phase = frames.envelope @ _minimum_phase()
    noisy = frames.aperiodicity @ band_weights(NOISE_BANDS)
    periodic = (1 - noisy**2).clamp(min=0).sqrt()
    # The envelope is flat below F0, where noise would be heard as a rumble under the note.
    below = (torch.linspace(0, NYQUIST, FFT_SIZE // 2 + 1) / frames.f0[:, None]).clamp(max=1) ** 2
    noisy = noisy * (1 + frames.voicing[:, None] * (below - 1))
    source = _spectra(pulses) * _scatter() * periodic + _spectra(noise) * noisy
    response = torch.complex(amplitude * torch.cos(phase), amplitude * torch.sin(phase))
    return torch.fft.irfft(source * response)


def synthesise(frames: Frames, generator: torch.Generator | None = None) -> Tensor:
    """`len(frames) * HOP` samples at 44.1 kHz."""
    count = len(frames)
    pulses, noise = (
        functional.pad(source, (HOP, 0)).unfold(0, 2 * HOP, HOP)
        for source in (pulse_train(frames.f0), _noise(count * HOP, generator))
    )
    hops = -(-FFT_SIZE // HOP)
    sound = torch.zeros(count + hops, HOP)
    for start in range(0, count, _CHUNK):
        chunk = slice(start, start + _CHUNK)
        pieces = _filter(frames[chunk], pulses[chunk], noise[chunk])
        for hop, part in enumerate(pieces.split(HOP, dim=1)):
            sound[start + hop : start + hop + len(part), : part.shape[1]] += part
    return sound.flatten()[HOP + _LEAD :][: count * HOP]
