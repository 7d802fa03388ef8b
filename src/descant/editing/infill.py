"""Singing new words into spans of a take: timing, then pitch, then frames."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from descant.analysis.alignment import AlignedWord
from descant.analysis.notes import with_notes
from descant.audio.frames import BANDS, FEATURES, RECORDED_BANDWIDTH, Frames, valid_features
from descant.audio.vocoder import synthesise
from descant.editing.adaptation import AdaptedPrior, lesson_near
from descant.editing.scene import CONTEXT, Scene, Span
from descant.errors import DescantError
from descant.files import PathLike
from descant.models.inputs import durations_of, tokens_of
from descant.models.melodisinger import MeloDISinger
from descant.models.melodisinger.decoder import InfillBatch
from descant.models.speaker import SpeakerEncoder
from descant.phrase import Phrase
from descant.phrase.expression import per_frame, smooth
from descant.singing.render import priorsinger
from descant.voices import WEIGHTS, Voice, find_voice
from descant.voices.models import load_model

MARGIN = 6  # frames of the take's own sound that are rendered on each side of a span
# More of these three makes words clearer, and the voice less like the singer's.
_DICTION, _CONTRAST, _SHARPEN = 0.35, 0.2, 0.6
_QUICKEN = 0.5


@dataclass(frozen=True)
class Infill:
    words: tuple[AlignedWord, ...]  # as they are now sung, on the take's clock
    frames: Frames  # from `start - MARGIN` to `end + MARGIN`, even past the ends of the take
    samples: np.ndarray  # of those frames: mono, at 44.1 kHz


def trained_voice(name: PathLike | Voice) -> Voice:
    """A voice that has models of its own. No other could change an edit."""
    voice = find_voice(name)
    if all(voice.weights(model) == WEIGHTS / model for model in ("priorsinger", "melodisinger")):
        raise DescantError(
            f"{voice.name}: an edit takes its voice from the take, and only a folder from "
            "`descant train` can add to that; leave out --voice"
        )
    return voice


def _softened(mask: np.ndarray, width: int) -> Tensor:
    return torch.from_numpy(smooth(mask * 1.0, width)).float()[:, None]


class Singer:
    """The models, adapted to the voice in the part of a take around some spans."""

    def __init__(
        self,
        frames: Frames,
        words: Sequence[AlignedWord],
        spans: Sequence[Span],
        voice: Voice | None = None,
        earlier: "Singer | None" = None,
    ) -> None:
        """`earlier` sang in the same take and voice, and may have had the same lesson."""
        weights = voice.weights if voice else WEIGHTS.joinpath
        self._model = load_model(MeloDISinger, weights("melodisinger")).cpu()  # where the take is
        phrase, lesson = lesson_near(
            frames, words, [(span.start + span.end) // 2 for span in spans]
        )
        self._gain = lesson.levelling_gain()
        self._speaker = load_model(SpeakerEncoder, weights("speaker")).embed(lesson)
        self._plain = AdaptedPrior(priorsinger(voice).encoder, self._speaker)
        self._lesson: tuple[Phrase, list[float]] = phrase, lesson.f0.tolist()
        if earlier and earlier._lesson == self._lesson:
            self._adapted: AdaptedPrior = earlier._adapted
        else:
            self._adapted = AdaptedPrior(priorsinger(voice).encoder, self._speaker)
            self._adapted.learn(with_notes(phrase, lesson.f0), lesson.louder(self._gain))
        levelled = frames.louder(self._gain)
        self._scenes = [Scene.around(span, levelled, words) for span in spans]

    @torch.no_grad()
    def sing(self, seed: int) -> list[Infill]:
        generator = torch.Generator().manual_seed(seed)
        return [self._sing(scene, generator) for scene in self._scenes]

    def _sing(self, scene: Scene, generator: torch.Generator) -> Infill:
        model, sampling = self._model, self._model.config
        words = scene.time(model.melodrp, generator)
        new = scene.phrase_with(words)
        f0, edited = scene.pitch(model.fpip, new), torch.from_numpy(scene.edited)
        prior = self._prior(scene, new, f0)
        phonemes = tokens_of([new]).phoneme[0].repeat_interleave(durations_of([new]))
        batch = InfillBatch(
            phonemes, prior, f0, self._speaker[None], scene.frames.features(), edited
        )
        noise = sampling.temperature * torch.randn(len(f0), FEATURES, generator=generator)
        drawn = model.decoder.infill(batch, noise, sampling.steps) - prior
        # The decoder is best at meeting the take. Further in, its detail is mostly flicker.
        depth = (2 * _softened(scene.edited, 9) - 1).clamp(min=0)
        steady = torch.from_numpy(
            np.apply_along_axis(smooth, 0, drawn.numpy(), 2 * sampling.smoothing + 1)
        ).float()
        detail = torch.lerp(drawn, sampling.detail * steady, depth) * valid_features(
            RECORDED_BANDWIDTH
        )
        frames = Frames.from_features(prior + detail, f0)
        frames = frames.quickened(_QUICKEN * depth).sharpened(_SHARPEN * depth)
        frames = frames.louder(-self._gain)[CONTEXT - MARGIN : MARGIN - CONTEXT]
        return Infill(tuple(words), frames, synthesise(frames, generator).numpy())

    def _prior(self, scene: Scene, new: Phrase, f0: Tensor) -> Tensor:
        """The adapted prior, with back some of the diction that one short take wears away."""
        phrase = with_notes(new, f0)
        adapted = self._adapted(phrase, f0)
        lost = self._plain(phrase, f0) - adapted
        sounding = torch.from_numpy(~per_frame(new, [phone.is_pause for phone in new.phones]))
        prior = adapted + _DICTION * (lost - lost[sounding].mean(0))
        # Having just learnt the old words, it leans towards their vowels: lean the other way.
        away = adapted - self._adapted(with_notes(scene.old, f0), f0)
        vowels = per_frame(new, [phone.is_vowel for phone in new.phones]) & scene.steady
        prior[:, :BANDS] += _CONTRAST * _softened(vowels, 5) * away[:, :BANDS]
        return prior
