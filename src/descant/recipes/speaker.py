"""Training the speaker encoder, and the vectors that it then gives the corpus's singers."""

import zlib
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from descant.audio.frames import Frames
from descant.corpus.sampler import TIMBRES, Corpus, crop, perform, timbre_of
from descant.corpus.timbre import Timbre
from descant.models.speaker import SpeakerConfig, SpeakerEncoder, heard_frames
from descant.training.loop import Stage, train

_VOICES, _VARIANTS, _CLIP = 12, 3, 160  # in a batch; a clip is in frames


def _heard(corpus: Corpus, voice: str, random: np.random.Generator) -> Frames:
    """Any line of a voice's, sung or as it was recorded."""
    lines = corpus.by_voice[voice]
    line = lines[random.integers(len(lines))]
    return perform(line, 0, random).frames if random.uniform() < 0.5 else line.frames


def train_speaker_encoder(corpus: Corpus, folder: Path, scale: float = 1.0) -> SpeakerEncoder:
    """Contrastive: two clips match if they share both the voice and its change of timbre."""
    torch.manual_seed(0)
    model = SpeakerEncoder(SpeakerConfig())
    voices = sorted(corpus.by_voice)
    odds = np.array([len(corpus.by_voice[voice]) for voice in voices]) ** 0.5

    def draw(random: np.random.Generator, validating: bool) -> Tensor:
        clips = []
        for voice in random.choice(voices, min(_VOICES, len(voices)), False, odds / odds.sum()):
            pair = [_heard(corpus, voice, random) for _ in range(2)]
            for timbre in (Timbre(), *(Timbre.draw(random) for _ in range(_VARIANTS - 1))):
                clips += [crop(heard_frames(timbre.apply(one)), _CLIP, random) for one in pair]
        return torch.stack(clips)

    def losses(clips: Tensor) -> dict[str, Tensor]:
        vectors = model(clips)
        index = torch.arange(len(clips), device=clips.device)
        likeness = (vectors @ vectors.T).float().masked_fill(index[:, None] == index, -1e4)
        return {"contrast": functional.cross_entropy(likeness / 0.12, index ^ 1)}

    train(model, Stage("speaker", max(round(400 * scale), 1), draw, losses, save_every=100), folder)
    return model


class Singers:
    """The speaker vector of each variant of each voice, worked out when first asked for."""

    def __init__(self, corpus: Corpus, encoder: SpeakerEncoder) -> None:
        self.corpus, self.encoder = corpus, encoder
        self._vectors: dict[tuple[str, int], Tensor] = {}

    def vector(self, voice: str, timbre: int = 0) -> Tensor:
        if (voice, timbre) not in self._vectors:
            random = np.random.default_rng([zlib.crc32(voice.encode()), timbre, TIMBRES])
            # A variant is known from one short clip, as a user's reference is.
            clips = [_heard(self.corpus, voice, random) for _ in range(1 if timbre else 24)]
            frames = timbre_of(voice, timbre).apply(Frames.join(clips))
            self._vectors[voice, timbre] = self.encoder.embed(frames)
        return self._vectors[voice, timbre]
