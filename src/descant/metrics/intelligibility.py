"""How many of the words Whisper hears: WER in English, toneless pinyin errors in Mandarin."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
import torch
from rapidfuzz.distance import Levenshtein

from descant.audio.files import resample
from descant.lyrics.mandarin import toneless_pinyin
from descant.lyrics.phonemes import Language

JUDGE = "openai/whisper-small"
_RATE = 16_000


@cache
def _whisper(name: str) -> tuple[Any, Any]:
    from transformers import WhisperForConditionalGeneration, WhisperProcessor, logging

    logging.set_verbosity_error()
    # Twice as fast where the processor has bfloat16 instructions, and far slower elsewhere.
    dtype = torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32
    model = WhisperForConditionalGeneration.from_pretrained(name, dtype=dtype)
    return WhisperProcessor.from_pretrained(name), model


@torch.inference_mode()
def hear(
    clips: Sequence[np.ndarray], rate: int, language: Language, model_name: str = JUDGE
) -> list[str]:
    """Each clip's words: greedy, with the language given and no prompt."""
    processor, model = _whisper(model_name)
    heard: list[str] = []
    for start in range(0, len(clips), 8):
        batch = [resample(clip, rate, _RATE) for clip in clips[start : start + 8]]
        features = processor(batch, sampling_rate=_RATE, return_tensors="pt").input_features
        tokens = model.generate(
            features.to(model.dtype), language=language, task="transcribe", max_new_tokens=60
        )
        heard += processor.batch_decode(tokens, skip_special_tokens=True)
    return heard


def units(text: str, language: Language) -> list[str]:
    """What errors are counted in: words in lower case without punctuation, or pinyin."""
    if language == "zh":
        return toneless_pinyin(text)
    return re.findall(r"[^\W_]+", re.sub(r"['’]", "", text.lower()))


def error_rate(truths: Sequence[str], heard: Sequence[str], language: Language) -> float:
    """All errors over all words."""
    pairs = [(units(a, language), units(b, language)) for a, b in zip(truths, heard, strict=True)]
    return sum(Levenshtein.distance(*pair) for pair in pairs) / sum(
        len(truth) for truth, _ in pairs
    )
