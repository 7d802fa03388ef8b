"""Finding lyrics in a take, and knowing when they aren't there."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from descant.analysis.alignment import AlignedWord, Hearing, Lyric, force_align
from descant.errors import DescantError
from descant.phrase import FRAME_RATE

_LEAST_FIT = -1.85  # of the lyrics as a whole
_RUN, _LEAST_RUN_FIT = 14, -2.7  # of any so many phones in a row
_REPEAT_MARGIN = 0.45  # how much worse than the best place another may fit
_OTHER_COSTS, _AS_GOOD = (2.8, 1.6, 0.8), 0.04
_MOST_REPEATS = 40
_REACH = 80  # frames by which an end may move outwards
_SYLLABLE = 35  # frames; less sound than this between a word and a rest is that word's own
_REST, _SAME_EDGE = 12, 3  # frames
_EDGE_COST, _EDGE_GAIN, _EDGE_WEIGHT = 2.0, 4.0, 2.0


def mean_fit(words: Sequence[AlignedWord]) -> float:
    return float(np.average([w.fit for w in words], weights=[len(w.phones) for w in words]))


def _best_place(hearing: Hearing, lyrics: Sequence[Lyric]) -> list[AlignedWord]:
    """Where other singing is cheap the words get squeezed, and where it is dear they get stretched
    over it. Which is right depends on how clearly the take is sung, so several are tried.
    """
    found = [force_align(hearing, lyrics, other) for other in _OTHER_COSTS]
    if not found[0]:
        return []
    found = [words for words in found if words]  # a long text may never leave cheap other singing
    best = max(map(mean_fit, found))
    return next(words for words in found if mean_fit(words) >= best - _AS_GOOD)


def _moved(words: Sequence[AlignedWord], frames: int) -> list[AlignedWord]:
    return [replace(word, edges=tuple(edge + frames for edge in word.edges)) for word in words]


def _settle(
    hearing: Hearing, lyrics: Sequence[Lyric], words: list[AlignedWord], low: int, high: int
) -> list[AlignedWord]:
    """Put both ends where a sound changes, between the frames `low` and `high`.

    Cutting a held word short improves its fit, so the fit can't choose the ends. Here other
    singing is dear while the sound is steady, and gains wherever a phoneme starts.
    """
    start, end = words[0].start, words[-1].end
    low, high = max(start - _REACH, low), min(end + _REACH, high)
    near = hearing[low:high]
    other = _EDGE_COST - _EDGE_GAIN / (1 + np.exp(-near.starts.clip(min=-30)))
    sharper = Hearing(near.scores, _EDGE_WEIGHT * (near.starts + 2) - 2)
    found = _moved(force_align(sharper, lyrics, other), low)
    resting = near.scores[:, -1] > -1
    before, after = _to_rest(resting[: start - low][::-1]), _to_rest(resting[end - low :])
    first = start if before < _SYLLABLE else found[0].start
    last = end + after if after < _SYLLABLE else found[-1].end
    if max(abs(first - start), abs(last - end)) <= _SAME_EDGE:
        return words
    return _moved(force_align(hearing[first:last], lyrics), first) or words


def _to_rest(resting: np.ndarray) -> int:
    """How many frames come before a rest, or the end. A stop's closure is too short for one."""
    padded = np.append(resting, [True] * _REST)
    return int(np.argmax(np.convolve(padded, np.ones(_REST), "valid") == _REST))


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
            found = _moved(found, start)
            places.append(found)
            stretches += [(start, found[0].start), (found[-1].end, end)]
    places.sort(key=lambda words: words[0].start)
    for index, words in enumerate(places):
        low = places[index - 1][-1].end if index else 0
        high = places[index + 1][0].start if places[index + 1 :] else len(hearing.scores)
        places[index] = _settle(hearing, lyrics, words, low, high)
    return places
