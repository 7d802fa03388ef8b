"""The parts of a MusicXML score, read bar by bar into a sheet."""

from collections import Counter
from fractions import Fraction
from math import lcm
from xml.etree.ElementTree import Element

from descant.errors import DescantError
from descant.score import limits
from descant.score.divisi import SLACK
from descant.score.musicxml import directions, notes
from descant.score.musicxml.document import number, one_line
from descant.score.musicxml.signs import Found, place_signs
from descant.score.sheet import Chord, Direction, Measure, Part, Sheet

FINEST_GRID = 10**15  # divisions of a quarter note that all parts together may need
SNARE = 38  # for a drum note that names no instrument
SPOKEN = 60  # for a spoken note that has no place on the staff
LONGEST_SLUR = 256  # notes
ZERO = Fraction(0)


def read_sheet(root: Element, source: str) -> Sheet:
    headers = {header.get("id"): header for header in root.iter("score-part")}
    columns = _columns(root)
    limits.check_count(len(columns), limits.MAX_PARTS, "parts", source)
    count = max((len(bars) for _, bars in columns), default=0)
    limits.check_count(count, limits.MAX_BARS, "bars", source)
    if not count:
        raise DescantError(f"{source}: the score has no bars; export it again as MusicXML")

    title = root.findtext("movement-title") or root.findtext("work/work-title")
    sheet = Sheet(source, [], [], one_line(title), notes.verse_languages(root))
    listed = list(headers.values())
    readers = []
    for index, (name, _) in enumerate(columns):
        unnamed = listed[index] if name is None and index < len(listed) else Element("score-part")
        readers.append(_PartReader(headers.get(name, unnamed), index))
    found: Found = []
    grid = 1
    for index in range(count):
        present = [
            (r, bars[index])
            for r, (_, bars) in zip(readers, columns, strict=True)
            if index < len(bars)
        ]
        measure = Measure(_bar_name(present[0][1], sheet.measures))
        measure.onset = sheet.measures[-1].end if index else ZERO
        sheet.measures.append(measure)
        for reader, element in present:
            reader.read_bar(element, measure.onset, sheet.place(index))
            found += [(position, sign, index) for position, sign in reader.signs]
            grid = lcm(grid, reader.grid)
        _set_length(measure, [reader for reader, _ in present])
        limits.check_count(grid, FINEST_GRID, "divisions of a beat", sheet.place(index))
    sheet.parts = [reader.finish() for reader in readers]
    place_signs(sheet, found)
    return sheet


def _columns(root: Element) -> list[tuple[str | None, list[Element]]]:
    """Each part's id and its bars. A timewise score holds the same things the other way round."""
    if root.tag == "score-partwise":
        return [(part.get("id"), part.findall("measure")) for part in root.findall("part")]
    columns: dict[str | None, list[Element]] = {}
    empty = Element("measure")
    for index, measure in enumerate(root.findall("measure")[: limits.MAX_BARS + 1]):
        for part in measure.findall("part"):
            if len(columns) <= limits.MAX_PARTS:
                bars = columns.setdefault(part.get("id"), [])
                part.attrib = measure.attrib
                bars += [empty] * (index - len(bars)) + [part]
    return list(columns.items())


def _bar_name(element: Element, before: list[Measure]) -> str:
    name = one_line(element.get("text") or element.get("number"))
    if before and element.get("implicit") == "yes" and not name[:1].isdigit():
        return before[-1].name  # the second half of a bar that a repeat sign cuts
    return name or str(len(before) + 1)


def _set_length(measure: Measure, readers: list["_PartReader"]) -> None:
    """A bar lasts as long as its notes, so that upbeats and cadenzas keep their length."""
    metre, measure.beat = next(((r.metre, r.beat) for r in readers if r.metre), (ZERO, Fraction(1)))
    filled = max(reader.filled for reader in readers) or max(reader.rested for reader in readers)
    rounded = metre and abs(filled - metre) <= SLACK
    measure.length = metre if rounded else filled or metre or Fraction(4)


class _PartReader:
    def __init__(self, header: Element, index: int) -> None:
        program = number(header.findtext("midi-instrument/midi-program"))
        name = one_line(header.findtext("part-name")) or one_line(
            header.findtext("score-instrument/instrument-name")
        )
        self.part = Part(
            name=name or f"Part {index + 1}",
            sound=one_line(header.findtext("score-instrument/instrument-sound")),
            program=int(program) - 1 if program and 1 <= program <= 128 else None,
        )
        self.drum_keys = {
            instrument.get("id"): int(key) - 1
            for instrument in header.findall("midi-instrument")
            if (key := number(instrument.findtext("midi-unpitched")))
        }
        self.divisions = Fraction(1)
        self.grid = 1
        self.metre, self.beat = ZERO, Fraction(1)
        self.transposition: dict[str | None, int] = {}  # by staff
        self.kinds = Counter[str]()
        self.staves: set[str] = set()
        self.voices: dict[str, list[Chord]] = {}
        self.slurs: dict[tuple[str, str], int] = {}  # where each open one starts in its voice

    def read_bar(self, bar: Element, start: Fraction, place: str) -> None:
        self.place = place
        self.signs: list[tuple[Fraction, Element]] = []
        self.graces: dict[str, list[Chord]] = {}
        self.latest: Chord | None = None
        self.position = reached = start
        self.rested = ZERO  # by a whole-bar rest, whose stated length is often wrong
        for element in bar:
            if element.tag == "note":
                self._read_note(element)
                rest = element.find("rest")
                if rest is not None and rest.get("measure") == "yes":
                    self.rested = self.position - start
                else:
                    reached = max(reached, self.position)
            elif element.tag == "backup":
                self.position = max(start, self.position - self._duration(element))
            elif element.tag == "forward":
                self.position += self._duration(element)
                reached = max(
                    reached, min(self.position, start + self.metre) if self.metre else self.position
                )
            elif element.tag == "attributes":
                self._read_attributes(element)
            elif element.tag in ("direction", "sound"):
                self._read_direction(element)
            elif element.tag == "barline":
                self.signs.append((self.position, element))
                if element.find("fermata") is not None:
                    self.part.directions.append(Direction(self.position, "fermata"))
        for voice in list(self.graces):
            self._place_graces(voice, None)
        self.filled = reached - start
        limits.check_count(len(self.voices), limits.MAX_VOICES, "voices in one part", place)
        limits.check_count(len(self.staves), limits.MAX_VOICES, "staves in one part", place)

    def finish(self) -> Part:
        part = self.part
        part.drums = self.kinds["unpitched"] > self.kinds["pitch"] and not self.kinds["spoken"]
        part.drums |= part.sound.startswith("drum.")
        part.chords = [chord for chord in part.chords if chord.length > 0]
        return part

    def _duration(self, element: Element) -> Fraction:
        text = element.findtext("duration")
        duration = number(text)
        if text is None:
            length = notes.printed_length(element) or ZERO
        elif duration is None or duration < 0:
            raise DescantError(
                f"{self.place}: {one_line(text)!r} is not a duration; export the score again"
            )
        else:
            length = duration / self.divisions
        if self.grid % length.denominator:
            self.grid = lcm(self.grid, length.denominator)
            limits.check_count(self.grid, FINEST_GRID, "divisions of a beat", self.place)
        return length

    def _read_attributes(self, attributes: Element) -> None:
        if (text := attributes.findtext("divisions")) is not None:
            self.divisions = number(text) or ZERO
            if self.divisions <= 0:
                raise DescantError(
                    f"{self.place}: a beat can't have {one_line(text)!r} divisions; "
                    "export the score again"
                )
        if (time := attributes.find("time")) is not None:
            self.metre = ZERO
            pairs = zip(time.findall("beats"), time.findall("beat-type"), strict=False)
            for beats, unit in list(pairs)[:8]:
                count = sum(abs(number(term) or ZERO) for term in (beats.text or "").split("+"))
                value = Fraction(4, min(128, max(1, int(number(unit.text) or 4))))
                self.metre += int(count) * value
                self.beat = value * 3 if count > 3 and count % 3 == 0 else value
        for transpose in attributes.findall("transpose"):
            steps, octaves = (number(transpose.findtext(n)) for n in ("chromatic", "octave-change"))
            if transpose.get("number") is None:
                self.transposition.clear()
            self.transposition[transpose.get("number")] = round((steps or 0) + 12 * (octaves or 0))
        for details in attributes.findall("staff-details"):
            if (details.findtext("staff-type") or "").strip() in ("ossia", "cue", "alternate"):
                self.part.ossias.add(details.get("number", "1"))
            self.part.size = number(details.findtext("staff-size")) or self.part.size

    def _read_direction(self, element: Element) -> None:
        def moved(offset: Element | None) -> Fraction:
            shift = None if offset is None else number(offset.text)
            return max(ZERO, self.position + (shift or 0) / self.divisions)

        # A direction's offset moves only its print, unless it says that it sounds.
        offsets = [element.find("sound/offset"), element.find("offset")]
        if (
            element.tag == "direction"
            and offsets[1] is not None
            and offsets[1].get("sound") != "yes"
        ):
            offsets.pop()
        sounding = moved(next((offset for offset in offsets if offset is not None), None))
        if tempo := directions.read_tempo(element, sounding, self.place):
            self.part.directions.append(tempo)
        self.part.directions += directions.read_expression(element, moved(element.find("offset")))
        self.signs.append((self.position, element))

    def _read_note(self, note: Element) -> None:
        staff = (note.findtext("staff") or "1").strip()
        self.staves.add(staff)
        pitch = self._pitch(note, staff)
        is_grace = note.find("grace") is not None
        if is_grace and (pitch is None or note.find("cue") is not None):
            return
        chord = self.latest if note.find("chord") is not None else None
        if chord is None:
            voice = (note.findtext("voice") or "1").strip()
            length = notes.grace_length(note) if is_grace else self._duration(note)
            chord = self.latest = Chord(self.position, length, [], voice, staff)
            if is_grace:
                self.graces.setdefault(voice, []).append(chord)
            else:
                self.position += length
            if pitch is not None or note.get("print-object") != "no":
                self.part.chords.append(chord)
                self.voices.setdefault(voice, []).append(chord)
        if pitch is not None:
            chord.heads.append(notes.read_head(note, pitch))
            notes.add_lyrics(chord, note, self.place)
            self.kinds["spoken"] += bool(chord.lyrics) and not self.drum_keys
        for notations in note.findall("notations"):
            self._read_notations(notations, chord)
        if not is_grace and chord.voice in self.graces:
            self._place_graces(chord.voice, chord)

    def _pitch(self, note: Element, staff: str) -> int | None:
        if (element := note.find("pitch")) is not None:
            self.kinds["pitch"] += 1
            if (pitch := notes.read_pitch(element)) is None:
                raise DescantError(f"{self.place}: a note has no step or octave; enter it again")
            return pitch + self.transposition.get(staff, self.transposition.get(None, 0))
        if (element := note.find("unpitched")) is None:
            return None
        self.kinds["unpitched"] += 1
        if self.drum_keys:
            instrument = note.find("instrument")
            first = next(iter(self.drum_keys.values()), SNARE)
            return first if instrument is None else self.drum_keys.get(instrument.get("id"), first)
        spoken = self.kinds["pitch"] or self.kinds["spoken"] or note.find("lyric") is not None
        return notes.read_pitch(element, "display-") or SPOKEN if spoken else SNARE

    def _read_notations(self, notations: Element, chord: Chord) -> None:
        chord.marks |= notes.read_marks(notations)
        self.part.directions += directions.read_dynamics(notations, chord.onset)
        voice = self.voices.get(chord.voice, [])
        # One slur may end on the note where the next of the same number starts.
        for slur in sorted(notations.findall("slur"), key=lambda slur: slur.get("type") != "stop"):
            key = chord.voice, slur.get("number", "1")[:2]
            if slur.get("type") == "start":
                self.slurs[key] = len(voice) - 1
            elif slur.get("type") == "stop" and key in self.slurs:
                for under in voice[self.slurs.pop(key) : -1][:LONGEST_SLUR]:
                    under.marks |= {"slur"}

    def _place_graces(self, voice: str, main: Chord | None) -> None:
        graces = self.graces.pop(voice)
        if main is not None and main.heads and main.length:
            notes.fit_graces(graces, main, before=True)
            return
        # With no note after them, they end the one before.
        earlier = self.voices[voice][-len(graces) - 2 :]
        before = [c for c in earlier if c.heads and c not in graces and c.end == graces[0].onset]
        if before and before[-1].length:
            notes.fit_graces(graces, before[-1], before=False)
        else:
            for grace in graces:
                grace.length = ZERO
