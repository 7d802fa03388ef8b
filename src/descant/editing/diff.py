"""What differs between two lyrics, compared as they are sung."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby

from rapidfuzz.distance import Levenshtein

from descant.analysis.alignment import Lyric
from descant.errors import DescantError
from descant.lyrics import Language, Lexicon, LyricError, Word, pronounce, split_words
from descant.lyrics.words import HAN, fold

MAX_WORDS = 3000
MAX_CHARACTERS = 100_000
_LONGEST_RUN = 40  # words that one word can stand for, as a number or a line of phonemes does
_BREAK = re.compile(rf"\n|[,;!?，；！？。、](?!\d)|(?<=[{HAN}])\s(?=[{HAN}])")


@dataclass(frozen=True)
class Change:
    """The old words from `first` up to `last` give way to `words`. Either side may be empty."""

    first: int
    last: int
    words: tuple[Lyric, ...]
    trails: bool = False  # an insertion that ends the line before it, and doesn't start the next


def read_lyrics(
    text: str, name: str, language: Language | None = None, lexicon: Lexicon | None = None
) -> list[Lyric]:
    """The words of pasted lyrics with their phones. Messages call them `name`."""
    if len(text) > MAX_CHARACTERS or len(words := split_words(text)) > MAX_WORDS:
        raise DescantError(
            f"{name}: the limit is {MAX_WORDS:,} words or {MAX_CHARACTERS:,} characters; "
            "give only the lines that you need"
        )
    try:
        sung = pronounce([Word(word) for word in words], language, lexicon)
    except LyricError as error:
        raise DescantError(f"{name}: {error}") from error
    return [
        Lyric.of(word, [syllable for note in notes for syllable in note])
        for word, notes in zip(words, sung, strict=True)
    ]


def line_ends(text: str) -> set[int]:
    """How many words come before each line break or comma."""
    return set(accumulate(len(split_words(piece)) for piece in _BREAK.split(text)))


def _sound(word: Lyric) -> str:
    return "".join(f"{phone.name} " for phone in word.phones).replace("ax ", "ah ")


def _keys(old: Sequence[Lyric], new: Sequence[Lyric]) -> tuple[list[str], list[str]]:
    """Strings that are equal for words that are sung alike."""
    # One reading for each spelling: "the" is not edited because the word after it now is.
    sounds = {fold(word.text): _sound(word) for word in [*new[::-1], *old[::-1]]}
    # The take may not sing a word as the dictionary has it, so a respelling always counts.
    respelled = {fold(word.text) for word in new if word.text.find("[") > 0}
    sounds |= {text: text for text in respelled}
    return [sounds[fold(word.text)] for word in old], [sounds[fold(word.text)] for word in new]


def _shared_run(one: Sequence[str], other: Sequence[str]) -> tuple[int, int, int] | None:
    """A word of `one`, and the start and end of several words of `other` that sound like it."""
    places = {key: at for at, key in enumerate(one)}
    for start in range(len(other)):
        for end, joined in enumerate(accumulate(other[start : start + _LONGEST_RUN]), start + 1):
            if end > start + 1 and joined in places:
                return places[joined], start, end
    return None


def _differences(old: list[str], new: list[str]) -> Iterator[tuple[int, int, int, int]]:
    # Edit distance, where difflib's longest match would pair a line with its repeat elsewhere.
    pending = [(0, len(old), 0, len(new))]
    while pending:
        left, right, new_left, new_right = pending.pop()
        steps = Levenshtein.opcodes(old[left:right], new[new_left:new_right])
        for same, group in groupby(steps, key=lambda step: step.tag == "equal"):
            run = list(group)
            a, b = left + run[0].src_start, left + run[-1].src_end
            c, d = new_left + run[0].dest_start, new_left + run[-1].dest_end
            if same or "".join(old[a:b]) == "".join(new[c:d]):
                continue
            if found := _shared_run(old[a:b], new[c:d]):  # "21" and "twenty one"
                at, start, end = found
                pending += [(a, a + at, c, c + start), (a + at + 1, b, c + end, d)]
            elif found := _shared_run(new[c:d], old[a:b]):
                at, start, end = found
                pending += [(a, a + start, c, c + at), (a + end, b, c + at + 1, d)]
            else:
                yield a, b, c, d


def _redone(new: Sequence[Lyric], redo: Sequence[str]) -> Iterator[int]:
    texts = [fold(word.text) for word in new]
    for phrase in redo:
        run = [fold(word) for word in split_words(phrase)]
        starts = [at for at in range(len(texts)) if run and texts[at : at + len(run)] == run]
        if not starts:
            raise DescantError(
                f"the lyrics don't have {phrase[:40]!r} to sing again; spell it as they do"
            )
        yield from (start + offset for start in starts for offset in range(len(run)))


def compare(
    old: Sequence[Lyric],
    new: Sequence[Lyric],
    redo: Sequence[str] = (),
    ends: Sequence[int] | set[int] = (),
) -> list[Change]:
    """The changes in order. Words in `redo` count as changed; `ends` are the new `line_ends`."""
    old_keys, new_keys = _keys(old, new)
    for at in _redone(new, redo):
        new_keys[at] = "again"
    return [
        Change(a, b, tuple(new[c:d]), a == b and (a == len(old) or (d in ends and c not in ends)))
        for a, b, c, d in sorted(_differences(old_keys, new_keys))
    ]
