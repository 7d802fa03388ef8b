"""English words that the dictionary lacks, from the words that it has."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import chain

from descant.lyrics.dictionary import DATA, is_ordinary, look_up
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
    "eth ax0 th,edst ih0 d s t,est ax0 s t,'st s t,ing ih0 ng,ed d,'d d,'s z,es z,s z,er er0,"
    "ness n ax0 s,less l ax0 s,ful f ax0 l,ly l iy0,ment m ax0 n t,'ll l,'ve v,'t t"
)
_PREFIXES = parse_table("un ax0 n,o'er ao2 r,th' dh,d' d,'t t")
_LOOSE_PREFIXES = parse_table("a ax0,be b ih0,en eh0 n,out aw2 t,mis m ih0 s,dis d ih0 s,up ah2 p")
_VOICELESS = {"p", "t", "k", "f", "th", "s", "sh", "ch"}
_HISSING = {"s", "z", "sh", "zh", "ch", "jh"}


@cache
def _song_words() -> Lexicon:
    return read_lexicon(DATA / "song-words.txt")


def listed(word: str) -> list[Phones]:
    return list(_song_words().get(word) or look_up(word))


@lru_cache(maxsize=8192)
def derive(word: str, loose: bool = False, steps: int = 2) -> list[Phones]:
    """The readings of a folded word, by the fewest steps from a listed one; or none.

    `loose` adds compounds and short prefixes. They help to pronounce a word, but would also pass
    two words run together as one.
    """
    if readings := listed(word) or listed(word.lstrip("'")):
        return readings
    ways = (_derivations(word, loose, left) for left in range(steps if len(word) <= 30 else 0))
    return next(filter(None, chain.from_iterable(ways)), [])


def _derivations(word: str, loose: bool, steps: int) -> Iterator[list[Phones]]:
    if word.endswith("in'"):
        yield [(*one[:-1], "n") for one in derive(word[:-1] + "g", loose, steps)]
    if word.endswith("'d") and len(word) > 4:
        yield sorted(derive(word[:-2] + "ed", loose, steps), key=count)[:1]
    for suffix, ending in _SUFFIXES.items():
        if word.endswith(suffix):
            for stems in _stems(word.removesuffix(suffix), suffix, loose, steps):
                yield [_attach(stem, ending) for stem in stems]
    for old, new in _RESPELLINGS:
        if (modern := re.sub(old, new, word)) != word:
            yield derive(modern, loose, steps)
    for prefix, start in (_PREFIXES | _LOOSE_PREFIXES if loose else _PREFIXES).items():
        rest = word.removeprefix(prefix)
        if rest != word and ("'" in prefix or (len(rest) >= 4 and is_ordinary(rest))):
            yield [start + one for one in derive(rest, loose, steps)]
    if "'" in word.strip("'"):
        yield from _elisions(word, steps)
    if word != word.strip("'"):  # quotation marks, or a plural's apostrophe
        yield derive(word.strip("'"), loose, steps + 1)
    if loose:
        for cut in range(len(word) - 4, 3, -1):
            head, tail = word[:cut], word[cut:]
            if listed(head) and is_ordinary(head) and is_ordinary(tail.replace("'", "e")):
                yield [listed(head)[0] + _demote(one) for one in derive(tail, steps=steps)[:1]]


def _stems(stem: str, suffix: str, loose: bool, steps: int) -> Iterator[list[Phones]]:
    if len(stem) < (2 if suffix[0] == "'" else 3) or stem[-1] == suffix == "s":
        return
    spellings = [stem[:-1] + "y", stem] if stem.endswith("i") else [stem]
    if suffix[0] in "ei" or suffix in ("'d", "'st"):
        # The -ing form settles which word a stem is: mak-eth is "make", and sing-eth not "singe".
        yield [one[:-2] for one in listed(stem + "ing")[:1] if count(one[:-2]) and suffix != "es"]
        long_vowel = re.search("(?<![aeiou])[aeiou][^aeiouwxy]$|[cuv]$", stem)
        spellings.insert(0 if long_vowel or suffix == "es" else 2, stem + "e")
        spellings += [stem[:-1]] if stem[-1] == stem[-2] else []
    for spelling in spellings:
        yield derive(spelling, loose, steps)


def _attach(stem: Phones, ending: Phones) -> Phones:
    """Join an ending, whose sound may follow the stem's last: kissed, roses, wanted."""
    last = bare(stem[-1])
    if (ending == ("z",) and last in _HISSING) or (ending[0] == "d" and last in ("t", "d")):
        return (*stem, "ih0", *ending)
    if ending[0] in ("d", "z") and last in _VOICELESS:
        return (*stem, "t" if ending[0] == "d" else "s", *ending[1:])
    return stem + (ending[1:] if ending[0] == last else ending)


def _elisions(word: str, steps: int) -> Iterator[list[Phones]]:
    """Put back the letter that an apostrophe stands for, then take its vowel out again."""
    at = word.index("'", 1)
    for missing in ("e", "o", "i", "a", "u", "", "ou", "l"):
        whole = word[:at] + missing + word[at + 1 :]
        readings = derive(whole, steps=steps)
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
