"""Timing the new phonemes of a span: MeloDRP's durations, with vowels moved onto the beats."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from descant.phrase import Phone, Phrase, SungNote
from descant.phrase.timing import fit_to_notes, whole_frames

_REACH = 12  # frames by which a vowel may move to meet an onset
_SYLLABLE = 9  # frames that it leaves between one vowel and the next
_CONSONANT = (8.0, 13.0)  # frames: long enough to be heard, and no longer than it is sung


def _snapped(starts: np.ndarray, onsets: Sequence[int], budget: int) -> np.ndarray:
    starts = starts.copy()
    for index, start in enumerate(starts):
        low = starts[index - 1] + _SYLLABLE if index else 0
        high = (starts[index + 1] if index + 1 < len(starts) else budget) - _SYLLABLE
        near = [
            onset
            for onset in onsets
            if max(low, start - _REACH) <= onset <= min(high, start + _REACH)
        ]
        starts[index] = min(near, key=lambda onset: abs(onset - start), default=start)
    return starts


def keep_rhythm(
    phones: Sequence[Phone], wanted: np.ndarray, old_vowels: Sequence[int], onsets: Sequence[int]
) -> list[int]:
    """Whole frames with the same sum as `wanted`. Times count from the start of the span.

    As many syllables as before take the old ones' beats; others go to the nearest note's onset.
    """
    budget = round(wanted.sum())
    vowels = [index for index, phone in enumerate(phones) if phone.is_vowel]
    if len(vowels) == len(old_vowels):
        starts = np.array(old_vowels, dtype=float)
    else:
        starts = _snapped((wanted.cumsum() - wanted)[vowels], onsets, budget)
    wanted, first = wanted.clip(*_CONSONANT), vowels[0]
    # The span's edge is fixed, so the first vowel gives way to its consonants.
    room = 0.55 * (starts[1] if len(starts) > 1 else budget)
    starts[0] = min(
        np.clip(starts[0], 0.85 * wanted[:first].sum(), 1.3 * wanted[:first].sum()), room
    )
    lead = min(max(round(starts[0]), first), budget - len(phones) + first)
    times = [max(round(start) - lead, 0) for start in starts[1:]]
    notes = tuple(SungNote(start, start, 0) for start in [0, *times])
    numbers = np.cumsum([phone.is_vowel for phone in phones[first:]]) - 1
    sung = tuple(replace(p, note=int(n)) for p, n in zip(phones[first:], numbers, strict=True))
    rest = fit_to_notes(Phrase(sung, notes, budget - lead), wanted[first:])
    return [*(whole_frames(wanted[:first], lead) if first else []), *np.diff(rest.edges).tolist()]
