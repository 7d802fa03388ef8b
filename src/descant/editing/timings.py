"""The times of a take's words and phonemes."""

from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

import numpy as np

from descant.editing.listening import Analysis, sung_lyrics
from descant.editing.take import read_take
from descant.errors import DescantError
from descant.files import PathLike, atomic, check_output
from descant.lyrics import Language, read_lexicon
from descant.lyrics.phonemes import BREATH
from descant.phrase import FRAME_RATE
from descant.singing.words import lyrics_file
from descant.textgrid import Interval, format_textgrid

_SHORTEST_BREATH = 8  # frames


@dataclass(frozen=True)
class Alignment:
    words: list[Interval]
    phones: list[Interval]  # with breaths as AP
    duration: float
    inputs: list[PathLike | None] = field(default_factory=list, repr=False)

    def save(self, path: PathLike) -> None:
        """Write a TextGrid with the tiers "words" and "phones"."""
        text = format_textgrid({"words": self.words, "phones": self.phones}, self.duration)
        with atomic(_checked(path, self.inputs)) as partial:
            partial.write_text(text, encoding="utf-8")


def _checked(path: PathLike, inputs: list[PathLike | None]) -> Path:
    if check_output(path, inputs).suffix.lower() != ".textgrid":
        raise DescantError(f"{path}: end the name with .TextGrid")
    return Path(path)


def align(
    take: PathLike,
    lyrics: PathLike,
    *,
    language: Language | None = None,
    lexicon: PathLike | None = None,
    output: PathLike | None = None,
) -> Alignment:
    """Find the lyrics (words, or a text file) wherever the take sings them."""
    inputs = [take, lyrics_file(lyrics), lexicon]
    if output is not None:
        _checked(output, inputs)
    own = None if lexicon is None else read_lexicon(lexicon)
    wanted, recording = sung_lyrics(lyrics, "the lyrics", language, own), read_take(take)
    hearing, places = Analysis.of(recording).find(wanted)
    duration = len(recording.stored) / recording.rate

    def interval(start: int, end: int, text: str) -> Interval:
        return Interval(start / FRAME_RATE, min(end / FRAME_RATE, duration), text)

    words, phones, sung = [], [], np.zeros(len(hearing.scores), bool)
    for word in (word for place in places for word in place):
        words.append(interval(word.start, word.end, word.text))
        edges = zip(pairwise(word.edges), word.phones, strict=True)
        phones += [interval(start, end, phone.name) for (start, end), phone in edges]
        sung[word.start : word.end] = True
    for start, end in hearing.breaths():
        free = start + np.flatnonzero(~sung[start:end])
        if len(free) >= _SHORTEST_BREATH and free[-1] - free[0] < len(free):
            phones.append(interval(int(free[0]), int(free[-1]) + 1, BREATH))
    alignment = Alignment(words, sorted(phones), duration, inputs)
    if output is not None:
        alignment.save(output)
    return alignment
