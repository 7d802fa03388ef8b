"""Any score file to a Score: the choice of reader, and what holds for every format."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from importlib import import_module
from os import PathLike
from pathlib import Path

from descant.errors import DescantError
from descant.score import limits
from descant.score.borrow import borrow_words
from descant.score.model import Note, Score
from descant.score.octaves import lower_octaves

MUSICXML = (".musicxml", ".xml", ".mxl")
# By suffix: the module, its reader, and the options that the reader takes.
READERS = {
    **dict.fromkeys(MUSICXML, ("musicxml", "read_musicxml", ("encoding", "verses", "rubato"))),
    **dict.fromkeys((".mid", ".midi", ".kar"), ("midi", "read_midi", ("encoding",))),
    ".ust": ("ust", "read_ust", ("encoding",)),
    ".ustx": ("ustx", "read_ustx", ()),
    ".json": ("vocalrender_json", "read_json", ("item",)),
    ".txt": ("text", "read_text", ("encoding",)),
}


def read_score(
    path: str | PathLike[str],
    *,
    verses: Sequence[str] | None = None,
    encoding: str | None = None,
    item: str | None = None,
    rubato: bool = False,
    wordless: bool = False,
) -> Score:
    """Read a score as it is sung, with its repeats and verses written out.

    `verses` picks verses by name or number, `encoding` names a legacy text encoding, and `item`
    picks one score of a JSON list. `rubato` performs fermatas, rit. and accel. `wordless` accepts
    a score with no lyrics, and gives its melody or its vocal lines.
    """
    path = Path(path)
    verses = [verses] if isinstance(verses, str) else verses
    try:
        module, function, takes = _reader(path)
        if verses and "verses" not in takes and list(map(str, verses)) != ["1"]:
            raise DescantError(f"{path.name}: this format has only one verse; leave out --verse")
        options = {"encoding": encoding, "verses": verses, "item": item, "rubato": rubato}
        reader = getattr(import_module(f"descant.score.{module}"), function)
        score = reader(path, *(options[name] for name in takes))
    except OSError as error:
        raise DescantError(f"{path}: {error.strerror}; check the file's name") from error
    return finish_score(replace(score, source=path.name), wordless)


def finish_score(score: Score, wordless: bool = False) -> Score:
    """Check a score from any source, and settle its lines' names, octaves and words."""
    score = replace(score, lines=tuple(line for line in score.lines if line.notes))
    _check_size(score)
    if not score.lines:
        raise DescantError(f"{score.source}: there are no notes to sing; add a melody")
    score = lower_octaves(_number_names(score))
    if any(note.lyric for line in score.lines for note in line.notes):
        score = borrow_words(score)
    elif not wordless:
        raise DescantError(
            f"{score.source}: the score has no lyrics; give it words with --lyrics, "
            "or sing it on one syllable with --vocalise"
        )
    for line in score.lines:
        for note in line.notes:
            if not limits.LOWEST_PITCH <= note.pitch <= limits.HIGHEST_PITCH:
                limits.check_pitch(note.pitch, place_of(score, note))
    return score


def place_of(score: Score, note: Note) -> str:
    """Where a note is, to open a message."""
    where = f"bar {note.bar}" if note.bar else f"at {score.tempo.seconds(note.onset):.1f} s"
    return f"{score.source}, {where}"


def _reader(path: Path) -> tuple[str, str, tuple[str, ...]]:
    size = path.stat().st_size
    if not path.is_file():
        raise DescantError(f"{path}: this is not a file; name the score itself")
    if not size:
        raise DescantError(f"{path.name}: the file is empty; export the score again")
    limits.check_count(size, limits.MAX_FILE_BYTES, "bytes", path.name)
    if reader := READERS.get(path.suffix.lower()):
        return reader
    if path.suffix.lower() in import_module("descant.score.projects").SUFFIXES:
        return "projects", "read_project", ()
    raise DescantError(
        f"{path.name}: this is not a kind of score that Descant reads; export it as MusicXML, "
        f"or use one of {' '.join(READERS)}"
    )


def _check_size(score: Score) -> None:
    limits.check_count(len(score.lines), limits.MAX_PARTS, "sung lines", score.source)
    parts = [line.notes for line in score.lines] + [part.notes for part in score.instruments]
    limits.check_count(sum(map(len, parts)), limits.MAX_NOTES, "notes", score.source)
    for note in (note for line in score.lines for note in line.notes):
        if (size := len(note.word or note.lyric or "")) > limits.MAX_LYRIC:
            limits.check_count(size, limits.MAX_LYRIC, "letters in a word", place_of(score, note))
    for last in (notes[-1] for notes in parts if notes):
        seconds = round(score.tempo.seconds(last.end))
        limits.check_count(seconds, limits.MAX_SECONDS, "seconds", place_of(score, last))
    for bar in score.bars[-1:]:
        seconds = round(score.tempo.seconds(bar.onset + bar.length))
        limits.check_count(
            seconds, limits.MAX_SECONDS, "seconds", f"{score.source}, bar {bar.name}"
        )


def _number_names(score: Score) -> Score:
    """Number the lines that share a name, so that each can be asked for."""
    counts = Counter(line.name for line in score.lines)
    taken = set(counts)
    lines = []
    for line in score.lines:
        if counts[line.name] > 1:
            names = (f"{line.name} {number}" for number in range(1, len(taken) + 2))
            line = replace(line, name=next(name for name in names if name not in taken))
            taken.add(line.name)
        lines.append(line)
    return replace(score, lines=tuple(lines))
