"""Read folders of MusicXML, and check the sung notes against music21.

    python benchmarks/readers.py --songs LIEDER_FOLDER --suite TEST_SUITE_FOLDER

Notes are compared by bar, beat, length and pitch, with ties joined. The order of the bars is
compared apart from that, so that one missed repeat doesn't count against every later note.
"""

import argparse
import re
import statistics
import subprocess
import sys
import time
import warnings
from bisect import bisect_right
from collections import Counter, defaultdict
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from xml.etree.ElementTree import tostring

from descant.errors import DescantError
from descant.score import Note, Score, read_score
from descant.score.musicxml.document import load_document
from descant.score.musicxml.parts import read_sheet
from descant.score.read import MUSICXML
from descant.score.singers import find_singers
from descant.score.unfold import Form
from descant.score.verses import plan_verses

Place = tuple[int, Fraction]  # the bar's index, and quarter notes into it


@dataclass
class Printed:
    """A note as music21 reads it."""

    part: int
    place: Place
    length: Fraction
    pitch: int
    texts: set[str]
    tied_from: bool
    small: bool
    below_top: bool
    second_voice: bool


@dataclass
class Oracle:
    notes: list[Printed]
    graces: set[Place]
    tempos: dict[Place, float]
    order: list[int] | None  # None where music21 can't expand the repeats


def letters(text: str) -> str:
    return re.sub(r"[\W\d_]", "", text.lower())


def ask_music21(path: Path) -> Oracle:
    import music21

    root = load_document(path, None)
    for part in root.findall("part")[1:]:  # accompaniments would take most of the time
        if part.find(".//lyric") is None:
            root.remove(part)
            listed = root.find("part-list")
            listed.remove(next(one for one in listed if one.get("id") == part.get("id")))
    for note in root.iterfind(".//note[cue]/type"):  # music21 keeps a cue's size, not <cue/>
        note.set("size", "cue")
    score = music21.converter.parseData(tostring(root, "unicode"), format="musicxml")
    score.toSoundingPitch(inPlace=True)
    oracle = Oracle([], set(), {}, None)
    for number, part in enumerate(score.parts):
        for index, bar in enumerate(part.getElementsByClass("Measure")):
            bar.number = index
            for mark in bar.flatten().getElementsByClass("MetronomeMark"):
                if mark.getQuarterBPM() and (mark.numberSounding or not mark.numberImplicit):
                    oracle.tempos.setdefault((index, Fraction(mark.offset)), mark.getQuarterBPM())
            for layer, voice in enumerate(bar.voices or [bar]):
                for chord in voice.getElementsByClass(["Note", "Chord"]):
                    place = index, Fraction(chord.offset)
                    if chord.duration.isGrace:
                        oracle.graces.add(place)
                    elif "Harmony" not in chord.classes:
                        oracle.notes += _printed(chord, number, place, layer > 0)
    try:
        expanded = music21.repeat.Expander(score.parts[0]).process()
        oracle.order = [bar.number for bar in expanded.getElementsByClass("Measure")]
    except music21.exceptions21.Music21Exception:
        plain = not score.parts[0].recurse().getElementsByClass("RepeatMark")
        oracle.order = list(range(len(score.parts[0]["Measure"]))) if plain else None
    return oracle


def _printed(chord, part: int, place: Place, second_voice: bool) -> list[Printed]:
    heads = getattr(chord, "notes", [chord])
    return [
        Printed(
            part,
            place,
            Fraction(chord.quarterLength),
            head.pitch.midi,
            {letters(lyric.text or "") for lyric in chord.lyrics} - {""},
            tied_from=bool(head.tie and head.tie.type != "stop"),
            small=bool(head.style.noteSize == "cue" or head.style.hideObjectOnPrint),
            below_top=head.pitch.midi < max(pitch.midi for pitch in chord.pitches),
            second_voice=second_voice,
        )
        for head in heads
    ]


class Comparison:
    """One song's notes, syllables, tempos and bar order, counted by kind of result."""

    def __init__(self, path: Path, score: Score, oracle: Oracle) -> None:
        self.score, self.oracle = score, oracle
        self.sheet = read_sheet(load_document(path, None), path.name)
        passages = plan_verses(self.sheet, find_singers(self.sheet)[0], None)[1]
        self.order = [bar for passage in passages for bar in passage.bars]
        self.onsets = [bar.onset for bar in score.bars]
        worded = {note.part for note in oracle.notes if note.texts}
        self.printed = [note for note in oracle.notes if note.part in worded]
        self.sizes = Counter(note.part for note in self.printed)
        by_bar = defaultdict(list)
        for note in self.printed:
            by_bar[note.place[0]].append(note)
        self.played = defaultdict(list)  # by pitch: music21's notes, in Descant's order of bars
        self.graces = set()
        for index, onset in zip(self.order, self.onsets, strict=True):
            for note in by_bar[index]:
                self.played[note.pitch].append((onset + note.place[1], note))
            self.graces |= {onset + offset for bar, offset in oracle.graces if bar == index}

    def count(self) -> Counter[str]:
        kinds = Counter({"bar order: " + self._order(): 1})
        used, heard = set(), set()
        for note in (note for line in self.score.lines for note in line.notes):
            beside = [
                (onset, other)
                for onset, other in self.played[note.pitch]
                if onset < note.end and onset + other.length > note.onset
            ]
            used.update(id(other) for _, other in beside)
            kinds["sung notes: " + self._note(note, beside)] += 1
            if note.lyric:
                kinds["sung syllables: " + self._syllable(note, beside)] += 1
                heard.add(
                    (self.order[bisect_right(self.onsets, note.onset) - 1], letters(note.lyric))
                )
        for note in self.printed:
            kinds["printed notes: " + ("sung" if id(note) in used else self._unsung(note))] += 1
        for _, (bar, _), text in {(n.part, n.place, t) for n in self.printed for t in n.texts}:
            kinds["printed syllables: " + ("sung" if (bar, text) in heard else "left out")] += 1
        for (index, offset), bpm in self.oracle.tempos.items():
            ours = self.score.tempo.bpm(self.onsets[self.order.index(index)] + offset)
            kinds["tempos: " + ("same" if abs(ours - bpm) < 0.01 else "other")] += 1
        return kinds

    def _order(self) -> str:
        if self.oracle.order is None:
            return "music21 can't expand it"
        if self.oracle.order == self.order:
            return "same"
        return "verses add passes" if self.oracle.order == Form(self.sheet).order() else "other"

    def _note(self, note: Note, beside: list[tuple[Fraction, Printed]]) -> str:
        def reaches(position: Fraction, ties: bool) -> bool:
            return any(
                position + other.length == note.end
                or ((other.tied_from or not ties) and reaches(position + other.length, ties))
                for onset, other in beside
                if onset == position and other.length
            )

        if reaches(note.onset, ties=True):
            return "same"
        edges = {edge for onset, other in beside for edge in (onset, onset + other.length)}
        if self.graces & edges or any(
            onset <= note.onset < note.end <= onset + other.length
            and self.graces & {onset, onset + other.length}
            for notes in self.played.values()
            for onset, other in notes
        ):
            return "a grace note, or shortened by one"
        if reaches(note.onset, ties=False):
            return "tied only in print"
        return "cut short by a verse's own note" if note.onset in edges else "other"

    def _syllable(self, note: Note, beside: list[tuple[Fraction, Printed]]) -> str:
        texts = [other.texts for onset, other in beside if onset == note.onset]
        if any(letters(note.lyric) in own for own in texts):
            return "same"
        if note.onset in self.graces:
            return "moved to its grace note"
        return "borrowed from another line" if not all(texts) else "other"

    def _unsung(self, note: Printed) -> str:
        if note.small:
            return "cue-sized or hidden"
        if note.below_top:
            return "lower note of a soloist's chord"
        if 4 * self.sizes[note.part] < max(self.sizes.values()):
            return "on an ossia staff"
        return "in a soloist's second voice" if note.second_voice else "other"


def scores_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if path.suffix in MUSICXML)


def check_songs(folder: Path, verbose: bool) -> None:
    paths = scores_in(folder)
    totals, songs = Counter[str](), Counter[str]()
    for path in paths:
        try:
            score = read_score(path)
        except DescantError as error:
            print("refused:", error)
            continue
        kinds = Comparison(path, score, ask_music21(path)).count() + Counter(["read"])
        totals += kinds
        songs.update(kinds.keys())
        if verbose:
            print(path.name, {k: n for k, n in kinds.items() if not k.endswith(("same", "sung"))})
    print(f"{len(paths)} songs")
    for kind, count in sorted(totals.items()):
        print(f"{count:7,} in {songs[kind]:3} songs  {kind}")


def time_process(folder: Path) -> None:
    """The whole process, on the song whose MusicXML is of median size."""
    paths = sorted(scores_in(folder), key=lambda path: len(tostring(load_document(path, None))))
    code = "import sys; from descant.score import *; timeline(read_score(sys.argv[1]))"
    seconds = []
    for _ in range(9):
        start = time.perf_counter()
        subprocess.run([sys.executable, "-c", code, paths[len(paths) // 2]], check=True)
        seconds.append(time.perf_counter() - start)
    print(f"a median song, as a whole process: {statistics.median(seconds):.2f} s")


def check_suite(folder: Path) -> None:
    results = Counter[str]()
    for path in scores_in(folder):
        try:
            read_score(path, wordless=True)
            results["read"] += 1
        except DescantError as error:
            reason = str(error).split(": ", 1)[1].split(";")[0]
            results["refused: " + re.sub(r"\d+", "N", reason)] += 1
    for result, count in results.most_common():
        print(f"{count:4}  {result}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--songs", type=Path, help="a folder of scores with lyrics")
    parser.add_argument("--suite", type=Path, help="a folder of MusicXML test files")
    parser.add_argument("--verbose", action="store_true", help="list each song's differences")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    if options.songs:
        check_songs(options.songs, options.verbose)
        time_process(options.songs)
    if options.suite:
        check_suite(options.suite)
