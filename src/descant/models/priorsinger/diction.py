"""Pure vowels on held notes.

In speech a short vowel keeps the colour of its consonants, and the prior learnt to hold it so.
A singer has time to reach the vowel itself.
"""

from dataclasses import replace

import numpy as np

from descant.phrase import Phrase
from descant.phrase.expression import ease

_KEPT, _WAY = 5, 12  # frames at each end of a vowel that stay as they are, and then move


def bare_vowels(phrase: Phrase) -> Phrase:
    """Every vowel stressed, and every consonant an h, which leaves a vowel alone."""
    phones = tuple(
        phone
        if phone.is_pause
        else replace(phone, stress=1, name=phone.name if phone.is_vowel else "hh")
        for phone in phrase.phones
    )
    return replace(phrase, phones=phones)


def held(phrase: Phrase) -> np.ndarray:
    """From 0 to 1 for each frame: how far it lies inside an English vowel."""
    depth = np.zeros(phrase.length)
    for phone, start, end in phrase.sounds:
        if phone.is_vowel and phone.language == "en":
            time = np.arange(end - start)
            depth[start:end] = ease((np.minimum(time, time[::-1]) - _KEPT) / _WAY)
    return depth
