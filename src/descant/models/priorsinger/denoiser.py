"""The diffusion denoiser: a 2-D U-Net around prior cross-attention transformers."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from descant.audio.frames import BANDS, NOISE_BANDS
from descant.layers.attention import Attention, feed_forward
from descant.layers.flow import sinusoids
from descant.models.priorsinger.config import PriorSingerConfig

ROWS = BANDS + NOISE_BANDS  # the features that it redraws; loudness and voicing are the prior's
_TIME = 64
_HEAD = 32


class ResnetBlock(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.first, self.second = (
            nn.Sequential(
                nn.GroupNorm(4, channels), nn.SiLU(), nn.Conv2d(channels, channels, 3, 1, 1)
            )
            for _ in range(2)
        )
        self.time = nn.Linear(_TIME, channels)

    def forward(self, x: Tensor, time: Tensor) -> Tensor:
        return x + self.second(self.first(x) + self.time(time)[:, :, None, None])


class LinearAttention(nn.Module):
    """Attention over every cell, at a cost that grows only with their number."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.project = nn.Linear(channels, 3 * _HEAD)
        self.out = nn.Linear(_HEAD, channels)
        nn.init.zeros_(self.out.weight)

    def forward(self, x: Tensor) -> Tensor:
        query, key, value = self.project(x.flatten(2).mT).chunk(3, dim=-1)
        return x + self.out(query @ (key.mT.softmax(dim=-1) @ value)).mT.reshape(x.shape)


class Level(nn.Module):
    """The body of an encoder or decoder block."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.first, self.second = ResnetBlock(channels), ResnetBlock(channels)
        self.attention = LinearAttention(channels)

    def forward(self, x: Tensor, time: Tensor) -> Tensor:
        return self.attention(self.second(self.first(x, time), time))


class PriorCrossAttention(nn.Module):
    """One transformer: frequency attention, temporal attention, cross-attention and an MLP."""

    def __init__(self, config: PriorSingerConfig) -> None:
        super().__init__()
        width = config.channels[-1]
        wanted = (config.frequency_attention, config.temporal_attention, config.cross_attention)
        self.frequency, self.temporal, self.cross = (
            Attention(width, max(width // _HEAD, 1), config.rope) if used else None
            for used in wanted
        )
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in wanted)
        self.mlp = feed_forward(width, 2 * width)

    def forward(self, x: Tensor, prior: Tensor) -> Tensor:
        """Both are (B, T, F, C)."""
        batch, frames, bands, _ = x.shape
        if self.frequency is not None:
            rows = self.norms[0](x).flatten(0, 1)
            x = x + self.frequency(rows, rows).reshape(x.shape)
        if self.temporal is not None:
            rows = self.norms[1](x).transpose(1, 2).flatten(0, 1)
            x = x + self.temporal(rows, rows).unflatten(0, (batch, bands)).transpose(1, 2)
        if self.cross is not None:  # the prior is the query
            cells = torch.cartesian_prod(torch.arange(frames), torch.arange(bands)).to(x.device)
            source = self.norms[2](x).flatten(1, 2)
            x = x + self.cross(prior.flatten(1, 2), source, positions=cells).reshape(x.shape)
        return x + self.mlp(x)


class Denoiser(nn.Module):
    def __init__(self, config: PriorSingerConfig) -> None:
        super().__init__()
        first, cell = config.channels[0], (config.stem[1], config.stem[0])
        steps = list(pairwise(config.channels))
        self.time = nn.Sequential(nn.Linear(_TIME, _TIME), nn.SiLU())
        self.stem = nn.Conv2d(2, first, cell, cell)
        self.band = nn.Parameter(torch.zeros(first, 1, ROWS // cell[1]))
        self.encoders = nn.ModuleList(Level(a) for a, _ in steps)
        self.downs = nn.ModuleList(nn.Conv2d(a, b, 2, 2) for a, b in steps)
        self.prior_stem = nn.Conv2d(1, first, cell, cell)
        self.prior_downs = nn.ModuleList(nn.Conv2d(a, b, 2, 2) for a, b in steps)
        self.prior_blocks = nn.ModuleList(ResnetBlock(b) for _, b in steps)
        self.transformers = nn.ModuleList(
            PriorCrossAttention(config) for _ in range(config.transformers)
        )
        self.ups = nn.ModuleList(nn.ConvTranspose2d(b, a, 2, 2) for a, b in reversed(steps))
        self.decoders = nn.ModuleList(Level(a) for a, _ in reversed(steps))
        self.out = nn.Linear(first, cell[0] * cell[1])
        self.cell = cell
        nn.init.zeros_(self.out.weight)

    def forward(self, noisy: Tensor, times: Tensor, prior: Tensor) -> Tensor:
        """The clean (B, T, ROWS) difference from the prior, from a noisy one."""
        time = self.time(sinusoids(times, _TIME))
        both = torch.stack([noisy, prior], dim=-1).permute(0, 3, 1, 2)  # channels last is faster
        x, skips = self.stem(both) + self.band, []
        for encoder, down in zip(self.encoders, self.downs, strict=True):
            skips.append(encoder(x, time))
            x = down(skips[-1])
        query = self.prior_stem(prior[:, None])
        for down, block in zip(self.prior_downs, self.prior_blocks, strict=True):
            query = block(down(functional.silu(query)), time)
        x, query = x.permute(0, 2, 3, 1), query.permute(0, 2, 3, 1)
        for transformer in self.transformers:
            x = transformer(x, query)
        x = x.permute(0, 3, 1, 2)
        for up, decoder in zip(self.ups, self.decoders, strict=True):
            x = decoder(up(x) + skips.pop(), time)
        cells = self.out(x.permute(0, 2, 3, 1)).unflatten(-1, self.cell)
        return cells.transpose(2, 3).reshape(noisy.shape).float()
