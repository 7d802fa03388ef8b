"""Adapting PriorSinger to one singer, without losing what the recordings don't hold."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from statistics import mode
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from descant.audio.files import write_audio
from descant.audio.frames import BANDS, FEATURES, SAMPLE_RATE, SUNG_LOUDNESS, Frames
from descant.audio.vocoder import synthesise
from descant.corpus.sampler import perform
from descant.corpus.utterance import Utterance
from descant.lyrics.phonemes import SILENCE
from descant.models.inputs import curves_of, durations_of, tokens_of
from descant.models.priorsinger import PriorSinger
from descant.models.priorsinger.losses import Batch, distance, feature_weights
from descant.phrase import FRAME_RATE, Phrase
from descant.phrase.expression import Style, per_frame, pitch_curve
from descant.recipes.rehearsal import Coverage, made_up
from descant.score.model import MEZZO_FORTE
from descant.singing.options import Options
from descant.singing.plan import plan_song
from descant.training.loop import Stage, train
from descant.voices import Voice
from descant.voices.reference import voice_of
from descant.voices.stretch import LONGEST

STEPS, LEARNING_RATE = 500, 1e-3
_RECORDED, _REHEARSED = 2000, 600  # frames in a batch
_REHEARSAL_WEIGHT = 0.4  # more makes an unrecorded language less like the singer, and no clearer
_REHEARSALS = 300
_SURVEYED = 40  # lines that give the voice's first colour
_DYNAMIC_RANGE = 2.4  # of loudness, from the softest dynamic to the loudest, as in the corpus
_SAMPLES = {"en": "example:amazing-grace", "zh": "example:molihua"}


class Lesson(NamedTuple):
    """A timed phrase, and how it should sound."""

    phrase: Phrase
    f0: Tensor
    features: Tensor
    weights: Tensor


def _with_dynamics(phrase: Phrase, frames: Frames) -> Phrase:
    """Mark each note as loud as it was sung, so that the model goes on obeying dynamics."""
    notes = []
    for note in phrase.notes:
        louder = (
            frames.loudness[note.start : max(note.end, note.start + 1)].median() - SUNG_LOUDNESS
        )
        level = float((MEZZO_FORTE + louder.nan_to_num() / _DYNAMIC_RANGE).clamp(0, 1.1))
        notes.append(replace(note, dynamics=(level, level)))
    return replace(phrase, notes=tuple(notes))


def _recorded(line: Utterance, random: np.random.Generator) -> Lesson:
    example = perform(line, 0, random)
    phrase, frames = example.phrase, example.frames
    if line.kind == "sung":
        phrase = _with_dynamics(phrase, frames)
    weights = feature_weights(phrase, frames, example.bandwidth)
    weights[per_frame(phrase, [phone.name == SILENCE for phone in phrase.phones])] = 0  # the room
    return Lesson(phrase, frames.f0, frames.features(), weights)


def _batch(lessons: Sequence[Lesson], speakers: Tensor) -> Batch:
    phrases, f0s, features, weights = zip(*lessons, strict=True)
    curves = torch.cat([curves_of(*pair) for pair in zip(phrases, f0s, strict=True)])
    slack, durations = torch.zeros(len(lessons)), durations_of(phrases)
    return Batch(
        tokens_of(phrases), speakers, slack, durations, curves, *map(torch.cat, (features, weights))
    )


class Tutor:
    """It sets the lessons: the singer's lines, and made-up ones as the first model sings them."""

    def __init__(
        self, model: PriorSinger, voice: Voice, lines: Sequence[Utterance], vectors: Tensor
    ) -> None:
        self.voice, self.lines, self.vectors = voice, lines, vectors
        self.speaker = torch.tensor(voice.vector)
        self._take_colour(model)
        self.first = deepcopy(model)
        random = np.random.default_rng(0)
        self.coverage = Coverage(_recorded(line, random).phrase for line in lines)
        self.rehearsal = lru_cache(None)(self._rehearsal)

    @torch.no_grad()
    def _take_colour(self, model: PriorSinger) -> None:
        """Remove the mean error, which needs no steps and suits unheard sounds as well."""
        random = np.random.default_rng(0)
        missed, total = torch.zeros(FEATURES), torch.zeros(FEATURES)
        for line in spread_over(self.lines, _SURVEYED):
            lesson = _recorded(line, random)
            prior = model.encoder.prior_of(lesson.phrase, lesson.f0, self.speaker[None])
            missed += ((lesson.features - prior) * lesson.weights).sum(0)
            total += lesson.weights.sum(0)
        colour, heard = missed / total.clamp(min=1e-6), int((total[:BANDS] > 0).sum())
        colour[heard:BANDS] = colour[heard - 1]  # no step where the recordings' bandwidth ends
        colour[-2:] = 0  # loudness and voicing aren't colour
        model.encoder.out.bias.add_(colour)

    @torch.no_grad()
    def _rehearsal(self, number: int) -> Lesson:
        random = np.random.default_rng(number)
        phrase = made_up((self.voice.lowest + self.voice.highest) / 2, random)
        phrase = self.first.time(phrase, self.speaker)
        f0 = torch.from_numpy(pitch_curve(phrase, Style(), random)).float()
        features = self.first.encoder.prior_of(phrase, f0, self.speaker[None])
        weights = feature_weights(phrase, Frames.from_features(features, f0), float("inf"))
        need = torch.from_numpy(self.coverage.need(phrase)).float()[:, None]
        return Lesson(phrase, f0, features, _REHEARSAL_WEIGHT * weights * need)

    def draw(
        self, held_out: Sequence[Utterance], random: np.random.Generator, validating: bool
    ) -> Batch:
        lines, lessons = held_out if validating else self.lines, list[Lesson]()
        while sum(len(one.f0) for one in lessons) < _RECORDED:
            lessons.append(_recorded(lines[int(random.integers(len(lines)))], random))
        wanted = sum(len(one.f0) for one in lessons) + _REHEARSED
        while sum(len(one.f0) for one in lessons) < wanted:
            # Validation has made-up lines of its own, so forgetting counts against a checkpoint.
            lessons.append(
                self.rehearsal(int(random.integers(_REHEARSALS)) + validating * _REHEARSALS)
            )
        # `edit` gives the model the vector of one take, so it has to know the singer by those too.
        near = self.vectors[random.integers(len(self.vectors), size=len(lessons))]
        share = torch.from_numpy(random.uniform(-1, 1, (len(lessons), 1))).float().clamp(min=0)
        return _batch(lessons, functional.normalize(torch.lerp(self.speaker, near, share)))


def spread_over(lines: Sequence[Utterance], count: int) -> list[Utterance]:
    """At most so many lines, evenly spaced."""
    return list(lines[:: -(-len(lines) // count)])


def clip_of(lines: Sequence[Utterance]) -> bytes | None:
    """The stretch with most voice in it, as sound again. VocalRender takes it as its prompt."""
    starts = (line.frames[: LONGEST * FRAME_RATE] for line in spread_over(lines, _SURVEYED))
    frames = max(starts, key=lambda one: float(one.voicing.sum()))
    samples = synthesise(frames, torch.Generator().manual_seed(0)).numpy()
    return voice_of(0.9 * samples / np.abs(samples).max(), lines[0].voice).clip


@torch.no_grad()
def _sing_sample(model: PriorSinger, voice: Voice, language: str, folder: Path, step: int) -> None:
    """A line of a shipped song, in the middle of the voice's range."""
    song = _SAMPLES.get(language, _SAMPLES["en"])
    phrase = plan_song(song, Options()).parts[0].singers[0][0].phrase
    shift = round((voice.lowest + voice.highest) / 2 - np.mean([n.pitch for n in phrase.notes]))
    notes = tuple(replace(note, pitch=note.pitch + shift) for note in phrase.notes)
    speaker, generator = torch.tensor(voice.vector), torch.Generator().manual_seed(0)
    phrase = model.time(replace(phrase, notes=notes), speaker)
    style = Style(voice.vibrato, voice.vibrato_rate)
    f0 = torch.from_numpy(pitch_curve(phrase, style, np.random.default_rng(0))).float()
    samples = synthesise(model.render(phrase, f0, speaker, 0, generator), generator)
    folder.mkdir(exist_ok=True)
    write_audio(folder / f"step-{step:04}.wav", samples.numpy(), SAMPLE_RATE)


def adapt(
    model: PriorSinger,
    voice: Voice,
    vectors: Tensor,
    lines: Sequence[Utterance],
    held_out: Sequence[Utterance],
    folder: Path,
    scale: float = 1.0,
) -> None:
    """Train the model in place, with checkpoints in `folder / "runs"` and samples beside them.

    `vectors` are the speaker vectors of single lines.
    """
    surveyed = spread_over(lines, _SURVEYED)
    tutor = Tutor(model, voice, lines, vectors)
    languages = [
        phone.language or "en"
        for one in surveyed
        for phone in one.phrase.phones
        if not phone.is_pause
    ]
    prior = model.encoder.requires_grad_(False)
    # What a phoneme is and how long it lasts are left alone. Only how it becomes sound is learnt.
    for part in (prior.frame_speaker, prior.frame_inputs, prior.blocks, prior.out, prior.colour):
        part.requires_grad_(True)

    def losses(batch: Batch) -> dict[str, Tensor]:
        hidden = prior(batch.tokens, batch.speakers)
        guess = prior.prior(hidden, batch.tokens, batch.durations, batch.curves, batch.speakers)
        return {"prior": distance(guess, batch.features, batch.weights)}

    steps = max(round(STEPS * scale), 1)
    stage = Stage(
        "voice",
        steps,
        partial(tutor.draw, held_out),
        losses,
        LEARNING_RATE,
        warm_up=10,
        save_every=50,
        keep_best=True,
        on_validation=partial(_sing_sample, model, voice, mode(languages), folder / "samples"),
    )
    train(prior, stage, folder / "runs")
