"""Forced alignment of words to singing. Times are frames."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import torch

from descant.analysis.viterbi import Chain, best_path
from descant.audio.frames import Frames
from descant.lyrics.phonemes import BREATH, PHONEME_IDS, PHONEMES, SILENCE, Syllable
from descant.models.aligner import Aligner, aligner_input
from descant.phrase.model import Phone, Phrase, syllable_phones

_PAUSE, _OTHER = len(PHONEMES), len(PHONEMES) + 1  # extra columns: any pause, and other words
_OTHER_COST = 1.6  # for each frame of singing that is left to words outside the lyrics
_PAUSE_COST = 4.0
_START_WEIGHT = 2.0
_WORST = -7.0  # no frame counts for less, so one odd sound can't drag the path far
# Singers, and above all singers in a second language, swap these freely.
_ALIKE = "ax ah eo|aa a|ao o|eh e|iy i|uw u|ih iy|ih ax|aa ao|aa ah|ae eh|uh uw|t dx|d dx|hh hx|z s"


@dataclass(frozen=True)
class Lyric:
    """A word to be found."""

    text: str
    phones: tuple[Phone, ...]

    @classmethod
    def of(cls, text: str, syllables: Sequence[Syllable]) -> "Lyric":
        return cls(text, tuple(phone for one in syllables for phone in syllable_phones(one)))


@dataclass(frozen=True)
class AlignedWord:
    text: str
    phones: tuple[Phone, ...]
    edges: tuple[int, ...]  # where each phone starts, and then the word's end
    fit: float  # 0 where every phone is the likeliest sound, and lower as they are not

    @property
    def start(self) -> int:
        return self.edges[0]

    @property
    def end(self) -> int:
        return self.edges[-1]


@dataclass(frozen=True)
class Hearing:
    """What the aligner's network makes of a take, before it is told any words."""

    scores: np.ndarray  # (T, phonemes + 2) log-likelihood, less that of the frame's best phoneme
    starts: np.ndarray  # (T,) log-odds that a phoneme starts

    def __getitem__(self, frames: slice) -> "Hearing":
        return Hearing(self.scores[frames], self.starts[frames])

    def breaths(self) -> list[tuple[int, int]]:
        breathing = self.scores[:, PHONEME_IDS[BREATH]] > -0.5
        edges = np.flatnonzero(np.diff(breathing, prepend=False, append=False)).reshape(-1, 2)
        return [(int(start), int(end)) for start, end in edges if end - start >= 10]


@torch.no_grad()
def listen(aligner: Aligner, frames: Frames) -> Hearing:
    logits, starts = (
        part.cpu().numpy() for part in aligner(aligner_input(frames).to(aligner.device))
    )
    own = logits - logits.max(axis=1, keepdims=True)
    scores = own.copy()
    for group in _ALIKE.split("|"):
        columns = [PHONEME_IDS[name] for name in group.split()]
        best = own[:, columns].max(axis=1, keepdims=True)
        scores[:, columns] = np.maximum(scores[:, columns], best - 0.7)
    pause = own[:, [PHONEME_IDS[SILENCE], PHONEME_IDS[BREATH]]].max(axis=1)
    scores = np.column_stack([scores, pause, np.maximum(pause, -_OTHER_COST)])
    return Hearing(scores.clip(min=_WORST), starts)


def _chain(words: Sequence[Lyric], outside: int) -> tuple[Chain, np.ndarray]:
    """The words' states, with a pause allowed after each, and each state's phone or gap."""
    states: list[tuple[int, bool, bool, int, float, int]] = [(outside, True, False, 0, 0.0, 0)]
    for number, word in enumerate(words, 1):
        for place, phone in enumerate(word.phones):
            unit, least = states[-1][-1] + 1, 4 if phone.is_vowel else 2  # frames
            for state in range(least):
                skip = int(place == state == 0)
                states.append(
                    (PHONEME_IDS[phone.name], state == least - 1, not state, skip, 0.0, unit)
                )
        gap = (
            (outside, True, True, 0, 0.0)
            if number == len(words)
            else (_PAUSE, True, True, 0, _PAUSE_COST)
        )
        states.append((*gap, states[-1][-1] + 1))
    *columns, units = map(np.array, zip(*states, strict=True))
    return Chain(*columns), units


def force_align(hearing: Hearing, words: Sequence[Lyric], whole: bool = True) -> list[AlignedWord]:
    """The words' best times, or none if there are too few frames to hold them.

    Unless they are the `whole` lyrics, other singing may come before and after them.
    """
    chain, units = _chain(words, _PAUSE if whole else _OTHER)
    path = best_path(chain, hearing.scores, _START_WEIGHT * (hearing.starts + 2), ends=2)
    if path is None:
        return []
    edges = np.searchsorted(units[path], np.arange(units[-1] + 1)).tolist()
    along = hearing.scores[np.arange(len(path)), chain.column[path]]
    aligned, first = [], 1
    for word in words:
        own = edges[first : first + len(word.phones) + 1]
        # Every phone counts alike: wrong words show in those that the path hurries through.
        fit = float(np.mean([along[start:end].mean() for start, end in pairwise(own)]))
        aligned.append(AlignedWord(word.text, word.phones, tuple(own), fit))
        first += len(word.phones) + 1
    return aligned


def phrase_of(words: Sequence[AlignedWord], start: int, end: int) -> Phrase:
    """The frames from `start` to `end` as a timed phrase, with silence where no word is."""
    phones, edges = [], [start]
    for word in words:
        for phone, (first, last) in zip(word.phones, pairwise(word.edges), strict=True):
            if first < end and last > start:
                if first > edges[-1]:
                    phones.append(Phone(SILENCE))
                    edges.append(first)
                phones.append(phone)
                edges.append(min(last, end))
    if edges[-1] < end:
        phones.append(Phone(SILENCE))
        edges.append(end)
    return Phrase(tuple(phones), (), end - start).timed(np.diff(edges).tolist())
