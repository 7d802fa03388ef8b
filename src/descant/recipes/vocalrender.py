"""Training VocalRender: the VAE, then the ARDM on synthetic singing, then with real singing."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch

from descant.corpus.sampler import TIMBRES, Corpus, Example, perform
from descant.corpus.utterance import Kind, Utterance
from descant.lyrics.phonemes import PHONEME_IDS
from descant.models.priorsinger.losses import feature_weights
from descant.models.vocalrender import SIZES, VocalRender
from descant.models.vocalrender.config import PATCH_FRAMES
from descant.models.vocalrender.losses import Audio, Batch, ardm_losses, vae_losses
from descant.models.vocalrender.prompt import prompts_of
from descant.models.vocalrender.vae import padded
from descant.phrase import FRAME_RATE
from descant.phrase.expression import per_frame, wander
from descant.recipes.priorsinger import MIXED, SYNTHETIC
from descant.recipes.speaker import Singers
from descant.training.loop import Stage, train

_FOR_VAE: dict[Kind, float] = {"synthetic": 0.6, "sung": 0.3, "spoken": 0.1}
_REAL: dict[Kind, float] = {"sung": 1.0}
_PROMPT_SECONDS = (2, 8)
_PROMPTED = 0.4  # a shipped voice has no clip, so the model must do without one too
_SEARCHES = 20
_RUBATO = 2.0  # frames by which a performance drifts from the score's clock


def _audio(example: Example, random: np.random.Generator) -> Audio:
    """An example's frames, pushed and pulled a little in time, as a singer would."""
    phrase, frames = example.phrase, example.frames
    drift = _RUBATO * wander(len(frames), 80, random)
    order = np.rint(np.arange(len(frames)) + drift).clip(0, len(frames) - 1)
    index = padded(torch.from_numpy(order).long(), PATCH_FRAMES)
    phonemes = torch.from_numpy(per_frame(phrase, [PHONEME_IDS[p.name] for p in phrase.phones]))
    weights = feature_weights(phrase, frames, example.bandwidth)
    return Audio._make(part[index] for part in (frames.features(), frames.f0, weights, phonemes))


def _packed(audios: Sequence[Audio]) -> Audio:
    return Audio._make(torch.cat(column) for column in zip(*audios, strict=True))


def _same_song(
    corpus: Corpus, line: Utterance, random: np.random.Generator, validating: bool
) -> Utterance:
    """Another line of this singer's, from the same song if one is soon found.

    Both lines of a pair are scored, so a held-out line is paired with another that is held out.
    """
    if validating:
        others = (corpus.pick(line.kind, validating, random) for _ in range(_SEARCHES))
        return next((o for o in others if o.voice == line.voice and o.name != line.name), line)
    song = corpus.by_song.get(line.song)
    for lines in (song, song, song, corpus.by_voice.get(line.voice)):
        other = lines[random.integers(len(lines))] if lines else line
        if other.voice == line.voice and other.name != line.name:
            return other
    return line


def draw_batch(
    singers: Singers,
    interleaved: bool,
    shares: Mapping[Kind, float],
    frames: int,
    random: np.random.Generator,
    validating: bool,
) -> Batch:
    """Examples come in pairs from one song, and each can be the other's audio prompt."""
    corpus, kinds, examples = singers.corpus, list(shares), list[Example]()
    while sum(len(one.frames) for one in examples) < frames:
        kind = kinds[random.choice(len(kinds), p=list(shares.values()))]
        line = corpus.pick(kind, validating, random)
        timbre = int(random.integers(1, TIMBRES)) * (random.uniform() < 0.5)
        other = _same_song(corpus, line, random, validating)
        examples += [perform(one, timbre, random) for one in (line, other)]
    audios = [_audio(one, random) for one in examples]
    counts = np.array([len(audio.f0) // PATCH_FRAMES for audio in audios])
    firsts, clips = counts.cumsum() - counts, []
    for number in range(len(examples)):
        wanted = round(random.uniform(*_PROMPT_SECONDS) * FRAME_RATE / PATCH_FRAMES)
        length = min(wanted, counts[number ^ 1]) * (random.uniform() < _PROMPTED)
        start = firsts[number ^ 1] + random.integers(counts[number ^ 1] - length + 1)
        clips.append(torch.arange(start, start + length))
    return Batch(
        _packed(audios),
        torch.from_numpy(counts),
        prompts_of([one.phrase for one in examples], interleaved),
        torch.stack([singers.vector(one.voice, one.timbre) for one in examples]),
        torch.cat(clips),
        torch.tensor([len(clip) for clip in clips]),
    )


def train_vae(model: VocalRender, corpus: Corpus, folder: Path, steps: int) -> None:
    def draw(random: np.random.Generator, validating: bool) -> Audio:
        examples = corpus.examples(_FOR_VAE, 4000, random, validating, unchanged=0.4)
        return _packed([_audio(one, random) for one in examples])

    train(model.vae, Stage("vae", steps, draw, partial(vae_losses, model.vae), 3e-3), folder)
    model.vae.requires_grad_(False)


def train_vocalrender(
    singers: Singers, folder: Path, scale: float = 1.0, size: str = "small", **changes: Any
) -> VocalRender:
    torch.manual_seed(0)
    model = VocalRender(replace(SIZES[size], **changes))

    def steps(count: int) -> int:
        return max(round(count * scale), 1)

    published = size == "paper"
    train_vae(model, singers.corpus, folder, steps(100_000 if published else 1500))
    draw = partial(draw_batch, singers, model.config.interleaved)
    losses = partial(ardm_losses, model)
    first = Stage("ardm-synthetic", steps(2000), partial(draw, SYNTHETIC, 6500), losses)
    first = replace(first, final_share=0.5)
    if published:  # 30 batches hold about the paper's 32,768 tokens
        first = replace(first, steps=steps(40_000), learning_rate=1e-4, warm_up=steps(5000))
        first = replace(first, optimiser="adamw", schedule="inverse_sqrt", batches=30)
    second = replace(
        first,
        name="ardm-real",
        steps=steps(20_000 if published else 2000),
        draw=partial(draw, _REAL if published else MIXED, 6500),
        learning_rate=first.learning_rate / 2,
        final_share=0.02,
        seed=1,
    )
    # The small model still gains from a second round of the same.
    again = [] if published else [replace(second, name="ardm-again", seed=2)]
    for stage in (first, second, *again):
        train(model, stage, folder)
    return model
