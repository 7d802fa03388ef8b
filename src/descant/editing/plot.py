"""A picture of a take before and after an edit: spectrogram, pitch and words."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from descant.analysis.alignment import AlignedWord
from descant.audio.files import resample
from descant.audio.frames import SAMPLE_RATE
from descant.audio.pitch import track_pitch, windows
from descant.editing.take import Patch, Take
from descant.phrase import FRAME_RATE
from descant.singing.plot import SETTINGS, UNDATED, romanised

_CONTEXT, _WIDEST = 2, 15  # seconds around a span, and in a row
_MOST_ROWS = 8  # pairs of them
_SIZE, _DEPTH = 2048, 75  # the spectrogram's window, and its range in dB
_TICKS = (100, 200, 500, 1000, 2000, 5000, 10_000)  # Hz


def _views(take: Take, patches: Sequence[Patch]) -> list[tuple[int, int]]:
    """Stretches of samples that show the spans, neighbours together."""
    views: list[tuple[int, int]] = []
    context, widest = _CONTEXT * take.rate, _WIDEST * take.rate
    for patch in patches:
        low, high = max(patch.start - context, 0), min(patch.end + context, len(take.stored))
        if views and high - views[-1][0] <= widest:
            low = views.pop()[0]
        views.append((low, high))
    return views or [(0, min(len(take.stored), widest))]


def _draw_sound(axes: Axes, samples: np.ndarray, start: float, top: float | None) -> float:
    """Returns the level in dB that is drawn brightest, so that another row can share it."""
    sound = torch.from_numpy(samples)
    spectra = torch.fft.rfft(windows(sound, _SIZE) * torch.hann_window(_SIZE)).abs()
    levels = 20 * torch.log10(spectra + 1e-9).numpy().T[3:750]
    top = float(levels.max()) if top is None else top
    times, hz = (
        start + np.arange(len(spectra)) / FRAME_RATE,
        np.arange(3, 750) * SAMPLE_RATE / _SIZE,
    )
    axes.pcolormesh(times, hz, levels, cmap="magma", vmin=top - _DEPTH, vmax=top, rasterized=True)
    f0, voiced = track_pitch(sound)
    axes.plot(times, np.where(voiced, f0, np.nan), color="deepskyblue", linewidth=1.5)
    axes.set(yscale="log", xlim=(times[0], times[-1]), ylim=(hz[0], hz[-1]))
    axes.set_yticks(_TICKS, map(str, _TICKS))
    axes.minorticks_off()
    return top


def _draw_words(axes: Axes, words: Sequence[AlignedWord], same: set[AlignedWord]) -> None:
    left, right = axes.get_xlim()
    for word in words:
        if left < (middle := (word.start + word.end) / 2 / FRAME_RATE) < right:
            axes.axvline(word.start / FRAME_RATE, 0.95, 1, color="white", linewidth=1)
            style = {} if word in same else {"color": "seagreen", "weight": "bold"}
            label = romanised(word.text)[:30]
            axes.text(middle, 1.02, label, style, ha="center", transform=axes.get_xaxis_transform())


def draw(
    take: Take,
    patches: Sequence[Patch],
    old: Sequence[AlignedWord],
    new: Sequence[AlignedWord],
    path: Path,
) -> None:
    views, same = _views(take, patches), set(old) & set(new)
    shown = views[:_MOST_ROWS]
    versions = (("before", take.stored, old), ("after", take.patched(patches), new))
    with rc_context(SETTINGS):
        figure = Figure(figsize=(14, 0.6 + 6 * len(shown)), layout="constrained")
        rows = figure.subplots(2 * len(shown)).reshape(-1, 2)
        for (low, high), pair in zip(shown, rows, strict=True):
            top = None
            for axes, (name, stored, words) in zip(pair, versions, strict=True):
                samples = stored[low:high, take.lead].astype(np.float32) / take.scale
                top = _draw_sound(
                    axes, resample(samples, take.rate, SAMPLE_RATE), low / take.rate, top
                )
                _draw_words(axes, words, same)
                axes.set_ylabel(f"{name} (Hz)")
                for patch in (one for one in patches if one.start < high and one.end > low):
                    axes.axvspan(
                        patch.start / take.rate, patch.end / take.rate, fc="none", ec="lime"
                    )
        rows[-1, -1].set_xlabel("seconds")
        more = f" (the first {len(shown)} of {len(views)} places)" if views != shown else ""
        figure.suptitle(romanised(take.path.name) + more)
        figure.savefig(path, dpi=100, metadata=UNDATED.get(path.suffix.lower()))
