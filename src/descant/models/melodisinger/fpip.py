"""FPIP: the pitch of the edited frames, from the take's melody and the new phonemes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from descant.layers.convolution import conv_stack
from descant.lyrics.phonemes import PHONEMES
from descant.models.inputs import PLACE_FEATURES, durations_of, places, tokens_of
from descant.models.melodisinger.config import MeloDISingerConfig
from descant.phrase import Phrase, SungNote


class PitchBatch(NamedTuple):
    """One entry for each frame. Pitches are MIDI numbers."""

    phonemes: Tensor
    places: Tensor
    known: Tensor  # whether the take's own pitch holds here
    guide: Tensor  # that pitch, bridged across the other frames
    notes: Tensor  # the pseudo-MIDI


def bridge(values: np.ndarray, known: np.ndarray) -> np.ndarray:
    """The known values, with straight lines across the rest."""
    if not known.any():
        return values
    return np.interp(np.arange(len(values)), np.flatnonzero(known), values[known])


class FPIP(nn.Module):
    """It predicts a departure from the guide, so it meets the take wherever that is known."""

    def __init__(self, config: MeloDISingerConfig) -> None:
        super().__init__()
        self.phoneme = nn.Embedding(len(PHONEMES), config.pitch_width)
        self.read = nn.Linear(PLACE_FEATURES + 3, config.pitch_width)
        self.blocks = conv_stack(config.pitch_width, (1, 2, 4, 8))
        self.out = nn.Linear(config.pitch_width, 1)

    def forward(self, batch: PitchBatch) -> Tensor:
        slope = batch.guide.diff(prepend=batch.guide[:1]).clamp(-1, 1) * 4
        melody = [batch.known.float(), slope, (batch.notes - batch.guide).clamp(-4, 4)]
        x = self.read(torch.cat([batch.places, torch.stack(melody, dim=1)], dim=1))
        departure = self.out(self.blocks(x + 0.5 * self.phoneme(batch.phonemes)))[:, 0].float()
        return batch.guide + departure * ~batch.known


def pitch_batch(
    phrase: Phrase, pitch: np.ndarray, known: np.ndarray, melody: Sequence[SungNote]
) -> PitchBatch:
    """FPIP's input for a timed phrase, whose `pitch` is to be kept where it is `known`."""
    guide = bridge(pitch, known)
    notes = guide.copy()
    for note in melody:
        notes[note.start : note.end] = note.pitch
    tokens, durations = tokens_of([phrase]), durations_of([phrase])
    return PitchBatch(
        tokens.phoneme[0].repeat_interleave(durations),
        places(durations, tokens.slur[0]),
        torch.from_numpy(known),
        torch.from_numpy(guide).float(),
        torch.from_numpy(notes).float(),
    )
