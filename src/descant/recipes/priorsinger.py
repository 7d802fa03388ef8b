"""Training PriorSinger: synthetic singing, then with the real mixed in, then the denoiser."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from descant.corpus.sampler import Example
from descant.corpus.utterance import Kind
from descant.models.inputs import curves_of, durations_of, tokens_of
from descant.models.priorsinger import SIZES, PriorSinger
from descant.models.priorsinger.losses import Batch, feature_weights, losses
from descant.recipes.speaker import Singers
from descant.training.loop import Stage, train

SYNTHETIC: dict[Kind, float] = {"synthetic": 1.0}
MIXED: dict[Kind, float] = {"synthetic": 0.8, "sung": 0.14, "spoken": 0.06}


def collate(examples: Sequence[Example], singers: Singers) -> Batch:
    phrases = [one.phrase for one in examples]
    return Batch(
        tokens=tokens_of(phrases),
        speakers=torch.stack([singers.vector(one.voice, one.timbre) for one in examples]),
        slack=torch.tensor([one.slack for one in examples]),
        durations=durations_of(phrases),
        curves=torch.cat([curves_of(one.phrase, one.frames.f0) for one in examples]),
        features=torch.cat([one.frames.features() for one in examples]),
        weights=torch.cat(
            [feature_weights(one.phrase, one.frames, one.bandwidth) for one in examples]
        ),
    )


def train_priorsinger(
    singers: Singers, folder: Path, scale: float = 1.0, size: str = "small", **changes: Any
) -> PriorSinger:
    torch.manual_seed(0)
    model = PriorSinger(replace(SIZES[size], **changes))

    def draw(
        shares: Mapping[Kind, float], frames: int, random: np.random.Generator, validating: bool
    ) -> Batch:
        return collate(list(singers.corpus.examples(shares, frames, random, validating)), singers)

    def steps(count: int) -> int:
        return max(round(count * scale), 1)

    if size == "paper":
        # All three losses run together, as published. The optimiser's settings are our own.
        together = partial(draw, MIXED, max(3000, model.config.window)), partial(losses, model)
        stage = Stage("priorsinger", steps(160_000), *together, 1e-4, steps(2000), save_every=2000)
        train(model, replace(stage, optimiser="adam", batches=4, keep_best=True), folder)
        return model

    # On a CPU the denoiser is the dear part, so the small model trains it last and alone.
    scored = partial(losses, model, diffusion=False)
    model.denoiser.requires_grad_(False)
    first = Stage("synthetic", steps(800), partial(draw, SYNTHETIC, 6000), scored, final_share=1)
    train(model, first, folder)
    train(model, Stage("mixed", steps(9000), partial(draw, MIXED, 6000), scored, seed=1), folder)
    model.denoiser.requires_grad_(True)
    model.encoder.requires_grad_(False)

    def diffusion(batch: Batch) -> dict[str, Tensor]:
        model.encoder.eval()
        return losses(model, batch)

    last = Stage("denoiser", steps(700), partial(draw, MIXED, 2048), diffusion, seed=2)
    train(model, last, folder)
    return model
