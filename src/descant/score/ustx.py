"""OpenUtau's USTX projects."""

from fractions import Fraction
from pathlib import Path
from typing import Any

import yaml

from descant.errors import DescantError
from descant.files import PathLike
from descant.score.grid import meter, place_meters
from descant.score.limits import MAX_DEPTH, MAX_TAGS, check_count
from descant.score.model import Note, Score
from descant.score.piano_roll import Track, assemble, quarters
from descant.score.values import decode, label, number, read_bytes, whole

# The base loader builds no objects and leaves scalars as text, so the lyric "no" is not False.
_Loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_AGAIN = "save it again from OpenUtau"

Fields = dict[str, Any]


def read_ustx(path: PathLike) -> Score:
    source = Path(path).name
    project = _load(decode(read_bytes(path), None, source), source)

    tracks = [
        Track(label(track.get("track_name")), muted=str(track.get("mute")).lower() == "true")
        for track in _entries(project, "tracks", source)
    ] or [Track("")]
    for index, part in enumerate(_entries(project, "voice_parts", source), 1):
        place = f"{source}, part {index}"
        track = whole(part.get("track_no", 0), "track_no", place)
        if not 0 <= track < len(tracks):
            raise DescantError(f"{place}: there is no track {track}; {_AGAIN}")
        start = _position(part, place)
        for count, note in enumerate(_entries(part, "notes", place), 1):
            tracks[track].notes.append(_note(note, start, f"{place}, note {count}"))

    # Early versions have one tempo and one meter, at the top level.
    tempos = [
        (_position(change, source), number(change["bpm"], "bpm", source))
        for change in _entries(project, "tempos", source) or [project]
        if "bpm" in change
    ]
    meters = []
    for change in _entries(project, "time_signatures", source) or [project]:
        count, unit = (
            whole(change.get(key, 4), key, source) for key in ("beat_per_bar", "beat_unit")
        )
        bar = whole(change.get("bar_position", 0), "bar_position", source)
        meters.append((bar, meter(count, unit, source)))
    return assemble(source, tracks, tempos, place_meters(meters), label(project.get("name")))


def _load(text: str, source: str) -> Fields:
    try:
        depth = 0
        for count, event in enumerate(yaml.parse(text, _Loader)):
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            check_count(count, MAX_TAGS, "YAML entries", source)
            if isinstance(event, yaml.AliasEvent) or depth > MAX_DEPTH:
                fault = f"more than {MAX_DEPTH} levels" if depth > MAX_DEPTH else "a YAML alias"
                line = getattr(event.start_mark, "line", 0) + 1
                raise DescantError(f"{source}, line {line}: {fault}, which is not read; {_AGAIN}")
        project = yaml.load(text, _Loader)
    except (yaml.YAMLError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        place = f"{source}, line {mark.line + 1}" if mark else source
        cause = getattr(error, "problem", None) or "a character that it can't hold"
        raise DescantError(f"{place}: this is not valid YAML ({cause}); {_AGAIN}") from None
    if not isinstance(project, dict) or "voice_parts" not in project:
        raise DescantError(f"{source}: there are no voice_parts in it; {_AGAIN}")
    return project


def _entries(fields: Fields, key: str, place: str) -> list[Fields]:
    entries = fields.get(key) or []
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise DescantError(f"{place}: {key} is not a list of entries; {_AGAIN}")
    return entries


def _position(fields: Fields, place: str) -> Fraction:
    return quarters(fields.get("position", 0), "position", place)


def _note(fields: Fields, start: Fraction, place: str) -> Note:
    lyric = fields.get("lyric")
    if not isinstance(lyric, str):
        raise DescantError(f"{place}: the lyric is missing or is not text; {_AGAIN}")
    return Note(
        start + _position(fields, place),
        quarters(fields.get("duration"), "duration", place),
        whole(fields.get("tone"), "tone", place),
        lyric or "-",
    )
