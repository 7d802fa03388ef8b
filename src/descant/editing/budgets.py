"""The time that each change may use: MeloDISinger's budgets. Times are frames."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, product

import numpy as np

from descant.analysis.alignment import AlignedWord, Lyric
from descant.editing.diff import Change
from descant.errors import DescantError
from descant.lyrics.words import HAN
from descant.phrase import FRAME_RATE

FADE = 2  # the crossfade on each side of a span
REST = 20  # a gap this long is a rest or a breath, and no span is sung through it
FASTEST = 10  # for a syllable
_VOWEL, _CONSONANT = 11.0, 4.5  # unhurried
_MOST_BORROWED = 3  # words on each side
_BORROWING_COST = 0.08  # the share of the unhurried time that a borrowed word must gain
_IN_A_REST = 1.5  # times the unhurried length: added words have no old rhythm to keep to
_TAIL, _HEAD = 50, 4  # how far a deleted word's sound may reach past its aligned end and start


@dataclass(frozen=True)
class Budget:
    """Frames of the take, the words that they hold, and the words that they will hold."""

    start: int
    end: int
    old: tuple[AlignedWord, ...]
    new: tuple[Lyric, ...]
    changed: bool = True


def syllables(words: Sequence[Lyric | AlignedWord]) -> int:
    return sum(phone.is_vowel for word in words for phone in word.phones)


def wording(words: Sequence[Lyric | AlignedWord]) -> str:
    return re.sub(f"(?<=[{HAN}]) (?=[{HAN}])", "", " ".join(word.text for word in words))


def _unhurried(words: Sequence[Lyric | AlignedWord]) -> float:
    return sum(_VOWEL if phone.is_vowel else _CONSONANT for word in words for phone in word.phones)


def _join(parts: Sequence[Budget]) -> Budget:
    old, new = (word for p in parts for word in p.old), (word for p in parts for word in p.new)
    return Budget(parts[0].start, parts[-1].end, tuple(old), tuple(new))


def _replacement(old: Sequence[AlignedWord], new: Sequence[Lyric]) -> Iterator[Budget]:
    """A budget for each stretch between rests, with the new words shared out by syllables."""
    rests = [at for at in range(1, len(old)) if new and old[at].start - old[at - 1].end >= REST]
    groups = [tuple(old[first:last]) for first, last in pairwise([0, *rests, len(old)])]
    shares = np.array([syllables(group) for group in groups], float)
    lengths = np.array([group[-1].end - group[0].start for group in groups])
    shares += max(syllables(new) - shares.sum(), 0) * lengths / lengths.sum()  # extras go by time
    counts = np.cumsum([0, *(syllables([word]) for word in new)])
    targets = shares.cumsum()[:-1] * counts[-1] / shares.sum()
    cuts = [0, *(int(np.abs(counts - target).argmin()) for target in targets), len(new)]
    for group, (first, last) in zip(groups, pairwise(cuts), strict=True):
        yield Budget(group[0].start, group[-1].end, group, tuple(new[first:last]))


def _cells(words: Sequence[AlignedWord], changes: Sequence[Change]) -> Iterator[Budget]:
    """The whole line: each word that stays, and each change in the time of its own old words."""
    done = 0
    for change in [*changes, None]:
        for word in words[done : change.first if change else None]:
            yield Budget(word.start, word.end, (word,), (Lyric(word.text, word.phones),), False)
        if change is None:
            return
        done = change.last
        if change.last > change.first:
            yield from _replacement(words[change.first : change.last], change.words)
        else:
            after = change.first > 0 and change.trails or change.first == len(words)  # noqa: RUF021
            point = words[change.first - 1].end if after else words[change.first].start
            yield Budget(point, point, (), change.words)


def _gaps(cells: list[Budget], low: int, high: int, room: tuple[int, int]) -> tuple[int, int]:
    before = cells[low - 1].end if low else room[0]
    after = cells[high].start if high < len(cells) else room[1]
    return cells[low].start - before, after - cells[high - 1].end


def _least(budget: Budget) -> int:
    """The fewest frames for the new words. The singer has shown that she can match the old."""
    count, length = syllables(budget.new), budget.end - budget.start
    least = FASTEST * count if count > syllables(budget.old) else min(FASTEST * count, length)
    return max(least, 2 * sum(len(word.phones) for word in budget.new))


def _widen(budget: Budget, gaps: tuple[int, int]) -> tuple[Budget, float]:
    """The budget with what it needs of the gaps beside it, and how much hurry is left (0 to 1)."""
    length, wanted = budget.end - budget.start, _unhurried(budget.new)
    if budget.old:  # in a quick passage, the singer's own pace is enough
        wanted *= min(1, sum(word.end - word.start for word in budget.old) / _unhurried(budget.old))
    extra = round(wanted * (1 if budget.old else _IN_A_REST)) - length
    before, after = (gap if gap < REST else gap - REST // 2 for gap in gaps)
    if (short := _least(budget) - length) > before + after:
        (before, after), extra = gaps, short
    extra = max(extra, short, 0)
    after = min(after, extra)  # first, so that the words still start on their beat
    before = min(before, extra - after)
    wider = replace(budget, start=budget.start - before, end=budget.end + after)
    return wider, max(0, 1 - (length + before + after) / wanted)


def _reach(cells: list[Budget], at: int, step: int) -> range:
    """How many neighbours on one side could lend their time."""
    count = 0
    while count < _MOST_BORROWED and 0 <= (other := at + step) < len(cells):
        if cells[max(at, other)].start - cells[min(at, other)].end >= REST:
            break
        count, at = count + 1, other
    return range(count + 1)


def _grow(cells: list[Budget], at: int, room: tuple[int, int], source: str) -> int:
    """Let a change take in as few of its neighbours as will do. Returns where it now is."""
    own, options, most = cells[at], [], 0
    for left, right in product(_reach(cells, at, -1), _reach(cells, at, 1)):
        low, high = at - left, at + right + 1
        budget, hurry = _widen(_join(cells[low:high]), _gaps(cells, low, high, room))
        length = budget.end - budget.start
        if length >= _least(budget):
            cost = round(hurry + _BORROWING_COST * (left + right), 2)
            options.append((cost, length, low, high, budget))
        fit = max(length // FASTEST, syllables(budget.old))
        most = max(most, fit - syllables(budget.new) + syllables(own.new))
    if not options:
        count = syllables(own.new)
        raise DescantError(
            f'{source}, at {own.start / FRAME_RATE:.1f} s: "{wording(own.new)[:80]}" has {count} '
            f"syllable{'s' * (count > 1)}, and at most {min(most, count - 1)} fit"
            + (f' in place of "{wording(own.old)[:80]}"' if own.old else " there")
            + "; use fewer"
        )
    *_, low, high, budget = min(options, key=lambda option: option[:3])
    cells[low:high] = [budget]
    return low


def _clear(budget: Budget, gaps: tuple[int, int], breaths: Sequence[tuple[int, int]]) -> Budget:
    """A deletion takes the echo of its words too, as far as the next breath."""
    end = budget.end + min(max(gaps[1] - _HEAD, 0), _TAIL)
    end = min([end, *(max(start, budget.end) for start, stop in breaths if stop > budget.end)])
    return replace(budget, start=budget.start - min(gaps[0] // 2, _HEAD), end=end)


def plan_budgets(
    words: Sequence[AlignedWord],
    changes: Sequence[Change],
    room: tuple[int, int],
    source: str,
    breaths: Sequence[tuple[int, int]] = (),
) -> list[Budget]:
    """The spans to change, in order and at least two crossfades apart.

    `room` is where the rests before and after the words give way to other singing or the file ends.
    """
    cells, at = list(_cells(words, changes)), 0
    while at < len(cells):
        if cells[at].changed and cells[at].new:
            at = _grow(cells, at, room, source)
        at += 1
    budgets: list[Budget] = []
    for at, cell in enumerate(cells):
        if not cell.new:
            cell = _clear(cell, _gaps(cells, at, at + 1, room), breaths)
        if cell.changed and budgets and cell.start - budgets[-1].end < 2 * FADE:
            budgets[-1] = _join([budgets[-1], cell])
        elif cell.changed:
            budgets.append(cell)
    return budgets
