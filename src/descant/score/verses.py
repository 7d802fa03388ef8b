"""Which verse each line sings each time through, and how many times that takes."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from math import ceil

from descant.errors import DescantError
from descant.score import limits
from descant.score.sheet import Chord, Sheet
from descant.score.singers import Singer
from descant.score.translations import find_translations
from descant.score.unfold import Form, Jump, Repeat
from descant.score.words import verse_label

ALTERNATIVE = Fraction(1, 4)  # a lyric line that covers less of its section adds no pass
NEGLIGIBLE = Fraction(1, 10)  # nor does one this short beside all that the pass would repeat


@dataclass
class Stanza:
    """One singer's share of one section."""

    notes: list[Chord]
    alternatives: list[Chord]
    counts: Counter[str] = field(default_factory=Counter)  # syllables in each lyric line
    verses: list[str] = field(default_factory=list)  # lyric lines that stand above one another
    loose: list[str] = field(default_factory=list)  # those that only carry another one on
    full: list[str] = field(default_factory=list)  # the verses that need a pass of their own

    def opens_holding(self, verse: str | None) -> bool:
        """Whether a verse's melisma is drawn on into this stanza."""
        return any(verse in c.extended and verse not in c.lyrics for c in self.notes[:1])


@dataclass(frozen=True)
class Passage:
    """A section, once, in the performance."""

    section: int
    bars: range
    shift: Fraction  # from the page to the performance
    verses: tuple[str | None, ...]  # for each singer
    follows: bool  # the bar that is before it on the page
    returns: bool  # to an earlier bar


def plan_verses(
    sheet: Sheet, singers: list[Singer], wanted: Sequence[str] | None
) -> tuple[list[list[Stanza]], list[Passage]]:
    """Each singer's stanzas by section, and the passages of the performance."""
    form = Form(sheet)
    sections = form.sections()
    known = sorted(
        {v for s in singers for c in s.notes + s.alternatives for v in c.lyrics}, key=_rank
    )
    limits.check_count(len(known), limits.MAX_VERSES, "verses", sheet.source)
    picked = [_find_verse(str(name), known, sheet.source) for name in wanted or ()]
    stanzas = [_read_stanzas(sheet, singer, sections, picked) for singer in singers]

    rounds = _set_passes(form, sections, stanzas, picked)
    order = form.order()
    limits.check_count(rounds * len(order), limits.MAX_BARS, "bars with its verses", sheet.source)
    if missed := sorted(set(range(len(sheet.measures))) - set(order)) if not picked else None:
        sheet.notices.append(f"no repeat or jump leads to bar {sheet.measures[missed[0]].name}")

    starts = {bars.start: index for index, bars in enumerate(sections)}
    route = [starts[bar] for bar in order if bar in starts]
    visits, seen = Counter(route), Counter[int]()
    passages: list[Passage] = []
    position = Fraction(0)
    for turn in range(rounds):
        for index in route:
            bars, last = sections[index], passages[-1] if passages else None
            step = index - last.section if last else 1
            verses = []
            for number, own in enumerate(stanzas):
                choice = [verse for verse in picked if verse in own[index].counts]
                choice = choice or own[index].verses
                before = last.verses[number] if last else None
                total = rounds * visits[index]
                holding = step == 1 and before not in choice and own[index].opens_holding(before)
                ending = bars.start in form.in_ending and before in choice and len(choice) != total
                if holding or ending:
                    verses.append(before)
                elif rounds > 1 and len(choice) <= rounds:
                    verses.append(_nth(choice, turn, rounds, picked))
                else:
                    verses.append(_nth(choice, seen[index], total, picked))
            seen[index] += 1
            start, end = sheet.measures[bars.start].onset, sheet.measures[bars[-1]].end
            passages.append(
                Passage(index, bars, position - start, tuple(verses), step == 1, step < 1)
            )
            position += end - start
    return stanzas, passages


def _rank(verse: str) -> tuple[int, str]:
    digits = re.findall(r"\d{1,6}", verse)
    return int(digits[0]) if digits else 10**6, verse if digits else ""


def _find_verse(name: str, known: list[str], source: str) -> str:
    name = verse_name(name)
    if name in known:
        return name
    if name in map(str, range(1, len(known) + 1)):
        return known[int(name) - 1]
    cure = f"choose from {', '.join(known)}" if known else "it has no lyrics"
    raise DescantError(f"{source}: there is no verse {name!r}; {cure}")


def verse_name(label: str) -> str:
    """One name for a verse in all parts: Sibelius calls it part1verse2 in the first."""
    return re.sub(r"(?i)^(part\d+)?(verse\s*(?=\d))?", "", label.strip()) or label


def _nth(verses: list[str], visit: int, visits: int, picked: list[str]) -> str | None:
    if not verses:
        return None
    numbers = [_rank(verse)[0] for verse in verses]
    if len(verses) < max(numbers) <= visits and not picked:
        # Words for the third time alone stand on the third line, with nothing on the second.
        return verses[numbers.index(visit + 1) if visit + 1 in numbers else 0]
    return verses[visit % len(verses)]


def _read_stanzas(
    sheet: Sheet, singer: Singer, sections: list[range], picked: list[str]
) -> list[Stanza]:
    def cut(chords: list[Chord]) -> list[list[Chord]]:
        onsets = [chord.onset for chord in chords]
        edges = [bisect_left(onsets, sheet.measures[bars.start].onset) for bars in sections]
        return [chords[a:b] for a, b in zip(edges, [*edges[1:], len(chords)], strict=True)]

    stanzas = list(map(Stanza, cut(singer.notes), cut(singer.alternatives)))
    chords = [sorted(s.notes + s.alternatives, key=lambda chord: chord.onset) for s in stanzas]
    for stanza, own in zip(stanzas, chords, strict=True):
        counts = Counter(verse for chord in own for verse in chord.lyrics)
        stanza.counts = Counter({verse: counts[verse] for verse in sorted(counts, key=_rank)})
    foreign = find_translations(
        chords, [list(stanza.counts) for stanza in stanzas], sheet.languages
    )

    for stanza, own, translations in zip(stanzas, chords, foreign, strict=True):
        taken: set[Fraction] = set()
        for verse, count in stanza.counts.items():
            if verse in translations:
                if not picked:
                    sheet.notices.append(
                        f"lyric line {verse} is a translation; --verse {verse} sings it"
                    )
                continue
            sung = [chord for chord in own if verse in chord.lyrics]
            onsets = {chord.onset for chord in sung}
            if stanza.verses and not onsets & taken:
                stanza.loose.append(verse)
                continue
            stanza.verses.append(verse)
            taken |= onsets
            labelled = verse_label(sung[0].lyrics[verse][0].text)
            if labelled or count >= ALTERNATIVE * max(stanza.counts.values()):
                stanza.full.append(verse)
    return stanzas


def _set_passes(
    form: Form, sections: list[range], stanzas: list[list[Stanza]], picked: list[str]
) -> int:
    """Take each repeat as often as its verses need. Returns the times through the whole."""
    visits = Counter(form.order())
    held: dict[Repeat | Jump | None, list[int]] = {None: []}  # by what would repeat them
    for index, bars in enumerate(sections):
        if bars.start not in form.in_ending:
            jumps = [j for j in form.jumps.values() if j.first <= bars.start <= j.last]
            holders: list[Repeat | Jump | None] = [*form.around[bars.start], *jumps, None]
            held.setdefault(holders[0], []).append(index)

    def verses_in(indices: list[int], whole: bool) -> list[tuple[int, list[str]]]:
        found = []
        for own in stanzas:
            repeated = own if whole else [own[index] for index in indices]
            length = sum(max(stanza.counts.values(), default=0) for stanza in repeated)
            sizes = Counter[str]()
            for index in indices:
                sizes.update({verse: own[index].counts[verse] for verse in own[index].full})
            for index in indices:
                full = [verse for verse in own[index].full if sizes[verse] >= NEGLIGIBLE * length]
                found.append((index, full))
        return [(index, full) for index, full in found if len(full) > 1]

    printed = max((len(full) for _, full in verses_in(held.pop(None), whole=True)), default=1)
    rounds = len(picked) if picked and (printed > 1 or not held) else printed
    for holder, indices in held.items():
        found = verses_in(indices, whole=False)
        if not found:
            continue
        choice = max((full for _, full in found), key=len)
        chosen = [verse for verse in picked if verse in choice] if printed == 1 else []
        extra = max(
            ceil(len(chosen or picked or full) / rounds) - visits[sections[index].start]
            for index, full in found
        )
        if isinstance(holder, Jump) and (extra > 0 or chosen):
            holder.times = max(0, holder.times + extra)
        elif isinstance(holder, Repeat) and (extra > 0 or chosen):
            last, count = len(holder.turns), max(1, len(holder.turns) + extra)
            holder.turns = [max(1, min(turn, last - 1)) for turn in range(1, count)] + [last]
            if len(chosen) == count and len(choice) == last:  # each keeps its own ending
                holder.turns = [choice.index(verse) + 1 for verse in chosen]
    return rounds
