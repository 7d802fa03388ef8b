"""Syllables as they stand under the notes, joined into the words that get pronounced."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from descant.score.model import Note

HYPHENS = "-\u00ad\u2010\u2011"
LONGEST_WORD = 12  # syllables; bounds the search among doubtful joins

_VERSE_LABEL = re.compile(
    r"^(?:(?:verse|vs?\.?)\s*\d+\s*[.:)]*|(?:\(?\d{1,2}\s*[.:)、][.,&\-–\s]*)+(?!\d)"
    r"|\d{1,2}\s+(?=\D)|(?:chorus|refrain)\s*:)\s*",
    re.IGNORECASE,
)
_PHONEMES = r"\[[a-z0-2 ]+\]"
_HEADING = re.compile(r"\[(?:chorus|refrain|verse|bridge|intro|outro|coda)[^\]]*\]", re.IGNORECASE)
_PIECE = re.compile(rf"(?:{_PHONEMES}|[^\s‿⁀͜_~])+")
_INVISIBLE = re.compile("[\u200b-\u200f\u2060\ufeff\x00-\x08\x0e-\x1f\x7f\ue000-\uf8ff]")
_HAN = re.compile("[\u3007\u3400-\u9fff\uf900-\ufaff\U00020000-\U000323af]")
_OPEN_END = re.compile(rf"\w[{HYPHENS}]\s*$")
_CORE = re.compile(rf"{_PHONEMES}|['’]?\w(?:.*\w)?['’]?")


@dataclass(frozen=True)
class Written:
    """One text under a note, as typed."""

    text: str
    syllabic: str | None = None  # single, begin, middle or end, where the format has them


@dataclass
class _Piece:
    """A syllable, and what its marks say about its neighbours."""

    text: str
    note: int
    marked_from: bool  # that it goes on from the syllable before
    marked_to: bool
    hyphen_from: bool
    hyphen_to: bool


def set_words(
    notes: Sequence[Note], written: Sequence[Sequence[Written] | Written | str | None]
) -> tuple[Note, ...]:
    """Give each note of one line its lyric, word and starts_word.

    `written` has an entry for each note: a text, several texts for an elision, or None. A typed
    hyphen joins a syllable to its neighbour, spaces inside a text make an elision, and a text
    without letters is a melisma.
    """
    pieces: list[_Piece] = []
    for index, entry in enumerate(written):
        texts = [Written(entry)] if isinstance(entry, str) else entry or []
        for text in [texts] if isinstance(texts, Written) else texts:
            _add_pieces(pieces, text, index)

    lyrics: list[list[str]] = [[] for _ in notes]
    words: list[list[str]] = [[] for _ in notes]
    starts = [False] * len(notes)
    for group in _group(pieces):
        word = _spell(group)
        starts[group[0].note] |= not lyrics[group[0].note]
        for piece in group:
            lyrics[piece.note].append(piece.text)
        for index in {piece.note for piece in group}:
            words[index].append(word)

    result = []
    held = None
    for note, lyric, whole, start in zip(notes, lyrics, words, starts, strict=True):
        shown = " ".join(whole) or held
        result.append(replace(note, lyric=" ".join(lyric) or None, word=shown, starts_word=start))
        held = whole[-1] if whole else held
    return tuple(result)


def is_sung(text: str) -> bool:
    """Whether a text holds a syllable, and not just a label, punctuation or an extension line."""
    return any(character.isalnum() for character in _clean(text))


def has_verse_label(text: str) -> bool:
    return bool(_VERSE_LABEL.match(text.strip()))


def continues(written: Written) -> bool:
    """Whether a syllable's marks say that its word goes on."""
    return written.syllabic in ("begin", "middle") or bool(_OPEN_END.search(written.text))


def is_continued(written: Written) -> bool:
    """Whether a syllable's marks say that its word has begun before it."""
    return written.syllabic in ("middle", "end")


def split_pieces(text: str) -> list[str]:
    """The texts that share a note. Phonemes in brackets stay together."""
    return _PIECE.findall(text)


def bare(text: str) -> str:
    """A text without the punctuation around it. Apostrophes stay, as in 'tis and lovin'."""
    core = _CORE.search(text)
    return core.group() if core else text


def _clean(text: str) -> str:
    text = _INVISIBLE.sub(" ", unicodedata.normalize("NFC", text)).strip()
    return _VERSE_LABEL.sub("", _HEADING.sub("", text).strip())


def _add_pieces(pieces: list[_Piece], written: Written, note: int) -> None:
    first = len(pieces)
    opening = ""  # a quotation mark or hyphen that stands apart from its syllable
    for text in split_pieces(_clean(written.text)):
        if any(character.isalnum() for character in text):
            text, opening = opening + text, ""
            # Two hyphens are a dash, which parts words.
            before = text[0] in HYPHENS and not text.startswith("--")
            after = text[-1] in HYPHENS and not text.endswith("--")
            pieces.append(_Piece(text.strip(HYPHENS), note, False, False, before, after))
        elif not pieces or pieces[-1].note != note:
            opening += text
        elif text in HYPHENS:
            pieces[-1].marked_to = True
        else:
            pieces[-1].text += text.strip(HYPHENS)
    if len(pieces) > first:
        pieces[first].marked_from |= written.syllabic in ("middle", "end")
        pieces[-1].marked_to |= written.syllabic in ("begin", "middle")


def _joins(left: _Piece, right: _Piece) -> bool | None:
    """Whether two neighbours are of one word, or None where their marks disagree."""
    if _HAN.search(left.text) or _HAN.search(right.text):
        return False
    if left.hyphen_to or right.hyphen_from:
        return True
    return left.marked_to if left.marked_to == right.marked_from else None


def _spell(pieces: Sequence[_Piece]) -> str:
    return "".join(bare(piece.text) for piece in pieces)


def _group(pieces: list[_Piece]) -> list[list[_Piece]]:
    runs = [[[piece]] for piece in pieces[:1]]  # runs of stems with doubtful joins between them
    for left, right in pairwise(pieces):
        joins = _joins(left, right)
        if joins:
            runs[-1][-1].append(right)
        elif joins is None:
            runs[-1].append([right])
        else:
            runs.append([[right]])
    return [word for run in runs for word in (run if len(run) == 1 else _settle(run))]


def _settle(stems: list[list[_Piece]]) -> list[list[_Piece]]:
    """Join stems so that the fewest letters stand outside the dictionary."""
    from descant.lyrics import is_word

    costs: list[tuple[int, int, int]] = [(0, 0, 0)]  # unknown letters, known words, overruled marks
    starts = [0]
    for end in range(1, len(stems) + 1):
        options = []
        for start in range(max(0, end - LONGEST_WORD), end):
            word = "".join(_spell(stem) for stem in stems[start:end])
            known = is_word(word)
            # The mark on the left is the one that prints a hyphen, so it was proof-read.
            overruled = sum(not stem[-1].marked_to for stem in stems[start : end - 1])
            overruled += stems[end - 1][-1].marked_to
            letters, count, marks = costs[start]
            cost = (letters + (0 if known else len(word)), count + known, marks + overruled)
            options.append((cost, start))
        cost, start = min(options)
        costs.append(cost)
        starts.append(start)

    words = []
    end = len(stems)
    while end:
        words.append([piece for stem in stems[starts[end] : end] for piece in stem])
        end = starts[end]
    return words[::-1]
