"""SIM: how alike two voices are, by the cosine of their Resemblyzer embeddings."""

from functools import cache
from typing import Any

import numpy as np

from descant.audio.files import resample

_RATE = 16_000
_SHORTEST = round(1.6 * _RATE)  # the encoder's own window
_LEVEL = 0.05  # RMS


@cache
def _encoder() -> Any:
    from resemblyzer import VoiceEncoder

    return VoiceEncoder("cpu", verbose=False)


def _embed(samples: np.ndarray, rate: int) -> np.ndarray:
    clip = resample(samples, rate, _RATE)
    clip = np.resize(clip, max(len(clip), _SHORTEST))  # a short clip is repeated
    return _encoder().embed_utterance(clip * (_LEVEL / (clip.std() + 1e-9)))


def similarity(first: np.ndarray, second: np.ndarray, rate: int) -> float:
    return float(_embed(first, rate) @ _embed(second, rate))
