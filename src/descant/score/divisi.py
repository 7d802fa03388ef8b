"""The voices and chords of one staff, taken apart into single lines."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import accumulate, pairwise
from statistics import fmean

from descant.score.borrow import match_onsets
from descant.score.sheet import Chord

MAX_LINES = 8  # on one staff; a thicker chord is a cluster, of which the top notes are sung
SLACK = Fraction(1, 32)  # the overlap that rounded tuplets leave


class Cover:
    """When some chords sound."""

    def __init__(self, chords: Sequence[Chord]) -> None:
        spans = sorted((chord.onset, chord.end) for chord in chords if chord.heads)
        self._onsets = [onset for onset, _ in spans]
        self._ends = list(accumulate((end for _, end in spans), max))

    def overlaps(self, chord: Chord) -> bool:
        index = bisect_left(self._onsets, chord.end - SLACK)
        return index > 0 and self._ends[index - 1] > chord.onset + SLACK


def full_size(chord: Chord) -> bool:
    return any(not head.small for head in chord.heads)


def top_note(chord: Chord, below: int = 0) -> Chord:
    """A chord's top full-size note, or one further down."""
    if len(chord.heads) < 2:
        return chord
    heads = sorted([head for head in chord.heads if not head.small] or chord.heads, reverse=True)
    return replace(chord, heads=[heads[min(below, len(heads) - 1)]])


def split_voices(chords: Sequence[Chord]) -> list[list[Chord]]:
    """A part's voices. One may cross staves, but where it overlaps itself it is really two."""
    labelled: dict[str, list[Chord]] = {}
    for chord in sorted(chords, key=lambda chord: chord.onset):
        labelled.setdefault(chord.voice, []).append(chord)
    voices = []
    for voice in labelled.values():
        doubled = sum(a.onset == b.onset and a.staff != b.staff for a, b in pairwise(voice))
        staves: dict[str, list[list[Chord]]] = {}
        for chord in voice:
            layers = staves.setdefault(chord.staff if doubled else "", [])
            free = next((one for one in layers if one[-1].end <= chord.onset + SLACK), None)
            if free is not None:
                free.append(chord)
            elif len(layers) < MAX_LINES:
                layers.append([chord])
        voices += [layer for layers in staves.values() for layer in layers]
    return voices


def _clusters(voices: Sequence[Sequence[Chord]]) -> Iterator[dict[int, list[Chord]]]:
    """The shortest stretches that no chord crosses, each as its chords by voice."""
    chords = [(chord, index) for index, voice in enumerate(voices) for chord in voice]
    cluster: dict[int, list[Chord]] = {}
    end = Fraction(0)
    for chord, index in sorted(chords, key=lambda pair: pair[0].onset):
        if cluster and chord.onset + SLACK >= end:
            yield cluster
            cluster = {}
        cluster.setdefault(index, []).append(chord)
        end = max(end, chord.end)
    if cluster:
        yield cluster


def order_voices(voices: list[list[Chord]]) -> list[list[Chord]]:
    """Voices from the top, judged where they sound together, so that a crossing swaps nothing."""
    if len(voices) < 2:
        return voices
    height = [0.0] * len(voices)
    weight = [1e-9] * len(voices)
    for cluster in _clusters([[chord for chord in voice if chord.heads] for voice in voices]):
        means = {i: fmean(max(c.heads).pitch for c in chords) for i, chords in cluster.items()}
        middle = fmean(means.values())
        for index, mean in means.items():
            height[index] += mean - middle
            weight[index] += len(means) > 1
    order = sorted(range(len(voices)), key=lambda index: -height[index] / weight[index])
    return [voices[index] for index in order]


def divide(voices: list[list[Chord]]) -> list[list[Chord]]:
    """The lines of a choir's staff, from the top. Where it has fewer notes, lines share one."""
    voices = order_voices(voices)
    wordless = {chord for voice in voices for chord in _before_words(voice)}
    stretches = []
    for cluster in _clusters(voices):
        groups = [[c for c in chords if c.heads] for _, chords in sorted(cluster.items())]
        donor = max(groups, key=lambda chords: sum(bool(chord.lyrics) for chord in chords))
        threads: list[list[Chord]] = []
        for chords in groups:
            if chords and all(chord in wordless for chord in chords):
                chords = _share_words(chords, donor)
            size = max((sum(not head.small for head in c.heads) for c in chords), default=1)
            size = min(size, MAX_LINES)
            threads += [[top_note(chord, below) for chord in chords] for below in range(size)]
        stretches.append(threads)

    sounding = Counter(sum(map(bool, threads)) for threads in stretches)
    lines: list[list[Chord]] = [[] for _ in range(min(MAX_LINES, max(sounding, default=0)))]
    for threads in stretches:
        if len(threads) > len(lines):  # a rest only counts where a line is left to keep it
            threads = [thread for thread in threads if thread] or [[]]
        for index, line in enumerate(lines):
            line += threads[min(index, len(threads) - 1)]
    return lines


def _before_words(voice: list[Chord]) -> Iterator[Chord]:
    """The chords that come, after each gap in a voice, before it has a syllable to hold."""
    holds, end = False, Fraction(0)
    for chord in voice:
        holds = bool(chord.lyrics) or (holds and chord.onset <= end + SLACK)
        end = chord.end
        if not holds:
            yield chord


def _share_words(chords: list[Chord], donor: list[Chord]) -> list[Chord]:
    """Put a neighbour's syllables under a voice, tying what has to be cut to take them."""
    donor = [chord for chord in donor if chord.lyrics]
    shared = []
    spans = [(chord.onset, chord.end) for chord in chords]
    for index, onset, end, source in match_onsets(spans, [chord.onset for chord in donor]):
        chord = chords[index]
        heads = [
            head._replace(
                tie_start=head.tie_start or end < chord.end,
                tie_stop=head.tie_stop or onset > chord.onset,
            )
            for head in chord.heads
        ]
        piece = replace(chord, onset=onset, length=end - onset, heads=heads)
        if source is not None:
            piece.lyrics, piece.extended = donor[source].lyrics, donor[source].extended
        shared.append(piece)
    return shared
