"""A printed sheet to the score as it is performed."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction

from descant.score import limits
from descant.score.divisi import SLACK
from descant.score.dynamics import Loudness
from descant.score.model import Bar, Instrument, Line, Note, Score
from descant.score.sheet import Chord, Head, Part, Sheet, Syllables
from descant.score.singers import Singer, find_singers
from descant.score.tempo import tempo_map
from descant.score.underlay import Underlay, lay_out
from descant.score.verses import Passage, Stanza, plan_verses
from descant.score.words import continues, set_words

WORDLESS_RUN = 4  # unmarked notes after a word, from which a choir may be reading another's words


def perform(sheet: Sheet, verses: Sequence[str] | None = None, rubato: bool = False) -> Score:
    singers, played = find_singers(sheet)
    stanzas, passages = plan_verses(sheet, singers, verses)
    performance = _Performance(sheet, passages)
    performance.check_size(singers, played)
    lines = []
    lead = Loudness(singers[0].part.directions if singers else [])
    for number, singer in enumerate(singers):
        loudness = Loudness(singer.part.directions)
        if singer.choir and not loudness.marked:  # a close score prints its dynamics once
            loudness = lead
        lines.append(performance.sing(singer, number, stanzas[number], loudness))
    bars = [
        Bar(measure.name, measure.onset + passage.shift, measure.length, measure.beat)
        for passage in passages
        for measure in sheet.measures[passage.bars.start : passage.bars.stop]
    ]
    return Score(
        lines=tuple(line for line in lines if line.notes),
        tempo=tempo_map(sheet, passages, rubato),
        bars=tuple(bars),
        instruments=tuple(map(performance.play, played)),
        title=sheet.title,
        source=sheet.source,
        notices=tuple(dict.fromkeys(sheet.notices)),
    )


class _Performance:
    def __init__(self, sheet: Sheet, passages: list[Passage]) -> None:
        self.sheet = sheet
        self.passages = passages
        self.barlines = [measure.onset for measure in sheet.measures]
        self._rough = list(map(float, self.barlines))  # far quicker to search than fractions

    def check_size(self, singers: list[Singer], played: list[Part]) -> None:
        sizes = [0] * len(self.barlines)
        for chords in [*(s.notes + s.alternatives for s in singers), *(p.chords for p in played)]:
            for chord in chords:
                sizes[self._bar(chord)] += len(chord.heads)
        count = sum(sizes[bar] for passage in self.passages for bar in passage.bars)
        limits.check_count(count, limits.MAX_NOTES, "notes with its repeats", self.sheet.source)

    def sing(self, singer: Singer, number: int, stanzas: list[Stanza], loudness: Loudness) -> Line:
        notes: list[Note] = []
        written: list[Syllables | None] = []
        unsure: list[bool] = []  # whether a note may be waiting for another line's words
        last: Chord | None = None
        for chord, syllables, passage, first in self._sung(number, stanzas):
            head = chord.heads[0]
            note = self._note(chord, head, passage.shift, loudness)
            if notes and note.onset <= notes[-1].onset:
                continue
            joined = bool(notes) and notes[-1].end + SLACK >= note.onset
            leapt = first and not passage.follows
            if last and joined and not syllables and _tied(last.heads[0], head, leapt):
                notes[-1] = _join(notes[-1], note)
            else:
                if joined and notes[-1].end != note.onset:
                    notes[-1] = replace(notes[-1], length=note.onset - notes[-1].onset)
                adrift = not joined or (first and passage.returns)
                free = last is None or adrift or (unsure[-1] or _lets_go(last, written[-1]))
                unsure.append(singer.choir and not syllables and not chord.lyrics and free)
                notes.append(note)
                written.append(syllables)
            last = chord
        return Line(singer.name, _forget_words(set_words(notes, written), unsure))

    def _sung(
        self, number: int, stanzas: list[Stanza]
    ) -> Iterator[tuple[Chord, Syllables | None, Passage, bool]]:
        laid: dict[tuple[int, str | None], Underlay] = {}
        end, resting = Fraction(-1), False
        for passage in self.passages:
            key = passage.section, passage.verses[number]
            if key not in laid:
                laid[key] = lay_out(stanzas[passage.section], key[1], self.barlines)
            for index, (chord, syllables) in enumerate(laid[key]):
                # An upbeat that only another verse has a word for is a rest in this one.
                onset = chord.onset + passage.shift
                if onset > end + SLACK or (index == 0 and passage.returns):
                    resting = bool(chord.lyrics) and not chord.heads[0].tie_stop
                resting &= not syllables
                end = onset + chord.length
                if not resting:
                    yield chord, syllables, passage, index == 0

    def play(self, part: Part) -> Instrument:
        chords = sorted(part.chords, key=lambda chord: float(chord.onset))
        bars = list(map(self._bar, chords))
        loudness = Loudness(part.directions)
        notes: list[Note] = []
        ties: dict[int, int] = {}  # by pitch, the note whose tie is open
        for passage in self.passages:
            first, last = (
                bisect_left(bars, bar) for bar in (passage.bars.start, passage.bars.stop)
            )
            for chord in chords[first:last]:
                for head in chord.heads:
                    if head.silent or not 0 <= head.pitch < 128:
                        continue
                    note = self._note(chord, head, passage.shift, loudness)
                    index = ties.pop(head.pitch, None) if head.tie_stop else None
                    if index is not None and abs(notes[index].end - note.onset) <= SLACK:
                        notes[index] = _join(notes[index], note)
                    else:
                        index = len(notes)
                        notes.append(note)
                    if head.tie_start:
                        ties[head.pitch] = index
        return Instrument(part.name, tuple(notes), part.program or 0, part.drums)

    def _bar(self, chord: Chord) -> int:
        return max(0, bisect_right(self._rough, float(chord.onset)) - 1)

    def _note(self, chord: Chord, head: Head, shift: Fraction, loudness: Loudness) -> Note:
        accented = loudness.accents and chord.onset in loudness.accents
        return Note(
            onset=chord.onset + shift if shift else chord.onset,
            length=chord.length,
            pitch=head.pitch,
            bar=self.sheet.measures[self._bar(chord)].name,
            dynamics=loudness.over(chord.onset, chord.end),
            marks=chord.marks | {"accent"} if accented else chord.marks,
        )


def _tied(before: Head, head: Head, leapt: bool) -> bool:
    # A tie into a second ending, or back over a repeat, is printed at one end only.
    ends = before.tie_start + head.tie_stop
    return before.pitch == head.pitch and ends >= (1 if leapt else 2)


def _join(first: Note, second: Note) -> Note:
    return replace(
        first,
        length=second.end - first.onset,
        dynamics=(first.dynamics[0], second.dynamics[1]),
        marks=first.marks & {"accent", "tenuto", "fermata"} | second.marks - {"accent"},
    )


def _lets_go(chord: Chord, syllables: Syllables | None) -> bool:
    """Whether a note ends a word with no sign of a melisma."""
    marked = chord.extended or "slur" in chord.marks
    return bool(syllables) and not marked and not continues((syllables or ())[-1])


def _forget_words(notes: tuple[Note, ...], unsure: list[bool]) -> tuple[Note, ...]:
    """Take the held word off long unmarked runs, which leaves them free to borrow."""
    result = list(notes)
    start = 0
    for index, flag in enumerate([*unsure, False]):
        if not flag:
            if index - start >= WORDLESS_RUN:
                result[start:index] = [replace(note, word=None) for note in notes[start:index]]
            start = index + 1
    return tuple(result)
