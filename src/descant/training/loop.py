"""The training loop: seeded, resumable after a kill, and the same for every model."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from accelerate import Accelerator
from accelerate.utils import send_to_device
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from descant.errors import DescantError
from descant.files import atomic
from descant.training.optimisers import build_optimisers
from descant.training.report import Report

Losses = Callable[[Any], Mapping[str, Tensor]]
_VALIDATION_BATCHES = 4


@dataclass(frozen=True)
class Stage:
    """One run of the loop. `draw(random, validating)` makes a batch, and `losses` scores it."""

    name: str
    steps: int
    draw: Callable[[np.random.Generator, bool], Any]
    losses: Losses
    learning_rate: float = 2e-3
    warm_up: int = 50
    final_share: float = 0.02  # of the learning rate, reached in a line over the last half
    save_every: int = 200
    seed: int = 0

    def rate_at(self, step: int) -> float:
        decay = self.final_share + (1 - self.final_share) * 2 * (1 - step / self.steps)
        return self.learning_rate * min((step + 1) / self.warm_up, 1.0, decay)


class _Scored(nn.Module):
    """The losses as a module's forward pass, which is what accelerate casts and distributes."""

    def __init__(self, model: nn.Module, losses: Losses) -> None:
        super().__init__()
        self.model, self.losses = model, losses

    def forward(self, batch: Any) -> Mapping[str, Tensor]:
        return self.losses(batch)


def _save(path: Path, step: int, model: nn.Module, optimisers: list[torch.optim.Optimizer]) -> None:
    state = {f"model/{name}": value for name, value in model.state_dict().items()}
    for number, optimiser in enumerate(optimisers):
        for index, values in optimiser.state_dict()["state"].items():
            state |= {f"{number}/{index}/{name}": value for name, value in values.items()}
    with atomic(path) as partial:
        save_file(state | {"step": torch.tensor(step)}, partial)


def _restore(path: Path, model: nn.Module, optimisers: list[torch.optim.Optimizer]) -> int:
    if not path.exists():
        return 0
    state = load_file(path)
    step = int(state.pop("step"))
    model.load_state_dict({name: state.pop(f"model/{name}") for name in model.state_dict()})
    states = [optimiser.state_dict() for optimiser in optimisers]
    for key, value in state.items():
        number, index, name = key.split("/")
        states[int(number)]["state"].setdefault(int(index), {})[name] = value
    for optimiser, own in zip(optimisers, states, strict=True):
        optimiser.load_state_dict(own)
    return step


def _precision() -> str:
    if torch.cuda.is_available():
        return "bf16" if torch.cuda.is_bf16_supported() else "no"
    return "bf16" if torch.cpu._is_avx512_bf16_supported() else "no"


def train(model: nn.Module, stage: Stage, folder: Path) -> None:
    """Train in place, going on from the stage's checkpoint in `folder` if there is one."""
    accelerator = Accelerator(mixed_precision=_precision())
    folder.mkdir(parents=True, exist_ok=True)
    checkpoint = folder / f"{stage.name}.safetensors"
    model.to(accelerator.device)
    optimisers = build_optimisers(model)
    first = _restore(checkpoint, model, optimisers)
    scored = accelerator.prepare(_Scored(model, stage.losses))

    def losses_at(step: int, validating: bool) -> Mapping[str, Tensor]:
        # Every batch has its own seed, so a resumed run repeats the one that was killed.
        random = np.random.default_rng([stage.seed, validating, step, accelerator.process_index])
        torch.manual_seed(random.integers(2**62))
        scored.train(not validating)
        with torch.set_grad_enabled(not validating):
            return scored(send_to_device(stage.draw(random, validating), accelerator.device))

    with Report(
        folder / "logs" / stage.name, first, stage.steps, accelerator.is_main_process
    ) as report:
        for step in range(first, stage.steps):
            losses = losses_at(step, False)
            accelerator.backward(sum(losses.values()))
            if not math.isfinite(accelerator.clip_grad_norm_(scored.parameters(), 1.0)):
                raise DescantError(
                    f"{checkpoint}: the loss stopped being a number at step {step}; "
                    "the checkpoint is intact, so lower the learning rate and run again"
                )
            for optimiser in optimisers:
                for group in optimiser.param_groups:
                    group["lr"] = stage.rate_at(step)
                optimiser.step()
                optimiser.zero_grad()
            report.step(step + 1, losses)
            if (step + 1) % stage.save_every == 0 or step + 1 == stage.steps:
                report.validation(
                    step + 1, [losses_at(n, True) for n in range(_VALIDATION_BATCHES)]
                )
                if accelerator.is_main_process:
                    _save(checkpoint, step + 1, model, optimisers)
    model.eval()
