"""Making Ogg files repeatable: libsndfile gives each a random serial number."""

import zlib
from pathlib import Path

_SERIAL = b"Dsct"
_HEADER = 27  # bytes; the serial number is at 14, the checksum at 22, the segment count last
_MIRROR = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


def _checksum(page: bytes) -> bytes:
    """Ogg's CRC is zlib's with its bits in the other order, and without the two inversions."""
    value = zlib.crc32(page.translate(_MIRROR), 0xFFFFFFFF) ^ 0xFFFFFFFF
    return value.to_bytes(4, "big").translate(_MIRROR)


def fix_serial(path: Path) -> None:
    with path.open("r+b") as file:
        while header := file.read(_HEADER):
            sizes = file.read(header[-1])
            rest = header[-1:] + sizes + file.read(sum(sizes))
            opening = header[:14] + _SERIAL + header[18:22]
            page = opening + _checksum(opening + bytes(4) + rest) + rest
            file.seek(-len(page), 1)
            file.write(page)
