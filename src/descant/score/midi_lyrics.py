"""The lyrics of a MIDI or karaoke file, and the notes that they fall on."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise
from statistics import median_low
from typing import NamedTuple

from descant.score import smf
from descant.score.midi_parts import Key
from descant.score.piano_roll import NEXT_SYLLABLE
from descant.score.typed_lyrics import syllables, tokens
from descant.score.values import decode
from descant.score.words import HYPHENS, is_sung

# In quarter notes. Karaoke files show a syllable a little before it is sung.
ON_THE_NOTE = Fraction(1, 8)
REACH = Fraction(1, 2)
CLEARLY = 1.05  # how much better a larger shift must fit
SAMPLE = 100  # syllables that are enough to tell which part they fit

_CHARSETS = {b"{@LATIN}": "cp1252", b"{@JP}": "cp932", b"{@UTF8}": "utf-8"}
_UNSUNG = re.compile(r"\s*(@|%[A-G]|\$Lyrc)")  # karaoke headers and chord names
_TAG = re.compile(r"\{[@#][^{}]*\}?|\[(?![a-z0-2 ]+\])[^\[\]]*\]")  # song details, ruby, headings
_LINE_BREAK = re.compile(r"\\[rnt](?=\s*$|\\)|[\r\n\\/<>%]")
_CHORD = re.compile(r"[A-G][#b]?(maj|min|dim|aug|sus|add|[mM+#b\d()])*( [A-G][#b]?)?")
_SECTION = re.compile(r"(intro|verse|chorus|bridge|outro|solo|coda|end)\W*\d*", re.IGNORECASE)
_BREAK = "\n"


class Lyric(NamedTuple):
    tick: int
    text: str  # a hyphen at the end joins it to the next


@dataclass
class Stream:
    """The lyrics of one track."""

    track: int
    lyrics: list[Lyric]
    certain: bool  # plain text events may be remarks instead

    def fit(self, onsets: Sequence[int], resolution: Fraction) -> tuple[float, int]:
        """The share of the syllables that fall on these onsets, and how early they all are."""
        ticks = [lyric.tick for lyric in self.lyrics[:: 1 + len(self.lyrics) // SAMPLE]]
        reach, close = int(REACH * resolution), int(ON_THE_NOTE * resolution)

        def gaps(lead: int) -> list[int]:
            return [onsets[_nearest(onsets, tick + lead)] - tick - lead for tick in ticks]

        def closeness(lead: int) -> float:
            return sum(max(0, 1 - abs(gap) / (close + 1)) for gap in gaps(lead))

        # Among quick notes, an early syllable is nearer to the note before than to its own.
        ahead = [onsets[min(bisect_left(onsets, tick), len(onsets) - 1)] - tick for tick in ticks]
        lead, early = (
            median_low([gap for gap in found if abs(gap) < reach] or [0])
            for found in (gaps(0), ahead)
        )
        if closeness(early) > CLEARLY * closeness(lead):
            lead = early
        share = sum(abs(gap) <= close for gap in gaps(lead)) / len(ticks)
        # Of two parts that fit, the one that needs no shift is the more likely.
        return share * (1 if abs(lead) <= close else 0.8), lead


def declared_encoding(file: smf.MidiFile) -> str | None:
    texts = (event.data for track in file.tracks for event in track if event.kind == smf.LYRIC)
    return next(
        (name for text in texts for tag, name in _CHARSETS.items() if tag in text.upper()), None
    )


def karaoke_title(file: smf.MidiFile, encoding: str | None, source: str) -> str:
    texts = (event.data for track in file.tracks for event in track if event.kind == smf.TEXT)
    return decode(next((text[2:] for text in texts if text[:2] == b"@T"), b""), encoding, source)


def find_streams(file: smf.MidiFile, encoding: str | None, source: str) -> list[Stream]:
    karaoke = any(
        event.kind == smf.TEXT and event.data[:2] == b"@K"
        for track in file.tracks
        for event in track
    )
    streams = []
    for index, track in enumerate(file.tracks):
        for kind in (smf.LYRIC, smf.TEXT):
            events = [
                Lyric(event.tick, decode(event.data, encoding, source))
                for event in track
                if event.kind == kind
            ]
            lyrics = _syllables([event for event in events if not _UNSUNG.match(event.text)])
            certain = kind == smf.LYRIC or (karaoke and len(lyrics) > 1)
            if lyrics and not _all_chords(lyrics) and (certain or _look_sung(lyrics)):
                streams.append(Stream(index, lyrics, certain))
    return streams


def _all_chords(lyrics: list[Lyric]) -> bool:
    return len(lyrics) > 2 and all(_CHORD.fullmatch(lyric.text.rstrip("-")) for lyric in lyrics)


def _look_sung(lyrics: list[Lyric]) -> bool:
    sung = [text for _, text in lyrics if " " not in text and not _SECTION.fullmatch(text)]
    return len(sung) > max(1, len(lyrics) / 2)


def _syllables(events: list[Lyric]) -> list[Lyric]:
    """Bring the ways to mark a word's end (a space after, a space before, no hyphen) to one."""
    found: list[Lyric] = []
    gaps = [""]  # the space before each syllable, and after the last
    for tick, raw in events:
        text = _LINE_BREAK.sub(_BREAK, _TAG.sub("", raw)).replace("^", " ").replace("\0", "")
        core = text.strip()
        if is_sung(core) or core == NEXT_SYLLABLE or "\ufffd" in core:
            gaps[-1] += text[: len(text) - len(text.lstrip())]
            found.append(Lyric(tick, " ".join(core.split())))
            gaps.append(text[len(text.rstrip()) :])
        else:
            gaps[-1] += "".join(c for c in text if c.isspace())
            if found and core and set(core) <= set(",.;:!?，。！？"):
                found[-1] = Lyric(found[-1].tick, found[-1].text + core)

    unmarked = [
        gap
        for (_, text), gap in zip(found, gaps[1:], strict=True)
        if text[-1] not in HYPHENS and _BREAK not in gap
    ]
    spaced = sum(map(bool, unmarked))
    hyphens = sum(text[-1] in HYPHENS for _, text in found)
    if not spaced or spaced < hyphens or spaced * (3 if hyphens else 6) < len(unmarked) - 1:
        return found  # the few spaces are strays, and each event without a hyphen ends a word
    return [
        Lyric(tick, text if gap or text[-1] in HYPHENS + ",.;:!?+" else text + "-")
        for (tick, text), gap in zip(found, [*gaps[1:-1], " "], strict=True)
    ]


def place(
    stream: Stream, onsets: Sequence[int], resolution: Fraction
) -> tuple[dict[int, str], list[Lyric]]:
    """The text for each onset that has one, and the syllables that found no onset."""
    lead = stream.fit(onsets, resolution)[1]
    reach = REACH * resolution
    lyrics = [Lyric(tick + lead, text) for tick, text in stream.lyrics]
    if 2 * sum(len(tokens(text)) > 2 for _, text in lyrics) > len(lyrics):
        lyrics = _spread(lyrics, onsets)

    nearest = [_nearest(onsets, lyric.tick) for lyric in lyrics]
    closest: dict[int, int] = {}  # for each note, the tick of the syllables that are nearest to it
    for (tick, _), note in zip(lyrics, nearest, strict=True):
        distance = abs(tick - onsets[note])
        if distance <= reach and (
            note not in closest or distance < abs(closest[note] - onsets[note])
        ):
            closest[note] = tick

    texts: dict[int, list[str]] = {}
    strays: list[Lyric] = []
    last = -1
    for lyric, note in zip(lyrics, nearest, strict=True):
        if closest.get(note) != lyric.tick:
            # A loosely timed syllable takes a neighbouring note that no other wants.
            free = [
                other
                for other in (note - 1, note, note + 1)
                if last < other < len(onsets)
                and other not in closest
                and abs(onsets[other] - lyric.tick) <= 2 * reach
            ]
            if not free:
                strays.append(lyric)
                continue
            note = free[0]
        last = max(last, note)
        texts.setdefault(onsets[note], []).append(lyric.text)
    return {onset: " ".join(shared) for onset, shared in texts.items()}, strays


def take_strays(
    keys: list[Key], texts: dict[int, str], strays: list[Lyric], resolution: Fraction
) -> tuple[list[Key], list[Lyric]]:
    """Sing a syllable that falls inside a note, and return those that fall in none.

    A guide melody often plays one long note where the singer repeats the pitch.
    """
    starts = [key.start for key in keys]
    pieces = [[key] for key in keys]
    close = ON_THE_NOTE * resolution
    lost = []
    for lyric in strays:
        index = bisect_right(starts, lyric.tick + close) - 1
        if index < 0 or lyric.tick >= keys[index].end:
            lost.append(lyric)
            continue
        key = pieces[index][-1]
        if key.start in texts and key.start + close < lyric.tick < key.end - close:
            pieces[index][-1:] = [key._replace(end=lyric.tick), key._replace(start=lyric.tick)]
        start = pieces[index][-1].start
        pair = [texts.get(start, ""), lyric.text][:: -1 if lyric.tick < start else 1]
        texts[start] = " ".join(pair).strip()
    return [key for group in pieces for key in group], lost


def _spread(lines: list[Lyric], onsets: Sequence[int]) -> list[Lyric]:
    """Where each event holds a whole line, give its syllables to the notes that follow."""
    firsts = [_nearest(onsets, tick) for tick, _ in lines]
    return [
        Lyric(onsets[min(first + index, max(first, stop - 1))], text)
        for line, (first, stop) in zip(lines, pairwise([*firsts, len(onsets)]), strict=True)
        for index, text in enumerate(syllables(line.text))
        if text
    ]


def _nearest(onsets: Sequence[int], tick: int) -> int:
    after = bisect_left(onsets, tick)
    if after == len(onsets) or (after and tick - onsets[after - 1] < onsets[after] - tick):
        return after - 1
    return after
