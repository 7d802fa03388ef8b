"""A line of words to the syllables of its notes."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from descant.lyrics.dictionary import look_up
from descant.lyrics.latin import read_latin
from descant.lyrics.mandarin import HAN, pinyin_syllable, toneless_pinyin
from descant.lyrics.phonemes import Language, Syllable
from descant.lyrics.syllables import Phones, count, syllabify
from descant.lyrics.words import LyricError, Word, split_words

Lexicon = Mapping[str, Sequence[Phones]]


def pronounce(
    words: Sequence[Word], language: Language | None = None, lexicon: Lexicon | None = None
) -> list[tuple[tuple[Syllable, ...], ...]]:
    pinyin = iter(toneless_pinyin("".join(word.text for word in words)))
    result = []
    for index, word in enumerate(words):
        found: list[Syllable] = []
        for token in split_words(word.text.lower()):
            if re.match(f"[{HAN}]", token):
                found += filter(None, [pinyin_syllable(next(pinyin))])
            elif not token.isascii():
                raise LyricError(f"can't sing {word.text!r}", index)
            elif language == "la":
                found += syllabify(read_latin(token), "la")
            elif readings := look_up(token):
                wanted = len(word.pieces) or count(readings[0])
                found += syllabify(min(readings, key=lambda one: abs(count(one) - wanted)))
            else:
                found += syllabify(read_latin(token))
        size = len(word.pieces) or len(found)
        result.append(
            tuple(tuple(found[at : at + 1 if at < size - 1 else None]) for at in range(size))
        )
    return result


def syllables_of(
    text: str, language: Language | None = None, lexicon: Lexicon | None = None
) -> list[Syllable]:
    words = pronounce([Word(word) for word in split_words(text)], language, lexicon)
    return [syllable for word in words for piece in word for syllable in piece]


def spell_syllables(word: str, language: Language | None = None) -> tuple[str, ...]:
    size = len(syllables_of(word, language))
    return tuple(word[len(word) * at // size : len(word) * (at + 1) // size] for at in range(size))


def is_word(text: str) -> bool:
    return bool(look_up("".join(split_words(text.lower()))))


def guess_language(words: Sequence[str]) -> str:
    return "zh" if re.search(f"[{HAN}]", "".join(words)) else "en"


def read_lexicon(path: str | Path) -> Lexicon:
    rows = map(str.split, Path(path).read_text("utf-8-sig").lower().splitlines())
    return {row[0]: [tuple(row[1:])] for row in rows if row}
