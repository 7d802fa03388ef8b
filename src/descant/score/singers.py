"""Which of a sheet's parts and voices are sung, and by how many singers."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction

from descant.score import limits, names
from descant.score.divisi import Cover, divide, full_size, order_voices, split_voices, top_note
from descant.score.sheet import Chord, Part, Sheet

CHOIR_PROGRAMS = (52, 53)
SPARSE = Fraction(1, 4)  # of the main voice; less than this is an aside, not a second singer
DIVIDED = Fraction(1, 10)  # of its notes, from which one part of two is a choir's
THROUGHOUT = Fraction(3, 5)  # a wordless voice that sounds this much is a second singer


@dataclass(eq=False)
class Singer:
    """One line as printed. Each chord has one head."""

    name: str
    part: Part
    notes: list[Chord]
    alternatives: list[Chord] = field(default_factory=list)  # cue notes and ossias
    choir: bool = False


def find_singers(sheet: Sheet) -> tuple[list[Singer], list[Part]]:
    """The sung lines in score order, and the parts that are left to play."""
    parts = [part for part in sheet.parts if any(chord.heads for chord in part.chords)]
    for part in parts:
        if len(parts) > 1 and not names.is_vocal(part.name):
            _drop_figures(part)
    vocal = _vocal_parts(parts)
    sung = _sung_parts(sheet, parts, vocal)
    hosts = {index: _host(parts, index, sung) for index in sung}
    hosts = {index: None if host is None or hosts[host] is not None else host
             for index, host in hosts.items()}  # fmt: skip
    voices = [index for index in sung if hosts[index] is None]

    singers: dict[int, list[Singer]] = {}
    played = []
    for index, part in enumerate(parts):
        if index not in sung:
            played.append(part)
        elif index in voices:
            if _is_choir(part, [parts[other] for other in voices], index in vocal):
                singers[index] = _choir(part)
            else:
                singers[index], rest = _soloists(part, index in vocal)
                played += [replace(part, chords=rest)] if rest else []
    for index, host in hosts.items():
        if host is not None and singers[host]:
            singers[host][0].alternatives += _as_alternatives(parts[index].chords, "ossia")
    found = [singer for group in singers.values() for singer in group]
    limits.check_count(len(found), limits.MAX_PARTS, "sung lines", sheet.source)
    for singer in found:
        singer.choir |= len(found) > 1 and bool(names.voice_types(singer.name))
        singer.alternatives.sort(key=lambda chord: chord.onset)
    return found, played


def _drop_figures(part: Part) -> None:
    """Figured bass and fingerings are often typed as lyrics."""
    texts = [own[0].text for chord in part.chords for own in chord.lyrics.values()]
    if 2 * sum(not any(map(str.isalpha, text)) for text in texts) > len(texts):
        part.chords = [replace(chord, lyrics={}) for chord in part.chords]


def _syllables(chords: Sequence[Chord]) -> int:
    return sum(bool(chord.lyrics) for chord in chords)


def _duration(chords: Sequence[Chord]) -> Fraction:
    return sum((chord.length for chord in chords if chord.heads), Fraction(0))


def _vocal_parts(parts: list[Part]) -> set[int]:
    upper_voices = any(
        names.is_vocal(part.name) and {"Soprano", "Alto", "Tenor"} & {*names.voice_types(part.name)}
        for part in parts
    )
    vocal = set()
    for index, part in enumerate(parts):
        family = part.sound.partition(".")[0]
        by_sound = family == "voice" if family else part.program in CHOIR_PROGRAMS
        by_name = names.is_vocal(part.name)
        if names.voice_types(part.name) in (["Bass"], ["Baritone"]):  # also names of instruments
            plucked = family == "pluck" or part.program in range(32, 40)
            by_name &= (upper_voices and not plucked) or _syllables(part.chords) > 0
        if not part.drums and (by_name or (by_sound and "synth" not in part.sound)):
            vocal.add(index)
    return vocal


def _sung_parts(sheet: Sheet, parts: list[Part], vocal: set[int]) -> list[int]:
    counts = [0 if part.drums else _syllables(part.chords) for part in parts]
    sung = []
    for index, (part, count) in enumerate(zip(parts, counts, strict=True)):
        # Engravers type "cre-scen-do" under a piano as lyrics.
        stray = count * 10 < min(max(counts), len(part.chords))
        if index in vocal or (count and not stray):
            sung.append(index)
        elif count:
            sheet.notices.append(f"the text under {part.name} is not sung: it is an instrument")
    return sung or [index for index, part in enumerate(parts) if not part.drums][:1]


def _host(parts: list[Part], index: int, sung: list[int]) -> int | None:
    """The part to which this one is an ossia, if it is one."""
    part = parts[index]
    marked = re.search(r"(?i)ossia", part.name) or all(c.staff in part.ossias for c in part.chords)
    for other in (index + 1, index - 1):
        if other not in sung:
            continue
        host = parts[other]
        if marked:
            return other
        alike = part.size < host.size or re.sub(r"\s*\(.*", "", part.name) == host.name
        notes = [chord for chord in part.chords if chord.heads]
        sparse = _duration(notes) < SPARSE * _duration(host.chords)
        if (alike or "cutaway" in part.name) and sparse:
            cover = Cover(host.chords)
            if 2 * sum(map(cover.overlaps, notes)) > len(notes):
                return other
    return None


def _is_choir(part: Part, voices: list[Part], vocal: bool) -> bool:
    if not vocal or re.search(r"(?i)\bsolo", part.name):
        return False
    sections = [other for other in voices if names.voice_types(other.name)]
    if names.is_choir(part.name):
        return True
    if len(sections) > 1 and names.voice_types(part.name):
        # In a duet, a few notes in two voices are choices for one singer.
        notes = [chord for chord in part.chords if full_size(chord)]
        divided = [
            chord.voice != notes[0].voice or sum(not head.small for head in chord.heads) > 1
            for chord in notes
        ]
        if len(sections) > 2 or sum(divided) > DIVIDED * len(notes):
            return True
    # A hymnal prints its words once, under one of two staves.
    staves: dict[tuple[int, str], list[Chord]] = {}
    for index, other in enumerate(voices):
        for chord in other.chords:
            if full_size(chord) and chord.staff not in other.ossias:
                staves.setdefault((index, chord.staff), []).append(chord)
    longest = max(map(_duration, staves.values()), default=0)
    full = [chords for chords in staves.values() if _duration(chords) >= THROUGHOUT * longest]
    return len(full) > 1 and not all(map(_syllables, full))


def _as_alternatives(chords: Sequence[Chord], voice: str) -> list[Chord]:
    return [replace(top_note(c), voice=f"{voice} {c.voice}") for c in chords if c.heads]


def _choir(part: Part) -> list[Singer]:
    singers: list[Singer] = []
    spare: list[Chord] = []
    staves: dict[str, list[Chord]] = {}
    for chord in part.chords:
        staves.setdefault(chord.staff, []).append(chord)
    for staff, chords in sorted(staves.items()):
        main = [c for c in chords if (full_size(c) or not c.heads) and staff not in part.ossias]
        lines = [Singer("", part, line, choir=True) for line in divide(split_voices(main))]
        kept = set(main)
        asides = _as_alternatives([chord for chord in chords if chord not in kept], staff)
        (lines[0].alternatives if lines else spare).extend(asides)
        singers += lines
    if not singers:
        return _soloists(part, vocal=True)[0]
    singers[0].alternatives += spare
    return _name(singers, part)


def _soloists(part: Part, vocal: bool) -> tuple[list[Singer], list[Chord]]:
    """The lines of a part that isn't a choir's, and the chords that an instrument plays."""

    def usual(chord: Chord) -> bool:
        return full_size(chord) and chord.staff not in part.ossias

    voices = [[chord for chord in voice if chord.heads] for voice in split_voices(part.chords)]
    voices = order_voices([voice for voice in voices if voice])
    most = max(_syllables([*filter(usual, voice)]) for voice in voices)
    worded = [voice for voice in voices if 2 * _syllables([*filter(usual, voice)]) >= most]
    main = max(worded, key=lambda voice: _duration([*filter(usual, voice)]))
    if not _syllables(part.chords):
        longest = max(_duration([*filter(usual, voice)]) for voice in voices)
        main = next(v for v in voices if _duration([*filter(usual, v)]) >= SPARSE * longest)
    lead = [*filter(usual, main)]
    first = Singer("", part, [])
    singers: list[Singer] = []
    played: list[Chord] = []
    for number, voice in enumerate(voices):
        notes = [*filter(usual, voice)]
        if voice is main or (notes and _sings_apart(notes, lead, vocal)):
            singer = first if voice is main else Singer("", part, [])
            singers.append(singer)
            _take(singer, voice, set(notes), str(number))
        elif vocal or _syllables(voice):
            cover = Cover(lead)
            free = {chord for chord in notes if not cover.overlaps(chord)}
            lead = sorted([*lead, *free], key=lambda chord: chord.onset)
            _take(first, voice, free, str(number))
        else:
            played += voice
    first.notes.sort(key=lambda chord: chord.onset)
    return _name(singers, part), played


def _take(singer: Singer, voice: list[Chord], usual: set[Chord], label: str) -> None:
    end = None
    for chord in voice:
        # Small notes that run on from a sung one, with no words and no rival, are a cadenza.
        cadenza = chord.onset == end and not chord.lyrics and not full_size(chord)
        if chord in usual or (cadenza and not chord.heads[0].silent):
            singer.notes.append(top_note(chord))
            end = chord.end
        else:
            singer.alternatives += _as_alternatives([chord], label)


def _sings_apart(voice: list[Chord], main: list[Chord], vocal: bool) -> bool:
    """Whether a second voice is a second singer, and not other notes for one verse."""
    cover = Cover(main)
    together = _duration([chord for chord in voice if cover.overlaps(chord)])
    if not _syllables(voice):
        return vocal and together >= THROUGHOUT * _duration(main) > 0
    verses = {verse for chord in main for verse in chord.lyrics}
    covers = {verse: Cover([c for c in main if verse in c.lyrics]) for verse in verses}
    rivals = [
        (chord, verse)
        for chord in voice
        for verse in chord.lyrics
        if covers.get(verse, cover).overlaps(chord)
    ]
    if 2 * len({chord for chord, _ in rivals}) < _syllables(voice):
        return False
    known = {text.text.strip() for c in main for texts in c.lyrics.values() for text in texts}
    own = [c.lyrics[verse][0].text.strip() not in known for c, verse in rivals if verse in verses]
    return together >= SPARSE * _duration(main) or 2 * sum(own) > len(own) > 1


def _name(singers: list[Singer], part: Part) -> list[Singer]:
    labels = names.name_lines(part.name, len(singers), singers[0].choir)
    return [replace(singer, name=name) for singer, name in zip(singers, labels, strict=True)]
