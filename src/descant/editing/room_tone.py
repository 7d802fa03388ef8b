"""A take's noise floor: measuring it, and making more of it."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

_WINDOW = 0.04  # seconds
_QUIETEST = 0.02  # the share of the take that stands for its rests
_LOW = 0.15  # a quantile of each frequency's power, which the voice seldom reaches down to
_SMOOTHING, _BAND = 9, 41  # bins
_DIP = 0.6  # how far steady noise falls in so wide a band, once in a hundred moments


def _spectra(samples: np.ndarray, size: int) -> np.ndarray:
    """(windows, channels, bins) spectra at half overlap. White noise of unit power gives 1."""
    window = np.hanning(size).astype(np.float32)
    pieces = sliding_window_view(samples, size, axis=0)[:: size // 2]
    return np.fft.rfft(pieces * window) / np.linalg.norm(window)


def _smooth(power: np.ndarray, width: int = _SMOOTHING) -> np.ndarray:
    padded = np.pad(power, [(0, 0)] * (power.ndim - 1) + [(width // 2,) * 2], mode="edge")
    return sliding_window_view(padded, width, axis=-1).mean(-1)


def _floor(around: np.ndarray, size: int) -> np.ndarray:
    """Spectra of the quietest moments, less any voice that is left in them."""
    spectra = _spectra(around - around.mean(0), size)
    # Digital silence is padding from an export, and says nothing about the room.
    sounding = sliding_window_view(around.any(1), size)[:: size // 2].mean(1) > 0.5
    spectra = spectra[sounding]
    if not len(spectra):
        return np.zeros((1, *spectra.shape[1:]), spectra.dtype)
    power = (np.abs(spectra) ** 2).mean(1)
    quiet = power.sum(1).argsort()[: max(round(_QUIETEST * len(power)), 4)]
    # A take with no rest has only consonants to offer, but its floor shows between the harmonics.
    between = _smooth(np.quantile(power, _LOW, axis=0)) / -np.log1p(-_LOW)
    # The moments are given one colour, or a breath in one would make the floor flutter.
    own = _smooth(power[quiet]) + 1e-30
    colour = np.minimum(own.mean(0), between)
    # The room is no louder in any band than that band's own quietest moments, such as closures.
    least = np.quantile(_smooth(power, _BAND), 0.01, axis=0) / _DIP
    colour *= (least / (_smooth(colour, _BAND) + 1e-30)).clip(max=1)
    return spectra[quiet] * np.sqrt(colour / own)[:, None]


def missing_floor(
    sound: np.ndarray, around: np.ndarray, rate: int, random: np.random.Generator
) -> np.ndarray:
    """The room tone of `around`, at the times and frequencies where `sound` is below it.

    Both are (samples, channels).
    """
    hop = round(_WINDOW * rate / 2)
    if len(around) < 2 * hop:
        return np.zeros_like(sound)
    floor = _floor(around, 2 * hop)
    own = _spectra(np.pad(sound, [(hop, 2 * hop), (0, 0)]), 2 * hop)
    wanted = _smooth((np.abs(floor) ** 2).mean((0, 1))) + 1e-30
    lacking = (1 - _smooth((np.abs(own) ** 2).mean(1)) / wanted).clip(min=0)
    # The channels turn by the same phase, so the room stays as wide or narrow as it was.
    turn = np.sqrt(2 * hop * lacking) * np.exp(2j * np.pi * random.random(lacking.shape))
    pieces = np.fft.irfft(floor[random.integers(len(floor), size=len(own))] * turn[:, None])
    pieces *= np.sin(np.pi * (np.arange(2 * hop) + 0.5) / (2 * hop))
    joined = pieces[:-1, :, hop:] + pieces[1:, :, :hop]
    return joined.transpose(0, 2, 1).reshape(-1, sound.shape[1])[: len(sound)]
