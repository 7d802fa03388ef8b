"""Church Latin, read the Italian way."""

import re
import unicodedata
from itertools import accumulate

from descant.lyrics.fitting import Placed, contract, place, without_holds
from descant.lyrics.letters import Sound, phones_of
from descant.lyrics.syllables import count, vowel_places
from descant.lyrics.vocabulary import latin_accents
from descant.lyrics.words import Token, letters

_FRONT = "(?=[eiy]|ae|oe)"
_VOWEL = "[aeiouy]"
# At each letter the first rule that matches wins. Other letters are their own phonemes.
_RULES = [
    ("(?<=^mi)h(?=i)|(?<=ni)h(?=il)", "k"),
    (f"xs?c{_FRONT}", "k sh"),
    (f"sc{_FRONT}", "sh"),
    (f"c?c{_FRONT}", "ch"),
    (f"g?g{_FRONT}", "jh"),
    ("gn", "n y"),
    (f"c?qu(?={_VOWEL})", "k w"),
    (f"(?<=ng)u(?={_VOWEL})|(?<=^s)u(?=av|ad)", "w"),
    (f"n(?=[kqx]|[cg](?!{_FRONT}|n))", "ng"),
    ("cc?h|cc?|k|q", "k"),
    ("ph", "f"),
    (f"(?<=[^stx])t(?=i{_VOWEL})", "ts"),
    (f"(?<=^e)xs?(?=h?{_VOWEL})", "g z"),
    ("xs?", "k s"),
    ("zz?", "dz"),
    ("h", ""),
    ("rr?", "dx"),
    (f"j|^i(?=[aeou])|(?<=[aeo])i(?={_VOWEL})|(?<=[^qg]u)i(?={_VOWEL})", "y"),
    ("(?<=isr)a|(?<=mich)a(?=el)|(?<=raph)a|(?<=^)a(?=er$|ere$|eris$)", "a"),
    ("ae|oe", "e"),
    ("au", "aw"),
    ("y", "i"),
    ("bb?|dd?|ff?|gg?|ll?|mm?|nn?|pp?|ss?|tt?|.", None),
]
_PATTERN = "|".join(f"({rule})" for rule, _ in _RULES)
# Spelling hides vowel length. These endings have a short last vowel but one.
_SHORT = (
    "(?:[^aeiou]ul|[^aeiou]ol|por|[^aeiouq]u(?=[aeiou])|[^aeiou][ie](?=[aeiou]))[aeiou]+[mst]?$"
    "|i(?:[bcdlmt]|(?<=[mgd]i)n)[aeiou]+[mst]?$|[^aeiou]er(?:a|ae|am|as|i|is|it|o|os|um|int)$"
)


def read_latin(token: Token) -> list[Placed]:
    spelling = letters(token.written)
    if re.search("[^a-z]", spelling := "et" if spelling == "&" else spelling):
        raise token.refuse("write numbers out in a Latin text")
    kept = without_holds(token.pieces, "aeo") or list(range(len(spelling)))
    word = "".join(spelling[at] for at in kept)
    marked = token.text if len(word) == len(spelling) else word
    accents = _marks(marked, "\u0301") or _marks(latin_accents().get(word, ""), "\u0301")
    sounds = _sounds(word, _marks(marked, "\u0308"))
    size = len(token.pieces) - (len(spelling) - len(word))
    for at in reversed(range(len(word) - 1)):  # notes to spare part a diphthong: la-u-da
        if count(phones_of(sounds)) < size and word[at : at + 2] in ("au", "ae", "oe"):
            sounds = _sounds(word, {at + 1}) if _starts_piece(token, kept[at + 1]) else sounds
    sounds = [
        Sound(letter, "i" if word[letter] == "i" and count(phones_of(sounds)) < size else phone)
        for letter, phone in sounds
    ]
    if not count(phones_of(sounds)):
        sounds.append(Sound(len(word) - 1, "e"))
    sounds = _stressed(sounds, word, accents)
    sounds = contract(sounds, len(token.pieces)) if token.pieces else sounds
    return place([Sound(kept[letter], phone) for letter, phone in sounds], "la")


def _starts_piece(token: Token, letter: int) -> bool:
    return letter in accumulate(map(len, token.pieces))


def _marks(text: str, mark: str) -> set[int]:
    """The places of the letters that carry a combining mark."""
    parts = unicodedata.normalize("NFD", text)
    return {len(letters(parts[: found.start()])) - 1 for found in re.finditer(mark, parts)}


def _sounds(word: str, apart: set[int]) -> list[Sound]:
    """`apart` holds the vowels that don't join the one before: Israël."""
    sounds, at, pattern = [], 0, re.compile(_PATTERN)
    while match := pattern.match(word, at):
        phones, end = _RULES[(match.lastindex or 0) - 1][1], match.end()
        if at + 1 in apart and word[at] in "ao":
            phones, end = None, at + 1
        sounds += [Sound(at, phone) for phone in (word[at] if phones is None else phones).split()]
        at = end
    return sounds


def _stressed(sounds: list[Sound], word: str, accents: set[int]) -> list[Sound]:
    """Stress the accented vowel, or else the last but one unless it is short."""
    vowels = vowel_places(phones_of(sounds))
    stressed = vowels[-3 if len(vowels) > 2 and re.search(_SHORT, word) else -min(2, len(vowels))]
    for at in vowels:
        if accents and sounds[at].letter <= max(accents):
            stressed = at
    return [
        Sound(letter, phone + str(int(at == stressed)) if at in vowels else phone)
        for at, (letter, phone) in enumerate(sounds)
    ]
