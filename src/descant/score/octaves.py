"""Men's parts that were written in plain treble clef, an octave above where they are sung."""

import re
from dataclasses import replace
from statistics import median

from descant.score.model import Line, Score
from descant.score.names import voice_types

# MIDI numbers: the lowest and highest notes, and the highest that a part dwells on.
RANGES = {"Tenor": (45, 72, 67), "Baritone": (41, 69, 64), "Bass": (36, 67, 62)}


def lower_octaves(score: Score) -> Score:
    # The lines of one section move together.
    sections: dict[str, list[int]] = {}
    for line in score.lines:
        sections.setdefault(_section(line), []).extend(note.pitch for note in line.notes)
    lowered = {name for name, pitches in sections.items() if _too_high(name, pitches)}
    lines, notices = [], list(score.notices)
    for line in score.lines:
        if _section(line) in lowered:
            notes = tuple(replace(note, pitch=note.pitch - 12) for note in line.notes)
            line = replace(line, notes=notes)
            notices.append(
                f"{line.name} is written too high for its name, so it is sung an octave lower"
            )
        lines.append(line)
    return replace(score, lines=tuple(lines), notices=tuple(notices))


def _section(line: Line) -> str:
    return re.sub(r" \d+$", "", line.name)


def _too_high(name: str, pitches: list[int]) -> bool:
    kinds = voice_types(name)
    if not kinds or not pitches or not set(kinds) <= set(RANGES):
        return False
    low = min(RANGES[kind][0] for kind in kinds)
    _, high, dwelling = max(RANGES[kind] for kind in kinds)
    fits = max(pitches) <= high and median(pitches) <= dwelling
    return not fits and low <= min(pitches) - 12 and max(pitches) - 12 <= high
