"""Monotonic alignment search: the best path of frames through tokens in order."""

import numpy as np


def monotonic_alignment(scores: np.ndarray) -> np.ndarray:
    """Each token's number of frames, at least one, on the best path through (N, T) scores."""
    tokens, frames = scores.shape
    totals = np.cumsum(scores, axis=1, dtype=np.float64)
    # ended[t] is the best score of the tokens so far, the last of them ending just before t.
    ended = np.concatenate([[0.0], np.full(frames, -np.inf)])
    entries = np.empty((tokens, frames))
    for token in range(tokens):
        entries[token] = ended[:-1] - (totals[token] - scores[token])
        ended = np.concatenate([[-np.inf], np.maximum.accumulate(entries[token]) + totals[token]])
    edges = [frames]
    for token in reversed(range(tokens)):
        edges.append(int(entries[token, : edges[-1]].argmax()))
    return np.diff(edges[::-1])
