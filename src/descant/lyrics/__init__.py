"""Lyrics to phonemes, fitted to notes. Heavy things load only when a word needs them."""

from descant.lyrics.english import is_word
from descant.lyrics.languages import guess_language
from descant.lyrics.lexicon import Lexicon, read_lexicon
from descant.lyrics.line import pronounce, syllables_of
from descant.lyrics.phonemes import Language, Syllable
from descant.lyrics.spelling import spell_syllables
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
