"""Changes of timbre, which make many singers of each recorded voice."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import torch

from descant.audio.frames import BANDS, Frames, band_centres, band_position, read_at

_RIPPLES = 14


@dataclass(frozen=True)
class Timbre:
    formants: float = 1.0  # above 1 is a shorter vocal tract
    equaliser: tuple[float, ...] = ()  # natural-log gains of cosines across the bands
    noise: float = 1.0  # above 1 is breathier

    @classmethod
    def draw(cls, random: np.random.Generator) -> Self:
        gains = random.normal(0, 0.42, _RIPPLES) / np.arange(1, _RIPPLES + 1) ** 0.6
        return cls(
            float(np.exp(random.uniform(-0.13, 0.13))),
            tuple(gains.tolist()),
            float(np.exp(random.normal(0.05, 0.2))),
        )

    def apply(self, frames: Frames) -> Frames:
        if self == Timbre():
            return frames
        envelope = read_at(frames.envelope.T, band_position(band_centres() / self.formants)).T
        orders = torch.arange(1, len(self.equaliser) + 1)[:, None]
        gains = torch.tensor(self.equaliser) @ torch.cos(
            orders * torch.linspace(0, torch.pi, BANDS)
        )
        # The loudest bands keep their level, because loudness is held apart from the envelope.
        weights = (2 * envelope).softmax(dim=1)
        envelope = envelope + gains - 0.5 * (weights @ torch.exp(2 * gains)).log()[:, None]
        noisy = frames.aperiodicity.clamp(min=1e-3) ** (1 / self.noise)
        return replace(frames, envelope=envelope, aperiodicity=noisy)

    def bandwidth(self, before: float) -> float:
        return before * min(self.formants, 1.0)
