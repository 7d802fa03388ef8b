"""What is left where words are deleted: the voice lets go, and later starts again."""

from dataclasses import replace

import torch

from descant.audio.frames import Frames
from descant.audio.vocoder import synthesise
from descant.editing.infill import MARGIN, Infill

_RELEASE, _NOISE_RELEASE, _ATTACK = 32, 4, 5  # frames
_INSIDE = 2  # the frames nearer to the edge already lean towards the deleted word


def _fade(count: int) -> torch.Tensor:
    """Gains in log units that fall slowly and then fast, by about 60 dB in all."""
    return -7 * (torch.arange(1, count + 1) / count) ** 1.6


def silence(frames: Frames, start: int, end: int) -> Infill:
    """Each neighbour's own sound, held into the gap and faded. The splice adds the room tone."""
    index = torch.arange(start - MARGIN, end + MARGIN)
    middle = start + (end - start) * 2 // 3
    held = torch.where(index < middle, index.clamp(max=start - _INSIDE), index.clamp(end + _INSIDE))
    around = frames[held.clamp(0, len(frames) - 1)]
    release = min(_RELEASE if around.voicing[MARGIN] > 0.5 else _NOISE_RELEASE, middle - start)
    attack = min(_ATTACK, end - middle)
    gain = torch.zeros(len(index))
    gain[MARGIN:-MARGIN] = -30.0
    if start > 0:
        gain[MARGIN : MARGIN + release] = _fade(release)
    if end < len(frames) - 1:
        gain[len(gain) - MARGIN - attack : -MARGIN] = _fade(attack).flip(0)
    faded = replace(around, loudness=around.loudness + gain)
    samples = synthesise(faded, torch.Generator().manual_seed(start)).numpy()
    return Infill((), around.louder(gain), samples)
