"""Teaching a copy of PriorSinger's prior the voice of one take."""

from collections.abc import Sequence
from copy import deepcopy

import numpy as np
import torch
from torch import Tensor
from torch.optim.adam import adam

from descant.analysis.alignment import AlignedWord, phrase_of
from descant.audio.frames import Frames
from descant.models.priorsinger.encoder import PriorConditionEncoder
from descant.models.priorsinger.losses import distance, feature_weights
from descant.phrase import Phrase
from descant.phrase.expression import per_frame, smooth

_LESSON = 1200  # frames of words, at most, that a voice is learnt from
STEPS = 36
LEARNING_RATE = 6e-4


def lesson_near(
    frames: Frames, words: Sequence[AlignedWord], times: Sequence[int]
) -> tuple[Phrase, Frames]:
    """The words nearest to some frames, end to end, with a little of the rests beside them."""
    centres = np.array(times)
    chosen = np.zeros(len(frames), bool)
    total = 0
    for word in sorted(words, key=lambda word: np.abs(centres - word.start).min()):
        if total < _LESSON:
            chosen[word.start : word.end][:_LESSON] = True
            total += word.end - word.start
    whole = phrase_of(words, 0, len(frames))
    quiet = (frames.loudness < frames.loudness[chosen].median() - 2.5).numpy()
    resting = per_frame(whole, [phone.is_pause for phone in whole.phones])
    chosen |= resting & quiet & (smooth(chosen * 1.0, 13) > 0)
    durations = np.add.reduceat(chosen * 1, whole.edges[:-1])
    phones = tuple(phone for phone, length in zip(whole.phones, durations, strict=True) if length)
    phrase = Phrase(phones, (), int(chosen.sum())).timed(durations[durations > 0].tolist())
    return phrase, frames[torch.from_numpy(chosen)]


class _Adam:
    """PyTorch's own class imports its compiler, which takes over a second and 100 MB."""

    def __init__(self, parameters: list[Tensor], rate: float) -> None:
        self.parameters, self.rate = parameters, rate
        self.means, self.squares = ([torch.zeros_like(one) for one in parameters] for _ in range(2))
        self.steps = [torch.tensor(0.0) for _ in parameters]

    @torch.no_grad()
    def step(self, share: float) -> None:
        gradients = [one.grad for one in self.parameters if one.grad is not None]
        adam(
            self.parameters, gradients, self.means, self.squares, [], self.steps,
            lr=self.rate * share, beta1=0.7, beta2=0.99, eps=1e-8,
            weight_decay=0, amsgrad=False, maximize=False,
        )  # fmt: skip
        for one in self.parameters:
            one.grad = None


class AdaptedPrior:
    def __init__(self, encoder: PriorConditionEncoder, speaker: Tensor) -> None:
        self.encoder = deepcopy(encoder).eval()
        self.device = next(encoder.parameters()).device
        self.speaker = speaker[None].to(self.device).clone()

    def __call__(self, phrase: Phrase, f0: Tensor) -> Tensor:
        """The (T, FEATURES) prior of a timed phrase."""
        return self.encoder.prior_of(phrase, f0, self.speaker).cpu()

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
        groups = [_Adam(quick, 15 * LEARNING_RATE), _Adam(slow, LEARNING_RATE)]
        for step in range(STEPS):
            distance(self(phrase, frames.f0), target, weights).backward()
            for group in groups:
                group.step(min((step + 1) / 3, 1, 2 * (1 - step / STEPS)))
