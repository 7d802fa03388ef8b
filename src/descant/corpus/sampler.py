"""Training examples, each drawn afresh: a stretch of speech, a new melody and a changed timbre."""

import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, get_args

import numpy as np
import torch
from torch import Tensor

from descant.analysis.notes import with_notes
from descant.audio.frames import Frames
from descant.corpus.melody import draw_melody
from descant.corpus.shards import open_corpus
from descant.corpus.timbre import Timbre
from descant.corpus.utterance import Kind, Utterance
from descant.corpus.warp import spoken_syllables, warp
from descant.phrase import Phrase
from descant.phrase.expression import hz_to_midi

TIMBRES = 96  # variants of each voice; number 0 is the voice as it is
_TUNING_SHARE = 20  # one in so many lines without a song title is kept for validation
_KEPT_FRAMES = 1_500_000  # of a stored corpus that stay in memory: four hours, or 600 MB


@dataclass(frozen=True)
class Example:
    phrase: Phrase
    frames: Frames
    voice: str
    timbre: int
    bandwidth: float
    slack: int = 0


def timbre_of(voice: str, number: int) -> Timbre:
    seed = [zlib.crc32(voice.encode()), number]
    return Timbre.draw(np.random.default_rng(seed)) if number else Timbre()


def _trimmed(utterance: Utterance) -> Utterance:
    """Without the long silences at its ends, which cost time and teach nothing."""
    durations, phones = np.diff(utterance.phrase.edges).tolist(), utterance.phrase.phones
    head, tail = (max(durations[i] - 15, 0) * (phones[i].name == "SP") for i in (0, -1))
    if len(phones) < 3:
        return utterance
    durations[0] -= head
    durations[-1] -= tail
    frames = utterance.frames[head : len(utterance.frames) - tail]
    phrase = replace(utterance.phrase, length=len(frames)).timed(durations)
    if phrase.notes:
        notes = (
            replace(note, start=max(note.start - head, 0), end=min(note.end - head, len(frames)))
            for note in phrase.notes
        )
        phrase = replace(phrase, notes=tuple(notes))
    elif utterance.kind == "sung":
        phrase = with_notes(phrase, frames.f0)
    return replace(utterance, phrase=phrase, frames=frames)


class Lines(Sequence[Utterance]):
    """Some of a corpus's utterances, each read when it is asked for."""

    def __init__(self, read: Callable[[int], Utterance], indices: Sequence[int] = ()) -> None:
        self._read, self.indices = read, list(indices)

    def __len__(self) -> int:
        return len(self.indices)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return Lines(self._read, self.indices[index])
        return self._read(self.indices[index])


class Corpus:
    """Utterances, sorted for drawing examples from. A stored corpus is streamed from its files."""

    def __init__(self, utterances: Sequence[Utterance]) -> None:
        self._source, self._room = utterances, _KEPT_FRAMES
        self._kept: dict[int, Utterance] = {}
        self.utterances = Lines(self._read, range(len(utterances)))
        # These two hold only what may be trained on.
        self.by_voice: dict[str, Lines] = defaultdict(lambda: Lines(self._read))
        self.by_song: dict[str, Lines] = defaultdict(lambda: Lines(self._read))
        self._pools: dict[tuple[Kind, str], Lines] = defaultdict(lambda: Lines(self._read))
        for index, one in enumerate(getattr(utterances, "entries", utterances)):
            split = one.split
            titled = one.song or (one.kind == "sung" and not one.slack)
            spare = not titled and one.voice in self.by_voice  # never a voice's only line
            if spare and zlib.crc32(one.name.encode()) % _TUNING_SHARE == 0:
                split = "tune"
            self._pools[one.kind, split].indices.append(index)
            if split == "train":
                self.by_voice[one.voice].indices.append(index)
                if one.song:
                    self.by_song[one.song].indices.append(index)

    @classmethod
    def load(cls, folder: Path) -> "Corpus":
        return cls(open_corpus(folder))

    def _read(self, index: int) -> Utterance:
        # Draws are uniform, so keeping the first that come does as well as keeping the latest.
        if (line := self._kept.get(index)) is None:
            line = _trimmed(self._source[index])
            if self._room > 0:
                self._kept[index] = line
                self._room -= len(line.frames)
        return line

    def pick(self, kind: Kind, validating: bool, random: np.random.Generator) -> Utterance:
        """A line of this kind or, if the corpus has none, of the kind that it has most of."""
        if not self._pools[kind, "train"]:
            kind = max(get_args(Kind), key=lambda other: len(self._pools[other, "train"]))
        pool = self._pools[kind, "tune" if validating else "train"] or self._pools[kind, "train"]
        return pool[random.integers(len(pool))]

    def examples(
        self,
        shares: Mapping[Kind, float],
        frames: int,
        random: np.random.Generator,
        validating: bool = False,
        unchanged: float = 0.5,
    ) -> Iterator[Example]:
        """Examples to fill so many frames. A share of them keep their timbre `unchanged`."""
        kinds = list(shares)
        while frames > 0:
            kind = kinds[random.choice(len(kinds), p=list(shares.values()))]
            timbre = 0 if random.uniform() < unchanged else int(random.integers(1, TIMBRES))
            example = perform(self.pick(kind, validating, random), timbre, random)
            frames -= len(example.frames)
            yield example


def _stretch(syllables: Sequence[bool], random: np.random.Generator) -> slice:
    """A run of whole words, given which syllables start one."""
    starts = np.array([*np.flatnonzero(syllables), len(syllables)])
    wanted = int(random.integers(4, 13))
    first = max(int(random.integers(-2, max(len(syllables) - wanted + 3, 1))), 0)
    first = starts[starts <= min(first, len(syllables) - 1)][-1]
    return slice(first, starts[starts >= min(first + wanted, len(syllables))][0])


def perform(utterance: Utterance, timbre: int, random: np.random.Generator) -> Example:
    """Recorded singing as it is, or part of a spoken line on a new melody."""
    change = timbre_of(utterance.voice, timbre)
    phrase, frames = utterance.phrase, change.apply(utterance.frames)
    if utterance.kind != "sung":
        syllables = spoken_syllables(phrase)
        syllables = syllables[_stretch([one.starts_word for one, _ in syllables], random)]
        spoken = float(hz_to_midi(frames.f0.median().numpy()))
        centre = (
            spoken + random.uniform(-3, 20) if random.uniform() < 0.85 else random.uniform(42, 82)
        )
        melody = draw_melody([syllable for syllable, _ in syllables], centre, random)
        indices = [index for _, group in syllables for index in group]
        phrase, frames = warp(replace(utterance, frames=frames), indices, melody, random)
    bandwidth = change.bandwidth(utterance.bandwidth)
    return Example(phrase, frames, utterance.voice, timbre, bandwidth, utterance.slack)


def crop(values: Tensor, length: int, random: np.random.Generator) -> Tensor:
    """So many rows from a random place, going round again if there are too few."""
    start = int(random.integers(max(len(values) - length, 0) + 1))
    return values[(start + torch.arange(length)) % len(values)]
