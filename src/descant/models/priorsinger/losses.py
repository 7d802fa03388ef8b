"""PriorSinger's duration, prior and diffusion losses, and its alignment search."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from descant.audio.frames import (
    BANDS,
    NOISE_BANDS,
    SUNG_LOUDNESS,
    Frames,
    band_centres,
    valid_features,
)
from descant.layers.flow import on_path
from descant.layers.search import monotonic_alignment
from descant.lyrics.phonemes import PHONEME_IDS, SILENCE
from descant.models.inputs import Tokens
from descant.models.priorsinger.denoiser import ROWS
from descant.models.priorsinger.model import RESIDUAL_SCALE, PriorSinger
from descant.phrase import Phrase
from descant.phrase.expression import smooth


class Batch(NamedTuple):
    tokens: Tokens
    speakers: Tensor  # (B, SPEAKER_SIZE)
    slack: Tensor  # (B,) frames by which the search may move a phrase's boundaries
    durations: Tensor  # (N,)
    curves: Tensor  # (T, CURVE_FEATURES)
    features: Tensor  # (T, FEATURES)
    weights: Tensor  # (T, FEATURES) how much each counts; nothing above the valid bandwidth


def feature_weights(phrase: Phrase, frames: Frames, bandwidth: float) -> Tensor:
    """How much each value counts: most where words are told apart, least where nothing sounds."""
    formants = torch.where(band_centres() < 5000, 1.3, 0.6)
    columns = torch.cat([formants, torch.full((NOISE_BANDS,), 0.8), torch.tensor([8.0, 1.0])])
    changes = np.zeros(len(frames))
    changes[phrase.edges[:-1]] = 1
    moving = torch.from_numpy(0.4 + 0.6 * (12 * smooth(changes, 25)).clip(max=1)).float()
    weights = moving[:, None] * (columns * valid_features(bandwidth))
    audible = ((frames.loudness - SUNG_LOUDNESS + 5.5) / 2.5).clamp(0.05, 1)
    weights[:, : BANDS + NOISE_BANDS] *= audible[:, None]
    return weights


@torch.no_grad()
def search_alignment(means: Tensor, batch: Batch) -> Tensor:
    """Durations, found anew by monotonic alignment search in phrases whose timing is unsure."""
    durations = batch.durations.clone()
    edges = functional.pad(durations.cumsum(0), (1, 0)).cpu().numpy()
    counts = functional.pad(batch.tokens.mask.sum(1).cumsum(0), (1, 0)).tolist()
    for (first, last), slack in zip(pairwise(counts), batch.slack.tolist(), strict=True):
        if slack:
            frames = np.arange(edges[first], edges[last])
            heard = batch.features[edges[first] : edges[last]]
            scores = -torch.cdist(means[first:last].float(), heard).square().cpu().numpy()
            early = frames < edges[first:last, None] - slack
            late = frames >= edges[first + 1 : last + 1, None] + slack
            found = monotonic_alignment(scores - 1e5 * (early | late))
            durations[first:last] = torch.from_numpy(found)
    return durations


def distance(guess: Tensor, features: Tensor, weights: Tensor) -> Tensor:
    # Squared for small errors and linear for large ones, so that bad labels blur the prior less.
    errors = functional.smooth_l1_loss(guess, features, reduction="none", beta=0.3)
    return (errors * weights).sum() / weights.sum()


def _diffusion_loss(model: PriorSinger, prior: Tensor, batch: Batch) -> Tensor:
    window = model.config.window

    def windows(frames: Tensor) -> Tensor:
        return frames[: len(frames) // window * window, :ROWS].reshape(-1, window, ROWS)

    prior, valid = windows(prior), windows(batch.weights) > 0
    clean = (windows(batch.features) - prior) / RESIDUAL_SCALE * valid
    times = torch.rand(len(clean), device=clean.device)
    guess = model.denoiser(on_path(torch.randn_like(clean), clean, times), times, prior)
    return ((guess - clean).square() * valid).sum() / valid.sum()


def losses(model: PriorSinger, batch: Batch, diffusion: bool = True) -> dict[str, Tensor]:
    encoder, tokens = model.encoder, batch.tokens
    hidden = encoder(tokens, batch.speakers)
    means = encoder.token_mean(hidden).float()
    durations = search_alignment(means, batch)
    prior = encoder.prior(hidden, tokens, durations, batch.curves, batch.speakers)
    # Only phones that are sung to notes, or breathed, say anything about singing's timing.
    sung = (tokens.pitch.amax(1, keepdim=True) > 0) & (tokens.phoneme != PHONEME_IDS[SILENCE])
    misses = (encoder.log_durations(hidden) - durations.log()).square() * sung[tokens.mask]
    found = {
        "duration": 0.1 * misses.mean(),
        "search": 0.1
        * distance(means.repeat_interleave(durations, dim=0), batch.features, batch.weights),
        "prior": distance(prior, batch.features, batch.weights),
    }
    if diffusion:
        found["diffusion"] = _diffusion_loss(model, prior.detach(), batch)
    return found
