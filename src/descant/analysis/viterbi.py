"""The best path of frames through a chain of states, some of which may be skipped."""

from dataclasses import dataclass

import numpy as np

_BAND = 1536  # states kept around the best one, so that time and memory grow only with the take


@dataclass(frozen=True)
class Chain:
    """One entry for each state."""

    column: np.ndarray  # of the scores that it emits
    loops: np.ndarray  # whether it may last for more than a frame
    opens: np.ndarray  # whether entering it starts a phoneme
    skip: np.ndarray  # how many states before it may be jumped over; 0 for none
    cost: np.ndarray  # of entering it


def best_path(chain: Chain, scores: np.ndarray, starts: np.ndarray, ends: int) -> np.ndarray | None:
    """The state at each frame, given (T, columns) scores and a (T,) bonus for starting a phoneme.

    The path begins in the first state or where that is skipped to, and finishes in one of the
    last `ends`. None if it can't get there.
    """
    count, band = len(chain.column), min(_BAND, len(chain.column))
    index = np.arange(count)
    # `totals` has two more entries: the state before the chain, and a wall after it.
    jump = np.where(chain.skip > 0, index - chain.skip, count + 1)
    staying = np.where(chain.loops, 0.0, -np.inf)
    totals = np.full(count + 2, -np.inf)
    totals[0] = 0.0
    moves = np.empty((len(scores), band), np.int8)
    lows, low = np.empty(len(scores), int), 0
    for frame, row in enumerate(scores):
        near, own = slice(low, low + band), slice(low + 1, low + band + 1)
        stay, step, leap = totals[own] + staying[near], totals[near], totals[jump[near]]
        enter = np.maximum(step, leap) + (chain.opens[near] * starts[frame] - chain.cost[near])
        moves[frame] = (enter > stay) * (1 + (leap > step))
        totals[own] = np.maximum(stay, enter) + row[chain.column[near]]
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
        state -= int(move) if move < 2 else int(chain.skip[state]) + 1
    return path
