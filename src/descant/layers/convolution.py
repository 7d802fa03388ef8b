"""Convolutions over time on (..., T, C), as matrix products, which CPUs train far faster."""

import torch
from torch import Tensor, nn
from torch.nn import functional


class Conv(nn.Module):
    """A dilated convolution with three taps."""

    def __init__(self, inputs: int, outputs: int, dilation: int = 1) -> None:
        super().__init__()
        self.dilation = dilation
        self.linear = nn.Linear(3 * inputs, outputs)

    def forward(self, x: Tensor) -> Tensor:
        if torch.is_autocast_enabled(x.device.type):
            x = x.to(torch.get_autocast_dtype(x.device.type))  # before the copies, to halve them
        reach, length = self.dilation, x.shape[-2]
        padded = functional.pad(x, (0, 0, reach, reach))
        return self.linear(torch.cat([padded[..., :length, :], x, padded[..., -length:, :]], -1))


class ConvBlock(nn.Module):
    """A residual block with a gated convolution."""

    def __init__(self, width: int, dilation: int = 1) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.conv = Conv(width, 2 * width, dilation)
        self.out = nn.Linear(width, width)

    def forward(self, x: Tensor) -> Tensor:
        value, gate = self.conv(self.norm(x)).chunk(2, dim=-1)
        return x + self.out(value * functional.silu(gate))


def conv_stack(width: int, dilations: tuple[int, ...]) -> nn.Sequential:
    return nn.Sequential(*(ConvBlock(width, step) for step in dilations), nn.LayerNorm(width))
