"""The best path of frames through a chain of states, some of which may be skipped."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

_BAND = 2560  # states kept around the best one, so that time and memory grow only with the take


class State(NamedTuple):
    column: int  # of the scores that it emits
    loops: bool = False  # whether it may last for more than a frame
    opens: bool = False  # whether entering it starts a phoneme
    skip: int = 0  # how many states before it may be jumped over
    cost: float = 0.0  # of entering it


def best_path(
    chain: Sequence[State], scores: np.ndarray, starts: np.ndarray, ends: int
) -> np.ndarray | None:
    """The state at each frame, given (T, columns) scores and a (T,) bonus for starting a phoneme.

    The path begins in the first state or where that is skipped to, and finishes in one of the
    last `ends`. None if it can't get there.
    """
    count, band = len(chain), min(_BAND, len(chain))
    column, loops, opens, skip, cost = map(np.array, zip(*chain, strict=True))
    index = np.arange(count)
    # `totals` has two more entries: the state before the chain, and a wall after it.
    jump = np.where(skip > 0, index - skip, count + 1)
    staying = np.where(loops, 0.0, -np.inf)
    totals = np.full(count + 2, -np.inf)
    totals[0] = 0.0
    moves = np.empty((len(scores), band), np.int8)
    lows, low = np.empty(len(scores), int), 0
    for frame, row in enumerate(scores):
        near, own = slice(low, low + band), slice(low + 1, low + band + 1)
        stay, step, leap = totals[own] + staying[near], totals[near], totals[jump[near]]
        enter = np.maximum(step, leap) + (opens[near] * starts[frame] - cost[near])
        moves[frame] = (enter > stay) * (1 + (leap > step))
        totals[own] = np.maximum(stay, enter) + row[column[near]]
        totals[low], lows[frame] = -np.inf, low
        if band < count:
            wanted = min(max(low + int(totals[own].argmax()) - band // 2, low), count - band)
            totals[low:wanted], low = -np.inf, wanted
    state = count - ends + int(totals[count + 1 - ends : count + 1].argmax())
    if totals[state + 1] == -np.inf:
        return None
    path = np.empty(len(scores), int)
    for frame in reversed(range(len(scores))):
        path[frame] = state
        move = moves[frame, state - lows[frame]]
        state -= int(move) if move < 2 else int(skip[state]) + 1
    return path
