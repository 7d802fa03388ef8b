"""Text to words."""

import re
import unicodedata
from dataclasses import dataclass

from descant.errors import DescantError
from descant.lyrics.mandarin import HAN


@dataclass(frozen=True)
class Word:
    """A word and its written syllables, one for each note; none for free text."""

    text: str
    pieces: tuple[str, ...] = ()


class LyricError(DescantError):
    """A word that can't be sung. `index` is its position in the line."""

    def __init__(self, message: str, index: int = 0) -> None:
        super().__init__(message)
        self.index = index


def split_words(text: str) -> list[str]:
    text = re.sub(r"\[[^\]]*\]", " ", unicodedata.normalize("NFKC", text).replace("’", "'"))
    return re.findall(rf"[{HAN}]|[^\W_{HAN}](?:[^\W_{HAN}]|')*", text)
