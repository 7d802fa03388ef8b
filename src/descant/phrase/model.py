"""The Phrase: a few seconds of phonemes and notes. Times are frames from its own start."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import accumulate
from typing import Self

from descant.lyrics.phonemes import BREATH, SILENCE, VOWELS, Language, Syllable
from descant.score.model import MEZZO_FORTE, Mark

FRAME_RATE = 100


@dataclass(frozen=True)
class SungNote:
    start: int
    end: int
    pitch: float  # MIDI
    value: Fraction | None = None  # in quarter notes; unknown for a recording
    bpm: float | None = None
    dynamics: tuple[float, float] = (MEZZO_FORTE, MEZZO_FORTE)
    marks: frozenset[Mark] = frozenset()
    bar: str = ""
    # The syllable that starts on it, as written. The phones decide the sound, so it isn't compared.
    lyric: str = field(default="", compare=False)


@dataclass(frozen=True)
class Phone:
    name: str
    note: int | None = None  # an index into the phrase's notes; None in a rest or in speech
    slur: bool = False  # the vowel before, carried on to another note
    starts: int = 0  # 2 at the start of a word, 1 of any other syllable
    stress: int | None = None
    language: Language | None = None

    @property
    def is_vowel(self) -> bool:
        return self.name in VOWELS

    @property
    def is_pause(self) -> bool:
        return self.name in (SILENCE, BREATH)


@dataclass(frozen=True)
class Phrase:
    phones: tuple[Phone, ...]
    notes: tuple[SungNote, ...]
    length: int
    durations: tuple[int, ...] | None = None  # of each phone, once known; they sum to `length`
    breathiness: float = 0.0  # from -1 (pressed) to 1 (breathy)

    @property
    def edges(self) -> list[int]:
        """The frame where each phone starts, and then the end."""
        if self.durations is None:
            raise ValueError("this phrase has no timing yet")
        return list(accumulate(self.durations, initial=0))

    @property
    def sounds(self) -> list[tuple[Phone, int, int]]:
        """Each phone with its start and end, a slurred vowel counting once."""
        edges = self.edges
        heads = [index for index, phone in enumerate(self.phones) if not phone.slur]
        ends = [*heads[1:], len(self.phones)]
        return [(self.phones[a], edges[a], edges[b]) for a, b in zip(heads, ends, strict=True)]

    @property
    def vowel_onsets(self) -> list[int]:
        starts = zip(self.edges, self.phones, strict=False)
        return [start for start, phone in starts if phone.is_vowel and not phone.slur]

    def timed(self, durations: Sequence[int]) -> Self:
        return replace(self, durations=tuple(int(frames) for frames in durations))


def syllable_phones(syllable: Syllable, note: int | None = None) -> list[Phone]:
    first = 2 if syllable.starts_word else 1
    return [
        Phone(name, note, False, 0 if index else first, syllable.stress, syllable.language)
        for index, name in enumerate(syllable.phonemes)
    ]
