"""CMUdict, searched where it lies: parsing all of it would take longer than reading a score."""

from bisect import bisect_left
from functools import cache
from pathlib import Path

from descant.lyrics.syllables import Phones

DATA = Path(__file__).parent / "data"
DICTIONARY = DATA / "cmudict.txt"


@cache
def _rows() -> bytes:
    return DICTIONARY.read_bytes()


def _row_at(offset: int) -> list[bytes]:
    rows = _rows()
    return rows[rows.rfind(b"\n", 0, offset) + 1 : rows.find(b"\n", offset)].split(b"\t")


def look_up(word: str) -> list[Phones]:
    """The readings of a lower-case word, commonest first."""
    key = word.encode("ascii", "replace")
    offsets = range(len(_rows()) - 1)
    found, readings = _row_at(bisect_left(offsets, key, key=lambda offset: _row_at(offset)[0]))
    return [tuple(one.split()) for one in readings.decode().split(",")] if found == key else []
