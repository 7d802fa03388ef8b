"""Lyric lines that say the same thing in another language, and so are no further verse."""

from fractions import Fraction

from descant.score.model import Note
from descant.score.sheet import Chord
from descant.score.words import set_words

ENOUGH_WORDS = 15  # to judge a section by itself
SAMPLE = 120  # syllables

_NOTE = Note(Fraction(0), Fraction(1), 60)


def find_translations(sections: list[list[Chord]], verses: list[list[str]]) -> list[set[str]]:
    """For each section of one line, the lyric lines that aren't in the language of its first."""
    whole = [chord for chords in sections for chord in chords]
    overall: dict[str, str] = {}

    def language(chords: list[Chord], verse: str) -> str:
        words = _words(chords, verse)
        if len(words) >= ENOUGH_WORDS:
            return _language(words)
        if verse not in overall:
            overall[verse] = _language(_words(whole, verse))
        return overall[verse]

    found = []
    for chords, names in zip(sections, verses, strict=True):
        first = language(chords, names[0]) if len(names) > 1 else ""
        found.append({verse for verse in names[1:] if language(chords, verse) != first})
    return found


def _words(chords: list[Chord], verse: str) -> list[str]:
    written = [chord.lyrics[verse] for chord in chords if verse in chord.lyrics][:SAMPLE]
    notes = set_words([_NOTE] * len(written), written)
    return [note.word for note in notes if note.word and note.starts_word]


def _language(words: list[str]) -> str:
    from descant.lyrics import guess_language

    return guess_language(words)
