"""Lyrics as singers type them, cut into one text for each note."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import cast, get_args

from descant.lyrics import (
    Language,
    LyricError,
    guess_language,
    is_word,
    spell_syllables,
    syllables_of,
)
from descant.lyrics.mandarin import HAN
from descant.score.piano_roll import NEXT_SYLLABLE
from descant.score.words import HYPHENS, bare, is_sung

HOLD = "_"
LONGEST_WORD = 100  # letters; anything longer is not worth splitting

_HEADING = re.compile(
    r"\[(?![a-z0-2 ]+\])[^\[\]\n]*\]|\[(chorus|refrain|verse|bridge|intro|outro|coda)[ \d]*\]"
    r"|^[ \t]*(\d{1,2}[.):]|\(?(?i:verse|chorus|refrain|bridge)[ \d]{0,9}(:|\)?[ \t]*$))",
    re.MULTILINE,
)
_TOKEN = re.compile(
    rf"\[[a-z0-2 ]+\][^\w\s\[-]*|[{HAN}][^\w\s\[-]*|[_+-]|[^\s_+{HAN}\[—–-]+[—–]?|[—–]"
)
_ONE_OR_TWO = re.compile(r"(([fhtw]|sp)ire|choir|h?our|(fl|p|sh|t)ower|prayer|heaven)'?s?|given")
_TWO_OR_THREE = re.compile(
    r"every|(des|insp|ent)ire[sd]?|(memor|victor|famil)(y|ies)|heavenly|different|evening"
    r"|(wand|wond|suff|whisp|gath)ering|glorious|radiant"
)
_SPACED_HYPHEN = re.compile(r"(?<!- )(?<![\w-])(\w{3,30}) --? (\w{3,30})\b(?! ?-)")
_ELISION = re.compile("[~‿]")


def tokens(text: str) -> list[str]:
    """Words, typed syllables, Chinese characters, phonemes in brackets, and signs."""
    text = _HEADING.sub(" ", "\n".join(unicodedata.normalize("NFC", text).splitlines()))
    return _TOKEN.findall(re.sub(f"(?<!-)--(?!-)|[{HYPHENS}]", "-", text))


def language_of(text: str) -> Language | None:
    guess = guess_language(re.sub(r" ?-[\s_-]*", "", text).split())
    return cast(Language, guess) if guess in get_args(Language) else None


def readings(text: str, language: Language | None) -> Iterator[list[str | None]]:
    """The ways to cut a text, the plainest first."""
    yield syllables(text, language)
    yield syllables(text, language, further=True)
    for elastic in ("short", "long"):
        if any(_elastic(token) for token in tokens(text)):
            yield syllables(text, language, elastic=elastic)


def syllables(
    text: str, language: Language | None = None, further: bool = False, elastic: str = ""
) -> list[str | None]:
    """A text for each note, with a hyphen where its word goes on; None holds the one before.

    A word with a typed hyphen is taken as typed, unless `further` asks to split its pieces too,
    as for "ever-lasting". `elastic` sings words such as "fire" in their "short" or "long" form.
    """
    found = tokens(_SPACED_HYPHEN.sub(_dash, text))
    result: list[str | None] = []
    last = -1  # where the latest syllable is
    for index, token in enumerate(found):
        latest = result[last] if last >= 0 else None
        joined = latest is not None and latest.endswith("-")
        if token == HOLD or (token == "-" and joined and found[index - 1] == "-"):
            result.append(None)
        elif token == NEXT_SYLLABLE:
            result.append(token)
        elif token == "-" and latest and re.match(f"[{HAN}]", latest):
            result.append(None)  # a character is a whole syllable, so its dash can only hold it
        elif token == "-" or not is_sung(token):
            if latest and not joined and len(latest) < LONGEST_WORD:
                result[last] = latest + token
        else:
            after = found[index + 1 : index + 2]
            typed = joined or after == ["-"] or after == [NEXT_SYLLABLE]
            if after == [HOLD]:
                typed |= next((t for t in found[index + 1 : index + 50] if t != HOLD), "") == "-"
            pieces = [token] if typed and not further else _split(token, language)
            if elastic and not typed and (short := _elastic(token)):
                pieces = [token, *[NEXT_SYLLABLE] * (short - (elastic == "short"))]
            last = len(result) + max(
                at for at, piece in enumerate(pieces) if piece != NEXT_SYLLABLE
            )
            result.extend(pieces)
    return result


def _dash(found: re.Match[str]) -> str:
    """The hyphen in "love - and" is a dash, and the one in "sun - shine" is not."""
    left, right = found.groups()
    apart = is_word(left) and is_word(right) and not is_word(left + right)
    return f"{left}— {right}" if apart else found[0]


def _elastic(token: str) -> int:
    """The syllables in the short form of a word that can be sung with one more, else 0."""
    word = bare(token).lower()
    return 1 if _ONE_OR_TWO.fullmatch(word) else 2 if _TWO_OR_THREE.fullmatch(word) else 0


@lru_cache(maxsize=4096)
def _split(token: str, language: Language | None) -> list[str]:
    if elided := _ELISION.split(token, maxsplit=1)[1:]:
        head = token[: -len(elided[0]) - 1]
        if is_sung(head) and is_sung(elided[0]) and len(token) <= LONGEST_WORD:
            left, right = _split(head, language), _split(elided[0], language)
            return [*left[:-1], f"{left[-1]} {right[0]}", *right[1:]]
        return [token]
    word = bare(token)
    try:
        if word.startswith("["):
            return [token, *[NEXT_SYLLABLE] * (len(syllables_of(word, language)) - 1)]
        short = len(word) <= 1 or len(word) > LONGEST_WORD
        pieces = [word] if short else list(spell_syllables(word, language))
    except LyricError:
        return [token]  # singing it will say what is wrong; hyphens still place it
    if "".join(pieces) != word or not all(map(is_sung, pieces)):
        return [token, *[NEXT_SYLLABLE] * (len(pieces) - 1)]
    before, _, after = token.partition(word)
    pieces[0] = before + pieces[0]
    return [*(piece + "-" for piece in pieces[:-1]), pieces[-1] + after]
