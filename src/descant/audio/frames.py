"""Frames: what every model reads and writes, and what the vocoder turns into sound."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cache
from typing import Self

import numpy as np
import torch
from torch import Tensor

from descant.phrase import FRAME_RATE
from descant.phrase.expression import smooth

SAMPLE_RATE = 44_100
HOP = SAMPLE_RATE // FRAME_RATE
NYQUIST = SAMPLE_RATE / 2
FFT_SIZE = 2048
BANDS = 80
NOISE_BANDS = 16
FEATURES = BANDS + NOISE_BANDS + 2  # and loudness and voicing; F0 is kept apart
SUNG_LOUDNESS = -2.6  # of an average vowel, as the models know it
RECORDED_BANDWIDTH = 18_000.0  # Hz; the training recordings hold little above it
SILENT = -11.0  # the lowest loudness, about -95 dB

# Networks see each part with about zero mean and unit spread.
_ENVELOPE_SCALE, _LOUDNESS_MEAN, _LOUDNESS_SCALE = 1.25, -4.0, 1.5


@dataclass(frozen=True)
class Frames:
    """A voice, 100 times a second. Frame `t` is centred on sample `t * HOP`."""

    envelope: Tensor  # (T, BANDS) natural log of amplitude; only its shape matters
    aperiodicity: Tensor  # (T, NOISE_BANDS) from 0 (harmonic) to 1 (noise)
    loudness: Tensor  # (T,) natural log of RMS
    voicing: Tensor  # (T,) from 0 to 1
    f0: Tensor  # (T,) Hz, carried on through unvoiced frames

    def __len__(self) -> int:
        return len(self.f0)

    def parts(self) -> dict[str, Tensor]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def __getitem__(self, index: slice | Tensor) -> Self:
        return type(self)(**{name: part[index] for name, part in self.parts().items()})

    def at(self, positions: Tensor) -> Self:
        """Frames read at fractional positions."""
        return type(self)(**{name: read_at(part, positions) for name, part in self.parts().items()})

    @classmethod
    def join(cls, pieces: Sequence[Self]) -> Self:
        return cls(*(torch.cat([getattr(one, f.name) for one in pieces]) for f in fields(cls)))

    def louder(self, gain: Tensor | float) -> Self:
        """Add to the loudness, in natural-log units."""
        return replace(self, loudness=(self.loudness + gain).clamp(min=SILENT))

    def brighter(self, amount: Tensor) -> Self:
        """With each voiced frame tilted towards its upper harmonics, as by more effort."""
        tilt = torch.log1p(band_centres().clamp(max=4000) / 500)
        return replace(self, envelope=self.envelope + (amount * self.voicing)[:, None] * tilt)

    def sharpened(self, amount: Tensor | float) -> Self:
        """With deeper formants. A prior is an average over many, which flattens them."""
        narrow, wide = (self.envelope - self.envelope @ band_smoothing(n) for n in (9, 29))
        return replace(self, envelope=self.envelope + amount * (narrow + 0.2 * wide))

    def quickened(self, amount: Tensor | float) -> Self:
        """With quicker moves from sound to sound, which an average over many slows down."""
        around = (torch.arange(len(self))[:, None] + torch.arange(-4, 5)).clamp(0, len(self) - 1)
        slow = torch.hann_window(10)[1:] @ self.envelope[around] / 5
        return replace(self, envelope=self.envelope + amount * (self.envelope - slow))

    def faded_above(self, bandwidth: float) -> Self:
        """With quiet noise in place of the bands that a model has never been shown."""
        valid = int((band_centres() <= bandwidth).sum())
        envelope, aperiodicity = self.envelope.clone(), self.aperiodicity.clone()
        envelope[:, valid:] = envelope[:, valid - 1, None] - 0.4 * torch.arange(
            1, BANDS - valid + 1
        )
        aperiodicity[:, band_centres(NOISE_BANDS) > bandwidth] = 1
        return replace(self, envelope=envelope, aperiodicity=aperiodicity)

    def levelling_gain(self) -> float:
        """What `louder` needs to bring this voice to the level that the models know."""
        voiced = self.loudness[self.voicing > 0.5]
        return SUNG_LOUDNESS - float(voiced.quantile(0.65)) if len(voiced) else 0.0

    def features(self) -> Tensor:
        """Everything but F0 as one (T, FEATURES) matrix, scaled for a network."""
        return torch.cat(
            [
                (self.envelope - _usual_slope()) / _ENVELOPE_SCALE,
                self.aperiodicity * 3 - 1.5,
                (self.loudness[:, None] - _LOUDNESS_MEAN) / _LOUDNESS_SCALE,
                self.voicing[:, None] * 2 - 1,
            ],
            dim=1,
        )

    @classmethod
    def from_features(cls, features: Tensor, f0: Tensor) -> Self:
        envelope, noise, loudness, voicing = features.float().split([BANDS, NOISE_BANDS, 1, 1], 1)
        return cls(
            envelope * _ENVELOPE_SCALE + _usual_slope(),
            ((noise + 1.5) / 3).clamp(0, 1),
            loudness[:, 0] * _LOUDNESS_SCALE + _LOUDNESS_MEAN,
            ((voicing[:, 0] + 1) / 2).clamp(0, 1),
            f0,
        )


def read_at(values: Tensor, positions: Tensor) -> Tensor:
    """Interpolate along the first axis, holding the ends."""
    positions = positions.clamp(0, len(values) - 1)
    below = positions.long()
    weight = (positions - below).to(values.dtype).reshape(-1, *[1] * (values.ndim - 1))
    return torch.lerp(values[below], values[(below + 1).clamp(max=len(values) - 1)], weight)


def read_rows_at(values: Tensor, positions: Tensor) -> Tensor:
    """Interpolate each row of (T, N) values at its own (T, M) positions, holding the ends."""
    positions = positions.clamp(0, values.shape[1] - 1.001)
    below = positions.long()
    return torch.lerp(values.gather(1, below), values.gather(1, below + 1), positions - below)


def band_position(hz: Tensor, bands: int = BANDS) -> Tensor:
    """Where a frequency lies among mel bands that run from 0 Hz to the Nyquist frequency."""
    return torch.log1p(hz / 700) * ((bands - 1) / torch.log1p(torch.tensor(NYQUIST / 700)).item())


@cache
def band_centres(bands: int = BANDS) -> Tensor:
    return 700 * torch.expm1(torch.linspace(0, 1, bands) * torch.log1p(torch.tensor(NYQUIST / 700)))


@cache
def band_weights(bands: int, fft_size: int = FFT_SIZE) -> Tensor:
    """The (bands, bins) triangles that interpolate from bands to FFT bins."""
    position = band_position(torch.linspace(0, NYQUIST, fft_size // 2 + 1), bands)
    return (1 - (position - torch.arange(bands)[:, None]).abs()).clamp(min=0)


@cache
def band_smoothing(width: int) -> Tensor:
    """The (BANDS, BANDS) matrix that averages an envelope over so many bands."""
    return torch.from_numpy(np.stack([smooth(row, width) for row in np.eye(BANDS)])).float()


@cache
def _usual_slope() -> Tensor:
    return 1.2 - 1.3 * torch.log1p((band_centres() / 700) ** 1.5)


def valid_features(bandwidth: float) -> Tensor:
    """Which of the (FEATURES,) columns a recording with this bandwidth really holds."""
    centres = torch.cat([band_centres(), band_centres(NOISE_BANDS), torch.zeros(2)])
    return centres <= bandwidth + 1


def log_rms(envelope: Tensor, aperiodicity: Tensor, f0: Tensor) -> Tensor:
    """How loud the vocoder's unit source comes out of these filters.

    Harmonics meet the envelope at a few points only, so this depends on pitch. The vocoder
    divides by it, which keeps a note level as its harmonics cross the formants.
    """
    hz = f0[:, None] * torch.arange(1, 65)
    power = torch.exp(2 * read_rows_at(envelope, band_position(hz)))
    periodic = 1 - read_rows_at(aperiodicity, band_position(hz, NOISE_BANDS)) ** 2
    harmonics = (power * periodic * (hz < NYQUIST)).sum(1) * f0 / NYQUIST
    noisy = read_at(aperiodicity.T, band_position(band_centres(), NOISE_BANDS)).T ** 2
    noise = (torch.exp(2 * envelope) * noisy) @ band_weights(BANDS).mean(1)
    return 0.5 * torch.log(harmonics + noise + 1e-20)
