"""CMUdict, searched where it lies: parsing all of it would take longer than reading a score."""

import re
from bisect import bisect_left
from functools import cache, lru_cache
from pathlib import Path

from descant.lyrics.syllables import Phones

DATA = Path(__file__).parent / "data"
DICTIONARY = DATA / "cmudict.txt"


@cache
def _rows() -> bytes:
    return DICTIONARY.read_bytes()


def _row_at(offset: int) -> list[bytes]:
    rows = _rows()
    row = rows[rows.rfind(b"\n", 0, offset) + 1 : rows.find(b"\n", offset)]
    return row.rstrip().split(b"\t")


@lru_cache(maxsize=8192)
def _entry(word: str) -> list[bytes]:
    """A word's readings and then, if it is an ordinary word, a mark. Empty if it isn't there."""
    key = word.encode("ascii", "replace")
    offsets = range(len(_rows()) - 1)
    found, *entry = _row_at(bisect_left(offsets, key, key=lambda offset: _row_at(offset)[0]))
    return entry if found == key else []


def look_up(word: str) -> list[Phones]:
    """The readings of a lower-case word, commonest first."""
    entry = _entry(word)
    return [tuple(one.split()) for one in entry[0].decode().split(",")] if entry else []


def is_ordinary(word: str) -> bool:
    """Whether a word or its stem is in the dictionary as more than a name."""
    stem = re.sub("(?:'?s|[e']d|ing|eth|[e']st)$", "", word)
    stems = (
        (stem, stem + "e", re.sub(r"(.)\1$|e$", r"\1", stem)) if 3 <= len(stem) < len(word) else ()
    )
    return any(len(_entry(one)) == 2 for one in (word, *stems))
