"""Whether vowels start on their beats in a 10-minute choir's stems, judged from the sound alone.

python benchmarks/onsets.py
"""

from random import Random

import numpy as np

import descant
from descant.score.build import build_score

RATE, BPM, STEP = 44_100, 97, 44  # a step is a millisecond, in samples
# After these consonants, a vowel starts where the voice's low harmonics do.
WORDS = ["see", "show", "far", "tea", "key", "two", "saw", "shoe"]
OCTAVES = {"Soprano": 5, "Alto": 4, "Tenor": 3, "Bass": 3}

random, beats = Random(0), 10 * BPM
parts = {
    name: [(f"{random.choice('CDEFG')}{octave}", 1, random.choice(WORDS)) for _ in range(beats)]
    for name, octave in OCTAVES.items()
}
song = descant.sing(build_score(parts, BPM), lead_in=1)
for name in parts:
    stem, lags = song.stem(name), []
    stem = stem.reshape(len(stem), -1).sum(axis=1)
    for beat in range(4, beats + 4):
        piece = stem[round(beat * 60 / BPM * RATE) - 80 * STEP :][: 240 * STEP]
        low = np.fft.irfft(np.fft.rfft(piece) * (np.fft.rfftfreq(len(piece), 1 / RATE) < 1000))
        level = np.convolve(low**2, np.ones(8 * STEP), "same")[::STEP] ** 0.5
        quiet = 20 + level[20:110].argmin()
        lags.append(quiet + np.argmax(level[quiet:] > 0.5 * np.median(level[150:])) - 80)
    first, last = np.median(lags[:BPM]), np.median(lags[-BPM:])
    print(
        f"{name}: median miss {np.median(np.abs(lags)):.0f} ms; "
        f"lag {first:+.0f} ms in the first minute and {last:+.0f} ms in the last"
    )
