"""The aligner's network: how likely each phoneme is at each frame, and where phonemes start."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from descant.audio.frames import BANDS, Frames
from descant.layers.convolution import conv_stack
from descant.lyrics.phonemes import PHONEMES
from descant.models.speaker import HEARD
from descant.models.weights import Model

_NEARBY = 1201  # frames over which a voice's own colour and level are measured


def _nearby_mean(values: Tensor, weights: Tensor) -> Tensor:
    sums = functional.pad(
        (torch.cat([values, torch.ones_like(weights)], 1) * weights).double().cumsum(0),
        (0, 0, 1, 0),
    )
    index = torch.arange(len(values))
    within = (
        sums[(index + _NEARBY // 2 + 1).clamp(max=len(values))]
        - sums[(index - _NEARBY // 2).clamp(min=0)]
    )
    return (within[:, :-1] / within[:, -1:]).float()


def aligner_input(frames: Frames) -> Tensor:
    """Frames without the colour and level of their voice, and with the moves of their pitch."""
    voiced = (frames.loudness - 3 * (1 - frames.voicing))[None]
    peaks = functional.max_pool1d(voiced, _NEARBY // 2 + 1, 1, _NEARBY // 4)[0] - 0.2
    level = peaks.clamp(min=float(frames.loudness.quantile(0.95)) - 3)  # a soft verse is no rest
    features = frames.louder(-2.4 - level).features()
    sounding = (frames.loudness > level - 2).float()[:, None] + 1e-4
    features[:, :BANDS] -= 0.7 * _nearby_mean(features[:, :BANDS], sounding)
    features[:, -2].clamp_(min=-2.3)  # one floor for every room
    pitch = torch.log2(frames.f0 / 260)
    move = (12 * pitch.diff(prepend=pitch[:1])).clamp(-2, 2) * frames.voicing
    return torch.cat([features[:, HEARD], pitch[:, None], move[:, None]], dim=1)


@dataclass(frozen=True)
class AlignerConfig:
    width: int = 144
    dilations: tuple[int, ...] = (1, 2, 4, 8, 1)


class Aligner(Model):
    Config = AlignerConfig

    def __init__(self, config: AlignerConfig) -> None:
        super().__init__(config)
        self.read = nn.Linear(int(HEARD.sum()) + 2, config.width)
        self.blocks = conv_stack(config.width, config.dilations)
        self.out = nn.Linear(config.width, len(PHONEMES) + 1)

    def forward(self, inputs: Tensor) -> tuple[Tensor, Tensor]:
        """(T, PHONEMES) logits, and the (T,) logit that a phoneme starts."""
        logits = self.out(self.blocks(self.read(inputs))).float()
        return logits[:, :-1], logits[:, -1]
