"""Dynamic marks and hairpins as one curve of loudness along the page."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from fractions import Fraction

from descant.score.model import MEZZO_FORTE
from descant.score.sheet import Direction

STEP = 0.15  # from one mark to the next, and how far a hairpin goes when no mark follows it
WORD_REACH = 8.0  # quarter notes that "cresc." takes when no mark follows within twice that
ARRIVAL = 2.0  # quarter notes after a hairpin in which a mark is still its goal


class Loudness:
    def __init__(self, directions: Sequence[Direction]) -> None:
        self.accents = {mark.onset for mark in directions if mark.kind == "accent"}
        # At one place a hairpin ends, then a mark counts, then the next hairpin starts from it.
        order = {"stop": 0, "level": 1, "louder": 2, "softer": 2}
        marks = [mark for mark in directions if mark.kind in order]
        marks.sort(key=lambda mark: (mark.onset, order[mark.kind]))
        self.marked = bool(marks)
        self._places, self._levels = [0.0], [MEZZO_FORTE]
        for index, mark in enumerate(marks):
            if mark.kind == "level":
                self._move(float(mark.onset), float(mark.onset), float(mark.value))
            elif mark.kind != "stop":
                self._swell(mark, marks[index + 1 : index + 4])

    def over(self, onset: Fraction, end: Fraction) -> tuple[float, float]:
        """The levels at the start and the end of a note."""
        start, stop = float(onset), float(end)
        return (
            self._at(start, bisect_right(self._places, start)),
            self._at(stop, bisect_left(self._places, stop)),
        )

    def _at(self, place: float, index: int) -> float:
        if not 0 < index < len(self._places):
            return self._levels[-1 if index else 0]
        (left, right), (low, high) = (
            values[index - 1 : index + 1] for values in (self._places, self._levels)
        )
        return round(low + (high - low) * (place - left) / (right - left), 4)

    def _move(self, start: float, end: float, level: float) -> None:
        start = max(start, self._places[-1])
        self._places += [start, max(start, end)]
        self._levels += [self._levels[-1], min(1.0, max(0.0, level))]

    def _swell(self, mark: Direction, following: Sequence[Direction]) -> None:
        start, level = float(mark.onset), self._levels[-1]
        sign = 1 if mark.kind == "louder" else -1
        end = float(following[0].onset) if following else start + WORD_REACH
        stopped = bool(mark.value and following and following[0].kind == "stop")
        if not stopped and end > start + 2 * WORD_REACH:
            end = start + WORD_REACH
        goal = next((other for other in following if other.kind != "stop"), None)
        target = level + sign * STEP
        if goal and goal.kind == "level" and goal.onset <= end + ARRIVAL:
            target = float(goal.value) if (goal.value - level) * sign > 0 else target
        if end > start:
            self._move(start, end, target)
