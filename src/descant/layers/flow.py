"""Flow matching along straight paths, from noise at time 0 to data at time 1."""

from collections.abc import Callable

import torch
from torch import Tensor


def sinusoids(values: Tensor, count: int) -> Tensor:
    """(..., count) waves of values that lie about between 0 and 1, from slow to fast."""
    angles = values[..., None].float() * torch.logspace(0, 1.7, count // 2, device=values.device)
    return torch.cat([angles.sin(), angles.cos()], dim=-1)


def on_path(noise: Tensor, data: Tensor, time: Tensor) -> Tensor:
    """Each example's point at its own (B,) time."""
    return torch.lerp(noise, data, time.reshape(-1, *[1] * (data.ndim - 1)))


def solve(velocity: Callable[[Tensor, Tensor], Tensor], noise: Tensor, steps: int) -> Tensor:
    """Follow `velocity(point, times)` from the noise to the data in Euler steps."""
    point = noise
    for step in range(steps):
        time = torch.full((len(point),), step / steps, device=point.device)
        point = point + velocity(point, time) / steps
    return point
