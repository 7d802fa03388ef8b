"""Timings as LRC, SRT or TextGrid."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping

from descant.lyrics.mandarin import HAN
from descant.singing.timings import Timings
from descant.textgrid import Interval, format_textgrid

_SHORTEST, _LONGEST = 10, 42  # characters in a caption, counting spaces
_PAUSE = 0.8  # seconds of rest that end a caption
_OVERLAP = 0.3  # seconds by which one part's caption may run into another's
_TIGHT = re.compile(f"(?<=[{HAN}，。；：！？、]) (?=[{HAN}])")
# Players read brackets of any kind as time stamps or styles.
_PLAIN = str.maketrans("[]<>{}", "()‹›()")


def format_timings(parts: Mapping[str, Timings], duration: float, suffix: str) -> str:
    if suffix.lower() == ".textgrid":
        tiers: dict[str, list[Interval]] = {}
        for name, timings in parts.items():
            prefix = f"{name} - " if len(parts) > 1 else ""
            tiers |= {f"{prefix}words": timings.words, f"{prefix}phones": timings.phones}
        return format_textgrid(tiers, duration)
    return "".join((_lrc if suffix.lower() == ".lrc" else _srt)(captions(parts.values())))


def captions(parts: Iterable[Timings]) -> list[Interval]:
    """The top part's lines of words, and a lower part's wherever those above it are silent."""
    chosen: list[Interval] = []
    for timings in parts:
        for line in _lines(timings):
            at = bisect_left(chosen, line)
            near = chosen[max(at - 1, 0) : at + 1]
            shared = [min(line.end, one.end) - max(line.start, one.start) for one in near]
            if max(shared, default=0) < min(_OVERLAP, (line.end - line.start) / 2):
                chosen.insert(at, line)
    for at in range(len(chosen) - 1):
        chosen[at] = chosen[at]._replace(end=min(chosen[at].end, chosen[at + 1].start))
    return chosen


def _lines(timings: Timings) -> Iterator[Interval]:
    words = [
        word._replace(text=word.text + mark)
        for word, mark in zip(timings.words, timings.punctuation, strict=True)
    ]
    line: list[Interval] = []
    for word, mark, after in zip(words, timings.punctuation, [*words[1:], None], strict=False):
        line.append(word)
        if _width(line) > _LONGEST and len(line) > 1:
            # A line of verse tends to end on a long note.
            cuts = range((len(line) + 2) // 3, len(line))
            cut = max(cuts, key=lambda at: line[at].start - line[at - 1].start)
            yield _joined(line[:cut])
            del line[:cut]
        if not after or after.start - word.end >= _PAUSE or (mark and _width(line) > _SHORTEST):
            yield _joined(line)
            line.clear()


def _width(words: list[Interval]) -> int:
    return sum(len(word.text) + 1 for word in words)


def _joined(words: list[Interval]) -> Interval:
    text = _TIGHT.sub("", " ".join(word.text for word in words))
    return Interval(words[0].start, words[-1].end, text.translate(_PLAIN))


def _lrc(lines: list[Interval]) -> Iterator[str]:
    def stamp(seconds: float) -> str:
        minutes, hundredths = divmod(round(seconds * 100), 6000)
        return f"[{minutes:02}:{hundredths / 100:05.2f}]"

    for line, after in zip(lines, [*lines[1:], None], strict=False):
        yield f"{stamp(line.start)}{line.text}\n"
        if after is None or after.start - line.end >= _PAUSE:
            yield f"{stamp(line.end)}\n"  # clears the screen


def _srt(lines: list[Interval]) -> Iterator[str]:
    def stamp(seconds: float) -> str:
        whole, thousandths = divmod(round(seconds * 1000), 1000)
        return f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02},{thousandths:03}"

    for number, line in enumerate(lines, 1):
        yield f"{number}\n{stamp(line.start)} --> {stamp(line.end)}\n{line.text}\n\n"
