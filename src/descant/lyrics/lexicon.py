"""The user's own pronunciations."""

import re
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path

from descant.errors import DescantError
from descant.lyrics.mandarin import pinyin_syllable
from descant.lyrics.phonemes import MANNER, VOWELS
from descant.lyrics.syllables import Phones, bare, count
from descant.lyrics.words import fold, is_han, tidy

# Folded words and their readings: phones, or for Chinese a pinyin syllable to each character.
Lexicon = Mapping[str, Sequence[Phones]]

MAX_LEXICON_BYTES = 10_000_000
_ROW = re.compile(r"([^\s:=,\[/(]+)(?:\(\d+\))?(.*)")


def key(word: str) -> str:
    return fold(word).replace("-", "")


def parse_phones(names: Sequence[str]) -> Phones:
    """Phones as people write them. As in CMUdict, `ah0` is the schwa."""
    return tuple("ax0" if name == "ah0" else name for name in names)


def read_lexicon(path: str | PathLike[str]) -> Lexicon:
    """Read rows such as `Cophetua k ax0 f eh1 ch uw0 ax0` and `银行 yin hang`."""
    try:
        with Path(path).open("rb") as file:
            content = file.read(MAX_LEXICON_BYTES + 1)
        if len(content) > MAX_LEXICON_BYTES:
            raise DescantError(f"{path}: a lexicon may hold 10 MB; keep only the words you need")
        rows = content.decode("utf-8-sig").splitlines()
    except OSError as error:
        raise DescantError(f"{path}: can't be read ({error.strerror}); check the name") from error
    except UnicodeDecodeError as error:
        raise DescantError(f"{path}: this isn't UTF-8 text; save it as UTF-8") from error
    lexicon: dict[str, list[Phones]] = {}
    for number, row in enumerate(rows, 1):
        if row := re.split("#|;;;", row)[0].strip():
            try:
                word, reading = _parse_row(tidy(row).lower())
            except ValueError as error:
                raise DescantError(f"{path}, line {number}: {error}") from error
            lexicon.setdefault(word, []).append(reading)
    return lexicon


def _parse_row(row: str) -> tuple[str, Phones]:
    match = _ROW.fullmatch(row)
    if not match or not (names := re.findall(r'[^\s:=,\[\]/"]+', match[2])):
        raise ValueError("write a word and then its phonemes, as in: hello hh ax0 l ow1")
    word = key(match[1].strip('"'))
    if is_han(word):
        if len(names) != len(word) or not all(map(pinyin_syllable, names)):
            raise ValueError(f"give {word[:40]} one pinyin syllable for each character")
        return word, tuple(names)
    for name in names:
        if name not in MANNER and not (name[:-1] in VOWELS and bare(name) == name[:-1]):
            raise ValueError(f"{name[:40]!r} isn't a phoneme; use ARPAbet, as in: hh ax0 l ow1")
    if not count(tuple(names)):
        raise ValueError(f"{word[:40]!r} has no vowel for a note to hold; add one, such as ax")
    return word, parse_phones(names)
