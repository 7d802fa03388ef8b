"""When each word and phoneme was sung."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from descant.audio.tape import Tape
from descant.lyrics.phonemes import SILENCE
from descant.phrase import FRAME_RATE, Phrase
from descant.score.words import split_pieces
from descant.singing.plan import Part
from descant.textgrid import Interval

_PUNCTUATION = re.compile(r"[,.;:!?…，。；：！？、]+(?=\W*$)")


@dataclass(frozen=True)
class Heard:
    """What is kept of a sung phrase, beside its sound."""

    start: float
    phrase: Phrase  # with its timing
    f0: np.ndarray  # Hz for each frame; NaN where it is unvoiced


@dataclass(frozen=True)
class SungPart:
    part: Part
    tape: Tape
    heard: list[Heard]  # the section's leader, in order
    notices: tuple[str, ...] = ()


def fault_notices(part: Part, starts: Iterable[float], cure: str) -> tuple[str, ...]:
    """What to say of the phrases, starting at these times, in which every try failed its check."""
    return tuple(
        f"{part.line.name}, at {second // 60}:{second % 60:02}: VocalRender may have missed words "
        f"or notes in every try at this phrase; listen, and {cure}"
        for second in sorted({int(start) for start in starts})
    )


@dataclass(frozen=True)
class Timings:
    words: list[Interval]  # from a word's first consonant to its last
    phones: list[Interval]  # a breath is AP, and silence is left out
    punctuation: list[str]  # after each word


@dataclass
class _Word:
    text: str
    punctuation: str = ""
    start: float | None = None
    end: float = 0.0


def _words(part: Part) -> Iterator[_Word | None]:
    """The word of each note of the part's phrases, where syllables that share a note divide it."""
    word = None
    for note, syllables in zip(part.line.notes, part.syllables, strict=True):
        texts = split_pieces(note.word or note.lyric) if note.lyric else []
        for index in range(max(len(syllables), 1)):
            if texts and (index == 0 or syllables[index].starts_word):
                text = texts.pop(0)
                if index or note.starts_word or word is None or word.text != text:
                    word = _Word(text)
            yield word
        if word and (mark := _PUNCTUATION.search(note.lyric or "")):
            word.punctuation = mark[0]


def time_part(sung: SungPart) -> Timings:
    by_note = list(_words(sung.part))
    words: list[_Word] = []
    phones: list[Interval] = []
    first = 0
    for heard in sung.heard:
        times = [heard.start + edge / FRAME_RATE for edge in heard.phrase.edges]
        for phone, start, end in zip(heard.phrase.phones, times, times[1:], strict=False):
            if phone.slur:
                phones[-1] = phones[-1]._replace(end=end)
            elif phone.name != SILENCE:
                phones.append(Interval(start, end, phone.name))
            if phone.note is not None and (word := by_note[first + phone.note]):
                if word.start is None:
                    word.start = start
                    words.append(word)
                word.end = end
        first += len(heard.phrase.notes)
    spans = [Interval(word.start or 0.0, word.end, word.text) for word in words]
    return Timings(spans, phones, [word.punctuation for word in words])
