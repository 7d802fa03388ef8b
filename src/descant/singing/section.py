"""A section of singers, each a little unlike the others."""

import math
from dataclasses import dataclass, replace
from random import Random

from descant.voices import Voice

_TIMBRE = 0.2  # of the length of the speaker vector
_DETUNE = 0.08  # semitones either way
_LOOSENESS = 0.018  # seconds either way


@dataclass(frozen=True)
class Singer:
    voice: Voice
    detune: float = 0.0
    delay: float = 0.0


def section(voice: Voice, size: int, seed: int) -> list[Singer]:
    """The first singer is the voice itself, in tune and on time."""
    random = Random(seed)
    singers = [Singer(voice)]
    while len(singers) < size:
        # Pairs err in opposite directions, so the section as a whole stays true.
        detune = random.uniform(0.4, 1) * _DETUNE
        delay = random.choice((-1, 1)) * random.uniform(0.4, 1) * _LOOSENESS
        singers += [Singer(_vary(voice, random), side * detune, side * delay) for side in (1, -1)]
    return singers[:size]


def _vary(voice: Voice, random: Random) -> Voice:
    length = math.hypot(*voice.vector)
    spread = _TIMBRE * length / math.sqrt(len(voice.vector))
    moved = [random.gauss(value, spread) for value in voice.vector]
    scale = length / (math.hypot(*moved) or 1)
    return replace(
        voice,
        vector=tuple(value * scale for value in moved),
        vibrato=voice.vibrato * random.uniform(0.6, 1.1),
        vibrato_rate=voice.vibrato_rate * random.uniform(0.88, 1.12),
    )
