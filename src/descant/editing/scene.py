"""A span in its surroundings, and the timing and pitch that new words get from them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from torch import Tensor

from descant.analysis.alignment import AlignedWord, Lyric, phrase_of
from descant.analysis.notes import pseudo_midi
from descant.audio.frames import Frames
from descant.editing.rhythm import keep_rhythm
from descant.lyrics.phonemes import SONORANTS
from descant.models.melodisinger.fpip import FPIP, pitch_batch
from descant.models.melodisinger.melodrp import MeloDRP, Request, ratio_batch
from descant.phrase import Phrase, SungNote
from descant.phrase.expression import hz_to_midi, midi_to_hz, per_frame
from descant.phrase.timing import whole_frames

CONTEXT = 100  # frames on each side of a span that the models see
_LOOSENESS = 0.1  # how much a phoneme's share of the time varies from take to take


@dataclass(frozen=True)
class Span:
    """The frames from `start` to `end`, and the words that are to fill them."""

    start: int
    end: int
    words: tuple[Lyric, ...]

    def placed(self, durations: Sequence[int]) -> list[AlignedWord]:
        edges, words = np.cumsum([self.start, *durations]).tolist(), []
        for lyric in self.words:
            own, edges = edges[: len(lyric.phones) + 1], edges[len(lyric.phones) :]
            words.append(AlignedWord(lyric.text, lyric.phones, tuple(own), 0))
        return words


def _sonorant(phrase: Phrase) -> np.ndarray:
    return per_frame(phrase, [phone.name in SONORANTS for phone in phrase.phones])


@dataclass(frozen=True)
class Scene:
    """Its clock starts `CONTEXT` frames before the span."""

    span: Span
    frames: Frames
    old: Phrase
    melody: list[SungNote]
    kept: list[AlignedWord]  # on the take's clock

    @classmethod
    def around(cls, span: Span, frames: Frames, words: Sequence[AlignedWord]) -> Self:
        start, end = span.start - CONTEXT, span.end + CONTEXT
        near = frames[torch.arange(start, end).clamp(0, len(frames) - 1)]
        old = phrase_of(words, start, end)
        kept = [word for word in words if word.end <= span.start or word.start >= span.end]
        return cls(span, near, old, pseudo_midi(near, old.vowel_onsets), kept)

    @property
    def edited(self) -> np.ndarray:
        return np.pad(np.ones(self.span.end - self.span.start, bool), CONTEXT)

    @property
    def steady(self) -> np.ndarray:
        """The frames where the old words left the melody undisturbed."""
        return _sonorant(self.old) & (self.frames.voicing.numpy() > 0.5)

    def phrase_with(self, new: Sequence[AlignedWord]) -> Phrase:
        words = sorted([*self.kept, *new], key=lambda word: word.start)
        return phrase_of(words, self.span.start - CONTEXT, self.span.end + CONTEXT)

    def time(self, melodrp: MeloDRP, generator: torch.Generator) -> list[AlignedWord]:
        span, edited = self.span, self.edited
        phones, budget = [p for lyric in span.words for p in lyric.phones], span.end - span.start
        draft = self.phrase_with(span.placed(whole_frames(np.ones(len(phones)), budget)))
        inside = edited[draft.edges[:-1]]
        log_ratios, _ = melodrp(ratio_batch([Request(draft, (inside * 1).tolist(), self.melody)]))
        varied = log_ratios[0, inside] + _LOOSENESS * torch.randn(len(phones), generator=generator)
        vowels = [onset - CONTEXT for onset in self.old.vowel_onsets if edited[onset]]
        onsets = [note.start - CONTEXT for note in self.melody]
        wanted = budget * varied.double().softmax(0).numpy()
        return span.placed(keep_rhythm(phones, wanted, vowels, onsets))

    def pitch(self, fpip: FPIP, new: Phrase) -> Tensor:
        outside = ~self.edited & (self.frames.voicing.numpy() > 0.5)
        known = outside | (self.steady & _sonorant(new))
        batch = pitch_batch(new, hz_to_midi(self.frames.f0.numpy()), known, self.melody)
        f0 = torch.from_numpy(midi_to_hz(fpip(batch).numpy()))
        return torch.where(torch.from_numpy(self.edited), f0, self.frames.f0)
