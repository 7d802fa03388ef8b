"""descant inspect"""

import json
from collections.abc import Iterator
from typing import Annotated, Any

import typer

from descant.cli import options as shared
from descant.cli.terminal import show, tell_notices
from descant.score import timeline
from descant.singing.arrangement import arrange_score
from descant.singing.casting import pitch_name, pitch_range
from descant.singing.options import Options


def inspect(
    score: shared.ScoreFile,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    lyrics: shared.Lyrics = None,
    vocalise: shared.Vocalise = None,
    language: shared.Language = None,
    lexicon: shared.Lexicon = None,
    encoding: shared.Encoding = None,
    item: shared.Item = None,
    verse: shared.Verse = None,
    part: shared.Part = None,
    voice: shared.Voice = None,
    octave: shared.Octave = None,
    bars: shared.Bars = None,
    tempo: shared.Tempo = None,
    transpose: shared.Transpose = 0,
    lead_in: shared.LeadIn = 0,
    rubato: shared.Rubato = False,
) -> None:
    """Show every note and syllable that would be sung."""
    given = {name: value for name, value in locals().items() if name not in ("score", "as_json")}
    arrangement = arrange_score(score, Options(**given))
    sung = timeline(arrangement.score)
    for entry, chosen in zip(sung["parts"], arrangement.voices, strict=True):
        entry["voice"] = chosen.name
    tell_notices(sung["notices"])
    show([json.dumps(sung)] if as_json else _table(sung, arrangement.score.source))


def _table(sung: dict[str, Any], source: str) -> Iterator[str]:
    yield f"{sung['title'] or source}: {sung['duration']:.1f} s"
    for number, part in enumerate(sung["parts"], 1):
        pitches = [note["pitch"] for note in part["notes"]]
        span = pitch_range(min(pitches), max(pitches))
        yield ""
        yield f"{number}. {part['name']}: {len(pitches)} notes, {span}, sung by {part['voice']}"
        yield "  bar     start  length  pitch  lyric"
        for note in part["notes"]:
            lyric, word = note["lyric"] or "_", note["word"] or ""
            whole = f" ({word})" if note["lyric"] and word not in lyric else ""
            times = f"{note['start']:9.3f} {note['duration']:7.3f}"
            yield f"{note['bar']:>5} {times}  {pitch_name(note['pitch']):5}  {lyric}{whole}"
