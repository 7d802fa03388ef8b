"""Text to words, and words to the tokens that each language reads."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

from descant.errors import DescantError

HAN = "〇\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
MAX_WORD_LENGTH = 100

_ARPABET = (
    "(?:(?:a[aehowxy]|e[hry]|i[hy]|o[wy]|u[hw])[012]?|[cdhjstz]h|dx|ng|[bdfgklmnprstvwyz])"
    r"(?![^\s\]])"
)
_BRACKET = rf"\[\s*(?:{_ARPABET}\s*)+\]"
_LETTER = rf"[^\W_{HAN}]"
# Inside a word: an apostrophe, a hyphen, a number's comma or point, or pinyin's "u:" for ü.
_JOINT = r"['-]{1,2}|(?<=\d)[.,](?=\d)|(?<=[ln]u):(?=e?[1-5])"
_TOKEN = re.compile(
    rf"(?P<word>{_BRACKET}|[{HAN}&]|(?:'|[$£€](?=\d))?{_LETTER}+(?:(?:{_JOINT}){_LETTER}+)*"
    rf"(?:'|(?<=\d)%|{_BRACKET})?)"
    r"|\[[^\[\]\n]*\]|<\d+:[\d.:]+>"  # a heading or an LRC time
)
_DIRECTION = re.compile(
    r"^[ \t]*(?:\d{1,2}[.)](?=[ \t]*[^\d\s])|(?:verse|chorus|refrain|bridge|intro|outro)"
    r"(?: ?\d{1,2})?:)|\((?:x ?\d|\d ?x)\)",
    re.IGNORECASE | re.MULTILINE,
)
_PLAIN = str.maketrans(
    dict.fromkeys("’‘ʼʻ`´′‛", "'")
    | dict.fromkeys("‐‑", "-")
    | dict.fromkeys("\u00ad\u200b\u200c\u200d\u2060\ufeff™")
    | {"【": "[", "】": "]"}
)
_LIGATURES = str.maketrans(
    {"æ": "ae", "œ": "oe", "ß": "ss", "ø": "o", "ð": "th", "þ": "th", "ł": "l", "đ": "d", "ı": "i"}
)


@dataclass(frozen=True)
class Word:
    """A word and its written syllables, one for each note; none for free text."""

    text: str
    pieces: tuple[str, ...] = ()


class LyricError(DescantError):
    """A word that can't be sung. `index` is its position in the line."""

    def __init__(self, message: str, index: int = 0) -> None:
        super().__init__(message)
        self.index = index


@dataclass(frozen=True)
class Token:
    """One thing to pronounce. A `Word` holds several in an elision or in Chinese."""

    written: str
    index: int = 0  # of its word
    pause: bool = False  # punctuation follows
    # Its letters on each of its notes: empty strings where they aren't spelled out, and no
    # strings where it keeps its natural syllable count.
    pieces: tuple[str, ...] = ()
    first_piece: int = 0

    @property
    def text(self) -> str:
        return self.written.lower()

    def refuse(self, reason: str) -> LyricError:
        return LyricError(f'can\'t sing "{self.written[:40]}": {reason}', self.index)


def tidy(text: str) -> str:
    """One form for the many ways to type an apostrophe, a wide letter or an accent."""
    return unicodedata.normalize("NFKC", text.translate(_PLAIN))


def fold(text: str) -> str:
    """Lower case without accents or ligatures."""
    parts = unicodedata.normalize("NFD", tidy(text).lower()).translate(_LIGATURES)
    return re.sub("[\u0300-\u036f]", "", parts)


def letters(text: str) -> str:
    """The folded letters and digits, by which syllables are matched with notes."""
    return re.sub(r"[^\w&]|_", "", fold(text))


def is_han(text: str) -> bool:
    return bool(re.match(f"[{HAN}]", text))


def _scan(text: str) -> Iterator[tuple[str, bool]]:
    text = tidy(text)
    for match in _TOKEN.finditer(text):
        if word := match["word"]:
            yield word, text[match.end() : match.end() + 1] in set(",.;:!?。、—")


def split_words(text: str) -> list[str]:
    """The words of pasted lyrics, without punctuation, headings, verse labels or time tags."""
    return [word for word, _ in _scan(_DIRECTION.sub(" ", tidy(text)))]


def tokenize(words: Sequence[Word]) -> list[Token]:
    return [token for index, word in enumerate(words) for token in _tokens(word, index)]


def _tokens(word: Word, index: int) -> Iterator[Token]:
    found = list(_scan(word.text))
    spellings = [letters(written) for written, _ in found]
    pieces = [letters("".join(written for written, _ in _scan(piece))) for piece in word.pieces]
    spelled = all(pieces) and "".join(pieces) == "".join(spellings)
    owners = [at for at, piece in enumerate(pieces) for _ in piece]
    starts = accumulate(map(len, spellings), initial=0)
    for (written, pause), spelling, start in zip(found, spellings, starts, strict=False):
        if spelled and spelling:
            own = owners[start : start + len(spelling)]
            shares = dict.fromkeys(own, "")
            for owner, letter in zip(own, spelling, strict=True):
                shares[owner] += letter
            token = Token(written, index, pause, tuple(shares.values()), own[0])
        else:
            token = Token(written, index, pause, ("",) * len(pieces) if len(found) == 1 else ())
        if len(written.partition("[")[0]) > MAX_WORD_LENGTH:
            raise token.refuse(f"it has over {MAX_WORD_LENGTH} letters; put spaces between words")
        yield token
