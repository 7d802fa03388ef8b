"""Random scores for synthetic singing: real note values at a real tempo, sung a little loosely."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

import numpy as np

from descant.lyrics.phonemes import Syllable
from descant.phrase import FRAME_RATE, Phrase
from descant.phrase.cutting import Event, build_phrase
from descant.score.model import MEZZO_FORTE, Mark, Note

LOWEST, HIGHEST = 40, 84  # E2 and C6
_MAJOR = (0, 2, 4, 5, 7, 9, 11)
_STEPS = np.array([0, 0, 1, 1, 1, -1, -1, -1, -1, 2, -2, -2, 2, 3, -3, 4, -4, 7])
_VALUES = [Fraction(twelfths, 12) for twelfths in (3, 4, 6, 8, 9, 12, 18, 24, 36, 48)]
_VALUE_ODDS = np.array([3, 1, 10, 1, 2, 8, 2, 2, 0.5, 0.5])
_JITTER = 0.012  # seconds


def _value(bpm: int, random: np.random.Generator, typical: float) -> Fraction:
    """A note value that lasts about `typical` seconds and no less than a singer can manage."""
    seconds = np.array(_VALUES, dtype=float) * 60 / bpm
    odds = _VALUE_ODDS * np.exp(-(np.log(seconds / typical) ** 2)) * (seconds > 0.085)
    return _VALUES[int(np.searchsorted(odds.cumsum(), random.uniform() * odds.sum()))]


def draw_melody(
    syllables: Sequence[Syllable], centre: float, random: np.random.Generator
) -> Phrase:
    """Set syllables to a random tune around the MIDI pitch `centre`."""
    bpm, key = int(random.integers(50, 201)), int(random.integers(12))
    scale = [pitch for pitch in range(LOWEST, HIGHEST + 1) if (pitch - key) % 12 in _MAJOR]
    home = degree = int(np.abs(np.array(scale) - centre).argmin())
    pace = random.uniform(0.16, 0.55)
    level = MEZZO_FORTE if random.uniform() < 0.5 else random.uniform(0, 1.1)
    hairpin = random.normal(0, 0.06) if random.uniform() < 0.25 else 0.0
    lead = random.choice([0.02, 0.2, 0.45]) + 0.06 * syllables[0].nucleus + random.uniform(0, 0.1)
    events: list[Event] = []
    position = Fraction(0)
    for index, syllable in enumerate(syllables):
        rest = index > 0 and syllable.starts_word and random.uniform() < 0.06
        position += _value(bpm, random, 0.15) if rest else 0
        count = int(random.choice([1, 2, 3, 8], p=[0.885, 0.085, 0.025, 0.005]))
        for part in range(count):
            closing = index == len(syllables) - 1 and part == count - 1
            value = _value(bpm, random, 0.1 if count > 3 else pace * (2.2 if closing else 1))
            if random.uniform() < (0.012 if closing else 0.001):
                value = Fraction(round(random.choice([2, 3, 4, 6, 10]) * bpm / 60))
            step = int(random.choice(_STEPS))
            step = -step if abs(degree + step - home) > 5 else step
            degree = min(max(degree + step, 0), len(scale) - 1)
            dynamics = (level, level := min(max(level + hairpin, 0.0), 1.1))
            marks: frozenset[Mark] = frozenset(["accent"] if random.uniform() < 0.02 else [])
            note = Note(position, value, scale[degree], dynamics=dynamics, marks=marks)
            start = lead + float(position) * 60 / bpm + random.uniform(-_JITTER, _JITTER)
            if events and not (rest and part == 0):
                events[-1].end = start
            end = start + float(value) * 60 / bpm
            events.append(Event(note, None if part else syllable, start, end, bpm))
            position += value
    breathiness = 0.0 if random.uniform() < 0.6 else random.uniform(-1, 1)
    phrase = build_phrase(events, 0.0, breath=lead > 0.4)
    return replace(phrase, breathiness=breathiness, length=phrase.length + FRAME_RATE // 50)
