"""Finding lyrics in a take, and knowing when they aren't there."""

from collections.abc import Sequence

import numpy as np

from descant.analysis.alignment import AlignedWord, Hearing, Lyric, force_align
from descant.errors import DescantError
from descant.phrase import FRAME_RATE

_LEAST_FIT = -1.85  # of the lyrics as a whole
_RUN, _LEAST_RUN_FIT = 14, -2.7  # of any so many phones in a row
_REPEAT_MARGIN = 0.45  # how much worse than the best place another may fit
_OTHER_COSTS, _AS_GOOD = (2.8, 1.6, 0.8), 0.04
_MOST_REPEATS = 40


def mean_fit(words: Sequence[AlignedWord]) -> float:
    return float(np.average([w.fit for w in words], weights=[len(w.phones) for w in words]))


def _best_place(hearing: Hearing, lyrics: Sequence[Lyric]) -> list[AlignedWord]:
    """Where other singing is cheap the words get squeezed, and where it is dear they get stretched
    over it. Which is right depends on how clearly the take is sung, so several are tried.
    """
    found = [force_align(hearing, lyrics, other) for other in _OTHER_COSTS]
    if not found[0]:
        return []
    best = max(map(mean_fit, found))
    return next(words for words in found if mean_fit(words) >= best - _AS_GOOD)


def _worst_run(words: Sequence[AlignedWord]) -> Sequence[AlignedWord]:
    ends = np.cumsum([len(word.phones) for word in words])
    lasts = np.searchsorted(ends, np.r_[0, ends[:-1]] + _RUN)
    runs = [words[first : last + 1] for first, last in enumerate(lasts) if last < len(words)]
    return min(runs or [words], key=mean_fit)


def _check(words: Sequence[AlignedWord], source: str) -> None:
    if not words:
        raise DescantError(f"{source}: the take is too short for these lyrics; give only its words")
    worst = _worst_run(words)
    if mean_fit(words) < _LEAST_FIT or mean_fit(worst) < _LEAST_RUN_FIT:
        text, time = " ".join(word.text for word in worst), worst[0].start / FRAME_RATE
        raise DescantError(
            f'{source}, at {time:.1f} s: the take doesn\'t seem to sing "{text}"; '
            "give the words exactly as they are sung"
        )


def find_lyrics(hearing: Hearing, lyrics: Sequence[Lyric], source: str) -> list[list[AlignedWord]]:
    """Every place where the take sings these words, in order of time. There is at least one."""
    best = _best_place(hearing, lyrics)
    _check(best, source)
    places = [best]
    stretches = [(0, best[0].start), (best[-1].end, len(hearing.scores))]
    while stretches and len(places) < _MOST_REPEATS:
        start, end = stretches.pop()
        found = _best_place(hearing[start:end], lyrics) if end > start else []
        if found and mean_fit(found) >= max(mean_fit(best) - _REPEAT_MARGIN, _LEAST_FIT):
            found = [
                AlignedWord(w.text, w.phones, tuple(e + start for e in w.edges), w.fit)
                for w in found
            ]
            places.append(found)
            stretches += [(start, found[0].start), (found[-1].end, end)]
    return sorted(places, key=lambda words: words[0].start)
