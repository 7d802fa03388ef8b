"""Which voice sings each line."""

from collections.abc import Sequence

from descant.score.model import Line
from descant.score.names import is_vocal, voice_types
from descant.voices import Voice, fitting_voice, shipped_voices

_STRETCH = 2  # semitones past its range that a voice still sings well
_NAMES = ("C", "C#", "D", "Eb", "E", "F", "F#", "G", "Ab", "A", "Bb", "B")


def pitch_name(pitch: int) -> str:
    return f"{_NAMES[pitch % 12]}{pitch // 12 - 1}"


def pitch_range(lowest: int, highest: int) -> str:
    return f"{pitch_name(lowest)}-{pitch_name(highest)}"


def _fits(voice: Voice, pitches: Sequence[int]) -> bool:
    inside = sum(voice.lowest - _STRETCH <= pitch <= voice.highest + _STRETCH for pitch in pitches)
    return inside >= 0.9 * len(pitches)


def choose_voice(line: Line) -> Voice:
    """The voice that the part is named for, if the notes suit it; or else the best for them."""
    pitches = [note.pitch for note in line.notes]
    kinds = voice_types(line.name) if is_vocal(line.name) else []
    kinds = [kind.lower() for kind in kinds] + ["bass", "tenor"] * ("Baritone" in kinds)
    named = [v for v in shipped_voices() if v.name in kinds and _fits(v, pitches)]
    by_range = fitting_voice(pitches)
    return by_range if by_range in named or not named else named[0]


def range_notice(line: Line, voice: Voice) -> str | None:
    pitches = [note.pitch for note in line.notes]
    if _fits(voice, pitches):
        return None
    return (
        f"{line.name} ({pitch_range(min(pitches), max(pitches))}) lies outside the range of "
        f"{voice.name} ({pitch_range(voice.lowest, voice.highest)}); try --octave or --transpose"
    )
