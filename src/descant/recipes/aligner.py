"""Training the aligner, and using it to mend the labels that the corpus began with."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from descant.analysis.alignment import Lyric, force_align, listen, phrase_of
from descant.audio.frames import BANDS, Frames, band_centres, band_position, read_rows_at
from descant.corpus.room import in_room
from descant.corpus.sampler import TIMBRES, Corpus, perform, timbre_of
from descant.corpus.utterance import Kind, Utterance
from descant.lyrics.phonemes import PHONEME_IDS
from descant.models.aligner import Aligner, AlignerConfig, aligner_input
from descant.phrase import Phone
from descant.phrase.expression import wander
from descant.training.loop import Stage, train

_KINDS: dict[Kind, float] = {"synthetic": 0.55, "sung": 0.35, "spoken": 0.1}
_FRAMES = 5000


def _unruly(frames: Frames, random: np.random.Generator) -> Frames:
    """Real singers drift in level and colour as they go, and some are mostly breath."""

    def drift(step: int) -> Tensor:
        return torch.from_numpy(wander(len(frames), step, random)).float()[:, None]

    ripples = torch.cos(torch.arange(1, 9)[:, None] * torch.linspace(0, torch.pi, BANDS))
    colour = torch.cat([drift(40) for _ in ripples], dim=1) @ ripples * random.uniform(0, 0.2)
    bands = band_position(band_centres() * torch.exp(0.035 * drift(30)))
    air = random.uniform(0, 1.6) if random.uniform() < 0.35 else 0.0
    fundamental = band_centres() < 1.4 * frames.f0[:, None]
    return replace(
        frames,
        envelope=read_rows_at(frames.envelope, bands)
        + colour
        + 0.6 * air * (fundamental.float() - 0.7) * frames.voicing[:, None],
        aperiodicity=frames.aperiodicity.clamp(min=1e-3) ** torch.exp(0.25 * drift(25) - air),
        voicing=frames.voicing * (drift(20)[:, 0] < 2.5 - air),
    ).louder(drift(50)[:, 0] * random.uniform(0, 0.6))


def _example(
    corpus: Corpus, random: np.random.Generator, validating: bool, unruly: bool
) -> tuple[Tensor, ...]:
    kind = list(_KINDS)[random.choice(len(_KINDS), p=list(_KINDS.values()))]
    line, timbre = corpus.pick(kind, validating, random), int(random.integers(TIMBRES))
    if kind != "sung" and random.uniform() < 0.35:
        phrase, frames = line.phrase, timbre_of(line.voice, timbre).apply(line.frames)
    else:
        example = perform(line, timbre, random)
        phrase, frames = example.phrase, example.frames
    if unruly and random.uniform() < 0.75:
        frames = _unruly(frames, random)
    if random.uniform() < 0.7:
        frames = in_room(frames, random)
    durations = torch.tensor(phrase.durations)
    labels = torch.tensor([PHONEME_IDS[phone.name] for phone in phrase.phones])
    starts = torch.zeros(len(frames))
    starts[
        [edge for edge, phone in zip(phrase.edges, phrase.phones, strict=False) if not phone.slur]
    ] = 1
    starts = functional.conv1d(starts[None], torch.tensor([[[0.1, 0.5, 1, 0.5, 0.1]]]), padding=2)[
        0
    ]
    # A long note would otherwise outweigh all the consonants around it.
    weights = (10 / durations).clamp(max=1).sqrt().repeat_interleave(durations)
    inputs = aligner_input(frames)
    hidden = int(random.integers(55))
    inputs[:, hidden : hidden + int(random.integers(8))] = 0
    return inputs, labels.repeat_interleave(durations), starts.clamp(max=1), weights


def train_aligner(
    corpus: Corpus, folder: Path, scale: float = 1.0, first: Aligner | None = None
) -> Aligner:
    """Train from scratch, or carry the `first` aligner on with harder examples."""
    torch.manual_seed(0)
    model = first or Aligner(AlignerConfig())
    name, steps = ("aligner-again", 900) if first else ("aligner", 1500)

    def draw(random: np.random.Generator, validating: bool) -> list[Tensor]:
        examples = [_example(corpus, random, validating, first is not None)]
        while sum(len(example[0]) for example in examples) < _FRAMES:
            examples.append(_example(corpus, random, validating, first is not None))
        return [torch.cat(column) for column in zip(*examples, strict=True)]

    def losses(batch: list[Tensor]) -> dict[str, Tensor]:
        inputs, labels, starts, weights = batch
        phonemes, start_logits = model(inputs)
        errors = functional.cross_entropy(phonemes, labels, reduction="none", label_smoothing=0.03)
        return {
            "phoneme": (errors * weights).sum() / weights.sum(),
            "start": 3 * functional.binary_cross_entropy_with_logits(start_logits, starts),
        }

    train(model, Stage(name, max(round(steps * scale), 1), draw, losses, 3e-3, seed=steps), folder)
    return model


def realign(utterance: Utterance, aligner: Aligner) -> Utterance:
    """An utterance of words, with its boundaries found again."""
    words: list[list[Phone]] = []
    for phone in utterance.phrase.phones:
        if phone.starts == 2:
            words.append([])
        if not phone.is_pause:
            words[-1].append(phone)
    lyrics = [Lyric("", tuple(word)) for word in words]
    aligned = force_align(listen(aligner, utterance.frames), lyrics)
    return replace(utterance, phrase=phrase_of(aligned, 0, len(utterance.frames)))
