"""How well the editor tells a voice alone from a voice with a band: python benchmarks/band.py DATA

Prints how many clips of each kind are refused, and the range of the figure that decides it.
"""

import sys
from pathlib import Path

import numpy as np
import torch

from descant.audio.analysis import analyse
from descant.audio.files import read_mono
from descant.audio.frames import SAMPLE_RATE as RATE
from descant.editing.band import band_level, foreign_sound, has_band


def tone(midi, length, partials, decay):
    time = np.arange(length) / RATE
    hz = 440 * 2 ** ((midi - 69) / 12)
    return sum(
        np.sin(2 * np.pi * hz * n * time + n) * np.exp(-decay * n**0.5 * time) / n
        for n in range(1, partials + 1)
    )


def chords(length, random, beat, decay):
    """Triads without a bass, changing every four beats and struck on each if they decay."""
    key, pieces = random.integers(48, 58), []
    while sum(map(len, pieces)) < length:
        root, third = ((0, 4), (5, 4), (7, 4), (9, 3), (2, 3))[random.integers(5)]
        size = round(beat * RATE) * (1 if decay else 4)
        sound = sum(tone(key + root + step, size, 6, decay) for step in (0, third, 7))
        pieces += [sound * np.hanning(size) ** 0.1] * (4 if decay else 1)
    return np.concatenate(pieces)[:length]


def drums(length, random, beat):
    time = np.arange(round(beat * RATE / 2)) / RATE
    noise = random.standard_normal(len(time))
    kick = np.sin(2 * np.pi * (50 * time + 2 - 2 * np.exp(-30 * time))) * np.exp(-14 * time)
    snare = (0.4 * noise + 0.5 * np.sin(2 * np.pi * 190 * time)) * np.exp(-22 * time)
    hat = 0.1 * np.diff(noise, prepend=0) * np.exp(-60 * time)
    return np.resize(np.concatenate([kick + hat, hat, snare + hat, hat]), length)


def room(voice, random, seconds):
    time = np.arange(round(seconds * RATE)) / RATE
    response = random.standard_normal(len(time)) * 1e-3 ** (time / seconds)
    size = 1 << (len(voice) + len(time)).bit_length()
    return np.fft.irfft(np.fft.rfft(voice, size) * np.fft.rfft(response, size))[: len(voice)]


def variants(voice, random):
    length, beat = len(voice), random.uniform(0.45, 0.8)
    pad, piano = chords(length, random, beat, 0), chords(length, random, beat, 3)
    kit = drums(length, random, beat)
    hum = np.sin(2 * np.pi * 60 * np.arange(length) / RATE) + random.standard_normal(length)
    added = {
        "reverb of 1 s": (room(voice, random, 1), (-6,)),
        "reverb of 2.5 s": (room(voice, random, 2.5), (-6, -12)),
        "hum and hiss": (hum, (-25,)),
        "pad": (pad, (0, -12, -20)),
        "piano": (piano, (0, -12, -20)),
        "drums": (kit, (0, -12, -20)),
        "all three": (sum(one / one.std() for one in (pad, piano, kit)), (0, -12, -20)),
    }
    yield "alone", voice
    for name, (sound, levels) in added.items():
        for level in levels:
            yield (
                f"{name}, {level} dB",
                voice + sound * voice.std() / sound.std() * 10 ** (level / 20),
            )


def main(data):
    random, results = np.random.default_rng(0), {}

    def judge(name, samples):
        samples = samples.astype(np.float32)
        foreign = foreign_sound(samples, analyse(torch.from_numpy(samples)))
        results.setdefault(name, []).append((has_band(foreign), band_level(foreign)))

    for path in sorted((data / "takes").glob("*.flac")):
        if not path.name.startswith("en-tenor"):  # kept for final figures
            for name, samples in variants(read_mono(path, RATE), random):
                judge(name, samples)
    for path in sorted((data / "nangong-yan-yu").glob("*/wavs/*")):
        judge("Nangong Yan & Yu, alone", read_mono(path, RATE))
    for name, rows in results.items():
        refused, levels = zip(*rows, strict=True)
        spread = f"{min(levels):.0f} to {max(levels):.0f} dB"
        print(f"{name:26} {sum(refused):3} of {len(rows):3}  {spread}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
