"""Casting the shipped voices from the corpus."""

from pathlib import Path

import torch
from torch.nn import functional

from descant.recipes.speaker import Singers
from descant.voices import Voice

# Name: the corpus voices that it blends, its range, and vibrato's depth and rate.
CAST = {
    "soprano": (("bf_alice", "bf_emma"), 60, 84, 0.4, 6.3),
    "alto": (("bf_emma",), 53, 77, 0.4, 6.0),
    "tenor": (("am_fenrir",), 48, 71, 0.4, 6.1),
    "bass": (("am_michael",), 40, 64, 0.4, 5.8),
}


def cast_voices(singers: Singers, folder: Path) -> None:
    for name, (sources, lowest, highest, depth, rate) in CAST.items():
        blend = torch.stack([singers.vector(source) for source in sources]).sum(0)
        vector = tuple(round(value, 5) for value in functional.normalize(blend, dim=0).tolist())
        credit = f"Synthetic, from Kokoro-82M's {' + '.join(sources)} (Apache-2.0)"
        Voice(name, lowest, highest, credit, vector, depth, rate).save(folder / name)
