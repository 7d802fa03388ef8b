"""The syllables that start on each note of a line."""

from dataclasses import dataclass, field

from descant.errors import DescantError
from descant.lyrics import Language, Lexicon, LyricError, Syllable, Word, pronounce
from descant.score.model import Line, Note, Score
from descant.score.read import place_of
from descant.score.words import bare, split_pieces


@dataclass
class _Sung:
    """A word, and its pieces with the notes that they start on."""

    text: str
    pieces: list[str] = field(default_factory=list)
    notes: list[int] = field(default_factory=list)


def pronounce_line(
    score: Score, line: Line, language: Language | None = None, lexicon: Lexicon | None = None
) -> list[tuple[Syllable, ...]]:
    """For each note the syllables that start on it: none in a melisma, several in an elision."""
    words = _gather(line)
    try:
        spoken = pronounce([Word(w.text, tuple(w.pieces)) for w in words], language, lexicon)
    except LyricError as error:
        note = line.notes[words[error.index].notes[0]]
        raise DescantError(f"{place_of(score, note)}: {error}") from error
    syllables: list[tuple[Syllable, ...]] = [()] * len(line.notes)
    for word, pieces in zip(words, spoken, strict=True):
        for index, piece in zip(word.notes, pieces, strict=True):
            syllables[index] += tuple(piece)
    return syllables


def _gather(line: Line) -> list[_Sung]:
    words: list[_Sung] = []
    for index, note in enumerate(line.notes):
        for number, (piece, text) in enumerate(_pieces(note)):
            if number or note.starts_word or not words or words[-1].text != text:
                words.append(_Sung(text))
            words[-1].pieces.append(piece)
            words[-1].notes.append(index)
    return words


def _pieces(note: Note) -> list[tuple[str, str]]:
    """A note's share of each word that it sings, with the word."""
    if not note.lyric:
        return []
    pieces = [bare(piece) for piece in split_pieces(note.lyric)]
    words = split_pieces(note.word or "") or pieces
    shares = []
    for number, word in enumerate(words):
        spare = len(pieces) - (len(words) - number)  # an elision may also be inside a word
        size = 1
        while size <= spare and "".join(pieces[: size + 1]) in word:
            size += 1
        size = len(pieces) if number == len(words) - 1 else size
        shares.append(("".join(pieces[:size]) or word, word))
        del pieces[:size]
    return shares
