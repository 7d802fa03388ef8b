"""Singing with VocalRender: phrases are generated in batches, checked, and sampled again."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from descant.audio.frames import Frames
from descant.files import PathLike
from descant.models.vocalrender import VocalRender
from descant.models.vocalrender.generation import Generated, Request, generate
from descant.phrase import Phrase
from descant.phrase.expression import ease, smooth
from descant.singing.clock import Performance, hear_performance
from descant.singing.options import TRIES, Options
from descant.singing.plan import Passage
from descant.voices.models import aligner, load_model
from descant.voices.reference import clip_frames

_CYCLE = 37  # a Hann window of so many frames removes vibrato

Sampler = Callable[[Sequence[Passage]], Sequence[Generated]]


@dataclass(frozen=True)
class Checked:
    performance: Performance  # the first that is whole, or else the least faulty
    samples: Tensor | None
    tries: int


def _sample_released(passage: Passage, checkpoint: PathLike, steps: int | None) -> Generated:
    from descant.audio.analysis import analyse
    from descant.singing.released import sing_released

    sung = sing_released(passage.phrase, passage.voice, passage.seed, checkpoint, steps)
    frames = analyse(samples := torch.from_numpy(sung))
    gain = frames.levelling_gain()
    return Generated(frames.louder(gain), True, samples * math.exp(gain))


def sample(passages: Sequence[Passage], options: Options) -> list[Generated]:
    """VocalRender's performances of passages in one voice."""
    voice, steps = passages[0].voice, options.steps
    if options.checkpoint is not None:
        return [_sample_released(one, options.checkpoint, steps) for one in passages]
    speaker, clip = torch.tensor(voice.vector), clip_frames(voice)
    requests = [Request(one.phrase, speaker, clip, one.seed) for one in passages]
    return generate(load_model(VocalRender, voice.weights("vocalrender")), requests, steps)


def checked(passages: Sequence[Passage], sampler: Sampler) -> list[Checked]:
    results: dict[int, Checked] = {}
    waiting = list(range(len(passages)))
    for attempt in range(TRIES):
        seeded = [replace(passages[n], seed=passages[n].seed + attempt) for n in waiting]
        for number, one in zip(waiting, sampler(seeded), strict=True):
            heard = hear_performance(aligner(), one.frames, passages[number].phrase)
            heard = replace(heard, fault=heard.fault + (not one.stopped))
            if number not in results or heard.fault < results[number].performance.fault:
                results[number] = Checked(heard, one.samples, 0)
            results[number] = replace(results[number], tries=attempt + 1)
        waiting = [number for number in waiting if results[number].performance.fault >= 1]
        if not waiting:
            break
    return list(results.values())


def with_vibrato(frames: Frames, phrase: Phrase, amount: float) -> Frames:
    """Scale the model's own vibrato, and leave its ways into and out of each note."""
    if amount == 1:
        return frames
    pitch = frames.f0.log().numpy().copy()
    for note in phrase.notes:
        held = pitch[note.start + 8 : max(note.end - 8, 0)]  # a view
        if len(held):
            time = np.arange(len(held))
            inside = ease(np.minimum(time, time[::-1]) / 8)
            held += (amount - 1) * inside * (held - smooth(held, _CYCLE))
    return replace(frames, f0=torch.from_numpy(pitch).exp())
