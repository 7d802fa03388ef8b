"""Projects of Synthesizer V, VOCALOID and ACE, which libresvip reads."""

import base64
import io
import json
import sys
import zipfile
from fractions import Fraction
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from descant.errors import DescantError
from descant.files import PathLike
from descant.score.grid import meter, place_meters
from descant.score.limits import MAX_FILE_BYTES, check_count
from descant.score.model import Note, Score
from descant.score.piano_roll import TICKS, Track, assemble
from descant.score.values import label, number, read_bytes


class _Format(NamedTuple):
    editor: str
    module: str
    converter: str
    # libresvip counts a bar of lead-in before these changes in some formats and not in others.
    late_tempos: bool = False
    late_meters: bool = False


_FORMATS = {
    ".svp": _Format(
        "Synthesizer V", "svp.synthv_studio_converter", "SynthVStudioConverter", True, True
    ),
    ".s5p": _Format("Synthesizer V", "s5p.synthv_editor_converter", "SynthVEditorConverter", True),
    ".vsq": _Format("VOCALOID", "vsq.vsq_converter", "VocaloidSequenceConverter"),
    ".vsqx": _Format("VOCALOID", "vsqx.vsqx_converter", "VsqxConverter"),
    ".vpr": _Format("VOCALOID", "vpr.vpr_converter", "VocaloidConverter"),
    ".acep": _Format("ACE Studio", "acep.ace_studio_converter", "ACEStudioConverter", True),
    ".ace": _Format("ACE Virtual Singer", "ace.ace_converter", "AceMobileConverter"),
}
SUFFIXES = tuple(_FORMATS)

# Only notes are wanted: curves are slow, and audio would be unpacked beside the user's file.
_UNWANTED = ("pitch", "volume", "breath", "gender", "strength", "tension", "energy")
_OPTIONS = {f"import_{name}": False for name in (*_UNWANTED, "instrumental_track")} | {
    "extract_audio": False
}


def read_project(path: PathLike) -> Score:
    path = Path(path)
    source, suffix = path.name, path.suffix.lower()
    if suffix not in _FORMATS:
        raise DescantError(f"{source}: not a project that is read; use {', '.join(SUFFIXES)}")
    form = _FORMATS[suffix]
    project = _load(path, form)

    meters = [
        (change.bar_index, meter(change.numerator, change.denominator, source))
        for change in project.time_signature_list
    ]
    tempos = [
        (Fraction(change.position, TICKS), number(change.bpm, "the tempo", source))
        for change in project.song_tempo_list
    ]
    if form.late_tempos and meters:
        tempos[1:] = [(at - meters[0][1].length, bpm) for at, bpm in tempos[1:]]
    if form.late_meters:
        meters[1:] = [(bar - 1, change) for bar, change in meters[1:]]
    return assemble(source, _tracks(project), tempos, place_meters(meters))


def _load(path: Path, form: _Format) -> Any:
    try:
        converter = getattr(import_module(f"libresvip.plugins.{form.module}"), form.converter)
    except ImportError:
        raise DescantError(
            f"{path.name}: {form.editor} projects need an extra; "
            "in Descant's clone, pip install '.[projects]'"
        ) from None
    suffix = path.suffix.lower()
    try:
        _check_unpacked(read_bytes(path), suffix, path.name)
        return converter.load(path, _OPTIONS | ({"group": "merge"} if suffix == ".svp" else {}))
    except DescantError:
        raise
    except Exception as error:  # each converter passes on whatever its own parser raises
        raise DescantError(
            f"{path.name}: can't be read as a project of {form.editor} ({type(error).__name__}); "
            "save it again, or export it as MIDI"
        ) from error


def _check_unpacked(data: bytes, suffix: str, source: str) -> None:
    """libresvip unpacks and expands whatever it is given, so look first."""
    size = 0
    if suffix == ".vpr":
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            names = [name for name in archive.namelist() if name.endswith("sequence.json")]
            with archive.open(names[0]) as member:
                size = len(member.read(MAX_FILE_BYTES + 1))
    elif suffix == ".acep":
        zstd = import_module(
            "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd"
        )
        if data.startswith(b"ACEP2"):
            start, length = (int.from_bytes(data[at : at + 8], "little") for at in (8, 16))
            packed = data[start : start + length]
        else:
            packed = base64.b64decode(json.loads(data)["content"])
        with zstd.open(io.BytesIO(packed)) as content:
            size = len(content.read(MAX_FILE_BYTES + 1))
    elif suffix == ".vsqx" and b"<!DOCTYPE" in data.replace(b"\0", b""):
        raise DescantError(f"{source}: it has a DOCTYPE, which VOCALOID never writes; remove it")
    check_count(size, MAX_FILE_BYTES, "bytes once unpacked", source)


def _tracks(project: Any) -> list[Track]:
    tracks: list[Track] = []
    for found in project.track_list:
        notes = [
            Note(
                Fraction(note.start_pos, TICKS),
                Fraction(note.length, TICKS),
                note.key_number,
                note.lyric or "-",
            )
            for note in getattr(found, "note_list", ())
        ]
        track = Track(label(found.title), notes, found.mute)
        if notes and tracks and _continues(tracks[-1], track):
            tracks[-1].notes += notes
        elif notes:
            tracks.append(track)
    return tracks


def _continues(before: Track, after: Track) -> bool:
    """Each part of a VOCALOID track arrives as a track of its own."""
    same = (before.name, before.muted) == (after.name, after.muted)
    return same and before.notes[-1].end <= after.notes[0].onset
