"""Lyric lines that say the same thing in another language, and so are no further verse."""

from collections.abc import Mapping
from fractions import Fraction
from typing import NamedTuple

from descant.lyrics import guess_language, is_word
from descant.score.model import Note
from descant.score.sheet import Chord
from descant.score.words import set_words, verse_label

ENOUGH_WORDS = 15  # to judge a section by itself, or to tell two unknown languages apart
SAMPLE = 120  # syllables
ENGLISH = 0.8  # the share of its words that an English verse has in the dictionary, at least
SHARED = 0.2  # two verses with this share of words in common are in one language
UNKNOWN = "und"

_NOTE = Note(Fraction(0), Fraction(1), 60)


class _Text(NamedTuple):
    words: set[str]
    language: str
    label: str


def find_translations(
    sections: list[list[Chord]], verses: list[list[str]], declared: Mapping[str, str]
) -> list[set[str]]:
    """For each section of one line, the lyric lines that aren't in the language of its first."""
    whole = [chord for chords in sections for chord in chords]
    overall: dict[str, _Text] = {}

    def text(chords: list[Chord], verse: str) -> _Text:
        local = _read(chords, verse)
        if len(local.words) >= ENOUGH_WORDS:
            return local
        if verse not in overall:
            overall[verse] = _read(whole, verse)
        return overall[verse]

    found: list[set[str]] = []
    for chords, names in zip(sections, verses, strict=True):
        found.append(set())
        if len(names) < 2:
            continue
        first, *others = (text(chords, verse) for verse in names)
        for verse, other in zip(names[1:], others, strict=True):
            languages = {declared.get(verse), declared.get(names[0])}
            if (len(languages) == 2 and None not in languages) or _differ(first, other):
                found[-1].add(verse)
        # Verses 1., 2. and 3. are verses whatever their languages; translations start again at 1.
        labels = [first.label, *(other.label for other in others)]
        if all(labels) and len(set(labels)) == len(labels):
            found[-1].clear()
    return found


def _read(chords: list[Chord], verse: str) -> _Text:
    written = [chord.lyrics[verse] for chord in chords if verse in chord.lyrics][:SAMPLE]
    notes = set_words([_NOTE] * len(written), written)
    words = [note.word.lower() for note in notes if note.word and note.starts_word]
    language = guess_language(words)
    if language == "en" and sum(map(is_word, words)) < ENGLISH * len(words):
        language = UNKNOWN  # the guess falls back on English
    return _Text(set(words), language, verse_label(written[0][0].text))


def _differ(one: _Text, other: _Text) -> bool:
    fewest = min(len(one.words), len(other.words))
    shared = len(one.words & other.words)
    if one.language == other.language or (shared > 2 and shared >= SHARED * fewest):
        return False
    return UNKNOWN not in (one.language, other.language) or fewest >= ENOUGH_WORDS
