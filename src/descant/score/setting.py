"""New words on a score's notes."""

import re
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import accumulate, pairwise

from descant.errors import DescantError
from descant.lyrics import Language
from descant.score.arrange import repeat
from descant.score.borrow import borrow_words
from descant.score.limits import MAX_NOTES, MAX_VERSES, check_count
from descant.score.model import Note, Score
from descant.score.piano_roll import sing_signs
from descant.score.typed_lyrics import language_of, readings, syllables, tokens
from descant.score.values import quoted
from descant.score.words import is_sung

PHRASE_REST = Fraction(1, 2)  # quarter notes; a shorter gap is only articulation

Texts = list[str | None]


def set_lyrics(score: Score, text: str, language: Language | None = None) -> Score:
    """Set `text` to every line. Several verses, parted by empty lines, repeat the music."""
    check_count(len(tokens(text)), MAX_NOTES, "syllables", "--lyrics")
    language = language or language_of(text)
    if not any(map(is_sung, tokens(text))):
        raise DescantError("--lyrics has no words in it; type the words or name a text file")
    fitted = [fit(line.notes, text, language) for line in score.lines]
    verses = [
        verse for verse in re.split(r"\n[ \t\r]*\n", text) if any(map(is_sung, tokens(verse)))
    ]
    if not any(fitted) and 1 < len(verses) <= MAX_VERSES:
        by_verse = [[fit(line.notes, verse, language) for verse in verses] for line in score.lines]
        fitted = [
            [text for texts in line for text in texts or ()] if all(line) else None
            for line in by_verse
        ]
        if any(fitted):
            score = repeat(score, len(verses))
    if not any(fitted):
        line = score.lines[0]
        raise out_of_step(line.notes, text, language, f"{score.source}, {line.name}")

    lines = tuple(
        replace(line, notes=sing_signs(line.notes, texts or [None] * len(line.notes)))
        for line, texts in zip(score.lines, fitted, strict=True)
    )
    return borrow_words(replace(score, lines=lines))


def vocalise(score: Score, syllable: str) -> Score:
    """Sing one syllable wherever the score has a syllable, or on every note if it has none."""
    found = syllables(syllable)
    if len(found) != 1 or not is_sung(found[0] or ""):
        raise DescantError(
            f"--vocalise takes one syllable, such as la or ah, not {quoted(syllable)}"
        )
    text = str(found[0]).rstrip("-")
    lines = []
    for line in score.lines:
        starts = _worded(line.notes) or _unslurred(line.notes)
        # A hold can't cross a rest, and notes before the first word need the syllable too.
        first = starts.index(True) if line.notes else 0
        texts = [
            text if start or at < first or _rest_before(line.notes, at) else None
            for at, start in enumerate(starts)
        ]
        lines.append(replace(line, notes=sing_signs(line.notes, texts)))
    return replace(score, lines=tuple(lines))


def fit(notes: Sequence[Note], text: str, language: Language | None) -> Texts | None:
    """A text for each note, if the words come out even.

    They may take every note, or keep the melismas that the old words or the slurs show.
    """
    for texts in readings(text, language):
        for starts in _slots(notes):
            if sum(starts) == len(texts):
                supply = iter(texts)
                return [next(supply) if start else None for start in starts]
    return None


def out_of_step(
    notes: Sequence[Note], text: str, language: Language | None, place: str
) -> DescantError:
    texts = syllables(text, language)
    starts = min(_slots(notes), key=lambda starts: abs(sum(starts) - len(texts)))
    slots = [at for at, start in enumerate(starts) if start]
    shown = [quoted((text or "_").rstrip("-")) for text in texts]
    if len(texts) > len(slots):
        fault = f"the notes run out in bar {notes[-1].bar} before {shown[len(slots)]}"
        cure = "cut words, or join two syllables with ~"
    else:
        sung = [name for name, text in zip(shown, texts, strict=True) if text]
        after = f" after {sung[-1]}" if sung else ""
        fault = f"the words run out in bar {notes[slots[len(texts)]].bar}{after}"
        cure = "add words, or _ to hold a syllable for another note"

    # Rests belong at the ends of lines, so the first that isn't shows where the slip begins.
    rows = [row for row in text.splitlines() if row.strip()]
    ends = set(accumulate(len(syllables(row, language)) for row in rows))
    for count, (_, slot) in enumerate(pairwise(slots[: len(texts)]), 1):
        last = texts[count - 1]
        mid_line = last and len(rows) > 1 and last[-1].isalnum() and count not in ends
        if (mid_line or (last and last.endswith("-"))) and _rest_before(notes, slot):
            fault += (
                f", and the rest in bar {notes[slot - 1].bar} already falls between "
                f"{shown[count - 1]} and {shown[count]}"
            )
            break
    counts = f"{_counted(len(texts), 'syllable')} for {_counted(len(slots), 'note')}"
    return DescantError(f"{place}: {counts}: {fault}; {cure}")


def _counted(count: int, thing: str) -> str:
    return f"{count} {thing}{'' if count == 1 else 's'}"


def _slots(notes: Sequence[Note]) -> list[list[bool]]:
    """The ways to choose which notes start a syllable."""
    return [way for way in ([True] * len(notes), _worded(notes), _unslurred(notes)) if way]


def _worded(notes: Sequence[Note]) -> list[bool]:
    starts = [note.lyric is not None for note in notes]
    return starts if any(starts) else []


def _unslurred(notes: Sequence[Note]) -> list[bool]:
    return [at == 0 or "slur" not in notes[at - 1].marks for at in range(len(notes))]


def _rest_before(notes: Sequence[Note], at: int) -> bool:
    return at > 0 and notes[at].onset - notes[at - 1].end >= PHRASE_REST
