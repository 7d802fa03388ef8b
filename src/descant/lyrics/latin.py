"""Church Latin, read the Italian way."""

import re

from descant.lyrics.syllables import Phones, vowel_places

_FRONT = "(?=[eiyë]|ae|oe)"
_VOWEL = "[aeiouyë]"
# At each letter the first rule that matches wins.
_RULES = [
    ("(?<=^mi)h|(?<=^ni)h", "k"),
    (f"xs?c{_FRONT}", "k sh"),
    (f"sc{_FRONT}", "sh"),
    (f"cc{_FRONT}", "t ch"),
    (f"c{_FRONT}", "ch"),
    (f"gg{_FRONT}", "d jh"),
    (f"g{_FRONT}", "jh"),
    ("gn", "n y"),
    ("c?qu", "k w"),
    (f"ngu(?={_VOWEL})", "ng g w"),
    (f"n(?=[kqx]|[cg](?!{_FRONT}))", "ng"),
    ("cc?h|cc?|k|q", "k"),
    ("ph", "f"),
    (f"(?<=[^stx])t(?=i{_VOWEL})", "ts"),
    (f"(?<=^e)xs?(?=h?{_VOWEL})", "g z"),
    ("x", "k s"),
    ("zz?", "dz"),
    ("h", ""),
    ("rr?", "dx"),
    (f"j|^i(?=[aeou])|(?<=[aeou])i(?={_VOWEL})", "y"),
    ("ae|oe|ë", "e"),
    ("au", "aw"),
    ("y", "i"),
]


def read_latin(word: str) -> Phones:
    pattern = re.compile(
        "|".join(f"({rule})" for rule, _ in _RULES) + r"|(?P<c>[b-df-hj-np-tv-z])(?P=c)?|[a-z]"
    )
    phones: list[str] = []
    for match in pattern.finditer(word):
        rule = (match.lastindex or len(_RULES) + 1) - 1
        phones += _RULES[rule][1].split() if rule < len(_RULES) else [match[0][0]]
    vowels = vowel_places(tuple(phones))
    for place in vowels:
        phones[place] += "1" if place == vowels[-2:][0] else "0"
    return tuple(phones)
