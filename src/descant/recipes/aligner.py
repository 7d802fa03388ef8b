"""Training the aligner, and using it to mend the labels that the corpus began with."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from descant.analysis.alignment import Lyric, force_align, listen, phrase_of
from descant.corpus.room import in_room
from descant.corpus.sampler import TIMBRES, Corpus, perform, timbre_of
from descant.corpus.utterance import Kind, Utterance
from descant.lyrics.phonemes import PHONEME_IDS
from descant.models.aligner import Aligner, AlignerConfig, aligner_input
from descant.phrase import Phone
from descant.training.loop import Stage, train

_KINDS: dict[Kind, float] = {"synthetic": 0.55, "sung": 0.35, "spoken": 0.1}
_FRAMES = 5000


def _example(corpus: Corpus, random: np.random.Generator, validating: bool) -> tuple[Tensor, ...]:
    kind = list(_KINDS)[random.choice(len(_KINDS), p=list(_KINDS.values()))]
    line, timbre = corpus.pick(kind, validating, random), int(random.integers(TIMBRES))
    if kind != "sung" and random.uniform() < 0.35:
        phrase, frames = line.phrase, timbre_of(line.voice, timbre).apply(line.frames)
    else:
        example = perform(line, timbre, random)
        phrase, frames = example.phrase, example.frames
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
    corpus: Corpus, folder: Path, scale: float = 1.0, stage: str = "aligner"
) -> Aligner:
    torch.manual_seed(0)
    model = Aligner(AlignerConfig())

    def draw(random: np.random.Generator, validating: bool) -> list[Tensor]:
        examples = [_example(corpus, random, validating)]
        while sum(len(example[0]) for example in examples) < _FRAMES:
            examples.append(_example(corpus, random, validating))
        return [torch.cat(column) for column in zip(*examples, strict=True)]

    def losses(batch: list[Tensor]) -> dict[str, Tensor]:
        inputs, labels, starts, weights = batch
        phonemes, start_logits = model(inputs)
        errors = functional.cross_entropy(phonemes, labels, reduction="none", label_smoothing=0.03)
        return {
            "phoneme": (errors * weights).sum() / weights.sum(),
            "start": 3 * functional.binary_cross_entropy_with_logits(start_logits, starts),
        }

    train(model, Stage(stage, max(round(1500 * scale), 1), draw, losses, 3e-3), folder)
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
