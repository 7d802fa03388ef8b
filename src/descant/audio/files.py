"""Reading and writing sound files."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile
import soxr

from descant.errors import DescantError
from descant.files import PathLike, atomic, check_output

FORMATS = {".wav": "PCM_16", ".flac": "PCM_16", ".ogg": "VORBIS", ".mp3": "MPEG_LAYER_III"}


def resample(samples: np.ndarray, rate: int, new_rate: int) -> np.ndarray:
    return samples if rate == new_rate else soxr.resample(samples, rate, new_rate)


def read_mono(path: PathLike, rate: int) -> np.ndarray:
    """A file's channels averaged, at the given rate."""
    samples, own_rate = soundfile.read(path, dtype="float32", always_2d=True)
    return resample(samples.mean(axis=1), own_rate, rate)
