"""The parts of sound files that libsndfile drops when it writes one again."""

from typing import Literal

_STREAMINFO, _SEEKTABLE, _LAST = 0, 3, 0x80


def find_samples(content: bytes) -> tuple[int, int] | None:
    """Where the samples of a WAV, RF64 or AIFF file start, and how many bytes it says they are."""
    if content[:4] not in (b"RIFF", b"RF64", b"FORM"):
        return None
    order: Literal["little", "big"] = "big" if content[:4] == b"FORM" else "little"
    at = 12
    while at < len(content):
        name, size = content[at : at + 4], int.from_bytes(content[at + 4 : at + 8], order)
        if name == b"data":
            return at + 8, size
        if name == b"SSND":
            skip = 8 + int.from_bytes(content[at + 8 : at + 12], order)
            return at + 8 + skip, size - skip
        at += 8 + size + size % 2
    return None


def _flac_blocks(content: bytes) -> tuple[list[bytes], int]:
    """The metadata blocks, none of them marked as the last, and where the sound starts."""
    blocks, at, last = [], 4, False
    while not last and at < len(content):
        end, last = at + 4 + int.from_bytes(content[at + 1 : at + 4]), content[at] >= _LAST
        blocks.append(bytes([content[at] % _LAST]) + content[at + 1 : end])
        at = end
    return blocks, at


def with_flac_metadata(new: bytes, old: bytes) -> bytes:
    """A FLAC file with another's tags, pictures, cue sheet and stored WAV chunks."""
    if not old.startswith(b"fLaC"):
        return new
    own, sound = _flac_blocks(new)
    kept = [block for block in _flac_blocks(old)[0] if block[0] not in (_STREAMINFO, _SEEKTABLE)]
    *blocks, last = [own[0], *kept]
    return b"".join([b"fLaC", *blocks, bytes([last[0] + _LAST]), last[1:], new[sound:]])
