"""What a real recording adds to a voice: a room's echo, a noise floor and small unsteadiness."""

from dataclasses import replace

import numpy as np
import torch
from torch.nn import functional

from descant.audio.frames import (
    BANDS,
    NOISE_BANDS,
    SUNG_LOUDNESS,
    Frames,
    band_centres,
    band_weights,
    read_at,
)

_TAIL = 40  # frames of echo


def in_room(frames: Frames, random: np.random.Generator) -> Frames:
    power = torch.exp(2 * (frames.envelope + frames.loudness[:, None]))
    tail = torch.exp(-torch.arange(_TAIL, 0, -1) / random.uniform(1.5, 6))
    tail *= 10 ** random.uniform(-2.5, -0.7) / tail.sum()
    echo = functional.pad(power, (0, 0, _TAIL, -1)).unfold(0, _TAIL, 1) @ tail
    hum = (1 + band_centres() / 200) ** -random.uniform(1, 2)
    widths = band_weights(BANDS).mean(1)
    floor = hum / (hum @ widths) * float(np.exp(2 * (SUNG_LOUDNESS - random.uniform(3.5, 7))))
    total = power + echo + floor
    gain = 0.5 * torch.log((total @ widths) / (power @ widths))
    added = read_at((floor + 0.3 * echo).T / total.T, torch.linspace(0, BANDS - 1, NOISE_BANDS)).T
    noisy = (frames.aperiodicity**2 * (1 - added) + added).sqrt()
    # Analysis of real sound flickers from frame to frame, the more so the noisier it is.
    spread = 0.06 + 0.22 * read_at(noisy.T, torch.linspace(0, NOISE_BANDS - 1, BANDS)).T
    flicker = torch.from_numpy(random.standard_normal(power.shape, np.float32)) * spread
    loudness = frames.loudness + gain
    envelope = 0.5 * total.log() - loudness[:, None] + flicker
    return replace(frames, envelope=envelope, aperiodicity=noisy, loudness=loudness)
