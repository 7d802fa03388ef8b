"""A picture of the written notes, with the sung pitch over them."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from pypinyin import Style, lazy_pinyin

from descant.phrase import FRAME_RATE
from descant.phrase.expression import hz_to_midi
from descant.score import Note, Score
from descant.singing.casting import pitch_name
from descant.singing.timings import SungPart

_ROW_SECONDS = 15
_MOST_ROWS = 24  # a longer piece gets longer rows
_LABELLED = 120  # syllables in a row, past which they can't be read
SETTINGS: Any = {"text.parse_math": False, "text.usetex": False, "svg.hashsalt": "descant"}
UNDATED: dict[str, dict[str, None]] = {".svg": {"Date": None}, ".pdf": {"CreationDate": None}}


def draw(score: Score, parts: Sequence[SungPart], path: Path) -> None:
    notes = [note for line in score.lines for note in line.notes]
    low, high = min(note.pitch for note in notes) - 2, max(note.pitch for note in notes) + 3
    end = score.tempo.seconds(max(note.end for note in notes)) + 0.2
    count = min(math.ceil(end / _ROW_SECONDS), _MOST_ROWS)
    with rc_context(SETTINGS):
        height = float(np.clip((high - low) / 8, 2, 5))
        figure = Figure(figsize=(14, 0.6 + count * height), layout="constrained")
        rows = list(figure.subplots(count, squeeze=False)[:, 0])
        ticks = [pitch for pitch in range(low, high + 1) if pitch % 12 in (0, 4, 7)]
        for index, row in enumerate(rows):
            row.set(xlim=(index * end / count, (index + 1) * end / count), ylim=(low, high))
            row.set_yticks(ticks, map(pitch_name, ticks))
            row.grid(axis="y", alpha=0.3)
        rows[-1].set_xlabel("seconds")
        for index, sung in enumerate(parts):
            _draw_part(rows, end / count, score, sung, f"C{index}")
        keys = [Patch(color=f"C{index}") for index in range(len(parts))]
        names = [romanised(sung.part.line.name) for sung in parts]
        figure.legend(keys, names, loc="outside lower center", ncols=8, frameon=False)
        figure.suptitle(romanised(score.title or score.source))
        figure.savefig(path, dpi=100, metadata=UNDATED.get(path.suffix.lower()))


def _draw_part(rows: list[Axes], span: float, score: Score, sung: SungPart, colour: str) -> None:
    def touched(start: float, end: float) -> range:
        return range(int(start // span), min(int(end // span) + 1, len(rows)))

    by_row: dict[int, list[tuple[float, float, Note]]] = defaultdict(list)
    for note in sung.part.line.notes:
        start, end = score.tempo.seconds(note.onset), score.tempo.seconds(note.end)
        for index in touched(start, end):
            by_row[index].append((start, end, note))
    for index, notes in by_row.items():
        for start, end, note in notes:
            corners = [note.pitch - 0.5] * 2 + [note.pitch + 0.5] * 2
            rows[index].fill([start, end, end, start], corners, fc=colour, ec="white", alpha=0.3)
            if note.lyric and len(notes) <= _LABELLED and start >= index * span:
                label = romanised(note.lyric)[:30]
                rows[index].text(start, note.pitch + 0.8, label, size=8, clip_on=True)
    for heard in sung.heard:
        times = heard.start + np.arange(len(heard.f0)) / FRAME_RATE
        for index in touched(times[0], times[-1]):
            rows[index].plot(times, hz_to_midi(heard.f0), color=colour, linewidth=1)


def romanised(text: str) -> str:
    """matplotlib's own font has no Chinese."""
    return " ".join(lazy_pinyin(re.sub("[\u3000-\u303f\uff00-\uff20]", "", text), Style.TONE))
