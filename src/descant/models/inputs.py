"""Phrases as tensors. Tokens are padded to (B, N); frames are packed end to end, as (T, ...).

Phrases start and end in silence, so convolutions can run over the joins and waste no padding.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from descant.lyrics.phonemes import LANGUAGES, PHONEME_IDS, PHONEMES
from descant.phrase import Phone, Phrase
from descant.phrase.expression import dynamics_curve
from descant.score.model import MEZZO_FORTE

PLACE_FEATURES = 12
CURVE_FEATURES = 10


class Tokens(NamedTuple):
    """One row for each phrase. A zero stands for whatever is unknown."""

    phoneme: Tensor
    stress: Tensor
    language: Tensor
    starts: Tensor
    slur: Tensor
    pitch: Tensor
    note_frames: Tensor
    mask: Tensor

    def to(self, device: torch.device, non_blocking: bool = False) -> "Tokens":
        return Tokens._make(column.to(device, non_blocking=non_blocking) for column in self)


def _row(phone: Phone, phrase: Phrase) -> tuple[int, ...]:
    note = None if phone.note is None else phrase.notes[phone.note]
    return (
        PHONEME_IDS[phone.name],
        0 if phone.stress is None else phone.stress + 1,
        0 if phone.language is None else LANGUAGES.index(phone.language) + 1,
        phone.starts,
        phone.slur,
        min(max(round(note.pitch), 1), 127) if note else 0,
        max(note.end - note.start, 1) if note else 0,
        1,
    )


def tokens_of(phrases: Sequence[Phrase]) -> Tokens:
    rows = [torch.tensor([_row(phone, phrase) for phone in phrase.phones]) for phrase in phrases]
    *columns, mask = pad_sequence(rows, batch_first=True).unbind(-1)
    return Tokens._make([*columns, mask.bool()])


class PhonemeEmbedding(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.phoneme = nn.Embedding(len(PHONEMES), width)
        self.stress = nn.Embedding(4, width)
        self.language = nn.Embedding(len(LANGUAGES) + 1, width)
        self.starts = nn.Embedding(3, width)
        for minor in (self.stress, self.language, self.starts):
            nn.init.normal_(minor.weight, std=0.2)

    def forward(self, tokens: Tokens) -> Tensor:
        sound = self.phoneme(tokens.phoneme) + self.language(tokens.language)
        return sound + self.stress(tokens.stress) + self.starts(tokens.starts)


def places(durations: Tensor, slur: Tensor) -> Tensor:
    """Where each frame lies in its phone, (T, PLACE_FEATURES). A slurred vowel is one phone."""
    sound = (slur == 0).cumsum(0) - 1
    lengths = torch.zeros_like(durations).index_add_(0, sound, durations)
    owner = sound.repeat_interleave(durations)
    length = lengths[owner, None].float()
    to_end = (lengths.cumsum(0)[owner] - torch.arange(len(owner), device=owner.device))[
        :, None
    ] - 0.5
    since = length - to_end
    scales = torch.tensor([1.5, 4.0, 10.0, 30.0], device=owner.device)
    turn = torch.pi * since / length
    shape = [turn.cos(), turn.sin(), (2 * turn).sin(), length.clamp(max=300).log() / 2 - 1.5]
    return torch.cat([2 * torch.exp(-since / scales), 2 * torch.exp(-to_end / scales), *shape], 1)


def pitch_features(f0: Tensor) -> Tensor:
    """(T, 8): the pitch, and slow waves of it that let a network place the first harmonics."""
    octaves = torch.log2(f0 / 260)[:, None]
    angles = octaves * torch.tensor([1.5, 3.0, 6.0], device=f0.device)
    return torch.cat([octaves, (octaves - 0.7).relu(), angles.sin() / 2, angles.cos() / 2], 1)


def curves_of(phrase: Phrase, f0: Tensor) -> Tensor:
    """What a singer is asked for at each frame, (T, CURVE_FEATURES)."""
    dynamics = torch.from_numpy(3 * (dynamics_curve(phrase) - MEZZO_FORTE)).float()[:, None]
    return torch.cat(
        [pitch_features(f0), dynamics, torch.full_like(dynamics, phrase.breathiness)], 1
    )


def durations_of(phrases: Sequence[Phrase]) -> Tensor:
    """Every timed phone's frames, packed."""
    return torch.from_numpy(np.concatenate([np.diff(phrase.edges) for phrase in phrases]))
