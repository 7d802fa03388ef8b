"""The best path of frames through a chain of states, some of which may be skipped."""

from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

_BAND = 2560  # states kept around the best one, so that time and memory grow only with the take
_WHOLE = 5 * _BAND  # up to so many states, it is quicker to follow them all than a band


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
    search = _state_by_state if len(chain) <= _WHOLE else _frame_by_frame
    return search(chain, scores, starts, ends)


def _state_by_state(
    chain: Sequence[State], scores: np.ndarray, starts: np.ndarray, ends: int
) -> np.ndarray | None:
    """Each state's totals at all frames at once, from those of the states before it."""
    length, columns = len(scores), np.ascontiguousarray(scores.T, float)
    sums, starts = np.pad(columns.cumsum(1), [(0, 0), (1, 0)]), starts.astype(float)
    # Entry `t` of a state's totals is the best for `t` frames that end in it.
    recent = deque([np.r_[0.0, np.full(length, -np.inf)]], max(s.skip for s in chain) + ends)
    entered, leapt = {}, {}  # by state, a bit for each frame
    for index, state in enumerate(chain):
        enter, totals = recent[-1][:-1], np.empty(length + 1)
        if state.skip:
            leap = recent[-1 - state.skip][:-1]
            leapt[index], enter = np.packbits(leap > enter), np.maximum(enter, leap)
        if state.opens:
            enter = enter + starts
        if state.cost:
            enter = enter - state.cost
        totals[0] = -np.inf
        if state.loops:  # less what staying has scored so far, the best entry is a running maximum
            np.fmax.accumulate(enter - sums[state.column, :-1], out=totals[1:])
            entered[index] = np.packbits(totals[1:] > totals[:-1])
            totals += sums[state.column]
        else:
            np.add(enter, columns[state.column], out=totals[1:])
        recent.append(totals)
    finals = np.array([totals[-1] for totals in recent][-ends:])
    if finals.max() == -np.inf:
        return None
    path, index, end = np.empty(length, int), len(chain) - ends + int(finals.argmax()), length
    while end:
        start = end - 1
        if index in entered:
            start -= int(np.unpackbits(entered[index], count=end)[::-1].argmax())
        path[start:end], end = index, start
        jumps = index in leapt and np.unpackbits(leapt[index])[start]
        index -= 1 + (chain[index].skip if jumps else 0)
    return path


def _frame_by_frame(
    chain: Sequence[State], scores: np.ndarray, starts: np.ndarray, ends: int
) -> np.ndarray | None:
    """Each frame's totals in a band of states, from those of the frame before."""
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
