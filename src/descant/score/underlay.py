"""The notes and syllables that one verse makes of a stanza."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import groupby

from descant.score.divisi import SLACK, Cover
from descant.score.sheet import Chord, Syllables
from descant.score.verses import ALTERNATIVE, Stanza
from descant.score.words import bare, continues, is_continued

LONG_PASSAGE = 4  # syllables; no verse holds one vowel through this many of another's, unmarked
LONGEST_UPBEAT = 2  # quarter notes

Underlay = list[tuple[Chord, Syllables | None]]


def lay_out(stanza: Stanza, verse: str | None, barlines: Sequence[Fraction]) -> Underlay:
    """A stanza's notes in order, each with the syllables that the verse has on it."""
    if verse is None:
        return [(chord, None) for chord in stanza.notes]
    chords = stanza.notes + [chord for chord in stanza.alternatives if chord.lyrics]
    chords.sort(key=lambda chord: chord.onset)
    bars = [bisect_left(barlines, chord.onset + SLACK) for chord in chords]
    others = [other for other in stanza.verses if other != verse]
    sparse = stanza.counts[verse] < ALTERNATIVE * max(stanza.counts.values())
    translation = verse in stanza.counts and verse not in stanza.verses
    filler = _Filler(chords, bars, [] if translation else stanza.loose, sparse)
    filler.fill(range(len(chords)), verse, [] if translation else others)
    return (
        _take_alternatives(stanza, filler.sung)
        if stanza.alternatives
        else [(chord, filler.sung.get(chord)) for chord in stanza.notes]
    )


@dataclass
class _Filler:
    """Tells a verse's melismas from the passages whose words are printed once for all verses."""

    chords: list[Chord]
    bars: list[int]
    loose: list[str]
    sparse: bool

    def __post_init__(self) -> None:
        self.sung: dict[Chord, Syllables] = {}

    def fill(self, span: range, verse: str, others: list[str]) -> None:
        def own(index: int) -> Syllables | None:
            lyrics = self.chords[index].lyrics
            return next((lyrics[name] for name in (verse, *self.loose) if name in lyrics), None)

        for has_words, group in groupby(span, lambda index: own(index) is not None):
            gap = list(group)
            if has_words:
                self.sung.update({self.chords[index]: own(index) or () for index in gap})
                continue
            counts = Counter(v for i in gap for v in self.chords[i].lyrics if v in others)
            if counts:
                other = max(others, key=lambda name: counts[name])
                shared = self._shared(range(gap[0], gap[-1] + 1), verse, other)
                self.fill(shared, other, [name for name in others if name != other])

    def _shared(self, gap: range, verse: str, other: str) -> range:
        """The part of a gap in `verse` that takes the words of `other`."""
        syllables = [index for index in gap if other in self.chords[index].lyrics]
        held = self.chords[gap.start - 1] if gap.start else None
        if drawn := [index for index in gap if verse in self.chords[index].extended]:
            syllables, held = [index for index in syllables if index > drawn[-1]], None
        if held and verse in held.lyrics and continues(held.lyrics[verse][-1]):
            same = other in held.lyrics and _text(held.lyrics[other]) == _text(held.lyrics[verse])
            if same and (gap.stop == len(self.chords) or len(syllables) >= LONG_PASSAGE):
                return gap  # the verses come together in the middle of a word
            after = self.chords[gap.stop].lyrics.get(verse) if gap.stop < len(self.chords) else None
            if len(syllables) < 2 * LONG_PASSAGE or (after and is_continued(after[0])):
                return range(0)  # the gap is inside a word
        if held and verse in held.lyrics:
            syllables = self._after_melisma(gap, syllables, verse, other)

        # Only whole words are taken.
        while syllables and is_continued(self.chords[syllables[0]].lyrics[other][0]):
            syllables.pop(0)
        stop = gap.stop
        while (
            syllables
            and gap.stop < len(self.chords)
            and continues(self.chords[syllables[-1]].lyrics[other][-1])
        ):
            stop = syllables.pop()
        if not syllables:
            return range(0)

        shared = range(syllables[0], stop)
        if self.sparse or len(syllables) >= LONG_PASSAGE:
            return shared
        at_end = stop == len(self.chords)
        edges = {self.bars[i] for i in (gap.start - 1, gap.stop) if 0 <= i < len(self.bars)}
        own_bars = sum(self.bars[index] not in edges for index in syllables)
        # After a rest there is nothing to hold, so these are shared unless they are an upbeat.
        afresh = not (shared.start and self._joined(shared.start))
        length = self.chords[stop - 1].end - self.chords[shared.start].onset
        upbeat = not at_end and self._joined(stop) and not (own_bars and length >= LONGEST_UPBEAT)
        enough = not upbeat if afresh else own_bars >= (1 if at_end else 2)
        return shared if enough else range(0)

    def _after_melisma(self, gap: range, syllables: list[int], verse: str, other: str) -> list[int]:
        """Those of the other verse's syllables that come after this verse's last one has ended."""
        held = self.chords[gap.start - 1]
        end = gap.start
        while end < gap.stop and self._joined(end) and self._bound(self.chords[end - 1]):
            end += 1
        drawn = verse in held.extended and other not in held.extended and gap.start in syllables
        texts = [_text(held.lyrics[name]) for name in (verse, other) if name in held.lyrics]
        in_step = texts[1:] == texts[:1] or self.sparse
        bar = self.bars[gap.start if drawn else gap.start - 1]
        rest_of_bar = [index for index in syllables if self.bars[index] == bar]
        if drawn or (not in_step and len(rest_of_bar) < LONG_PASSAGE - 1):
            # With nothing to say where, a shared passage starts with a phrase or with a bar.
            while end < gap.stop and self.bars[end] == bar and self._joined(end):
                if not (drawn and end == gap.start) and self._opens_phrase(end, other):
                    break
                end += 1
        return [index for index in syllables if index >= end]

    def _joined(self, index: int) -> bool:
        return self.chords[index].onset <= self.chords[index - 1].end + SLACK

    def _bound(self, chord: Chord) -> bool:
        return "slur" in chord.marks or chord.heads[0].tie_start

    def _opens_phrase(self, index: int, verse: str) -> bool:
        syllables = self.chords[index].lyrics.get(verse)
        before = self.chords[index - 1].lyrics.get(verse)
        if not syllables:
            return False
        punctuated = bool(before and before[-1].text.rstrip()[-1:] in ",.;:!?，。；！？")
        return punctuated or bare(syllables[0].text)[:1].isupper()


def _take_alternatives(stanza: Stanza, sung: dict[Chord, Syllables]) -> Underlay:
    """Cue notes and ossias replace the main notes where only they have the verse's syllables."""
    main = [chord for chord in stanza.notes if chord in sung]
    onsets = [chord.onset for chord in main]
    taken: dict[Fraction, Chord] = {}
    for run in _runs(stanza.alternatives):
        beside = main[bisect_left(onsets, run[0].onset) : bisect_left(onsets, run[-1].end)]
        busy = {chord.onset for chord in beside}
        words = {_text(sung[chord]) for chord in beside}
        rival = [c.onset in busy or _text(sung[c]) in words for c in run if c in sung]
        if 2 * sum(rival) > len(rival):
            continue  # other notes for words that the main ones sing
        rivals = Cover(beside)
        holding = False
        for chord in run:
            if chord in sung:
                holding = chord.onset not in busy
            else:
                holding &= not chord.lyrics and not rivals.overlaps(chord)
            if holding:
                taken.setdefault(chord.onset, chord)

    chosen = sorted(taken.values(), key=lambda chord: chord.onset)
    starts = [chord.onset for chord in chosen]

    def replaced(chord: Chord) -> bool:
        index = bisect_left(starts, chord.onset + SLACK)
        return chord not in sung and index > 0 and chosen[index - 1].end > chord.onset + SLACK

    notes = chosen + [chord for chord in stanza.notes if not replaced(chord)]
    return [(chord, sung.get(chord)) for chord in sorted(notes, key=lambda chord: chord.onset)]


def _text(syllables: Syllables) -> str:
    return bare(syllables[-1].text).lower()


def _runs(chords: list[Chord]) -> list[list[Chord]]:
    """Chords in unbroken runs of one voice."""
    runs: list[list[Chord]] = []
    latest: dict[str, list[Chord]] = {}
    for chord in chords:
        if chord.voice not in latest or latest[chord.voice][-1].end + SLACK < chord.onset:
            runs.append([])
            latest[chord.voice] = runs[-1]
        latest[chord.voice].append(chord)
    return runs
