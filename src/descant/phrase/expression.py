"""From notes to the curves that a singer makes of them: pitch and loudness."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from descant.lyrics.phonemes import MANNER
from descant.phrase.model import FRAME_RATE, Phrase, SungNote
from descant.score.model import MEZZO_FORTE

# Semitones by which a narrowed mouth pulls the pitch down.
_DIPS = {
    "stop": 2.4,
    "affricate": 2.0,
    "fricative": 1.8,
    "liquid": 0.6,
    "glide": 0.7,
    "nasal": 0.6,
}
# Loudness for each semitone of melody and of vibrato, and its spread besides. In recordings of
# real singers these are 0.07 to 0.09, 0.1 to 0.6 and 0.25 to 0.5.
_RISE, _TREMOLO, _UNSTEADY = 0.05, 0.35, 0.24
_LEAN = 0.4


@dataclass(frozen=True)
class Style:
    """A singer's habits of pitch. Depths are in semitones."""

    vibrato: float = 0.36
    vibrato_rate: float = 5.6  # Hz
    scoop: float = 2.2
    drift: float = 0.08


def midi_to_hz(pitch: np.ndarray) -> np.ndarray:
    return 440 * 2 ** ((pitch - 69) / 12)


def hz_to_midi(hz: np.ndarray) -> np.ndarray:
    return 69 + 12 * np.log2(hz / 440)


def per_frame(phrase: Phrase, values: Sequence[float]) -> np.ndarray:
    """One value for each phone, repeated over its frames."""
    return np.repeat(values, np.diff(phrase.edges))


def ease(position: np.ndarray) -> np.ndarray:
    """A smooth step from 0 to 1."""
    return 0.5 - 0.5 * np.cos(np.pi * np.clip(position, 0, 1))


def smooth(values: np.ndarray, width: int) -> np.ndarray:
    """A moving average under a Hann window of an odd `width`, holding the ends."""
    window = np.hanning(width + 2)[1:-1]
    return np.convolve(np.pad(values, width // 2, mode="edge"), window / window.sum(), "valid")


def wander(length: int, step: int, random: np.random.Generator) -> np.ndarray:
    """A random curve of about unit spread that turns every `step` frames."""
    knots = random.standard_normal(length // step + 2).clip(-2, 2)
    index, within = np.divmod(np.arange(length), step)
    return knots[index] + (knots[index + 1] - knots[index]) * ease(within / step)


def _arrival(before: SungNote | None, note: SungNote, time: np.ndarray, scoop: float) -> np.ndarray:
    """The distance from a note's pitch on the way to it. `time` counts frames from its beat."""
    length = note.end - note.start
    settled = min(0.14 * length, 7.0)  # so that the note is in tune almost from its beat
    if before is None or note.start - before.end > 8:
        return -scoop * (1 - ease((time - settled) / 12 + 1))
    leap = note.pitch - before.pitch
    if "glissando" in before.marks:
        return -leap * (1 - ease(time / max(0.7 * (before.end - before.start), 1) + 1))
    width = max(min(10 + 0.8 * abs(leap), 0.45 * (before.end - before.start) + settled), 1)
    settled = min(settled, 0.3 * width)
    overshoot = np.clip(0.08 * leap, -0.22, 0.22) * np.sin(np.pi * ease((time - settled + 3) / 18))
    return -leap * (1 - ease((time - settled) / width + 1)) + overshoot


def _vibrato_depth(note: SungNote) -> np.ndarray:
    """From 0 to about 1 over a note: it starts straight, and very short notes stay so."""
    length = note.end - note.start
    time = np.arange(length)
    onset = ease((time - min(0.1 * length, 10)) / 18)
    return onset * (0.85 + 0.45 * ease(2 * time / max(length, 1) - 1)) * min(length / 30, 1)


def pitch_curve(phrase: Phrase, style: Style, random: np.random.Generator) -> np.ndarray:
    """F0 in Hz for each frame of a timed phrase, with scoops, overshoot and vibrato."""
    time = np.arange(phrase.length, dtype=float)
    pitch, depth = np.zeros(phrase.length), np.zeros(phrase.length)
    before = None
    for note in phrase.notes:
        # A note takes over in the rest before it, or halfway through the note before.
        taken = 0 if before is None else min(before.end + 4, note.start)
        pitch[taken:] += note.pitch - (before.pitch if before else 0)
        near = slice(before.start if before else 0, note.start + 40)
        way = _arrival(
            before, note, time[near] - note.start, style.scoop * random.uniform(0.5, 1.3)
        )
        if before is not None and note.start - before.end > 8:
            way = way * (time[near] >= taken)
        elif before is not None:  # `way` already holds the whole leap until the move begins
            way = way + (note.pitch - before.pitch) * (time[near] < taken)
        pitch[near] += way
        depth[note.start : note.end] = _vibrato_depth(note)[: max(phrase.length - note.start, 0)]
        before = note
    dips = per_frame(phrase, [_DIPS.get(MANNER[p.name], 0.0) for p in phrase.phones])
    rate = style.vibrato_rate * (1 + 0.05 * wander(phrase.length, 40, random))
    wave = np.sin(2 * np.pi * (rate.cumsum() / FRAME_RATE + random.uniform()))
    depth = smooth(depth, 13) * (1 + 0.12 * wander(phrase.length, 35, random))
    drift = wander(phrase.length, 30, random) + 0.6 * wander(phrase.length, 6, random)
    return midi_to_hz(pitch - smooth(dips, 5) + style.vibrato * depth * wave + style.drift * drift)


def level_curve(phrase: Phrase, f0: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """How a singer's loudness moves around the written dynamic, in natural-log units.

    It rises with the melody, pulses with the vibrato, leans on the start of each syllable, and is
    never quite steady.
    """
    pitch = hz_to_midi(f0)
    melody = smooth(pitch, 25)
    rise = _RISE * (melody - melody.mean()).clip(-7, 7)
    tremolo = _TREMOLO * (pitch - melody).clip(-0.6, 0.6)
    lean = np.zeros(phrase.length)
    for start, end in pairwise([*phrase.vowel_onsets, phrase.length]):
        lean[start:end] = _LEAN * (np.exp(-np.arange(end - start) / 16) - 0.5)
    return rise + tremolo + smooth(lean, 5) + _UNSTEADY * wander(phrase.length, 30, random)


def dynamics_curve(phrase: Phrase) -> np.ndarray:
    """The written dynamic at each frame, from 0 to about 1, with hairpins and accents."""
    if not phrase.notes:
        return np.full(phrase.length, MEZZO_FORTE)
    times = [time for note in phrase.notes for time in (note.start, max(note.end - 1, note.start))]
    levels = [level for note in phrase.notes for level in note.dynamics]
    curve = np.interp(np.arange(phrase.length), times, levels)
    for note in phrase.notes:
        if "accent" in note.marks:
            stressed = curve[max(note.start - 3, 0) : note.end]
            stressed += 0.25 * np.exp(-np.arange(len(stressed)) / 18)
    return smooth(curve, 7)
