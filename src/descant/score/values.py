"""Text and numbers out of a user's file. `place` is the start of the message for a bad one."""

import codecs
import re
from fractions import Fraction
from pathlib import Path

from descant.errors import DescantError
from descant.files import PathLike

# Few enough digits that no number is costly to build or to count with.
_NUMBER = re.compile(r"[-+]?(\d{1,12}([.,]\d{0,20})?|[.,]\d{1,20})(e[-+]?\d|/[1-9]\d{0,3})?", re.I)
_GARBLED = re.compile("[\ufffd\ud800-\udfff]")
_MARKS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16", codecs.BOM_UTF16_BE: "utf-16"}


def read_bytes(path: PathLike) -> bytes:
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise DescantError(f"{path}: can't be read ({error.strerror}); check the name") from None


def decode(data: bytes, encoding: str | None, place: str) -> str:
    """Bad bytes are marked, not refused, as they may be in a field that is never sung."""
    marked = next((name for mark, name in _MARKS.items() if data.startswith(mark)), None)
    try:
        return data.decode(marked or encoding or "utf-8", "replace").removeprefix("\ufeff")
    except (LookupError, ValueError):
        raise DescantError(
            f"{place}: {quoted(encoding)} is no known encoding; "
            "give --encoding one such as gbk, shift_jis or cp1252"
        ) from None


def is_garbled(text: str) -> bool:
    return bool(_GARBLED.search(text))


def legible(text: str, place: str) -> str:
    if is_garbled(text):
        raise DescantError(
            f"{place}: the text is in another encoding; "
            "name it with --encoding (such as gbk, shift_jis or cp1252) or save it as UTF-8"
        )
    return text


def label(text: object) -> str:
    """A name or title that is fit to print, or nothing if it can't be read."""
    if not isinstance(text, str) or is_garbled(text):
        return ""
    return " ".join("".join(c if c.isprintable() else " " for c in text[:200]).split())


def quoted(value: object) -> str:
    """A value for a message: short, and on one line."""
    text = str(value)
    return repr(text if len(text) <= 40 else text[:40] + "…")


def number(value: object, what: str, place: str) -> Fraction:
    """An exact number. Editors on European systems write a decimal comma."""
    text = str(value).strip()
    try:
        if _NUMBER.fullmatch(text):
            return Fraction(text.replace(",", "."))
    except ValueError:
        pass
    found = "is missing" if value is None else f"is {quoted(value)}"
    raise DescantError(f"{place}: {what} {found}; it must be a number of at most 12 digits")


def whole(value: object, what: str, place: str) -> int:
    found = number(value, what, place)
    if found.denominator != 1:
        raise DescantError(f"{place}: {what} is {quoted(value)}; it must be a whole number")
    return int(found)
