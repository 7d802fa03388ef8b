"""English: a token to the sounds that fit its notes."""

import re

from descant.lyrics.derivation import derive, listed
from descant.lyrics.dictionary import is_ordinary
from descant.lyrics.fitting import Placed, contract, expand, place, without_holds
from descant.lyrics.heteronyms import in_context
from descant.lyrics.letters import Sound, align
from descant.lyrics.numbers import NUMBER, in_english
from descant.lyrics.phonemes import MANNER
from descant.lyrics.syllables import Phones, count
from descant.lyrics.vocabulary import vocabularies
from descant.lyrics.words import Token, fold, letters, split_words


def is_word(text: str) -> bool:
    """Whether a text is one English word, in the dictionary or derived from one that is."""
    words = split_words(fold(text))
    return len(words) == 1 and bool(derive(words[0].replace("-", "")))


def read_english(token: Token, before: str = "", after: str = "") -> list[Placed]:
    """The syllables of a token in Latin letters, between two folded words."""
    word = fold(token.written)
    if re.search(r"[\d&]", word):
        said = re.findall("[a-z']+", NUMBER.sub(in_english, word).replace("&", "and"))
        return [Placed(one.syllable) for part in said for one in read_english(Token(part))]
    if "-" in word:
        return _read_hyphenated(token)
    pieces = token.pieces
    if chosen := in_context(word, before, after):
        readings = [chosen]
    elif (shorter := _read_held(word, pieces)) is not None:
        return shorter
    else:
        readings = derive(word, loose=True) or _unknown(token.written)
    if not pieces and re.search("[èéë]d$", token.text):
        stem = fold(token.written[:-2]) + "'d"
        pieces = ("",) * (count((derive(stem, loose=True) or readings)[0]) + 1)
    return place(fit(letters(word), readings, pieces), "en")


def fit(spelling: str, readings: list[Phones], pieces: tuple[str, ...]) -> list[Sound]:
    """The reading with a syllable for each note, or else the first, made to fit if it can be."""
    size = len(pieces) or count(readings[0])
    reading = next((one for one in readings if count(one) == size), readings[0])
    return expand(contract(align(spelling, reading), size), spelling, pieces)


def _read_held(word: str, pieces: tuple[str, ...]) -> list[Placed] | None:
    """A word whose vowel is written again on later notes: lo-o-ove."""
    kept = without_holds(pieces, "aeiou")
    spelling = letters(word)
    if len(kept) in (0, len(spelling)) or derive(word):
        return None
    plain = "".join(spelling[at] for at in kept)
    if not (readings := derive(plain)):
        return None
    sounds = align(plain, readings[0])
    return place([Sound(kept[letter], phone) for letter, phone in sounds], "en")


def _read_hyphenated(token: Token) -> list[Placed]:
    """Hyphens part syllables (bless-ed) where the whole is a word, and words otherwise."""
    parts = [part for part in token.written.split("-") if letters(part)]
    joined = "".join(parts)
    spelled = tuple(map(letters, parts))
    nonsense = vocabularies()["-"].words.issuperset(spelled) and not is_ordinary(fold(joined))
    if not nonsense and (derive(fold(joined)) or _read_held(fold(joined), spelled)):
        placed = read_english(Token(joined, pieces=token.pieces))
        if len(placed) < len(parts) and not token.pieces:
            placed = read_english(Token(joined, pieces=spelled))
        if len(placed) >= len(parts) or not all(map(is_word, parts)):
            return placed
    placed, offset = [], 0
    for part, spelling in zip(parts, spelled, strict=True):
        pieces = _slice(token.pieces, offset, offset + len(spelling))
        for syllable, start, vowel in read_english(Token(part, pieces=pieces)):
            placed.append(Placed(syllable, start + offset, vowel + offset))
        offset += len(spelling)
    return placed


def _slice(pieces: tuple[str, ...], start: int, end: int) -> tuple[str, ...]:
    """The pieces, cut down to the letters from `start` to `end`."""
    cut = []
    for piece in pieces:
        cut.append(piece[max(start, 0) : max(end, 0)])
        start, end = start - len(piece), end - len(piece)
    return tuple(filter(None, cut))


def _unknown(written: str) -> list[Phones]:
    word = fold(written).strip("'")
    for repeats in (r"\1\1", r"\1"):  # sooo, loooove, mmmm
        shorter = re.sub(r"(.)\1{2,}", repeats, word)
        if shorter != word and (readings := derive(shorter)):
            return readings
    if written.isupper() and not re.search("[aeiouy']", word):  # initials
        return [tuple(phone for letter in word for phone in listed(letter)[0])]
    from descant.lyrics.letter_to_sound import guess

    readings = [one for one in guess(re.sub(r"(.)\1{2,}", r"\1\1", word)) if count(one)]
    if readings and re.search("[aeiouy]", word):
        return readings
    # A sound without a vowel, such as "shh" or "'n", needs one for the note to hold.
    hum = tuple(phone for phone in guess(word)[0] if phone in MANNER and not count((phone,)))
    closed = bool(hum) and MANNER[hum[-1]] in ("nasal", "liquid")
    return [(*hum[:-1], "ax0", hum[-1]) if closed else (*hum, "ax0")]
