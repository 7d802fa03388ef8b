"""The notes of a MIDI file, one part for each track and channel, and the lines in a part."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict, deque
from collections.abc import Container, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from descant.score import smf
from descant.score.names import is_choir, is_vocal, voice_types
from descant.score.values import decode, label

DRUM_CHANNEL = 9
SUSTAIN_PEDAL = 64
VOICE_PROGRAMS = (52, 53, 54, 85)  # choir aahs, voice oohs, synth voice, lead voice
BASS_PROGRAMS = range(32, 40)
TOGETHER = Fraction(1, 16)  # of a quarter note: played chords are a little ragged
MOST_VOICES = 4

_MELODY = re.compile(r"melod|\b(tune|guide|lead)\b|旋律", re.IGNORECASE)
_PLAYED = re.compile(r"guitar|gtr|drum|synth|\bpad\b|\b(oo|aa)hs\b", re.IGNORECASE)


class Key(NamedTuple):
    """A note, in ticks."""

    start: int
    end: int
    pitch: int
    velocity: int
    pedal_end: int = 0


@dataclass
class Part:
    track: int
    channel: int
    name: str
    program: int
    keys: list[Key]
    slack: Fraction  # ticks within which notes count as together

    @property
    def drums(self) -> bool:
        return self.channel == DRUM_CHANNEL

    @cached_property
    def named_voice(self) -> bool:
        return is_vocal(self.name) and not self.named_bass and not _PLAYED.search(self.name)

    @cached_property
    def named_choir(self) -> bool:
        return is_choir(self.name)

    @property
    def named_melody(self) -> bool:
        return bool(_MELODY.search(self.name)) and not _PLAYED.search(self.name)

    @property
    def named_bass(self) -> bool:
        """Only the sound and the other parts can tell whether this is a singer."""
        return is_vocal(self.name) and voice_types(self.name) == ["Bass"]

    @property
    def voice_sound(self) -> bool:
        return self.program in VOICE_PROGRAMS

    @cached_property
    def chords(self) -> list[list[Key]]:
        """The notes that start together, top note first."""
        chords: list[list[Key]] = []
        for key in self.keys:
            first = chords[-1][0] if chords else None
            if (
                first
                and key.start - first.start <= self.slack
                and 2 * key.start < first.start + first.end
            ):
                chords[-1].append(key)
            else:
                chords.append([key])
        return [
            sorted({key.pitch: key for key in chord}.values(), key=lambda key: -key.pitch)
            for chord in chords
        ]

    @cached_property
    def onsets(self) -> list[int]:
        return [min(key.start for key in chord) for chord in self.chords]

    @property
    def singleness(self) -> float:
        """1 for a line of single notes, less with chords."""
        return len(self.chords) / len(self.keys)

    @cached_property
    def height(self) -> float:
        return sum(chord[0].pitch for chord in self.chords) / len(self.chords)

    def top_line(self, syllables: Container[int]) -> list[Key]:
        """The highest notes. One that moves under a held note counts only if it has a syllable."""
        line: list[Key] = []
        for onset, (key, *_) in zip(self.onsets, self.chords, strict=True):
            hidden = line and line[-1].pitch > key.pitch and line[-1].end >= key.end
            if not hidden or onset in syllables:
                line.append(key._replace(start=onset))
        return line

    def voices(self) -> list[list[Key]]:
        """The lines of a choir staff, from the top. A unison goes to all who are free."""
        sizes = Counter(min(len(chord), MOST_VOICES) for chord in self.chords)
        count = max(size for size, seen in sizes.items() if 5 * seen >= len(self.chords))
        lines: list[list[Key]] = [[] for _ in range(count)]
        for onset, chord in zip(self.onsets, self.chords, strict=True):
            middle = (onset + min(key.end for key in chord)) / 2
            free = [line for line in lines if not line or line[-1].end <= middle]
            if len(chord) >= count or not free:
                free = sorted(lines, key=lambda line: line[-1].end if line else 0)[: len(chord)]
                free = [line for line in lines if any(line is other for other in free)]
            for index, line in enumerate(free):
                key = chord[round(index * (len(chord) - 1) / max(1, len(free) - 1))]
                line.append(key._replace(start=onset))
        return lines


def track_name(track: list[smf.Event], encoding: str | None, source: str) -> str:
    names = (decode(event.data, encoding, source) for event in track if event.kind == smf.NAME)
    return label(next(names, ""))


def find_parts(file: smf.MidiFile, names: list[str]) -> list[Part]:
    changes: dict[tuple[int | None, int], list[tuple[int, int]]] = defaultdict(list)
    for index, track in enumerate(file.tracks):
        for event in track:
            if event.kind == smf.PROGRAM:
                # A set-up track may choose the sounds for all the others.
                for owner in (index, None):
                    changes[owner, event.channel].append((event.tick, event.data[0] & 0x7F))
    parts = []
    for index, track in enumerate(file.tracks):
        for channel, keys in _channels(track):
            programs = changes[index, channel] or changes[None, channel] or [(0, 0)]
            before = [program for tick, program in programs if tick <= keys[0].start]
            program = before[-1] if before else programs[0][1]
            slack = file.resolution * TOGETHER
            parts.append(Part(index, channel, names[index], program, keys, slack))
    return parts


def _channels(track: list[smf.Event]) -> Iterator[tuple[int, list[Key]]]:
    keys: dict[int, list[Key]] = defaultdict(list)
    down: dict[tuple[int, int], deque[smf.Event]] = defaultdict(deque)
    pedal: dict[int, list[smf.Event]] = defaultdict(list)

    def release(pressed: smf.Event, tick: int) -> None:
        if tick > pressed.tick or pressed.channel == DRUM_CHANNEL:
            pitch, velocity = pressed.data[0] & 0x7F, min(pressed.data[1], 127)
            keys[pressed.channel].append(
                Key(pressed.tick, max(tick, pressed.tick + 1), pitch, velocity)
            )

    for event in track:
        if event.kind == smf.NOTE_ON and event.data[1]:
            down[event.channel, event.data[0]].append(event)
        elif event.kind in (smf.NOTE_ON, smf.NOTE_OFF):
            if waiting := down[event.channel, event.data[0]]:
                release(waiting.popleft(), event.tick)
        elif event.kind == smf.CONTROL and event.data[0] == SUSTAIN_PEDAL:
            pedal[event.channel].append(event)

    # A note that is never released lasts until the next one, or the end of the track.
    starts = [event.tick for event in track if event.kind == smf.NOTE_ON and event.data[1]]
    for waiting in down.values():
        for event in waiting:
            after = bisect_left(starts, event.tick + 1)
            release(event, starts[after] if after < len(starts) else track[-1].tick)
    for channel in sorted(keys):
        yield channel, _pedalled(sorted(keys[channel]), pedal[channel])


def _pedalled(keys: list[Key], pedal: list[smf.Event]) -> list[Key]:
    moves = [(0, False), *((event.tick, event.data[1] >= 64) for event in pedal)]
    turns = [tick for (_, was), (tick, now) in pairwise(moves) if was != now]  # down, up, down…
    result = []
    for key in keys:
        turn = bisect_left(turns, key.end)
        result.append(
            key._replace(pedal_end=turns[turn]) if turn % 2 and turn < len(turns) else key
        )
    return result
