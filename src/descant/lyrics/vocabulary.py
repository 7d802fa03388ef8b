"""The common words and typical spellings by which a language is known."""

from functools import cache
from typing import NamedTuple

from descant.lyrics.dictionary import DATA
from descant.lyrics.words import fold


class Vocabulary(NamedTuple):
    name: str
    spelling: str  # a pattern that its rarer words tend to match
    words: frozenset[str]


@cache
def vocabularies() -> dict[str, Vocabulary]:
    """By language code. The one named "-" holds the syllables that any song may have: fa la la."""
    found = {}
    for block in (DATA / "languages.txt").read_text("utf-8").split("\n\n")[1:]:
        code, name, spelling, *words = block.split()
        found[code] = Vocabulary(name, spelling, frozenset(words + fold(" ".join(words)).split()))
    return found


@cache
def latin_accents() -> dict[str, str]:
    """Latin words, and the same with an accent on the stressed vowel."""
    return {fold(word): word for word in vocabularies()["la"].words if not word.isascii()}
