"""Lyrics to phonemes."""

from descant.lyrics.line import (
    Lexicon,
    guess_language,
    is_word,
    pronounce,
    read_lexicon,
    spell_syllables,
    syllables_of,
)
from descant.lyrics.phonemes import Language, Syllable
from descant.lyrics.words import LyricError, Word, split_words

__all__ = [
    "Language",
    "Lexicon",
    "LyricError",
    "Syllable",
    "Word",
    "guess_language",
    "is_word",
    "pronounce",
    "read_lexicon",
    "spell_syllables",
    "split_words",
    "syllables_of",
]
