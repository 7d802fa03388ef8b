"""Which letter of an English word makes which sound."""

import json
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from descant.lyrics.dictionary import DATA
from descant.lyrics.syllables import Phones, bare

# For each letter, the cost (tenths of a nat) of its making no phoneme (""), one or two ("k s").
Costs = Mapping[str, Mapping[str, int]]
COSTS = DATA / "letter-costs.json"
_UNSEEN = 140


class Sound(NamedTuple):
    letter: int
    phone: str


@cache
def _shipped_costs() -> Costs:
    return json.loads(COSTS.read_bytes())


def align(word: str, phones: Phones, costs: Costs | None = None) -> list[Sound]:
    """Give each phone its letter, by the cheapest path."""
    if len(phones) > 2 * len(word):  # an abbreviation
        return [Sound(at * len(word) // len(phones), phone) for at, phone in enumerate(phones)]
    costs = costs or _shipped_costs()
    names = [bare(phone) for phone in phones]
    steps = [
        [(end, " ".join(names[start:end])) for end in range(start, min(start + 2, len(names)) + 1)]
        for start in range(len(names) + 1)
    ]
    # Phones used so far -> the cost and their letters. A tie goes to the earlier letter.
    paths: dict[int, tuple[int, tuple[int, ...]]] = {0: (0, ())}
    for index, letter in enumerate(word):
        known = costs.get(letter, {})
        reached: dict[int, tuple[int, tuple[int, ...]]] = {}
        for start, (cost, letters) in paths.items():
            for end, sound in steps[start]:
                path = (cost + known.get(sound, _UNSEEN), letters + (index,) * (end - start))
                if end not in reached or path < reached[end]:
                    reached[end] = path
        paths = reached
    return list(map(Sound, paths[len(phones)][1], phones))


def phones_of(sounds: list[Sound]) -> Phones:
    return tuple(sound.phone for sound in sounds)
