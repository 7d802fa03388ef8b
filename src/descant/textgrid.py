"""Praat's TextGrid, in its long text form."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple


class Interval(NamedTuple):
    start: float  # seconds
    end: float
    text: str


def format_textgrid(tiers: Mapping[str, Iterable[Interval]], duration: float) -> str:
    """Interval tiers by name. Give each tier's intervals in order; gaps become empty ones."""
    duration = round(duration, 6)
    span = ["xmin = 0", f"xmax = {duration:.6f}"]
    rows = ['File type = "ooTextFile"', 'Object class = "TextGrid"', "", *span]
    rows += ["tiers? <exists>", f"size = {len(tiers)}", "item []:"]
    for number, (name, given) in enumerate(tiers.items(), 1):
        intervals = list(_tiled(given, duration))
        tier = ['class = "IntervalTier"', f"name = {_quoted(name)}", *span]
        tier.append(f"intervals: size = {len(intervals)}")
        for index, (start, end, text) in enumerate(intervals, 1):
            tier += [f"intervals [{index}]:", f"    xmin = {start:.6f}", f"    xmax = {end:.6f}"]
            tier.append(f"    text = {_quoted(text)}")
        rows += [f"    item [{number}]:", *(f"        {row}" for row in tier)]
    return "\n".join(rows) + "\n"


def _tiled(intervals: Iterable[Interval], duration: float) -> Iterator[Interval]:
    """Praat wants a tier covered from end to end, with no overlaps and nothing of zero length."""
    reached = 0.0
    for interval in intervals:
        start, end = max(round(interval.start, 6), reached), min(round(interval.end, 6), duration)
        if end > start:
            if start > reached:
                yield Interval(reached, start, "")
            yield Interval(start, end, interval.text)
            reached = end
    if reached < duration:
        yield Interval(reached, duration, "")


def _quoted(text: str) -> str:
    return '"' + " ".join(text.split()).replace('"', '""') + '"'
