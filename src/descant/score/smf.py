"""The events of a Standard MIDI File.

mido is not used for reading: it loses the delay before a meta event that it doesn't know, which
moves every later note, and it refuses a whole file for one odd key signature.
"""

import struct
from collections.abc import Iterator
from fractions import Fraction
from itertools import islice
from typing import NamedTuple

from descant.errors import DescantError
from descant.score.limits import check_count

MAX_TRACKS = 256
MAX_EVENTS = 2_000_000
MAX_WRAPPER = 4096  # bytes that a RIFF or MacBinary header may put before the music

NOTE_OFF, NOTE_ON, CONTROL, PROGRAM, PRESSURE, SYSEX = 0x80, 0x90, 0xB0, 0xC0, 0xD0, 0xF0
# Meta events go by their type, which is below every status byte.
TEXT, NAME, LYRIC, END, TEMPO, METER = 0x01, 0x03, 0x05, 0x2F, 0x51, 0x58
_META = 0xFF


class Event(NamedTuple):
    tick: int
    kind: int
    channel: int
    data: bytes


class MidiFile(NamedTuple):
    tracks: list[list[Event]]
    resolution: Fraction  # ticks in a quarter note


def parse_smf(data: bytes, source: str) -> MidiFile:
    start = data.find(b"MThd", 0, MAX_WRAPPER)
    if start < 0 or len(data) < start + 14:
        raise DescantError(f"{source}: this is not a MIDI file; export it again as MIDI")
    size, kind, count, division = struct.unpack_from(">LHHH", data, start + 4)
    if kind > 1 and count > 1:
        raise DescantError(f"{source}: MIDI type {kind} is not read; export it as type 0 or 1")
    if count > MAX_TRACKS:
        raise DescantError(f"{source}: more than {MAX_TRACKS} tracks; export fewer")

    tracks: list[list[Event]] = []
    at = start + 8 + size
    while len(tracks) < count:
        try:
            name, size = struct.unpack_from(">4sL", data, at)
            if not name.isalnum():
                raise ValueError("not a chunk")
            body = data[at + 8 : at + 8 + size]
            if name == b"MTrk":  # makers add chunks of their own
                tracks.append(list(islice(_events(body, len(body) < size), MAX_EVENTS + 1)))
        except (struct.error, IndexError, ValueError):
            raise DescantError(
                f"{source}, track {len(tracks) + 1}: cut short or damaged; export it again"
            ) from None
        check_count(sum(map(len, tracks)), MAX_EVENTS, "MIDI events", source)
        at += 8 + size

    resolution = Fraction(division)
    if division & 0x8000:
        # Time code counts in seconds and ignores tempo events, so it is read at 120.
        frames = 256 - (division >> 8)
        rate = Fraction(30000, 1001) if frames == 29 else Fraction(frames)
        resolution = rate * (division & 0xFF) / 2
        tracks = [[event for event in track if event.kind != TEMPO] for track in tracks]
    if not resolution:
        raise DescantError(f"{source}: the header gives no ticks to a beat; export it again")
    return MidiFile(tracks, resolution)


def _events(body: bytes, cut_short: bool) -> Iterator[Event]:
    at = tick = running = 0
    while at < len(body):
        delay, at = _quantity(body, at)
        tick += delay
        status = body[at] if body[at] & 0x80 else running
        at += body[at] >> 7
        if status == _META:
            kind = body[at] & 0x7F
            size, at = _quantity(body, at + 1)
        elif status in (SYSEX, 0xF7):
            kind = SYSEX
            size, at = _quantity(body, at)
        elif NOTE_OFF <= status < SYSEX:
            running, kind = status, status & 0xF0
            size = 1 if kind in (PROGRAM, PRESSURE) else 2
        else:
            raise ValueError("no such status")
        if at + size > len(body):
            raise ValueError("the event runs past its track")
        yield Event(tick, kind, status & 0x0F, body[at : at + size])
        if kind == END:
            return
        at += size
    if cut_short:
        raise ValueError("the track runs past the file")


def _quantity(body: bytes, start: int) -> tuple[int, int]:
    """A variable-length number, and the position after it."""
    value = 0
    for at in range(start, start + 4):
        value = value << 7 | body[at] & 0x7F
        if body[at] < 0x80:
            return value, at + 1
    raise ValueError("a number of more than four bytes")
