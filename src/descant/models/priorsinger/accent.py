"""Mandarin as an English speaker sings it.

The shipped voices come from English speakers. Their own Mandarin is smooth, and the Mandarin that
they borrow from native speakers is exact. A blend of the two is clearer than either.
"""

from dataclasses import replace

from descant.phrase import Phrase

# English speakers aspirate the plain stops, and flatten the diphthongs and back vowels.
_NEIGHBOURS = {name: name for name in ("b", "d", "g", "ay", "aw", "ey", "ow")} | {
    "o": "ao",
    "eo": "ah",
    "zr": "jh",
    "jy": "jh",
}


def with_neighbours(phrase: Phrase) -> Phrase:
    """With English sounds in place of those that an English speaker gets most wrong."""
    phones = tuple(
        replace(phone, name=_NEIGHBOURS[phone.name], language="en", stress=1)
        if phone.language == "zh" and phone.name in _NEIGHBOURS
        else phone
        for phone in phrase.phones
    )
    return replace(phrase, phones=phones)


def as_english(phrase: Phrase) -> Phrase:
    """The same phonemes, with Mandarin's marked as an English speaker's."""
    phones = (replace(p, language="en") if p.language == "zh" else p for p in phrase.phones)
    return replace(phrase, phones=tuple(phones))
