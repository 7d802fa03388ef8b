"""UTAU's UST files."""

import io
import re
from fractions import Fraction
from pathlib import Path

from descant.errors import DescantError
from descant.files import PathLike
from descant.score.grid import meter, place_meters
from descant.score.limits import MAX_NOTES, check_count
from descant.score.model import Note, Score
from descant.score.piano_roll import Track, assemble, quarters
from descant.score.values import decode, label, legible, number, read_bytes, whole

FASTEST_HEADER_TEMPO = 1000  # some versions of UTAU save 500 times the tempo there

_CHARSET = re.compile(rb"^[ \t]*Charset[ \t]*=[ \t]*([\w-]+)", re.MULTILINE | re.IGNORECASE)
_HEADER = re.compile(r"\[#(\w+)\]")
_METER = re.compile(r"\((\d{1,3})/(\d{1,3})/(\d{1,6})\)")

Block = tuple[str, dict[str, str]]


def read_ust(path: PathLike, encoding: str | None = None) -> Score:
    source = Path(path).name
    data = read_bytes(path)
    if encoding is None and (declared := _CHARSET.search(data)):
        encoding = declared[1].decode()
    blocks = _blocks(decode(data, encoding, source), source)
    if not blocks:
        raise DescantError(f"{source}: this is not a UST file; save it again from UTAU or OpenUtau")
    setting = next((fields for name, fields in blocks if name == "SETTING"), {})

    notes: list[Note] = []
    tempos = []
    onset = end = Fraction(0)
    for name, fields in blocks:
        if not name.isdigit() and name != "INSERT":
            continue
        place = f"{source}, note [#{name[:12]}]"
        if "delta" in fields and "duration" in fields:  # version 2 leaves rests out
            onset += quarters(fields["delta"], "Delta", place)
            length = quarters(fields["duration"], "Duration", place)
        else:
            onset, length = end, quarters(fields.get("length"), "Length", place)
        end = onset + length
        if fields.get("tempo"):
            tempos.append((onset, number(fields["tempo"], "Tempo", place)))
        lyric = legible(fields.get("lyric", ""), place)
        # Some exporters give rests no pitch.
        pitch = fields.get("notenum") or ("0" if lyric.upper() == "R" else None)
        notes.append(Note(onset, length, whole(pitch, "NoteNum", place), lyric))

    notices = []
    if setting.get("tempo") and not (tempos and tempos[0][0] == 0):
        bpm = number(setting["tempo"], "Tempo", source)
        if tempos and not 0 < bpm <= FASTEST_HEADER_TEMPO:
            bpm = tempos[0][1]
            notices.append("the header's tempo is absurd, so the first tempo on a note is used")
        tempos.insert(0, (Fraction(0), bpm))
    if all(name != "TRACKEND" for name, _ in blocks):
        notices.append("the file has no [#TRACKEND], so its end may be missing")
    meters = place_meters(
        (int(bar), meter(int(count), int(unit), source))
        for count, unit, bar in _METER.findall(setting.get("timesignatures", ""))
    )
    title = label(setting.get("projectname"))
    return assemble(source, [Track("", notes)], tempos, meters, title, notices)


def _blocks(text: str, source: str) -> list[Block]:
    blocks: list[Block] = []
    for line in io.StringIO(text, newline=None):
        if header := _HEADER.fullmatch(line.strip()):
            blocks.append((header[1].upper(), {}))
            check_count(len(blocks), MAX_NOTES, "notes", source)
        elif blocks and "=" in line:
            key, _, value = line.partition("=")
            key = key.strip().lower()
            if key == "length" and key in blocks[-1][1]:
                raise DescantError(
                    f"{source}, note [#{blocks[-1][0][:12]}]: the next note has no header; "
                    "save the file again"
                )
            blocks[-1][1][key] = value.strip()
    return blocks
