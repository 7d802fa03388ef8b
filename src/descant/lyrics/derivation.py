"""English words that the dictionary lacks, from the words that it has."""

import re
from collections.abc import Iterator
from functools import cache

from descant.lyrics.dictionary import DATA, look_up
from descant.lyrics.letters import align
from descant.lyrics.lexicon import Lexicon, read_lexicon
from descant.lyrics.syllables import Phones, bare, count, parse_table

# Old and British spellings, and their modern American ones.
_RESPELLINGS = [
    ("(?<=..)our", "or"),
    ("(?<=[bcgtv])re(?=s?$)", "er"),
    ("(?<=..[iy])s(?=e|ing|ation)", "z"),
    ("(?<=..)ence", "ense"),
    ("(?<=...)ll(?=[eio])", "l"),
    ("(?<=..)l(?=ful|ness|ment)", "ll"),
    ("(?<=..[aeiou]p)t$", "ped"),
    ("(?<=..[aeiou]s)t$", "sed"),
    ("(?<=..i)ck$", "c"),
    ("plough", "plow"),
    ("^shew", "show"),
]
_SUFFIXES = parse_table(
    "eth ax0 th,edst d s t,est ax0 s t,'st s t,ing ih0 ng,ed d,'d d,'s z,es z,s z,er er0,"
    "ness n ax0 s,less l ax0 s,ful f ax0 l,ly l iy0,ment m ax0 n t,'ll l,'ve v,'t t"
)
_LOOSE_SUFFIXES = parse_table("some s ax0 m,let l ax0 t,ward w er0 d,y iy0")
_PREFIXES = parse_table("un ax0 n,o'er ao2 r,th' dh,d' d,'t t")
_LOOSE_PREFIXES = parse_table("a ax0,be b ih0,en eh0 n,out aw2 t,mis m ih0 s,dis d ih0 s,up ah2 p")
_VOICELESS = {"p", "t", "k", "f", "th", "s", "sh", "ch"}
_HISSING = {"s", "z", "sh", "zh", "ch", "jh"}


@cache
def _song_words() -> Lexicon:
    return read_lexicon(DATA / "song-words.txt")


def listed(word: str) -> list[Phones]:
    return list(_song_words().get(word) or look_up(word))


def derive(word: str, loose: bool = False, depth: int = 2) -> list[Phones]:
    """The readings of a folded word, or none.

    `loose` adds compounds and short prefixes. They help to pronounce a word, but would also pass
    two words run together as one.
    """
    readings = listed(word)
    if readings or not depth or len(word) > 30:
        return readings
    return next(filter(None, _derivations(word, loose, depth - 1)), [])


def _derivations(word: str, loose: bool, depth: int) -> Iterator[list[Phones]]:
    if word.endswith("in'"):
        yield [(*one[:-1], "n") for one in derive(word[:-1] + "g", loose, depth)]
    if word.endswith("'d"):
        yield [one for one in derive(word[:-2] + "ed", loose, depth) if len(word) > 4][:1]
    for old, new in _RESPELLINGS:
        if (modern := re.sub(old, new, word)) != word:
            yield derive(modern, loose, depth)
    for suffix, ending in (_SUFFIXES | _LOOSE_SUFFIXES if loose else _SUFFIXES).items():
        if word.endswith(suffix):
            for stems in _stems(word.removesuffix(suffix), suffix, loose, depth):
                yield [_attach(stem, ending) for stem in stems]
    for prefix, start in (_PREFIXES | _LOOSE_PREFIXES if loose else _PREFIXES).items():
        if word.startswith(prefix) and len(word) - len(prefix) >= (2 if "'" in prefix else 4):
            yield [start + one for one in derive(word.removeprefix(prefix), loose, depth)]
    if "'" in word.strip("'"):
        yield from _elisions(word, depth)
    if word != word.strip("'"):  # quotation marks, or a plural's apostrophe
        yield derive(word.removesuffix("'").removeprefix("'"), loose, depth + 1)
    if loose:
        for cut in range(len(word) - 4, 3, -1):
            for first in listed(word[:cut])[:1]:
                yield [first + _demote(second) for second in listed(word[cut:])[:1]]


def _stems(stem: str, suffix: str, loose: bool, depth: int) -> Iterator[list[Phones]]:
    if len(stem) < (2 if suffix[0] == "'" else 3):
        return
    spellings = [stem[:-1] + "y", stem] if stem.endswith("i") else [stem]
    if suffix[0] in "eiy" or suffix in ("'d", "'st"):
        # The -ing form settles which word a stem is: mak-eth is "make", and sing-eth not "singe".
        yield [one[:-2] for one in listed(stem + "ing")[:1] if count(one[:-2]) and suffix != "es"]
        long_vowel = re.search("(?<![aeiou])[aeiou][^aeiouwxy]$|[cuv]$", stem)
        spellings.insert(0 if long_vowel or suffix == "es" else 2, stem + "e")
        spellings += [stem[:-1]] if stem[-1] == stem[-2] else []
    for spelling in spellings:
        yield listed(spelling)
    for spelling in spellings:
        yield derive(spelling, loose, depth)


def _attach(stem: Phones, ending: Phones) -> Phones:
    """Join an ending, whose sound may follow the stem's last: kissed, roses, wanted."""
    last = bare(stem[-1])
    if (ending == ("z",) and last in _HISSING) or (ending[0] == "d" and last in ("t", "d")):
        return (*stem, "ih0", *ending)
    if ending[0] in ("d", "z") and last in _VOICELESS:
        return (*stem, "t" if ending[0] == "d" else "s", *ending[1:])
    return stem + (ending[1:] if ending[0] == last else ending)


def _elisions(word: str, depth: int) -> Iterator[list[Phones]]:
    """Put back the letter that an apostrophe stands for, then take its vowel out again."""
    at = word.index("'", 1)
    for missing in ("e", "o", "i", "a", "u", "", "ou", "l"):
        whole = word[:at] + missing + word[at + 1 :]
        readings = derive(whole, depth=depth)
        yield [_elide(whole, one, at) for one in readings] + readings


def _elide(word: str, phones: Phones, at: int) -> Phones:
    """Drop the weak vowel at a letter or, since "flower" may give it to the r, the next."""
    kept = [
        {"ax0": "", "ih0": "", "er0": "r"}.get(phone, phone) if 0 <= letter - at <= 1 else phone
        for letter, phone in align(word, phones)
    ]
    shorter = tuple(filter(None, kept))
    return shorter if count(shorter) else phones


def _demote(phones: Phones) -> Phones:
    return tuple(phone.replace("1", "2") for phone in phones)
