"""A score that can be typed:

tempo: 90
notes: C4 E4 G4:2 | rest G4:1/2 A4:1/2 G4:2
words: Good morn-ing, sun_-shine
"""

import io
import re
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import pairwise
from pathlib import Path

from descant.errors import DescantError
from descant.files import PathLike
from descant.score.build import parse_length, parse_meter, parse_pitch
from descant.score.grid import COMMON_TIME, Grid, Meter
from descant.score.limits import MAX_BARS, MAX_NOTES, MAX_PARTS, check_count, check_tempo
from descant.score.model import MEZZO_FORTE, Line, Note, Score
from descant.score.piano_roll import sing_signs
from descant.score.setting import fit, out_of_step
from descant.score.typed_lyrics import language_of
from descant.score.values import decode, label, legible, number, quoted, read_bytes

LABELS = ("title", "tempo", "time", "part", "notes", "words")
DYNAMICS = {"ppp": 0, "pp": 0.15, "p": 0.3, "mp": 0.45, "mf": 0.6, "f": 0.75, "ff": 0.9, "fff": 1}

_SYNONYMS = {"lyrics": "words", "melody": "notes", "bpm": "tempo", "voice": "part", "meter": "time"}
_ROW = re.compile(r"(\w+)\s*[:：](.*)")
_COMMENT = re.compile(r"(?<!\S)#.*")
_TOKEN = re.compile(r"\|+\]?|~|(?:[^\s|~,]|,(?=\d))+")


@dataclass
class _Passage:
    """Rows of notes, and the rows of words that go with them."""

    row: int
    first: int  # its first note in the part
    words: list[str] = field(default_factory=list)


@dataclass
class _Part:
    name: str
    notes: list[Note] = field(default_factory=list)
    passages: list[_Passage] = field(default_factory=list)
    barlines: list[tuple[Fraction, str]] = field(default_factory=list)
    position: Fraction = Fraction(0)
    level: float = MEZZO_FORTE
    tied: bool = False
    leads: str = ""  # "notes" or "words", whichever was typed first
    latest: str = ""


def read_text(path: PathLike, encoding: str | None = None) -> Score:
    source = Path(path).name
    return parse_text(decode(read_bytes(path), encoding, source), source)


def parse_text(text: str, source: str = "score") -> Score:
    reader = _Reader(source)
    for row, line in enumerate(io.StringIO(text.removeprefix("\ufeff"), newline=None), 1):
        if content := _COMMENT.sub("", line).strip(" \n\t\xa0\u3000\u200b\x1a"):
            reader.read(row, content)
    return reader.finish()


class _Reader:
    def __init__(self, source: str) -> None:
        self.source = source
        self.title = ""
        self.parts = [_Part("Voice")]
        self.tempos: dict[Fraction, Fraction] = {}
        self.meters: dict[Fraction, Meter] = {}
        self.count = 0

    def read(self, row: int, content: str) -> None:
        place = f"{self.source}, line {row}"
        found = _ROW.fullmatch(legible(content, place))
        key = _SYNONYMS.get(found[1].lower(), found[1].lower()) if found else ""
        if not found or key not in LABELS:
            raise DescantError(
                f"{place}: start each line with {':, '.join(LABELS[:-1])}: or {LABELS[-1]}:, "
                "as in 'notes: C4 E4 G4:2'"
            )
        value, part = found[2].strip(), self.parts[-1]
        if key == "title":
            self.title = label(value)
        elif key == "tempo":
            bpm = number(value.lower().removesuffix("bpm"), "the tempo", place)
            check_tempo(bpm, place)
            if self.tempos.setdefault(part.position, bpm) != bpm:
                raise DescantError(f"{place}: this beat already has another tempo; keep one")
        elif key == "time":
            self.meters[part.position] = parse_meter(value, place)
        elif key == "part":
            self.parts.append(_Part(label(value) or "Voice"))
            check_count(len(self.parts) - 1, MAX_PARTS, "parts", place)
        else:
            part.leads = part.leads or key
            if key == part.leads and key != part.latest:
                part.passages.append(_Passage(row, len(part.notes)))
            part.latest = key
            if key == "words":
                part.passages[-1].words.append(value.replace("|", " "))
            else:
                for token in _TOKEN.finditer(value):
                    self._add(part, token[0], place)

    def _add(self, part: _Part, token: str, place: str) -> None:
        self.count += 1
        check_count(self.count, MAX_NOTES, "notes", place)
        if token.startswith("|"):
            part.barlines.append((part.position, place))
        elif token == "~":
            part.tied = True
        elif token in DYNAMICS:
            part.level = DYNAMICS[token]
        else:
            name, colon, value = token.partition(":")
            pitch = parse_pitch(name, place)
            length = parse_length(value, place) if colon else Fraction(1)
            if part.tied:
                held = part.notes[-1] if part.notes else None
                if not held or held.pitch != pitch or held.end != part.position:
                    raise DescantError(
                        f"{place}: ~ ties two notes of one pitch; for a slur put _ in the words"
                    )
                part.notes[-1] = replace(held, length=held.length + length)
            elif pitch is not None:
                part.notes.append(Note(part.position, length, pitch, dynamics=(part.level,) * 2))
            part.position += length
            part.tied = False

    def finish(self) -> Score:
        parts = [part for part in self.parts if part.passages or part is not self.parts[0]]
        for part in parts or self.parts:
            if not part.notes:
                raise DescantError(
                    f"{self.source}: {part.name} has no notes; add a line such as 'notes: C4 G4:2'"
                )
        end = max(part.position for part in parts)
        grid = Grid(self.source, end, self.tempos.items(), self._meters(parts))
        self._check_barlines(parts, grid)
        lines = [Line(part.name, self._sing(part, grid)) for part in parts]
        return Score(tuple(lines), grid.tempo, grid.bars, (), self.title, self.source, grid.notices)

    def _meters(self, parts: list[_Part]) -> list[tuple[Fraction, Meter]]:
        typed = next((part.barlines for part in parts if part.barlines), [])
        lines = sorted({Fraction(0), *(at for at, _ in typed)})
        check_count(len(lines), MAX_BARS, "bars", self.source)
        if not self.meters:
            # With no time signature, the bar lines say how long each bar is.
            end = max(part.position for part in parts)
            lines += [end] if typed and end > lines[-1] else []
            spans = [(at, (after - at) / 4) for at, after in pairwise(lines)]
            return [(at, _meter_of(span)) for at, span in spans]
        opening = self.meters.get(Fraction(0), COMMON_TIME)
        upbeat = [(at, opening) for at in lines[1:2] if at < opening.length]
        return [*upbeat, *self.meters.items()]

    def _check_barlines(self, parts: list[_Part], grid: Grid) -> None:
        onsets = {bar.onset for bar in grid.bars}
        for part in parts:
            for at, place in part.barlines:
                if at not in onsets and at != part.position:
                    bar = grid.bars[int(grid.bar(at)) - 1]
                    raise DescantError(
                        f"{place}: a bar line comes {float(at - bar.onset):g} quarter notes into "
                        f"bar {bar.name}, which has {float(bar.length):g}; check its lengths"
                    )

    def _sing(self, part: _Part, grid: Grid) -> tuple[Note, ...]:
        notes = [replace(note, bar=grid.bar(note.onset)) for note in part.notes]
        everything = "\n".join(row for passage in part.passages for row in passage.words)
        if not everything.strip():
            return tuple(notes)
        language = language_of(everything)
        texts: list[str | None] = []
        stops = [*(passage.first for passage in part.passages[1:]), len(notes)]
        for passage, stop in zip(part.passages, stops, strict=True):
            some, words = notes[passage.first : stop], "\n".join(passage.words)
            place = f"{self.source}, line {passage.row}"
            if not some and words.strip():
                raise DescantError(f"{place}: {quoted(words)} has no notes; add a notes: line")
            fitted = fit(some, words, language) if some else []
            if fitted is None:
                raise out_of_step(some, words, language, place)
            texts += fitted
        return sing_signs(notes, texts)


def _meter_of(wholes: Fraction) -> Meter:
    unit = max(4, wholes.denominator) if 4 % wholes.denominator == 0 else wholes.denominator
    return Meter(int(wholes * unit), unit)
