"""A score from plain Python values."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction

from descant.errors import DescantError
from descant.score.grid import Grid, Meter, meter
from descant.score.model import Line, Note, Score
from descant.score.piano_roll import sing_signs
from descant.score.values import label, number, quoted, whole

RESTS = ("r", "rest")

Pitch = str | int | None
Length = float | Fraction | str
Entry = tuple[Pitch, Length] | tuple[Pitch, Length, str | None]

_PITCH = re.compile(r"([A-Ga-g])(##?|bb?|♯|♭|)(\d)")
_STEPS = {"c": 0, "d": 2, "e": 4, "f": 5, "g": 7, "a": 9, "b": 11}
_ACCIDENTALS = {"": 0, "#": 1, "♯": 1, "##": 2, "b": -1, "♭": -1, "bb": -2}
_VALUE = re.compile(r"([whqes])(\.{0,2})(t?)")
_QUARTERS = {"w": "4", "h": "2", "q": "1", "e": "1/2", "s": "1/4"}
# Lengths are whole multiples of this, which has room for 3, 5, 7, 9, 11 or 13 notes in a beat.
_FINEST = 2**7 * 9 * 25 * 7 * 11 * 13


def build_score(
    parts: Sequence[Entry] | Mapping[str, Sequence[Entry]],
    tempo: float | Fraction = 120,
    time: str = "4/4",
    title: str = "",
) -> Score:
    """Make a score from `(pitch, length, syllable)` entries, or from such lists by part name.

    >>> score = build_score([("C4", 1, "Hel-"), ("E4", 2, "lo"), (None, 1), (67, "q.", "you")])

    A pitch of None is a rest, lengths count quarter notes, and a note without a syllable holds
    the one before.
    """
    lines = []
    end = Fraction(0)
    for name, entries in parts.items() if isinstance(parts, Mapping) else [("Voice", parts)]:
        notes = []
        onset = Fraction(0)
        for index, entry in enumerate(entries, 1):
            place = f"{name}, note {index}"
            if not isinstance(entry, tuple | list) or len(entry) not in (2, 3):
                raise DescantError(f"{place}: give (pitch, length) or (pitch, length, syllable)")
            pitch, length = parse_pitch(entry[0], place), parse_length(entry[1], place)
            if pitch is not None:
                notes.append(Note(onset, length, pitch, entry[2] if len(entry) == 3 else None))
            onset += length
        if not notes:
            raise DescantError(f"{name}: there are no notes to sing; add some")
        lines.append(Line(label(name), sing_signs(notes, [note.lyric for note in notes])))
        end = max(end, onset)
    if not lines:
        raise DescantError("score: there are no parts to sing; add one")
    bpm = number(tempo, "the tempo", "score")
    grid = Grid("score", end, [(Fraction(0), bpm)], [(Fraction(0), parse_meter(time, "score"))])
    numbered = tuple(
        replace(line, notes=tuple(replace(n, bar=grid.bar(n.onset)) for n in line.notes))
        for line in lines
    )
    return Score(numbered, grid.tempo, grid.bars, title=title)


def parse_pitch(pitch: Pitch, place: str) -> int | None:
    """The MIDI number of a name such as "F#4", or None for a rest."""
    text = str(pitch).strip()
    if pitch is None or text.lower() in RESTS:
        return None
    if not isinstance(pitch, str):
        return whole(pitch, "the pitch", place)
    name = _PITCH.fullmatch(text)
    if not name:
        raise DescantError(
            f"{place}: {quoted(text)} is no note; write a letter and an octave, "
            "such as C4 (middle C), F#4 or Bb3, or rest"
        )
    return 12 * (int(name[3]) + 1) + _STEPS[name[1].lower()] + _ACCIDENTALS[name[2]]


def parse_length(length: Length, place: str) -> Fraction:
    """Quarter notes, from a number or from a value such as "q", "h." or "et"."""
    if value := _VALUE.fullmatch(str(length).lower()):
        dotted = Fraction(_QUARTERS[value[1]]) * (2 - Fraction(1, 2 ** len(value[2])))
        return dotted * Fraction(2, 3) if value[3] else dotted
    try:
        found = number(length, "", place)
    except DescantError:
        found = Fraction(0)
    simple = found.limit_denominator(48)
    if (
        found.denominator >= 100
        and abs(found - simple) < Fraction(1, 250)
        and simple.denominator in (3, 6, 12)
    ):
        found = simple  # 0.33 and 0.667 are thirds, and would drift
    if found <= 0 or str(length).endswith("."):
        raise DescantError(
            f"{place}: {quoted(length)} is no length; count quarter notes (2, 1.5, 1/3) "
            "or write w, h, q, e or s, with . for dotted and t for triplet"
        )
    return Fraction(max(1, round(found * _FINEST)), _FINEST)


def parse_meter(text: str, place: str) -> Meter:
    found = re.fullmatch(r"(\d{1,3})\s*/\s*(\d{1,3})", "4/4" if text == "C" else text)
    if not found:
        raise DescantError(f"{place}: {quoted(text)} is no time signature; use one such as 3/4")
    return meter(int(found[1]), int(found[2]), place)
