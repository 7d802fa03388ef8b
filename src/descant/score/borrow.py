"""Words for lines that have none, as in a hymnal that prints them once."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import groupby

from descant.score.model import Note, Score
from descant.score.words import split_pieces

GOOD_FIT = 0.7  # what a line with words of its own asks of a rhythm before it borrows more


def match_onsets(
    spans: Sequence[tuple[Fraction, Fraction]], onsets: Sequence[Fraction]
) -> Iterator[tuple[int, Fraction, Fraction, int | None]]:
    """Deal syllables, given by their onsets, to the notes that sound at the same time.

    Yields (note, onset, end, syllable). A note that lasts through several syllables is cut, as
    singers repeat it, and one that is left over gets None.
    """
    pending = 0
    for index, (onset, end) in enumerate(spans):
        # Of the syllables that have begun, only the latest can still be sung.
        while pending + 1 < len(onsets) and onsets[pending + 1] <= onset:
            pending += 1
        following = spans[index + 1][0] if index + 1 < len(spans) else None
        stop = bisect_left(onsets, end, pending)
        taken = list(range(pending, stop))
        next_is_free = following == end and (stop == len(onsets) or onsets[stop] > end)
        if taken and onsets[taken[-1]] > onset and next_is_free:
            nearer_next = end - onsets[taken[-1]] < onsets[taken[-1]] - onset
            if len(taken) > 1 or nearer_next:
                taken.pop()
        cuts = [onset, *(onsets[syllable] for syllable in taken[1:]), end]
        for piece, syllable in enumerate(taken):
            yield index, cuts[piece], cuts[piece + 1], syllable
        if not taken:
            yield index, onset, end, None
        pending += len(taken)


def borrow_words(score: Score) -> Score:
    """Give words to the notes that have no word, and leave out those that no line has one for."""
    donors = [(line, [note for note in line.notes if note.lyric]) for line in score.lines]
    lines, notices = [], list(score.notices)
    for line, own in donors:
        notes: list[Note] = []
        others = [(other, sung) for other, sung in donors if sung and other is not line]
        for wordless, group in groupby(line.notes, lambda note: not (note.lyric or note.word)):
            run = list(group)
            if wordless and others:
                fits = [(_during(sung, run, whole=bool(own)), other) for other, sung in others]
                sung, donor = max(fits, key=lambda pair: _fit(run, pair[0]))
                if not own or (len(sung) > 1 and _fit(run, sung) >= GOOD_FIT):
                    run = _lend(run, sung)
                    notices.append(f"{line.name} takes words from {donor.name}")
            notes += run
        first = next((index for index, note in enumerate(notes) if note.lyric), len(notes))
        if first:
            notices.append(
                f"{line.name} has notes before any word, from bar {notes[0].bar or '1'}; "
                "they are not sung"
            )
        if notes[first:]:
            lines.append(replace(line, notes=_hold_words(notes[first:])))
    return replace(score, lines=tuple(lines), notices=tuple(dict.fromkeys(notices)))


def _during(sung: list[Note], run: list[Note], whole: bool) -> list[Note]:
    """The syllables that sound while a run does; with `whole`, only those of whole words."""
    first = bisect_left(sung, run[0].onset, key=lambda note: note.onset)
    last = bisect_left(sung, run[-1].end, key=lambda note: note.onset)
    if first and not whole and sung[first - 1].end > run[0].onset:
        first -= 1
    while whole and first < last and not sung[first].starts_word:
        first += 1
    while whole and first < last < len(sung) and not sung[last].starts_word:
        last -= 1
    return sung[first:last]


def _fit(run: list[Note], sung: list[Note]) -> float:
    shared = {note.onset for note in run} & {note.onset for note in sung}
    return 2 * len(shared) / (len(run) + len(sung))


def _lend(run: list[Note], sung: list[Note]) -> list[Note]:
    notes = []
    spans = [(note.onset, note.end) for note in run]
    for index, onset, end, source in match_onsets(spans, [note.onset for note in sung]):
        note = replace(run[index], onset=onset, length=end - onset)
        if end < run[index].end:
            note = replace(note, marks=note.marks & {"accent"})
        if source is not None:
            lent = sung[source]
            note = replace(note, lyric=lent.lyric, word=lent.word, starts_word=lent.starts_word)
        notes.append(note)
    return notes


def _hold_words(notes: list[Note]) -> tuple[Note, ...]:
    held = None
    for index, note in enumerate(notes):
        if note.word:
            held = note.word
        elif held and not note.lyric:
            notes[index] = replace(note, word=split_pieces(held)[-1], starts_word=False)
    return tuple(notes)
