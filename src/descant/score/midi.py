"""MIDI and karaoke files: which parts are sung, and to which words."""

from collections import Counter
from fractions import Fraction
from pathlib import Path
from statistics import median

from descant.errors import DescantError
from descant.files import PathLike
from descant.score import midi_lyrics, smf
from descant.score.grid import Grid, meter
from descant.score.limits import MAX_NOTES, MAX_PARTS, check_count
from descant.score.midi_lyrics import Stream
from descant.score.midi_parts import BASS_PROGRAMS, Key, Part, find_parts, track_name
from descant.score.model import MEZZO_FORTE, Instrument, Line, Note, Score
from descant.score.names import name_lines, voice_types
from descant.score.piano_roll import one_at_a_time, sing_signs
from descant.score.values import label, legible, quoted, read_bytes

GOOD_FIT = 0.7  # share of the syllables that fall on a part's notes
SINGLE = 0.8  # a part with this few chords is a melody
SINGABLE = (48, 84)  # mean pitch of a melody, C3 to C6
# Wordless notes are an introduction or a solo, not a melisma, if so many follow so long a rest.
SOLO_NOTES, SOLO_REST = 8, 4


def read_midi(path: PathLike, encoding: str | None = None) -> Score:
    source = Path(path).name
    file = smf.parse_smf(read_bytes(path), source)
    encoding = encoding or midi_lyrics.declared_encoding(file)
    counts = Counter(event.kind for track in file.tracks for event in track)
    check_count(counts[smf.LYRIC] + counts[smf.TEXT], MAX_NOTES, "lyrics", source)
    check_count(counts[smf.NOTE_ON] // 2, MAX_NOTES, "notes", source)

    names = [track_name(track, encoding, source) for track in file.tracks]
    title = label(midi_lyrics.karaoke_title(file, encoding, source))
    parts = find_parts(file, names)
    check_count(len(parts), MAX_PARTS, "parts", source)
    pitched = [part for part in parts if not part.drums]
    if not pitched:
        raise DescantError(f"{source}: there are no pitched notes; export the melody's track too")
    # The first track's name is the song's, unless that track is one part among others.
    in_first = [part for part in parts if part.track == 0]
    if len(in_first) != 1:
        title = title or names[0]
        for part in in_first:
            part.name = ""

    reader = _Reader(file, _grid(file, parts, source))
    streams = midi_lyrics.find_streams(file, encoding, source)
    worded = reader.match(streams, pitched)
    singers = reader.singers(pitched, worded)
    lines = [line for part in singers for line in reader.lines(part, worded.get(id(part)))]
    sung = {id(part) for part in singers}
    played = [reader.instrument(part, part.keys) for part in parts if id(part) not in sung]
    grid = reader.grid
    notices = (*grid.notices, *reader.notices)
    return Score(
        tuple(lines), grid.tempo, grid.bars, (*played, *reader.solos), title, source, notices
    )


def _grid(file: smf.MidiFile, parts: list[Part], source: str) -> Grid:
    tempos, meters = [], []
    for event in (event for track in file.tracks for event in track):
        if event.kind == smf.TEMPO and len(event.data) >= 3:
            period = int.from_bytes(event.data[:3])  # microseconds in a quarter note
            bpm = Fraction(60_000_000, period) if period else Fraction(0)
            tempos.append((event.tick / file.resolution, bpm))
        elif (
            event.kind == smf.METER and len(event.data) >= 2 and event.data[0] and event.data[1] < 8
        ):
            change = meter(event.data[0], 2 ** event.data[1], source)
            meters.append((event.tick / file.resolution, change))
    end = max(key.end for part in parts for key in part.keys) / file.resolution
    return Grid(source, end, tempos, meters)


class _Reader:
    def __init__(self, file: smf.MidiFile, grid: Grid) -> None:
        self.resolution = file.resolution
        self.grid = grid
        self.notices: list[str] = []
        self.solos: list[Instrument] = []

    def match(self, streams: list[Stream], parts: list[Part]) -> dict[int, Stream]:
        """Give each track's lyrics to the part that they fit. The keys are the parts' ids."""
        worded: dict[int, Stream] = {}
        elsewhere = []
        streams = sorted(streams, key=lambda stream: (-stream.certain, -len(stream.lyrics)))
        for stream in streams:
            own = [part for part in parts if part.track == stream.track]
            beside_a_melody = len(own) == 1 and (own[0].named_voice or own[0].singleness >= SINGLE)
            if beside_a_melody and self._believable(stream, own[0], GOOD_FIT):
                worded.setdefault(id(own[0]), stream)
            else:
                elsewhere.append(stream)
        for stream in elsewhere:
            part = max(parts, key=lambda part: self._suitability(stream, part))
            other = worded.get(id(part))
            if other is None or len(stream.lyrics) > 2 * len(other.lyrics):
                if self._believable(stream, part, GOOD_FIT / 2 if worded else 0):
                    worded[id(part)] = stream
            elif stream.certain and stream.lyrics[0].text != other.lyrics[0].text:
                self.notices.append(
                    f"the second set of words, in track {stream.track + 1}, is not sung"
                )
        return worded

    def _believable(self, stream: Stream, part: Part, least: float) -> bool:
        fit = stream.fit(part.onsets, self.resolution)[0]
        if stream.certain:
            return fit >= least
        return fit >= GOOD_FIT and 4 * len(stream.lyrics) >= len(part.onsets)

    def _suitability(self, stream: Stream, part: Part) -> tuple[float, float]:
        fit = stream.fit(part.onsets, self.resolution)[0]
        # A busy accompaniment has a note under every syllable too, but many more besides.
        worded = min(1, fit * len(stream.lyrics) / len(part.onsets))
        hints = (
            0.25 * (part.named_voice or part.named_melody)
            + 0.1 * (part.track == stream.track)
            + 0.1 * (part.height >= SINGABLE[0])
            + 0.2 * part.singleness
        )
        return round(fit * (worded**0.5 + hints), 2), part.height

    def singers(self, parts: list[Part], worded: dict[int, Stream]) -> list[Part]:
        def follows_the_words(part: Part) -> bool:
            """A choir sound is as often a pad under the singer."""
            fits = [stream.fit(part.onsets, self.resolution)[0] for stream in worded.values()]
            return max(fits, default=1) >= GOOD_FIT

        def is_voice(part: Part) -> bool:
            if part.named_voice and not part.named_choir:
                return True
            return (part.named_choir or part.voice_sound) and follows_the_words(part)

        # A bass sings where there are other voices of a choir, not where there is a band.
        choir = any(part.named_voice and voice_types(part.name) for part in parts)
        found = [
            part
            for part in parts
            if id(part) in worded
            or is_voice(part)
            or (choir and part.named_bass and part.program not in BASS_PROGRAMS)
        ]
        if not worded and not any(part.named_voice for part in found):
            found = [part for part in parts if part.named_melody][:1] or found
        if found:
            return found
        melody = max(parts, key=_tunefulness)
        if len(parts) > 1:
            name = melody.name or f"track {melody.track + 1}, channel {melody.channel + 1}"
            self.notices.append(
                f"no part has words or a singer's name, so {name} is taken as the melody; "
                "name a track Voice to choose another"
            )
        return [melody]

    def lines(self, part: Part, stream: Stream | None) -> list[Line]:
        name = part.name or "Voice"
        for tick, text in stream.lyrics if stream else ():
            legible(text, self.grid.place(tick / self.resolution))
        texts, strays = (
            midi_lyrics.place(stream, part.onsets, self.resolution) if stream else ({}, [])
        )
        divided = part.named_choir or (part.voice_sound and not part.named_voice)
        top, *lower = part.voices() if divided else [part.top_line(texts)]
        top, lost = midi_lyrics.take_strays(top, texts, strays, self.resolution)
        if lost:
            bar = self.grid.bar(lost[0].tick / self.resolution)
            self.notices.append(
                f"{name} has no note for {len(lost)} of its syllables, which are left out; "
                f"the first is {quoted(lost[0].text)} in bar {bar}"
            )
        if texts:
            top = self._without_solos(part, top, texts)

        # Velocity sets a synthesiser's level, so only its rise and fall says how to sing.
        usual = median(key.velocity for key in part.keys)
        lines = []
        staff = [keys for keys in (top, *lower) if keys]
        for keys, title in zip(staff, name_lines(name, len(staff), divided), strict=True):
            notes = one_at_a_time(
                self._note(key, MEZZO_FORTE + (key.velocity - usual) / 127) for key in keys
            )
            # The lower lines of a staff borrow the words later, by their own rhythm.
            written = [texts.get(key.start) if keys is top else None for key in keys]
            lines.append(Line(title, sing_signs(notes, written)))
        return lines

    def _without_solos(self, part: Part, keys: list[Key], texts: dict[int, str]) -> list[Key]:
        runs: list[list[Key]] = [[]]  # each starts with a syllable or after a long rest
        for key in keys:
            rested = runs[-1] and key.start - runs[-1][-1].end >= SOLO_REST * self.resolution
            if rested or key.start in texts:
                runs.append([])
            runs[-1].append(key)
        solo = {
            key
            for run in runs
            if len(run) >= SOLO_NOTES and run[0].start not in texts
            for key in run
        }
        if solo:
            self.solos.append(self.instrument(part, sorted(solo)))
            self.notices.append(
                f"{part.name or 'Voice'} has passages without words, the first in bar "
                f"{self.solos[-1].notes[0].bar}; they are left to the accompaniment"
            )
        return [key for key in keys if key not in solo]

    def instrument(self, part: Part, keys: list[Key]) -> Instrument:
        notes = tuple(
            self._note(key._replace(end=max(key.end, key.pedal_end)), key.velocity / 127)
            for key in keys
        )
        name = part.name or ("Drums" if part.drums else f"Channel {part.channel + 1}")
        return Instrument(name, notes, part.program, part.drums)

    def _note(self, key: Key, level: float) -> Note:
        onset, level = key.start / self.resolution, min(1.0, max(0.0, level))
        length = (key.end - key.start) / self.resolution
        return Note(onset, length, key.pitch, bar=self.grid.bar(onset), dynamics=(level, level))


def _tunefulness(part: Part) -> tuple[bool, bool, bool, float]:
    varied = len({key.pitch for key in part.keys}) > 2
    return SINGABLE[0] <= part.height <= SINGABLE[1], varied, part.singleness >= SINGLE, part.height
