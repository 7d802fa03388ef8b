"""Content Enjoyment (CE), as Audiobox Aesthetics predicts it."""

from functools import cache
from typing import Any

import numpy as np
import torch

from descant.audio.files import resample

_RATE = 16_000
_WINDOW = 10 * _RATE


@cache
def _model() -> Any:
    from audiobox_aesthetics.model.aes import AesMultiOutput

    return AesMultiOutput.from_pretrained("facebook/audiobox-aesthetics").eval()


@torch.inference_mode()
def content_enjoyment(samples: np.ndarray, rate: int) -> float:
    """CE of the first ten seconds, at a peak of 0.8."""
    clip = torch.from_numpy(resample(samples, rate, _RATE)[:_WINDOW]).float()
    clip = clip * (0.8 / clip.abs().max().clamp(min=1e-6))
    # The authors' own inference pads to the full window, and the padding changes the result.
    batch = {
        "wav": torch.nn.functional.pad(clip, (0, _WINDOW - len(clip)))[None, None],
        "mask": (torch.arange(_WINDOW) < len(clip))[None, None],
    }
    scale = _model().target_transform["CE"]
    return float(_model()(batch)["CE"]) * scale["std"] + scale["mean"]
