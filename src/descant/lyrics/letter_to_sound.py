"""Guesses the sound of an English word that no dictionary has.

A small network reads the word backwards, because endings decide stress. From the letters around
one letter and the sounds already chosen, it scores that letter's sound: none, one phone or two.
"""

from functools import cache, lru_cache

import numpy as np

from descant.lyrics.dictionary import DATA
from descant.lyrics.syllables import Phones

WEIGHTS = DATA / "letter-to-sound.npz"
ALPHABET = " 'abcdefghijklmnopqrstuvwxyz"
REACH = 7  # letters seen on each side
MEMORY = 5  # sounds remembered
LAYERS = 3
_BEAM = 8


def windows(word: str) -> list[list[int]]:
    """The letters around each letter, last letter first."""
    padded = [0] * REACH + [ALPHABET.index(letter) for letter in reversed(word)] + [0] * REACH
    return [padded[at : at + 2 * REACH + 1] for at in range(len(word))]


def history(chosen: list[int], sounds: list[str]) -> list[int]:
    """The latest sounds, then whether the main stress is placed. Sound 0 is the word's edge."""
    return [*([0] * MEMORY + chosen)[-MEMORY:], int(any("1" in sounds[one] for one in chosen))]


@cache
def _model() -> tuple[dict[str, np.ndarray], list[str]]:
    with np.load(WEIGHTS, allow_pickle=False) as file:
        weights = {name: file[name].astype(np.float32) for name in file if name != "sounds"}
        return weights, file["sounds"].tolist()


def _log_probabilities(window: list[int], histories: np.ndarray) -> np.ndarray:
    weights, _ = _model()
    beams = len(histories)
    letters = np.tile(weights["letters.weight"][window].ravel(), (beams, 1))
    heard = weights["heard.weight"][histories[:, :-1]].reshape(beams, -1)
    x = np.concatenate([letters, heard, histories[:, -1:]], axis=1, dtype=np.float32)
    for layer in range(LAYERS):
        x = np.maximum(x, 0) if layer else x
        x = x @ weights[f"layers.{layer}.weight"].T + weights[f"layers.{layer}.bias"]
    return x - np.logaddexp.reduce(x, axis=1, keepdims=True)


@lru_cache(maxsize=4096)
def guess(word: str) -> tuple[Phones, ...]:
    """Readings of a word written in `ALPHABET`, likeliest first."""
    _, sounds = _model()
    beams: list[list[int]] = [[]]
    scores = np.zeros(1)
    for window in windows(word):
        histories = np.array([history(beam, sounds) for beam in beams])
        totals = (scores[:, None] + _log_probabilities(window, histories)).ravel()
        best = np.argsort(-totals)[:_BEAM]
        beams = [[*beams[at // len(sounds)], at % len(sounds)] for at in best.tolist()]
        scores = totals[best]
    readings = (" ".join(sounds[one] for one in reversed(beam)).split() for beam in beams)
    return tuple(dict.fromkeys(map(tuple, readings)))
