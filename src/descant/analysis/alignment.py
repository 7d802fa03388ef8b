"""Forced alignment of words to singing. Times are frames."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np
import torch

from descant.analysis.viterbi import State, best_path
from descant.audio.frames import Frames
from descant.lyrics.phonemes import BREATH, MANNER, PHONEME_IDS, PHONEMES, SILENCE, Syllable
from descant.models.aligner import Aligner, aligner_input
from descant.phrase.expression import smooth
from descant.phrase.model import Phone, Phrase, syllable_phones

_PAUSE, _OTHER = len(PHONEMES), len(PHONEMES) + 1  # extra columns: any pause, and other words
_PAUSE_COST, _VOICED_PAUSE = 4.0, 3.5
_STEADY = 0.35  # how much a frame counts in the middle of a long note
_VOWEL_FRAMES, _CONSONANT_FRAMES = (4, 11), (2, 4)  # at the least, and usually
_UNHURRIED = 1.0
_START_WEIGHT = 1.5
_BLOCK = 2000  # frames that the network hears at once
_SOFTEN = 0.8  # the network is surer of itself than unheard singers warrant
# Singers swap these freely, and the network hears the English one in most real singing.
_ALIKE = (
    "ax ah eo|aa a ah|ae a|ao o ow|eh e ey|iy i ue ih|uw u uh|ih ax ii|ir er ii eo|aa ao|ae eh|"
    "ay aa a|aw aa a|t dx d|hh hx|z s|sh sr xy|ch cr qy ts|jh zr jy dz|ts dz s|r rz|y yv|n ng m|"
    "y iy i|w uw u"
)
_ALIKE_SHARE, _MANNER_SHARE, _LEAST_SHARE = 0.3, 0.025, 0.002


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

    scores: np.ndarray  # (T, phonemes + 1) log-likelihood, less that of the frame's best phoneme
    starts: np.ndarray  # (T,) log-odds that a phoneme starts

    def __getitem__(self, frames: slice) -> "Hearing":
        return Hearing(self.scores[frames], self.starts[frames])

    def breaths(self) -> list[tuple[int, int]]:
        breathing = self.scores[:, PHONEME_IDS[BREATH]] > -0.5
        edges = np.flatnonzero(np.diff(breathing, prepend=False, append=False)).reshape(-1, 2)
        return [(int(start), int(end)) for start, end in edges if end - start >= 10]


@cache
def _credit() -> np.ndarray:
    """How far hearing one phoneme counts as hearing each other one."""
    manners = np.array([MANNER[name].replace("diphthong", "vowel") for name in PHONEMES])
    credit = np.where(manners[:, None] == manners, _MANNER_SHARE, _LEAST_SHARE)
    for group in _ALIKE.split("|"):
        members = [PHONEME_IDS[name] for name in group.split()]
        credit[np.ix_(members, members)] = _ALIKE_SHARE
    np.fill_diagonal(credit, 1)
    return credit


def _in_blocks(aligner: Aligner, inputs: torch.Tensor) -> Iterator[list[torch.Tensor]]:
    """The network's outputs, the same as from one pass but in bounded memory."""
    reach = sum(aligner.config.dilations)
    for start in range(0, len(inputs), _BLOCK):
        first = max(start - reach, 0)
        outputs = aligner(inputs[first : start + _BLOCK + reach].to(aligner.device))
        yield [output[start - first :][:_BLOCK] for output in outputs]


@torch.no_grad()
def listen(aligner: Aligner, frames: Frames) -> Hearing:
    logits, starts = map(torch.cat, zip(*_in_blocks(aligner, aligner_input(frames)), strict=True))
    likely = (_SOFTEN * logits).softmax(dim=1).cpu().numpy() @ _credit()
    scores = np.log(likely / likely.max(axis=1, keepdims=True))
    pause = scores[:, [PHONEME_IDS[SILENCE], PHONEME_IDS[BREATH]]].max(axis=1)
    # The soft tail of a note sounds like a rest to the network, but it still has a pitch.
    sounding = frames.voicing * (frames.loudness > frames.loudness.quantile(0.95) - 3.5)
    pause = np.minimum(pause, -_VOICED_PAUSE * sounding.numpy())
    return Hearing(np.column_stack([scores, pause]), starts.cpu().numpy())


def _chain(words: Sequence[Lyric]) -> tuple[list[State], np.ndarray]:
    """The words' states, with a pause allowed after each, and each state's phone or gap."""
    units = [[State(_OTHER, loops=True)]]
    for word in words:
        for place, phone in enumerate(word.phones):
            column = PHONEME_IDS[phone.name]
            least, usual = _VOWEL_FRAMES if phone.is_vowel else _CONSONANT_FRAMES
            # A phone may jump some of its states, but earns a little for each that it goes through.
            units.append(
                [State(column, opens=True, skip=int(place == 0))]
                + [State(column)] * (least - 2)
                + [State(column, cost=-_UNHURRIED)] * (usual - least)
                + [State(column, loops=True, skip=usual - least)]
            )
        units.append([State(_PAUSE, loops=True, opens=True, cost=_PAUSE_COST)])
    units[-1] = [State(_OTHER, loops=True, opens=True)]
    states = [state for unit in units for state in unit]
    return states, np.repeat(np.arange(len(units)), [len(unit) for unit in units])


def force_align(
    hearing: Hearing, words: Sequence[Lyric], other: float | np.ndarray = np.inf
) -> list[AlignedWord]:
    """The words' best times, or none if there are too few frames to hold them.

    Other singing may come before and after them, at the cost `other` for each of its frames.
    """
    chain, units = _chain(words)
    scores = np.column_stack([hearing.scores, hearing.scores[:, _PAUSE].clip(min=-other)])
    # One long vowel that is misheard must not outvote all the consonants around it.
    moving = (4 * smooth(1 / (1 + np.exp(-hearing.starts.clip(min=-30))), 21)).clip(_STEADY, 1)
    path = best_path(chain, scores * moving[:, None], _START_WEIGHT * (hearing.starts + 2), ends=2)
    if path is None:
        return []
    edges = np.searchsorted(units[path], np.arange(units[-1] + 1)).tolist()
    along = scores[np.arange(len(path)), np.array([state.column for state in chain])[path]]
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
