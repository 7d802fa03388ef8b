"""Casting the shipped voices from the corpus."""

from pathlib import Path

from descant.recipes.speaker import Singers
from descant.voices import Voice

# Name: the corpus voice, the range, and vibrato's depth and rate.
CAST = {
    "soprano": ("af_heart", 60, 84, 0.36, 5.9),
    "alto": ("bf_emma", 53, 77, 0.36, 5.6),
    "tenor": ("am_fenrir", 48, 71, 0.36, 5.7),
    "bass": ("am_michael", 40, 64, 0.33, 5.4),
}


def cast_voices(singers: Singers, folder: Path) -> None:
    for name, (source, lowest, highest, *vibrato) in CAST.items():
        vector = tuple(round(value, 5) for value in singers.vector(source).tolist())
        credit = f"Synthetic, from Kokoro-82M's {source} (Apache-2.0)"
        Voice(name, lowest, highest, credit, vector, *vibrato).save(folder / name)
