"""Telling a voice alone from a voice with instruments behind it.

A room only repeats, ever more faintly, what the voice has sung. So sound that lies off the voice's
harmonics, is louder than their echo could be and is no steady noise comes from something else.
"""

import numpy as np
import torch
from torch.nn import functional

from descant.audio.files import resample
from descant.audio.frames import SAMPLE_RATE, Frames
from descant.phrase import FRAME_RATE

_RATE, _SIZE = 4000, 640  # up to 2 kHz, where consonants and breath are weak, in 160 ms windows
_STEP = 4  # frames
_REACH = 6  # frames on each side of a window's centre whose pitch it hears
_LOWEST = 40.0  # Hz
_ECHO_FALL = 30.0  # dB a second
_SHARE = 0.6  # the quantile over time: instruments play on, where a thump or a breath is soon over
_LIMIT = -32.0  # dB against the voice


def foreign_sound(samples: np.ndarray, frames: Frames) -> np.ndarray:
    """For each frame, the power that the voice doesn't explain, in dB against the voice's."""
    low = torch.from_numpy(resample(samples, SAMPLE_RATE, _RATE))
    hop, window = _STEP * _RATE // FRAME_RATE, torch.blackman_window(_SIZE)
    spectra = torch.stft(low, _SIZE, hop, window=window, pad_mode="constant", return_complex=True)
    power = (spectra.abs().T ** 2)[: -(-len(frames) // _STEP)]
    hz = torch.fft.rfftfreq(_SIZE, 1 / _RATE)
    highest, lowest = (
        sign * functional.max_pool1d(sign * frames.f0[None], 2 * _REACH + 1, _STEP, _REACH).T
        for sign in (1, -1)
    )
    width = 3 * _RATE / _SIZE
    harmonic = ((hz + width) / (lowest * 0.99)).floor()
    sung = (harmonic >= 1) & (harmonic * highest * 1.01 >= hz - width)
    sung = sung[: len(power)].numpy()
    total = power.numpy() * (hz.numpy() >= _LOWEST)
    echo, fall = total * sung, 10 ** (-_ECHO_FALL / 10 * _STEP / FRAME_RATE)
    for step in range(1, len(echo)):
        np.maximum(echo[step], echo[step - 1] * fall, out=echo[step])
    steady = 20 * np.quantile(total, 0.1, axis=0)
    foreign = (total - echo - steady).clip(min=0).sum(1)
    levels = total.sum(1)
    voice = np.average(levels, weights=np.sqrt(levels) + 1e-30) + 1e-30
    return np.repeat(10 * np.log10(foreign / voice + 1e-9), _STEP)[: len(frames)]


def band_level(foreign: np.ndarray) -> float:
    return float(np.quantile(foreign, _SHARE))


def has_band(foreign: np.ndarray) -> bool:
    return band_level(foreign) > _LIMIT
