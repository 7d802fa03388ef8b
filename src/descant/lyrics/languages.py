"""Tells which language a line is in, and which each of its words is in."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import cast

from descant.lyrics.derivation import derive, listed
from descant.lyrics.dictionary import is_ordinary, look_up
from descant.lyrics.english import is_word
from descant.lyrics.mandarin import split_pinyin
from descant.lyrics.numbers import NUMBER
from descant.lyrics.phonemes import LANGUAGES, Language
from descant.lyrics.vocabulary import vocabularies
from descant.lyrics.words import Token, fold, is_han, letters, split_words

UNKNOWN = "und"
_SCRIPTS = {
    "HIRAGANA": "ja",
    "KATAKANA": "ja",
    "HANGUL": "ko",
    "CYRILLIC": "ru",
    "GREEK": "el",
    "HEBREW": "he",
    "ARABIC": "ar",
    "THAI": "th",
    "DEVANAGARI": "hi",
}
_VOCALISE = "or sing the tune on one syllable with --vocalise"
# The evidence, in common words, that it takes to change language and change back within a line.
# An English song may quote a few French words; a whole French verse is refused.
_LATIN_PASSAGE = 1.5
_FOREIGN_PASSAGE = 6.0
# Toneless pinyin that is just as likely English.
_ENGLISH_PINYIN = re.compile(
    "an?|bang?|bin|can|dan|den|die|fang?|fen|g[ao]ng|gun|hang|hen?|hun|lie|long|man?|men?|pang?|pa"
    "|pen|pie|ping?|rang?|run|s[ao]ng|she|sh?un|tang?|tie|wan|ye|you"
)
# French and Italian elide where English doesn't: d'amour, qu'un.
_ELISION = "(?:[cdjlmnst]|qu)'(?!you|ye|other|is|was)[aeiouh]"


def _script(word: str) -> str:
    """The language that a word's letters give away; empty for Latin letters and digits."""
    if is_han(word):
        return "zh"
    odd = next((letter for letter in letters(word) if not letter.isascii()), "")
    name = re.split("[ -]", unicodedata.name(odd, ""))[0] if odd else ""
    return _SCRIPTS.get(name, UNKNOWN) if odd else ""


@lru_cache(maxsize=8192)
def _evidence(word: str) -> dict[str, float]:
    """How much one lower-case word speaks for each language; a common word counts 1."""
    known = vocabularies()
    word = word.strip("'") if word.startswith("'") and word.endswith("'") else word
    plain = re.sub(r"([aeo])\1{2,}", r"\1", fold(word).replace("-", ""))
    if _script(word) or re.search(r"[\d\[&]", word) or plain in known["-"].words:
        return {}
    if _has_tones(word) and not any(word in one.words for one in known.values()):
        return {}
    common = {code: 1.0 for code, one in known.items() if word in one.words}
    common = common or {code: 1.0 for code, one in known.items() if plain in one.words}
    if common:
        return common
    english = bool(derive(plain))
    if "-" in word and not english:
        parts = [_evidence(part) for part in set(word.split("-")) if part]
        if any(1.0 in part.values() for part in parts) or not any(parts):
            return {code: max(part.get(code, 0) for part in parts) for code in known}
    likely = [code for code, one in known.items() if re.search(one.spelling, word)]
    if re.match(_ELISION, word) or not (word.isascii() or word.endswith(("èd", "éd"))):
        return dict.fromkeys(likely, 0.7) | {UNKNOWN: 0.5}
    if is_ordinary(plain) or (english and ("'" in word or not look_up(plain.rstrip("s")))):
        return dict.fromkeys(likely, 0.2) | {"en": 0.6}
    if english:  # a name, which may come from any language
        return {"en": 0.15, UNKNOWN: 0.2} | dict.fromkeys(likely, 0.25 if word[-1] in "ao" else 0.5)
    surely_latin = "la" in likely and word.endswith(("um", "ibus", "ntur"))
    return dict.fromkeys([*likely, UNKNOWN], 0.5) | ({"la": 0.8} if surely_latin else {})


def _is_pinyin(words: Sequence[str]) -> bool:
    """Whether all of the words are pinyin, and enough of them are not English."""
    known = vocabularies()
    telling = english = 0
    for word in set(words):
        if not (syllables := split_pinyin(word)):
            return False
        if _has_tones(word):
            telling += 1
        elif _ENGLISH_PINYIN.fullmatch(word) or (len(syllables) > 1 and is_word(word)):
            english += 1
        elif not known["-"].words.issuperset(syllables) and word not in known["la"].words:
            telling += 1
    return telling > 0 and 2 * telling >= english


def _has_tones(word: str) -> bool:
    """Whether a word is pinyin with tones. An acute or grave alone may be English: olé, René."""
    marks = unicodedata.normalize("NFD", word)
    if not re.search("[\u0300\u0301\u0304\u0306\u030c]|[a-z:][1-5]", marks):
        return False
    syllables = split_pinyin(word)
    doubtful = len(syllables) > 1 and not re.search("[\u0304\u0306\u030c1-5]", marks)
    return bool(syllables) and not (doubtful and listed(fold(word)))


def _best(words: Sequence[str]) -> str:
    """The language of words in Latin letters. Repeats count once, and doubt means English."""
    totals: dict[str, float] = dict.fromkeys(["en", *vocabularies(), UNKNOWN], 0.0)
    for word in set(words):
        for code, weight in _evidence(word).items():
            totals[code] += weight
    unknown = totals.pop(UNKNOWN)
    best = max(totals, key=lambda code: round(totals[code], 3))
    if unknown >= 3 and unknown > 1.5 * totals["en"] and unknown > 2 * totals[best]:
        return UNKNOWN
    latin = any(_evidence(word).get("la") == 1 and "en" not in _evidence(word) for word in words)
    if totals[best] >= max(1.5, totals["en"] + 1):
        return best
    return "la" if latin and totals["la"] > max(totals["en"], totals[best] - 0.5) else "en"


def guess_language(words: Sequence[str]) -> str:
    """The code of a line's main language: en, zh, la, another such as de or ja, or "und"."""
    found = [one for word in words for one in split_words(word.lower())]
    scripts = Counter(map(_script, found))
    if 10 * scripts["ja"] > scripts["zh"]:  # kanji
        scripts["ja"] += scripts.pop("zh", 0)
    script = max(scripts, key=scripts.__getitem__, default="")
    if script:
        return script
    found = [word for word in found if not _script(word) and not NUMBER.fullmatch(word)]
    best = _best(found)
    toned = 2 * sum(map(_has_tones, found)) > len(found) and best != "la"
    return "zh" if toned or _is_pinyin(found) else best


def _passages(words: Sequence[str], main: str) -> list[str]:
    """The language of each word, by the best path that starts and ends in the main one."""
    codes = [code for code in vocabularies() if code != "-"]
    fees = {code: _LATIN_PASSAGE if code in LANGUAGES else _FOREIGN_PASSAGE for code in codes}
    fees[main] = 0.0
    scores = {code: -fees[code] / 2 for code in codes}
    sources = []
    for word in words:
        evidence = _evidence(word)
        leader = max(codes, key=lambda code: scores[code] - fees[code] / 2)
        leaving = scores[leader] - fees[leader] / 2
        source = {c: c if scores[c] >= leaving - fees[c] / 2 else leader for c in codes}
        scores = {c: max(scores[c], leaving - fees[c] / 2) + evidence.get(c, 0) for c in codes}
        sources.append(source)
    code = max([main, *codes], key=lambda code: scores[code] - fees[code] / 2)
    path = []
    for source in reversed(sources):
        path.append(code)
        code = source[code]
    return path[::-1]


def choose_languages(tokens: Sequence[Token], forced: Language | None) -> list[Language]:
    """The language to sing each token in. Refuses the first that Descant can't sing."""
    for token in tokens:
        if _script(token.text) not in ("", "zh"):
            raise token.refuse(
                "Descant reads Latin letters and Chinese characters only; spell it in those and "
                f"choose with --language en, zh or la, {_VOCALISE}"
            )
    spelled = [t for t in tokens if not is_han(t.text) and not NUMBER.fullmatch(t.text)]
    words = [token.text for token in spelled]
    chosen: dict[Token, str]
    if forced == "zh" or (not forced and _is_pinyin(words)):
        whole = all(map(split_pinyin, words))
        chosen = {t: "zh" if whole or _may_be_pinyin(t.text) else "en" for t in spelled}
    elif forced:
        chosen = dict.fromkeys(spelled, forced)
    else:
        chosen = dict(zip(spelled, _detect(spelled), strict=True))
    languages: list[Language] = []
    for at, token in enumerate(tokens):
        code = "zh" if is_han(token.text) else chosen.get(token)
        if code is None:  # a number follows its neighbours
            near = [*languages[-1:], *("zh" for t in tokens[at + 1 : at + 2] if is_han(t.text))]
            code = forced or ("zh" if "zh" in near else "en")
        languages.append(cast(Language, code))
    return languages


def _may_be_pinyin(word: str) -> bool:
    """In a Mandarin line with English in it, "like" and "time" are not li-ke and ti-me."""
    syllables = split_pinyin(word)
    return len(syllables) == 1 or (bool(syllables) and not listed(word))


def _detect(tokens: Sequence[Token]) -> list[str]:
    words = [token.text for token in tokens]
    toned = [_has_tones(word) for word in words]
    main = _best(words)
    codes = _passages(words, main) if main in LANGUAGES else [main] * len(words)
    foreign = [
        (token, code) for token, code in zip(tokens, codes, strict=True) if code not in LANGUAGES
    ]
    if foreign:
        telling = (
            (token, code)
            for token, code in foreign
            if _evidence(token.text).get(code, 0) > _evidence(token.text).get("en", 0)
        )
        token, code = next(telling, foreign[0])
        name = vocabularies()[code].name if code != UNKNOWN else "another language"
        raise token.refuse(
            f"the words look like {name}, and Descant sings English, Mandarin and Latin; "
            f"force one with --language en, zh or la, {_VOCALISE}"
        )
    return [
        "zh" if tones and code == "en" else code for tones, code in zip(toned, codes, strict=True)
    ]
