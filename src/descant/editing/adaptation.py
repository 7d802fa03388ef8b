"""Teaching a copy of PriorSinger's prior the voice of one take."""

from copy import deepcopy
from typing import Any

import torch
from torch import Tensor

from descant.audio.frames import Frames
from descant.models.inputs import curves_of, durations_of, tokens_of
from descant.models.priorsinger.encoder import PriorConditionEncoder
from descant.models.priorsinger.losses import distance, feature_weights
from descant.phrase import Phrase

STEPS = 36
LEARNING_RATE = 6e-4


class AdaptedPrior:
    def __init__(self, encoder: PriorConditionEncoder, speaker: Tensor) -> None:
        self.encoder = deepcopy(encoder).eval()
        self.device = next(encoder.parameters()).device
        self.speaker = speaker[None].to(self.device).clone()

    def __call__(self, phrase: Phrase, f0: Tensor) -> Tensor:
        """The (T, FEATURES) prior of a timed phrase."""
        tokens = tokens_of([phrase]).to(self.device)
        durations, curves = durations_of([phrase]), curves_of(phrase, f0)
        hidden = self.encoder(tokens, self.speaker)
        return self.encoder.prior(
            hidden, tokens, durations.to(self.device), curves.to(self.device), self.speaker
        ).cpu()

    @torch.enable_grad()
    def learn(self, phrase: Phrase, frames: Frames) -> None:
        """Fit the take's own frames, under its own words."""
        target, weights = frames.features(), feature_weights(phrase, frames, float("inf"))
        encoder = self.encoder.requires_grad_(False)
        # What a phoneme is, and how it meets its neighbours, is left alone: a few seconds hold
        # too few phonemes to relearn that from. Only the way they become sound is adapted.
        quick = [self.speaker, encoder.out.bias]
        slow = [
            *encoder.blocks.parameters(),
            *encoder.frame_inputs.parameters(),
            encoder.out.weight,
        ]
        for parameter in quick + slow:
            parameter.requires_grad_(True)
        with torch.no_grad():  # the mean difference needs no steps
            missed = ((target - self(phrase, frames.f0)) * weights).sum(0) / weights.sum(0)
            encoder.out.bias.add_(missed.to(self.device))
        groups: list[dict[str, Any]] = [
            {"params": quick, "lr": 15 * LEARNING_RATE},
            {"params": slow},
        ]
        optimiser = torch.optim.Adam(groups, LEARNING_RATE, betas=(0.7, 0.99))
        schedule = torch.optim.lr_scheduler.LambdaLR(
            optimiser, lambda step: min((step + 1) / 3, 1, 2 * (1 - step / STEPS))
        )
        for _ in range(STEPS):
            distance(self(phrase, frames.f0), target, weights).backward()
            optimiser.step()
            optimiser.zero_grad()
            schedule.step()
