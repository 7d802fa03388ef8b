"""Phrases to sound."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby, islice

import numpy as np
import torch

from descant.audio.frames import HOP, Frames
from descant.audio.vocoder import synthesise
from descant.models.priorsinger import PriorSinger
from descant.phrase import Phrase
from descant.phrase.expression import Style, level_curve, pitch_curve
from descant.singing.options import Options
from descant.singing.plan import Passage
from descant.voices import WEIGHTS, Voice
from descant.voices.colour import matched
from descant.voices.models import load_model

_BATCH = 8  # phrases that VocalRender generates at once


@dataclass(frozen=True)
class SungPhrase:
    phrase: Phrase  # with its timing
    frames: Frames
    samples: np.ndarray  # mono, at 44.1 kHz, silent at both ends
    tries: int = 1  # samples that VocalRender drew
    whole: bool = True  # or else none of them passed the aligner's check

    @property
    def voiced_f0(self) -> np.ndarray:
        """Hz for each frame; NaN where it is unvoiced."""
        return np.where(self.frames.voicing.numpy() > 0.5, self.frames.f0.numpy(), np.nan)


def priorsinger(voice: Voice | None = None) -> PriorSinger:
    return load_model(
        PriorSinger, voice.weights("priorsinger") if voice else WEIGHTS / "priorsinger"
    )


def _faded(samples: np.ndarray) -> np.ndarray:
    fade = np.linspace(0, 1, HOP // 2, dtype=np.float32)  # phrases are added, so no join can click
    samples[: len(fade)] *= fade
    samples[-len(fade) :] *= fade[::-1]
    return samples


def _voiced(frames: Frames, phrase: Phrase, voice: Voice, generator: torch.Generator) -> SungPhrase:
    frames = matched(frames, voice)
    return SungPhrase(phrase, frames, _faded(synthesise(frames, generator).numpy()))


@torch.inference_mode()
def render_phrase(
    phrase: Phrase,
    voice: Voice,
    seed: int,
    *,
    steps: int | None = None,
    vibrato: float = 1.0,
    f0: np.ndarray | None = None,
) -> SungPhrase:
    """Sing with PriorSinger. `vibrato` scales the voice's own; `steps` are the denoiser's."""
    speaker, generator = torch.tensor(voice.vector), torch.Generator().manual_seed(seed)
    model = priorsinger(voice)
    if phrase.durations is None:
        phrase = model.time(phrase, speaker)
    if f0 is None:
        style = Style(vibrato=voice.vibrato * vibrato, vibrato_rate=voice.vibrato_rate)
        f0 = pitch_curve(phrase, style, np.random.default_rng(seed))
    steps = model.config.steps if steps is None else steps
    frames = model.render(phrase, torch.tensor(f0).float(), speaker, steps, generator)
    level = torch.from_numpy(level_curve(phrase, f0, np.random.default_rng([seed, 1]))).float()
    return _voiced(frames.brighter(0.4 * level).louder(level), phrase, voice, generator)


@torch.inference_mode()
def _render_batch(passages: Sequence[Passage], options: Options) -> list[SungPhrase]:
    from descant.singing.clock import fitted
    from descant.singing.phrasing import checked, sample, with_vibrato

    sung = []
    results = checked(passages, partial(sample, options=options))
    for one, result in zip(passages, results, strict=True):
        own = result.performance
        frames, phrase = own.frames, own.phrase
        if not options.free_timing:
            frames, phrase = fitted(own, one.phrase)
        frames = with_vibrato(frames, phrase, options.vibrato)
        if result.samples is not None and frames is own.frames:  # nothing to change, so no vocoder
            voiced = SungPhrase(phrase, frames, _faded(result.samples.numpy()))
        else:
            voiced = _voiced(frames, phrase, one.voice, torch.Generator().manual_seed(one.seed))
        sung.append(replace(voiced, tries=result.tries, whole=own.fault < 1))
    return sung


def render_passages(passages: Iterable[Passage], options: Options) -> Iterator[SungPhrase]:
    """Sing each passage, in order, with the model that the options name."""
    if options.model == "priorsinger":
        for one in passages:
            yield render_phrase(
                one.phrase, one.voice, one.seed, steps=options.steps, vibrato=options.vibrato
            )
        return
    for _, alike in groupby(passages, lambda one: one.voice):
        while batch := list(islice(alike, _BATCH)):
            yield from _render_batch(batch, options)
