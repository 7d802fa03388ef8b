"""The infilling decoder: conditional flow matching with a non-causal WaveNet.

It draws the difference between a take and PriorSinger's prior for the same phonemes, which
stands where the paper has a phoneme encoder.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from descant.audio.frames import FEATURES
from descant.layers.convolution import Conv
from descant.layers.flow import on_path, sinusoids, solve
from descant.lyrics.phonemes import PHONEMES
from descant.models.inputs import pitch_features
from descant.models.melodisinger.config import MeloDISingerConfig
from descant.models.speaker import SPEAKER_SIZE

_SCALE = 0.4  # about the spread of a take around its prior
_TIME = 32


class InfillBatch(NamedTuple):
    """One row for each frame."""

    phonemes: Tensor
    prior: Tensor
    f0: Tensor
    speakers: Tensor
    features: Tensor  # never read where `edited`, except as the training target
    edited: Tensor


class ResidualLayer(nn.Module):
    def __init__(self, channels: int, dilation: int) -> None:
        super().__init__()
        self.conv = Conv(channels, 2 * channels, dilation)
        self.out = nn.Linear(channels, 2 * channels)

    def forward(self, x: Tensor, condition: Tensor) -> tuple[Tensor, Tensor]:
        signal, gate = self.conv(x + condition).chunk(2, dim=-1)
        residual, skip = self.out(signal.tanh() * gate.sigmoid()).chunk(2, dim=-1)
        return x + residual, skip


class InfillingDecoder(nn.Module):
    def __init__(self, config: MeloDISingerConfig) -> None:
        super().__init__()
        channels = config.channels
        self.phoneme = nn.Embedding(len(PHONEMES), channels)
        nn.init.normal_(self.phoneme.weight, std=0.2)
        self.prior = nn.Linear(FEATURES, channels)
        self.pitch = nn.Linear(8, channels)
        self.speaker = nn.Linear(SPEAKER_SIZE, channels)
        self.context = nn.Sequential(
            nn.Linear(FEATURES + 1, channels), nn.SiLU(), nn.Linear(channels, channels)
        )
        self.time = nn.Linear(_TIME, channels)
        self.read = nn.Linear(FEATURES, channels)
        self.layers = nn.ModuleList(ResidualLayer(channels, step) for step in config.dilations)
        self.out = nn.Sequential(nn.SiLU(), nn.Linear(channels, 2 * FEATURES))

    def _condition(self, batch: InfillBatch, phoneme_dropout: float = 0.0) -> Tensor:
        edited = batch.edited[:, None]
        around = ((batch.features - batch.prior) / _SCALE).masked_fill(edited, 0).clamp(-6, 6)
        kept = torch.rand(len(PHONEMES), 1, device=around.device) >= phoneme_dropout
        phoneme = (self.phoneme.weight * kept)[batch.phonemes] + self.prior(batch.prior)
        voice = self.pitch(pitch_features(batch.f0)) + self.speaker(batch.speakers)
        return phoneme + voice + self.context(torch.cat([around, edited.float()], dim=1))

    def _velocity(self, point: Tensor, times: Tensor, condition: Tensor) -> Tensor:
        condition = condition + self.time(sinusoids(times, _TIME))
        x = self.read(point)
        condition, skips = condition.to(x.dtype), torch.zeros_like(x)
        for layer in self.layers:
            x, skip = layer(x, condition)
            skips = skips + skip
        shift, gain = self.out(skips).float().chunk(2, dim=-1)
        # The exact answer for Gaussian data is a multiple of the point, so start from that.
        time = times[:, None]
        return shift + point * ((2 * time - 1) / (time**2 + (1 - time) ** 2) + time * gain)

    def loss(self, batch: InfillBatch, times: Tensor, weights: Tensor, dropout: float) -> Tensor:
        """The flow-matching loss on the edited frames. `times` has one entry for each frame."""
        data = ((batch.features - batch.prior) / _SCALE).clamp(-6, 6)
        noise, edited = torch.randn_like(data), batch.edited[:, None]
        point = on_path(noise, data, times) * edited
        guess = self._velocity(point, times, self._condition(batch, dropout))
        weights = weights * edited
        return ((guess - (data - noise)).square() * weights).sum() / weights.sum()

    def infill(self, batch: InfillBatch, noise: Tensor, steps: int) -> Tensor:
        """The features, with the edited frames drawn anew."""
        condition, edited = self._condition(batch), batch.edited[:, None]
        drawn = solve(lambda x, times: self._velocity(x * edited, times, condition), noise, steps)
        return torch.where(edited, batch.prior + _SCALE * drawn, batch.features)
