"""Makes a word's syllables fit its notes, in the ways that singers do."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from descant.lyrics.letters import Sound, phones_of
from descant.lyrics.phonemes import VOWELS, Language, Syllable
from descant.lyrics.syllables import bare, count, syllabify, vowel_places

Notes = tuple[tuple[Syllable, ...], ...]

_GLIDES = {"iy0": "y", "iy2": "y", "ih0": "y", "uw0": "w", "ow0": "w", "i0": "y", "u0": "w"}
_WEAK = ("ax0", "ih0")


class Placed(NamedTuple):
    """A syllable, and the letters at which it and its vowel start."""

    syllable: Syllable
    start: int = 0
    vowel: int = 0


def place(sounds: list[Sound], language: Language) -> list[Placed]:
    syllables = syllabify(phones_of(sounds), language)
    starts = accumulate((len(syllable.phonemes) for syllable in syllables), initial=0)
    return [
        Placed(syllable, sounds[start].letter, sounds[start + syllable.nucleus].letter)
        for syllable, start in zip(syllables, starts, strict=False)
    ]


def _contractions(sounds: list[Sound]) -> Iterator[tuple[int, int, str]]:
    """Ways to lose a syllable: a rank (the lowest is most natural), a place and a new phone."""
    phones = phones_of(sounds)
    vowels = vowel_places(phones)
    for at in vowels:
        phone, rest, inner = phones[at], phones[at + 1 :], at > vowels[0]
        if phone == "er0" and (at - 1 in vowels or (inner and at + 1 in vowels)):
            yield 0, at, "r"  # flow'r, mem'ry
        elif phone in _GLIDES and at + 1 in vowels and at:
            yield 1, at, _GLIDES[phone]  # glorious, gratia
        elif phone in (*_WEAK, "i0") and at - 1 in vowels:
            yield 2, at, "y" if phone == "i0" else ""  # cruel, being, eleison
        elif phone in _WEAK and inner and rest:
            if rest[0] in ("l", "n", "r") and at + 2 in vowels:
                yield 3, at, ""  # trav'ller, op'ning
            elif rest[0] == "n" and phones[at - 1] in ("v", "z", "l"):
                yield 4, at, ""  # heav'n, ris'n, fall'n
            elif rest == ("s", "t"):
                yield 5, at, ""  # know'st


def contract(sounds: list[Sound], size: int) -> list[Sound]:
    """Drop weak vowels until the word has `size` syllables or none can go."""
    while count(phones_of(sounds)) > size and (best := min(_contractions(sounds), default=None)):
        _, at, phone = best
        kept = [Sound(sounds[at].letter, phone)] if phone else []
        sounds = sounds[:at] + kept + sounds[at + 1 :]
    return sounds


def _expansions(sounds: list[Sound], spelling: str) -> Iterator[list[Sound]]:
    """An English word with one more syllable, most natural first."""
    last = len(spelling) - 1
    ending = phones_of(sounds[-2:])
    if spelling.endswith("ed") and ending[-1] in ("d", "t") and ending[0] not in _WEAK:  # bless-ed
        yield [*sounds[:-1], Sound(last - 1, "ih0"), Sound(last, "d")]
    for at, (letter, phone) in enumerate(sounds[1:], 1):
        before, head, tail = sounds[at - 1], sounds[:at], sounds[at + 1 :]
        closes = not tail or bare(tail[0].phone) not in VOWELS
        silent = spelling[before.letter + 1 : letter]
        if phone == "r" and bare(before.phone) in ("ay", "aw", "oy") and closes:  # fi-re
            yield [*head, Sound(letter, "er0"), *tail]
        elif phone == "y" and spelling[letter] in "ie" and not closes:  # u-ni-on
            yield [*head, Sound(letter, "iy0"), *tail]
        elif bare(before.phone) in VOWELS:
            if re.search("(?:i[ao].|(?:ue|ie|ea)l)$", spelling[: letter + 1]):  # di-a-mond, re-al
                first = Sound(letter - 2, before.phone)
                yield [*head[:-1], first, Sound(letter - 1, "ax0"), *sounds[at:]]
        elif before.phone in ("sh", "zh", "ch", "jh") and phone in (*_WEAK, "er0"):
            if "i" in spelling[before.letter : letter + 1][:-1]:  # sal-va-ti-on
                yield [*head, Sound(letter - 1, "iy0"), *sounds[at:]]
        elif silent[-1:] in set("aeiou") and not closes and bare(phone) not in VOWELS:
            yield [*head, Sound(letter - 1, "ax0"), *sounds[at:]]  # ev-e-ning


def expand(sounds: list[Sound], spelling: str, pieces: tuple[str, ...]) -> list[Sound]:
    """Sound silent vowels, where that gives a note of its own to each."""
    while count(phones_of(sounds)) < len(pieces):
        filled = _filled(sounds, pieces)
        longer = _expansions(sounds, spelling)
        better = next((new for new in longer if _filled(new, pieces) > filled), None)
        if better is None:
            break
        sounds = better
    return sounds


def _owners(placed: list[Placed], pieces: Sequence[str]) -> list[int]:
    """The piece that holds each syllable's vowel. The first note always starts the word."""
    ends = list(accumulate(map(len, pieces[:-1])))
    return [bisect_right(ends, one.vowel) if at else 0 for at, one in enumerate(placed)]


def _filled(sounds: list[Sound], pieces: tuple[str, ...]) -> int:
    placed = place(sounds, "en")
    return len(set(_owners(placed, pieces))) if all(pieces) else len(placed)


def deal(placed: list[Placed], pieces: Sequence[str]) -> Notes:
    """Hand syllables to notes by their spelling, or else in order with the rest on the last."""
    size = len(pieces) or len(placed)
    owners = _owners(placed, pieces)
    if not all(pieces) or len(set(owners)) < min(size, len(placed)):
        owners = [min(at, size - 1) for at in range(len(placed))]
    notes: list[list[Syllable]] = [[] for _ in range(size)]
    for owner, one in zip(owners, placed, strict=True):
        notes[owner].append(one.syllable)
    return tuple(map(tuple, notes))


def without_holds(pieces: Sequence[str], vowels: str) -> list[int]:
    """The places of the letters that remain once "glo-o-o-ri-a" loses its repeated vowel."""
    spelling = "".join(pieces)
    starts = set(accumulate(map(len, pieces)))
    return [
        at
        for at, letter in enumerate(spelling)
        if not (at in starts and letter in vowels and spelling[at - 1] == letter)
    ]
