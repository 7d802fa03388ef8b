"""Each Kokoro voice sings one tune in each language, to find those that are clear."""

from fractions import Fraction
from itertools import accumulate, cycle

import numpy as np
import torch

from descant.audio.frames import SAMPLE_RATE
from descant.audio.vocoder import synthesise
from descant.corpus.utterance import Utterance
from descant.corpus.warp import spoken_syllables, warp
from descant.lyrics.phonemes import Language
from descant.metrics.aesthetics import content_enjoyment
from descant.metrics.intelligibility import error_rate, hear
from descant.phrase.cutting import Event, build_phrase
from descant.score.model import Note

_STEPS = (0, 2, 4, 7, 4, 2, 4, 0, -3, 0, 2, 4, 5, 4, 2, 0, 2, 4, 2, -1, 2, 0)
_EIGHTHS = (1, 1, 2, 1, 1, 1, 1, 3, 1, 1, 2, 1, 1, 1, 1, 3, 1, 1, 1, 1, 2, 3)
_BPM = 108


def sing_tune(utterance: Utterance, seed: int = 0) -> np.ndarray:
    """The utterance on the audition's tune, a little above its spoken pitch."""
    syllables = spoken_syllables(utterance.phrase)
    tonic = round(69 + 12 * np.log2(float(utterance.frames.f0.median()) / 440)) + 5
    values = [Fraction(count, 2) for count, _ in zip(cycle(_EIGHTHS), syllables)]
    events = []
    for (syllable, _), step, value, end in zip(
        syllables, cycle(_STEPS), values, accumulate(values)
    ):
        start, stop = [0.25 + float(position) * 60 / _BPM for position in (end - value, end)]
        events.append(Event(Note(end - value, value, tonic + step), syllable, start, stop, _BPM))
    indices = [index for _, group in syllables for index in group]
    _, frames = warp(
        utterance, indices, build_phrase(events, 0, False), np.random.default_rng(seed)
    )
    return synthesise(frames, torch.Generator().manual_seed(seed)).numpy()


def audition(utterance: Utterance, text: str, language: Language) -> dict[str, float]:
    clip = sing_tune(utterance)
    return {
        "error": error_rate([text], hear([clip], SAMPLE_RATE, language), language),
        "enjoyment": content_enjoyment(clip, SAMPLE_RATE),
    }
