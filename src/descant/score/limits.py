"""Limits far above any real score, past which a file is refused before it costs time or memory.

`place` is the start of the message: the file's name and, where there is one, the bar.
"""

from fractions import Fraction

from descant.errors import DescantError

MAX_FILE_BYTES = 50_000_000  # also the limit once a compressed score is unpacked
MAX_DEPTH = 64  # of XML, JSON or YAML; MusicXML needs 9
MAX_TAGS = 2_500_000  # of XML, opening and closing
MAX_ELEMENTS = 2_000_000  # of YAML or JSON
MAX_PARTS = 200  # also the limit on sung lines
MAX_VOICES = 32  # in one part
MAX_VERSES = 100
MAX_LYRIC = 1000  # characters on one note
MAX_NOTES = 200_000  # in all parts, with repeats written out
MAX_BARS = 20_000  # with repeats written out
MAX_SECONDS = 4 * 3600
LOWEST_PITCH, HIGHEST_PITCH = 24, 96  # C1 to C7, a little past the extremes of the repertoire
SLOWEST_TEMPO, FASTEST_TEMPO = 1, 2000  # quarter notes a minute


def check_count(count: int, limit: int, things: str, place: str) -> None:
    if count > limit:
        raise DescantError(
            f"{place}: more than {limit:,} {things}, which is Descant's limit; "
            "split the score into smaller ones"
        )


def check_tempo(bpm: Fraction | float, place: str) -> None:
    if not SLOWEST_TEMPO <= bpm <= FASTEST_TEMPO:
        raise DescantError(
            f"{place}: a tempo of {float(bpm):g} can't be played; "
            f"set one between {SLOWEST_TEMPO} and {FASTEST_TEMPO} quarter notes a minute"
        )


def check_pitch(pitch: int, place: str) -> None:
    if not LOWEST_PITCH <= pitch <= HIGHEST_PITCH:
        raise DescantError(
            f"{place}: no voice can sing MIDI note {pitch}; move it to between C1 and C7"
        )
