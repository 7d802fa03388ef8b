"""Speech to singing: stretch an utterance's frames onto a melody."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from descant.audio.frames import NOISE_BANDS, SILENT, SUNG_LOUDNESS, Frames, band_centres
from descant.corpus.utterance import Utterance
from descant.lyrics.phonemes import BREATH, MANNER, SONORANTS, Syllable
from descant.phrase import Phone, Phrase
from descant.phrase.expression import Style, dynamics_curve, ease, per_frame, pitch_curve, smooth
from descant.phrase.timing import fit_to_notes
from descant.score.model import MEZZO_FORTE

_CONSONANT_FRAMES = (4, 12)
_BREATH_FRAMES = 32
_BREATH_LOUDNESS = SUNG_LOUDNESS - 3.8
# The mean of the recorded breaths: natural-log amplitude at each frequency.
_BREATH_SHAPE = (
    [0, 300, 600, 900, 1200, 1600, 2100, 2800, 3400, 4300, 5200, 6500, 8000, 11000],
    [-0.6, -0.2, -0.1, -0.3, -0.0, -0.0, 0.7, 0.6, 0.3, 0.2, -0.2, -1.0, -1.5, -1.4],
)
# The most noise that a sung vowel has.
_VOWEL_NOISE = ([0, 1000, 3000, 5000, 8000, 11_000], [0.06, 0.1, 0.3, 0.6, 0.9, 1.0])


def _per_band(points: tuple[Sequence[float], Sequence[float]], centres: Tensor) -> Tensor:
    return torch.from_numpy(np.interp(centres.numpy(), *points)).float()


def spoken_syllables(phrase: Phrase) -> list[tuple[Syllable, list[int]]]:
    """Each syllable of an aligned utterance, with the indices of its phones."""
    groups: list[list[int]] = []
    for index, phone in enumerate(phrase.phones):
        if phone.starts:
            groups.append([])
        if not phone.is_pause:
            groups[-1].append(index)
    syllables = []
    for group in groups:
        first, names = phrase.phones[group[0]], tuple(phrase.phones[i].name for i in group)
        syllable = Syllable(names, first.language or "en", first.stress, first.starts == 2)
        syllables.append((syllable, group))
    return syllables


def _hold(start: float, end: float, count: int, strength: np.ndarray, glides: bool) -> np.ndarray:
    """Where each of a vowel's `count` frames reads the spoken one, which it slows in the middle."""
    spoken, time = end - start, np.arange(count) + 0.5
    if count <= spoken * 1.2:
        return start - 0.5 + time * spoken / count
    first = int(start + 0.3 * spoken)
    peak = first + strength[first : int(start + (0.45 if glides else 0.6) * spoken) + 1].argmax()
    before, after = max(peak - start, 0.5), max(end - peak - 1, 0.5)
    slower = min(count / spoken, 3.0) ** 0.4
    times = [0, before * slower, count - after * slower ** (1.6 if glides else 1), count]
    return np.interp(time, times, [start - 0.5, peak - 0.4, peak + 0.4, end - 0.5])


def _positions(phrase: Phrase, source: Utterance, indices: Sequence[int]) -> np.ndarray:
    edges, spoken = source.phrase.edges, source.phrase.phones
    strength = (source.frames.loudness + 2 * source.frames.voicing).numpy()
    sounds, waiting, positions = phrase.sounds, iter(indices), np.zeros(phrase.length)
    for number, (phone, first, last) in enumerate(sounds):
        if phone.is_pause:
            positions[first:last] = positions[first - 1] if first else edges[indices[0]]
            continue
        index = next(waiting)
        start, end = float(edges[index]), float(edges[index + 1])
        if phone.is_vowel:
            # Beside a rest, leave out the move to or from a neighbour that isn't sung.
            cut, glides = 0.25 * (end - start), MANNER[phone.name] == "diphthong"
            start += cut * (sounds[number - 1][0].is_pause and not spoken[index - 1].is_pause)
            end -= cut * (0.5 if glides else 1) * sounds[number + 1][0].is_pause
            positions[first:last] = _hold(start, end, last - first, strength, glides)
        else:
            positions[first:last] = np.linspace(start, end, 2 * (last - first) + 1)[1::2] - 0.5
    return positions


def _shape_loudness(phrase: Phrase, loudness: np.ndarray) -> np.ndarray:
    """Level the vowels, let each swell a little, and start and end every stretch softly."""
    times, gains = [], []
    shape = np.zeros(phrase.length)
    sounds = phrase.sounds
    for number, (phone, first, last) in enumerate(sounds):
        time = np.arange(last - first) + 0.5
        if phone.is_vowel:
            times += [first, last - 1]
            gains += [0.85 * (SUNG_LOUDNESS - np.median(loudness[first:last]))] * 2
            long = min(len(time) / 80, 1)
            shape[first:last] = long * (0.25 * np.sin(np.pi * (time / len(time)) ** 0.7) - 0.15)
        if phone.name in SONORANTS and sounds[number - 1][0].is_pause:
            shape[first:last] -= 2.0 * (1 - ease(time / min(len(time), 5))) ** 2
        if phone.name in SONORANTS and sounds[number + 1][0].is_pause:
            shape[first:last] -= 2.0 * (1 - ease(time[::-1] / min(len(time) / 2, 22))) ** 3
    gain = np.interp(np.arange(phrase.length), times, gains).clip(-1, 1.6)
    # A weak syllable's vowel is raised in full, and its hiss by half.
    sonorant = per_frame(phrase, [p.name in SONORANTS for p in phrase.phones])
    loudness = loudness + gain * (0.5 + 0.5 * smooth(sonorant * 1.0, 3))
    vowel = per_frame(phrase, [p.is_vowel for p in phrase.phones])
    loudness = np.minimum(loudness, SUNG_LOUDNESS - 0.25 + 0.4 * smooth(vowel * 1.0, 5)) + shape
    for phone, first, last in sounds:
        time = np.arange(last - first) + 1.0
        if phone.name == BREATH:
            hump = np.sin(np.pi * (time / (len(time) + 1)) ** 1.3)
            loudness[first:last] = _BREATH_LOUDNESS + 1.5 * np.log(hump)
        elif phone.is_pause:
            loudness[first:last] = (loudness[first - 1] if first else SILENT) - 0.9 * time
    return loudness.clip(min=SILENT + 1)


def _tune_first_formant(frames: Frames) -> Tensor:
    """Raise the first formant to the note once the note passes it, as singers do."""
    above = torch.log(band_centres().clamp(min=1) / frames.f0[:, None])
    peak = frames.envelope.masked_fill(above > 0, -20).amax(1, keepdim=True)
    raised = torch.maximum(frames.envelope, peak - 5 * (above - 0.05).clamp(min=0))
    return torch.lerp(frames.envelope, raised, frames.voicing[:, None])


def _colour(frames: Frames, phrase: Phrase) -> Frames:
    """Louder singing is brighter; softer or breathier singing is duller and has more air."""
    effort = torch.from_numpy(dynamics_curve(phrase) - MEZZO_FORTE).float()
    air = (0.45 * phrase.breathiness - 0.3 * effort) * frames.voicing
    noisy = frames.aperiodicity.clamp(min=1e-3) ** torch.exp(-1.3 * air[:, None])
    brighter = frames.brighter(0.55 * effort - 0.2 * phrase.breathiness)
    return replace(brighter, aperiodicity=noisy).louder(2.4 * effort)


def warp(
    source: Utterance, indices: Sequence[int], melody: Phrase, random: np.random.Generator
) -> tuple[Phrase, Frames]:
    """Sing the source's phones `indices` to a melody that has the same phones."""
    spoken, waiting = np.diff(source.phrase.edges), iter(indices)
    wanted = [
        _BREATH_FRAMES if phone.is_pause or phone.slur else _wanted(phone, spoken[next(waiting)])
        for phone in melody.phones
    ]
    phrase = fit_to_notes(melody, wanted)
    frames = source.frames.at(torch.from_numpy(_positions(phrase, source, indices)).float())

    def where(chosen: Sequence[bool]) -> Tensor:
        return torch.from_numpy(per_frame(phrase, chosen)).float()

    vowel = where([phone.is_vowel for phone in phrase.phones])
    sung = where([phone.name in SONORANTS for phone in phrase.phones])
    sung = torch.from_numpy(smooth(sung.numpy(), 3)).float() * sung
    pause = where([phone.is_pause for phone in phrase.phones])
    # The release of a note rings on into a rest for a few frames; after that there is only air.
    air = (pause * torch.cat([torch.ones(4), pause[:-4]]))[:, None]
    air = torch.maximum(air, where([phone.name == BREATH for phone in phrase.phones])[:, None])
    clean = frames.aperiodicity.minimum(_per_band(_VOWEL_NOISE, band_centres(NOISE_BANDS)))
    clean = torch.lerp(frames.aperiodicity, clean, (sung * vowel.maximum(frames.voicing))[:, None])
    frames = Frames(
        envelope=torch.lerp(frames.envelope, _per_band(_BREATH_SHAPE, band_centres()), air),
        aperiodicity=clean.maximum(air),
        loudness=torch.from_numpy(_shape_loudness(phrase, frames.loudness.numpy())).float(),
        voicing=frames.voicing.maximum(vowel) * (1 - air[:, 0]),
        f0=torch.from_numpy(pitch_curve(phrase, Style(), random)).float(),
    )
    return phrase, _colour(replace(frames, envelope=_tune_first_formant(frames)), phrase)


def _wanted(phone: Phone, spoken: int) -> float:
    """A consonant's sung length. A tap is no tap if it lingers."""
    return 3.0 if phone.name == "dx" else float(np.clip(spoken, *_CONSONANT_FRAMES))
