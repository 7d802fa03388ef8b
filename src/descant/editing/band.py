"""Telling a voice alone from a voice with instruments behind it.

A room only repeats, ever more faintly, what the voice has sung. So sound that lies off the voice's
harmonics, is louder than their echo could be and is neither breath nor hum has another source.
"""

import numpy as np
import torch
from numpy.lib.stride_tricks import sliding_window_view

from descant.audio.files import resample
from descant.audio.frames import SAMPLE_RATE, Frames
from descant.phrase import FRAME_RATE

_RATE, _SIZE = 4000, 640  # up to 2 kHz, where consonants are weak, in windows of 160 ms
_HZ = np.fft.rfftfreq(_SIZE, 1 / _RATE)
_STEP = 4  # frames
_REACH = 6  # frames on each side of a window's centre whose pitch it hears
_WIDTH = 19.0  # Hz on each side of a harmonic
_LOWEST, _BELTED = 40.0, 500.0  # Hz
_ECHO_FALL = 22.0  # dB a second
_LOUDEST_HUM = -28.0  # dB against the voice; a louder steady tone is a drone or a held chord
_RUMBLE = 1e-3  # the most in one bin, against the whole voice
# Instruments play on, where a thump is soon over: for this share of the time, and so many frames.
_SHARE, _SHORTEST = 0.15, 60
_LIMIT = -27.0  # dB against the voice
_PASSAGE = 800  # frames


def _near(values: np.ndarray, reach: int) -> np.ndarray:
    """Each value with its neighbours along the last axis."""
    padding = [(0, 0)] * (values.ndim - 1) + [(reach, reach)]
    return sliding_window_view(np.pad(values, padding, "edge"), 2 * reach + 1, axis=-1)


def foreign_sound(samples: np.ndarray, frames: Frames) -> np.ndarray:
    """For each frame, the power that the voice doesn't explain, in dB against the voice's."""
    low = torch.from_numpy(resample(samples, SAMPLE_RATE, _RATE))
    hop, window = _STEP * _RATE // FRAME_RATE, torch.blackman_window(_SIZE)
    spectra = torch.stft(low, _SIZE, hop, window=window, pad_mode="constant", return_complex=True)
    pitches = _near(frames.f0.numpy(), _REACH)[::_STEP][: spectra.shape[1]]
    power = spectra.abs().T.numpy()[: len(pitches)] ** 2 * (_HZ >= _LOWEST)
    levels = power.sum(1)
    voice = np.average(levels, weights=np.sqrt(levels) + 1e-30) + 1e-30

    lowest, highest = 0.99 * pitches.min(1)[:, None], 1.01 * pitches.max(1)[:, None]
    # On a belted note the tracker may follow the second harmonic, so the octave below counts too.
    parts = np.where(highest > _BELTED, 2, 1)
    harmonic = (_HZ + _WIDTH) * parts // lowest
    echo = power * ((harmonic >= 1) & (harmonic * highest / parts >= _HZ - _WIDTH))
    fall = 10 ** (-_ECHO_FALL / 10 * _STEP / FRAME_RATE)
    for step in range(1, len(echo)):
        np.maximum(echo[step], echo[step - 1] * fall, out=echo[step])
    # Breath fills the gaps between harmonics evenly, where an instrument's notes stand out.
    blocks = np.array_split(_near(power, 12)[..., ::2], 1 + len(power) // 256)  # to bound the copy
    breath = np.concatenate([30 * np.partition(block, 5)[..., 5] for block in blocks])
    # Far below the voice, where a bass drum shows, it is only a faint rumble on the microphone.
    breath = np.where(0.7 * lowest > _HZ, np.minimum(breath, _RUMBLE * levels[:, None]), breath)
    hum = np.minimum(20 * np.quantile(power, 0.1, axis=0), voice * 10 ** (_LOUDEST_HUM / 10))

    foreign = (power - echo - breath - hum).clip(min=0).sum(1)
    return np.repeat(10 * np.log10(foreign / voice + 1e-9), _STEP)[: len(frames)]


def band_level(foreign: np.ndarray) -> float:
    count = max(round(_SHARE * len(foreign)), _SHORTEST)
    return float(np.sort(foreign)[-count:][0])


def has_band(foreign: np.ndarray) -> bool:
    return band_level(foreign) > _LIMIT


def has_band_anywhere(foreign: np.ndarray) -> bool:
    starts = range(0, len(foreign) - _PASSAGE // 2, _PASSAGE // 8)
    return has_band(foreign) or any(has_band(foreign[at : at + _PASSAGE]) for at in starts)
