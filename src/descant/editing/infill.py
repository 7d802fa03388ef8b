"""Singing new words into spans of a take."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from descant.analysis.alignment import AlignedWord, Hearing, Lyric
from descant.audio.frames import Frames
from descant.audio.vocoder import synthesise
from descant.models.aligner import Aligner
from descant.voices import WEIGHTS

MARGIN = 6  # frames of the take's own sound that are rendered on each side of a span


@dataclass(frozen=True)
class Span:
    """The frames from `start` to `end`, and the words that are to fill them."""

    start: int
    end: int
    words: tuple[Lyric, ...]


@dataclass(frozen=True)
class Infill:
    words: tuple[AlignedWord, ...]  # as they are now sung, on the take's clock
    frames: Frames  # from `start - MARGIN` to `end + MARGIN`, even past the ends of the take
    samples: np.ndarray  # of those frames: mono, at 44.1 kHz


@cache
def aligner() -> Aligner:
    return Aligner.load(WEIGHTS / "aligner")


class Singer:
    """The models, adapted to the voice in the part of a take around some spans."""

    def __init__(
        self, frames: Frames, hearing: Hearing, words: Sequence[AlignedWord], spans: Sequence[Span]
    ) -> None:
        self.frames, self.spans = frames, spans

    def sing(self, seed: int) -> list[Infill]:
        import torch

        result = []
        for span in self.spans:
            index = torch.arange(span.start - MARGIN, span.end + MARGIN)
            frames = self.frames[index.clamp(0, len(self.frames) - 1)]
            result.append(Infill((), frames, synthesise(frames).numpy()))
        return result
