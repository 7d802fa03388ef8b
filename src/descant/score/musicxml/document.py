"""A MusicXML file to an element tree, within the limits, and the numbers in it."""

import io
import re
import unicodedata
import zipfile
import zlib
from fractions import Fraction
from functools import lru_cache
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, TreeBuilder
from xml.parsers.expat import ErrorString, errors

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser

from descant.errors import DescantError
from descant.score import limits

CONTAINER = "META-INF/container.xml"
_OPENINGS = {b"\xff\xfe": "utf-16", b"\xfe\xff": "utf-16", b"<\0": "utf-16-le", b"\0<": "utf-16-be"}
_DECLARED = re.compile(rb"""<\?xml[^>]{0,80}encoding=["']([\w.-]{1,40})""")
_NUMBER = re.compile(r"[-+]?(?:\d{1,12}(?:\.\d{0,20})?|\.\d{1,20})")
_CUT_SHORT = {
    errors.codes[message]
    for message in (
        errors.XML_ERROR_NO_ELEMENTS,
        errors.XML_ERROR_UNCLOSED_TOKEN,
        errors.XML_ERROR_PARTIAL_CHAR,
    )
}


@lru_cache(maxsize=1024)
def number(text: str | None) -> Fraction | None:
    """A decimal, or None for anything else."""
    text = (text or "").strip().replace(",", ".")
    return Fraction(round(Fraction(text) * 10**6), 10**6) if _NUMBER.fullmatch(text) else None


def one_line(text: str | None) -> str:
    """Text as it can stand in a name or a message."""
    text = unicodedata.normalize("NFC", " ".join((text or "").split())[:200])
    return "".join(filter(str.isprintable, text))


def load_document(path: Path, encoding: str | None) -> Element:
    data = path.read_bytes()
    if data.startswith(b"PK"):
        data = _unpack(data, path.name)
    root = _parse(data, encoding, path.name)
    if root.tag not in ("score-partwise", "score-timewise"):
        raise DescantError(
            f"{path.name}: this XML holds <{one_line(root.tag)}>, not a MusicXML score; "
            "export the score as MusicXML"
        )
    return root


def _unpack(data: bytes, source: str) -> bytes:
    def read(name: str) -> bytes:
        entry = archive.getinfo(name)
        limits.check_count(entry.file_size, limits.MAX_FILE_BYTES, "bytes once unpacked", source)
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise zipfile.BadZipFile  # the other methods can't be stopped part of the way
        with archive.open(entry) as packed:
            return packed.read(entry.file_size)

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            names = archive.namelist()
            listed = []
            if CONTAINER in names:
                files = _parse(read(CONTAINER), None, source).iter("rootfile")
                listed = [file.get("full-path", "").removeprefix("./") for file in files]
            scores = [name for name in listed[:1] if name in names] or [
                name
                for name in names
                if name.lower().endswith((".xml", ".musicxml"))
                and not re.search("META-INF/|__MACOSX/", name)
            ]
            if not scores:
                raise DescantError(f"{source}: this archive holds no MusicXML; export it again")
            return read(scores[0])
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError) as error:
        raise DescantError(
            f"{source}: the compressed score is cut short, damaged or locked; export it again"
        ) from error


class _Builder(TreeBuilder):
    """Drops namespaces, stops at the limit of depth, and knows the bar for a message."""

    def __init__(self, source: str) -> None:
        super().__init__()
        self.source = self.place = source
        self.depth = 0

    def start(self, tag: str, attrs: dict[str, str], /) -> Element:
        self.depth += 1
        if self.depth > limits.MAX_DEPTH:
            raise DescantError(
                f"{self.place}: XML nested more than {limits.MAX_DEPTH} deep is past Descant's "
                "limit; export the score again"
            )
        tag = tag.rpartition("}")[2]
        if tag == "measure":
            self.place = f"{self.source}, bar {one_line(attrs.get('number', '?'))}"
        return super().start(tag, attrs)

    def end(self, tag: str, /) -> Element:
        self.depth -= 1
        return super().end(tag)


def _stated_encoding(data: bytes) -> str:
    """As XML states it: by its first bytes, then by its declaration."""
    if encoding := _OPENINGS.get(data[:2]):
        return encoding
    declared = _DECLARED.match(data)
    # A declaration that can be read as ASCII isn't UTF-16, whatever it says.
    return declared[1].decode() if declared and b"16" not in declared[1][:6] else "utf-8"


def _parse(data: bytes, encoding: str | None, source: str) -> Element:
    data = data.lstrip()
    encoding = encoding or _stated_encoding(data)
    builder = _Builder(source)
    parser = DefusedXMLParser(target=builder)
    try:
        text = data.decode(encoding).lstrip("\ufeff \t\r\n")
        limits.check_count(text.count("</note>"), limits.MAX_NOTES, "notes", source)
        limits.check_count(text.count("<"), limits.MAX_TAGS, "XML tags", source)
        parser.feed(text)
        return parser.close()
    except DefusedXmlException as error:
        raise DescantError(
            f"{source}: the file defines XML entities, which Descant doesn't read; export it again"
        ) from error
    except (LookupError, ValueError) as error:
        raise DescantError(
            f"{source}: the text can't be read as {encoding}; "
            "name its encoding with --encoding, such as gbk or cp1252"
        ) from error
    except ParseError as error:
        fault = "is cut short" if error.code in _CUT_SHORT else "is not well-formed XML"
        raise DescantError(
            f"{builder.place}: the file {fault} ({ErrorString(error.code)} on line "
            f"{error.position[0]}); export it again as MusicXML"
        ) from error
