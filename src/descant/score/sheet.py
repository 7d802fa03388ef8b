"""A score as it is printed, with its repeats, verses and chords still folded up.

Positions count quarter notes along the page.
"""

from dataclasses import dataclass, field
from fractions import Fraction
from typing import Literal, NamedTuple

from descant.score.model import Mark
from descant.score.words import Written

Syllables = tuple[Written, ...]  # several for an elision


class Head(NamedTuple):
    pitch: int
    small: bool = False  # cue-sized or hidden
    silent: bool = False  # a cue that the score itself doesn't play
    tie_start: bool = False
    tie_stop: bool = False


@dataclass(slots=True, eq=False)
class Chord:
    """What shares a stem: a note, a chord or, with no heads, a rest."""

    onset: Fraction
    length: Fraction
    heads: list[Head]
    voice: str = "1"
    staff: str = "1"
    lyrics: dict[str, Syllables] = field(default_factory=dict)  # by verse
    extended: frozenset[str] = frozenset()  # the verses that draw a melisma's line here
    marks: frozenset[Mark] = frozenset()

    @property
    def end(self) -> Fraction:
        return self.onset + self.length


@dataclass(slots=True)
class Direction:
    """A mark that isn't attached to a note."""

    onset: Fraction
    kind: Literal[
        "tempo",  # value: quarter notes a minute
        "tempo ratio",  # value: a factor on the tempo
        "slower",
        "faster",
        "a tempo",
        "fermata",  # over a barline
        "level",  # value: from 0 to 1
        "accent",
        "louder",  # value: 1 for a hairpin, which has a stop, and 0 for a word
        "softer",
        "stop",
    ]
    value: Fraction = Fraction(0)


@dataclass
class Part:
    name: str
    sound: str = ""  # a MusicXML standard sound, such as voice.alto
    program: int | None = None  # General MIDI, from 0
    drums: bool = False
    ossias: set[str] = field(default_factory=set)  # staves
    size: Fraction = Fraction(100)  # of its staff, in percent
    chords: list[Chord] = field(default_factory=list)
    directions: list[Direction] = field(default_factory=list)


@dataclass
class Measure:
    """A bar and its signs. A sign that is a place holds at its start, and a jump at its end."""

    name: str
    onset: Fraction = Fraction(0)
    length: Fraction = Fraction(0)
    beat: Fraction = Fraction(1)
    forward: bool = False
    times: int | None = None  # of a backward repeat
    repeats_after_jump: bool = False
    ending: frozenset[int] | None = None  # the passes of an ending that starts here
    ending_stops: bool = False
    double_bar: bool = False
    segno: str | None = None
    coda: str | None = None
    to_coda: str | None = None
    da_capo: bool = False
    dal_segno: str | None = None
    fine: bool = False

    @property
    def end(self) -> Fraction:
        return self.onset + self.length


@dataclass
class Sheet:
    source: str
    measures: list[Measure]
    parts: list[Part]
    title: str = ""
    languages: dict[str, str] = field(default_factory=dict)  # by verse, where the file says
    notices: list[str] = field(default_factory=list)

    def place(self, index: int) -> str:
        return f"{self.source}, bar {self.measures[index].name}"
