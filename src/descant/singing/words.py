"""Lyrics that are given either as words or as the name of a text file."""

import os
import re
from pathlib import Path

from descant.errors import DescantError
from descant.files import PathLike
from descant.score.limits import MAX_FILE_BYTES, check_count
from descant.score.values import decode, is_garbled, legible, read_bytes

_FILE_NAME = re.compile(
    r".*\.(txt|text|lrc|lyrics?|md|srt|rtf|docx?|odt|pdf)|(\.{0,2}/|~/|[a-z]:[\\/]|\.+\\)\S.*", re.I
)


def lyrics_file(lyrics: PathLike) -> Path | None:
    """The file that is meant, or None for words. A mistyped name is never sung."""
    if os.path.isfile(lyrics):  # noqa: PTH113 (Path.is_file raises on a whole song's words)
        return Path(lyrics)
    if not isinstance(lyrics, str) or _FILE_NAME.fullmatch(lyrics.strip()):
        raise DescantError(f"{lyrics}: there is no such file; check the name, or type the words")
    return None


def read_words(lyrics: PathLike, encoding: str | None = None) -> str:
    if (path := lyrics_file(lyrics)) is None:
        return str(lyrics)
    check_count(path.stat().st_size, MAX_FILE_BYTES, "bytes", path.name)
    data = read_bytes(path)
    text = decode(data, None, path.name)
    # An encoding that was given for an old score mustn't garble the user's own UTF-8.
    return legible(decode(data, encoding, path.name), path.name) if is_garbled(text) else text
