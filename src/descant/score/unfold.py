"""The order in which bars are played: repeats, endings, D.C., D.S., coda and Fine."""

from bisect import bisect_left, bisect_right
from collections import Counter
from dataclasses import dataclass, field

from descant.errors import DescantError
from descant.score import limits
from descant.score.sheet import Measure, Sheet

MAX_NESTING = 8  # of repeats; further out, a forward sign is taken for one that was never closed
MAX_JUMPS = 100


@dataclass
class Ending:
    first: int
    last: int
    numbers: frozenset[int]
    returns: bool = False


@dataclass(eq=False)
class Repeat:
    first: int
    last: int  # its endings included
    turns: list[int]  # the pass that each time through counts as, which picks the ending
    endings: list[Ending] = field(default_factory=list)
    after_jump: bool = False


@dataclass(eq=False)
class Jump:
    """A D.C. or D.S."""

    first: int  # where it leads
    last: int  # where it stands
    times: int = 1


class Form:
    """A sheet's repeats and jumps. Verses may change how often each is taken."""

    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        self.repeats = _find_repeats(sheet)
        self.jumps = _find_jumps(sheet)
        self.codas = _find_codas(sheet) if self.jumps else {}
        self.around: list[list[Repeat]] = [[] for _ in sheet.measures]  # innermost first
        for repeat in self.repeats:
            for index in range(repeat.first, repeat.last + 1):
                self.around[index].append(repeat)
        self.in_ending = {
            index
            for repeat in self.repeats
            for ending in repeat.endings
            for index in range(ending.first, ending.last + 1)
        }

    def sections(self) -> list[range]:
        """The stretches of bars that are always played whole."""
        cuts = {0, len(self.sheet.measures), *self.codas.values()}
        endings = [ending for repeat in self.repeats for ending in repeat.endings]
        spans: list[Repeat | Ending | Jump] = [*self.repeats, *endings, *self.jumps.values()]
        for span in spans:
            cuts |= {span.first, span.last + 1}
        for index, measure in enumerate(self.sheet.measures):
            if measure.double_bar or measure.fine or index in self.codas:
                cuts.add(index + 1)
        ordered = sorted(cuts)
        return list(map(range, ordered, ordered[1:]))

    def order(self) -> list[int]:
        """The indices of the bars as they are played."""
        return _Walk(self).run()


class _Walk:
    def __init__(self, form: Form) -> None:
        self.form = form
        self.measures = form.sheet.measures
        self.passes: Counter[Repeat] = Counter()  # those that are complete
        self.taken: Counter[Jump] = Counter()
        self.chosen: dict[Repeat, Ending] = {}
        self.homeward: Jump | None = None  # once set, Fine and To Coda count

    def run(self) -> list[int]:
        order: list[int] = []
        index = turned = 0
        while index < len(self.measures):
            start = self._enter(index)
            if start != index:
                index = start
                continue
            order.append(index)
            place = self.form.sheet.place(turned)
            limits.check_count(len(order), limits.MAX_BARS, "bars with its repeats", place)
            following = self._leave(index)
            turned = index if following <= index else turned
            index = following
        return order

    def _enter(self, index: int) -> int:
        """Where to go on reaching a bar: there, unless it opens a set of endings."""
        for repeat in self.form.around[index]:
            if repeat.endings and repeat.endings[0].first == index:
                ending = self._pick_ending(repeat)
                if ending is None:
                    self.passes[repeat] += 1
                    return repeat.last + 1
                self.chosen[repeat] = ending
                return ending.first
        return index

    def _pick_ending(self, repeat: Repeat) -> Ending | None:
        done = self.passes[repeat]
        beyond = done - len(repeat.turns) + 1
        number = repeat.turns[done] if beyond <= 0 else max(repeat.turns) + beyond
        for ending in repeat.endings:
            if number in ending.numbers:
                return ending
        if beyond <= 0:
            return None
        # After a jump the repeat isn't taken, so its last ending follows, or the one to leave by.
        for ending in repeat.endings:
            bars = range(ending.first, ending.last + 1)
            if any(self.measures[bar].fine or bar in self.form.codas for bar in bars):
                return ending
        return None if repeat.endings[-1].returns else repeat.endings[-1]

    def _leave(self, index: int) -> int:
        around = self.form.around[index]
        last_time = all(self.passes[repeat] + 1 >= len(repeat.turns) for repeat in around)
        if self.homeward and last_time:
            if self.measures[index].fine:
                return len(self.measures)
            if index in self.form.codas and index <= self.homeward.last:
                self.homeward = None
                return self.form.codas[index]

        following = index + 1
        for repeat in around:
            ending = self.chosen.get(repeat)
            if index != (ending.last if ending else repeat.last):
                continue
            self.passes[repeat] += 1
            done = self.passes[repeat]
            numbered = ending and ending.returns and done in ending.numbers and self.homeward
            if done < len(repeat.turns) or (numbered and done > len(repeat.turns)):
                for bar in range(repeat.first, index + 1):
                    for inner in self.form.around[bar]:
                        if inner.first >= repeat.first and inner.last < repeat.last:
                            self.passes[inner] = 0
                return repeat.first
            following = repeat.last + 1

        jump = self.form.jumps.get(index)
        if jump and last_time and self.taken[jump] < jump.times:
            self.taken[jump] += 1
            self.homeward = jump if self.taken[jump] == jump.times else None
            for repeat in self.form.repeats:
                if repeat.after_jump:
                    self.passes[repeat] = 0
            return jump.first
        return following


def _find_endings(measures: list[Measure]) -> dict[int, list[Ending]]:
    """Each set of endings, by its first bar."""
    starts = [index for index, measure in enumerate(measures) if measure.ending is not None]
    sets: dict[int, list[Ending]] = {}
    current: list[Ending] = []
    for first, following in zip(starts, [*starts[1:], len(measures)], strict=False):
        inside = range(first, following)
        stop = next((bar for bar in inside if measures[bar].ending_stops), None)
        back = next((bar for bar in inside if measures[bar].times is not None), None)
        numbers = measures[first].ending or frozenset()
        goes_on = bool(current) and current[-1].last + 1 == first and 1 not in numbers
        if not goes_on:
            current = sets[first] = []
        numbers = numbers or frozenset({max(current[-1].numbers) + 1 if current else 1})

        # A bracket is often drawn shorter than the ending, which really runs to its repeat sign.
        later = measures[following].ending if following < len(measures) else None
        reaches = back is not None and not any(m.forward for m in measures[first + 1 : back + 1])
        leads_on = later is not None and 1 not in later and back == following - 1
        last = first if stop is None else stop
        if back is not None and reaches and (back <= last or leads_on or not goes_on):
            last = back
        current.append(Ending(first, last, numbers, back == last))
    return sets


def _find_repeats(sheet: Sheet) -> list[Repeat]:
    measures = sheet.measures
    sets = _find_endings(measures)
    repeats: list[Repeat] = []
    opened: list[int] = []
    after = 0  # where a repeat with no forward sign returns to
    inside = -1  # the last bar of the latest endings
    for index, measure in enumerate(measures):
        if measure.forward:
            opened = [*opened[1 - MAX_NESTING :], index]
        if endings := sets.get(index):
            for ending in endings[:-1]:  # an ending that another follows has to lead back
                bars = measures[ending.first : ending.last + 1]
                ending.returns |= not any(m.da_capo or m.dal_segno is not None for m in bars)
            returning = [max(ending.numbers) for ending in endings if ending.returns]
            if not returning and len(endings) == 1:
                continue  # a lone bracket with no repeat sign only labels its bars
            times, last = 1, endings[-1].last
            while any(ending.returns and times in ending.numbers for ending in endings):
                times += 1
            inside = last
        elif measure.times is not None and index > inside:
            endings, times, last = [], max(1, measure.times), index
        else:
            continue
        limits.check_count(times, limits.MAX_BARS, "passes of a repeat", sheet.place(index))
        first = opened.pop() if opened else min(after, index)
        again = any(bar.repeats_after_jump for bar in measures[index : last + 1])
        repeats.append(Repeat(first, last, list(range(1, times + 1)), endings, again))
        after = last + 1
    return repeats


def _named(places: list[int], names: list[str | None], name: str) -> list[int]:
    """The places with a sign of that name, or all of them, since names often don't match."""
    return [place for place in places if names[place] == name] or places


def _find_jumps(sheet: Sheet) -> dict[int, Jump]:
    names = [measure.segno for measure in sheet.measures]
    signs = [index for index, name in enumerate(names) if name is not None]
    jumps = {}
    for index, measure in enumerate(sheet.measures):
        if measure.dal_segno is not None:
            before = _named(signs[: bisect_right(signs, index)], names, measure.dal_segno)
            if not before:
                raise DescantError(
                    f"{sheet.place(index)}: this D.S. has no segno before it to go back to; "
                    "add the sign or remove the jump"
                )
            jumps[index] = Jump(before[-1], index)
        elif measure.da_capo:
            jumps[index] = Jump(0, index)
        limits.check_count(len(jumps), MAX_JUMPS, "jumps", sheet.place(index))
    return jumps


def _find_codas(sheet: Sheet) -> dict[int, int]:
    """For each To Coda, the bar that it leads to."""
    names = [measure.coda for measure in sheet.measures]
    signs = [index for index, name in enumerate(names) if name is not None]
    codas = {}
    for index, measure in enumerate(sheet.measures):
        if measure.to_coda is None:
            continue
        # The sign that belongs to the words "To Coda" may stand on the next bar.
        later = signs[bisect_left(signs, index + 2) :] or signs[bisect_left(signs, index + 1) :]
        if not later:
            fault = "leads back, so it would never end" if signs else "has no coda to go to"
            raise DescantError(
                f"{sheet.place(index)}: this To Coda {fault}; put a coda sign after it"
            )
        codas[index] = _named(later, names, measure.to_coda)[0]
        limits.check_count(len(codas), MAX_JUMPS, "jumps", sheet.place(index))
    return codas
