"""Fitting phoneme durations to a budget of frames, and to the beats of a score."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from descant.lyrics.phonemes import BREATH, SILENCE
from descant.phrase.model import Phrase

CONSONANT_SHARE = 0.55  # of a note, at most


def whole_frames(lengths: Sequence[float] | np.ndarray, budget: int) -> list[int]:
    """Whole frames that sum to `budget`, at least one each, in proportion to `lengths`."""
    count = len(lengths)
    if budget < count:
        raise ValueError(f"{count} phonemes don't fit in {budget} frames")
    ends = np.cumsum(np.asarray(lengths, dtype=float) + 1e-9)
    # Counting only the frames beyond each one's first turns "at least one" into "in order".
    steps = np.arange(1, count + 1)
    spare = np.rint(ends * (budget / ends[-1])).astype(int) - steps
    spare = np.maximum.accumulate(spare.clip(0, budget - count))
    return np.diff(spare + steps, prepend=0).tolist()


def _anchors(phrase: Phrase) -> list[tuple[int, int]]:
    """(phone, frame) for each start that the score fixes: vowels on beats, rests after notes."""
    anchors, last = [(0, 0)], None
    for index, phone in enumerate(phrase.phones):
        if phone.note is not None and phone.is_vowel:
            last = phrase.notes[phone.note]
            anchors.append((index, last.start))
        elif phone.name == SILENCE and last is not None:
            anchors.append((index, last.end))
    return [*anchors, (len(phrase.phones), phrase.length)]


def fit_to_notes(phrase: Phrase, wanted: Sequence[float] | np.ndarray) -> Phrase:
    """Time a phrase. Consonants get the frames they want, as far as their notes allow."""
    lengths = np.array(wanted, dtype=float)
    for (first, start), (following, end) in pairwise(_anchors(phrase)):
        budget = max(end - start, 0)
        others = lengths[first + 1 : following]  # a view
        if phrase.phones[first].is_vowel:
            # A cluster needs more of a short note than one consonant does.
            room = budget * min(CONSONANT_SHARE + 0.04 * max(len(others) - 2, 0), 0.7)
        else:
            room = max(budget - 1, 0)
        if len(others) and phrase.phones[first + 1].name == BREATH:
            others[0] = np.clip(room - others[1:].sum(), 1, others[0])  # the words come first
        if others.sum() > room:
            others *= room / others.sum()
        lengths[first] = budget - others.sum()
    return phrase.timed(whole_frames(lengths, phrase.length))
