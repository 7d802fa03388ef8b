"""Singing new words into spans of a take: timing, then pitch, then frames."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
import torch
from torch import Tensor

from descant.analysis.alignment import AlignedWord, Lyric, phrase_of
from descant.analysis.notes import pseudo_midi, with_notes
from descant.audio.frames import (
    BANDS,
    FEATURES,
    RECORDED_BANDWIDTH,
    Frames,
    band_smoothing,
    valid_features,
)
from descant.audio.vocoder import synthesise
from descant.editing.adaptation import AdaptedPrior
from descant.editing.rhythm import keep_rhythm
from descant.lyrics.phonemes import SONORANTS
from descant.models.aligner import Aligner
from descant.models.inputs import durations_of, tokens_of
from descant.models.melodisinger import MeloDISinger
from descant.models.melodisinger.decoder import InfillBatch
from descant.models.melodisinger.fpip import bridge, pitch_batch
from descant.models.melodisinger.melodrp import Request, ratio_batch
from descant.models.speaker import SpeakerEncoder
from descant.phrase import Phrase, SungNote
from descant.phrase.expression import hz_to_midi, midi_to_hz, per_frame, smooth
from descant.phrase.timing import whole_frames
from descant.singing.render import priorsinger
from descant.voices import WEIGHTS

MARGIN = 6  # frames of the take's own sound that are rendered on each side of a span
_CONTEXT = 100  # frames on each side of a span that the models see
_LESSON = 1500  # frames of the take, at most, that its voice is learnt from
STEPS = 4
EXPRESSION = 1.0
SHARPEN = 0.4
TEMPERATURE = 0.6


@dataclass(frozen=True)
class Span:
    """The frames from `start` to `end`, and the words that are to fill them."""

    start: int
    end: int
    words: tuple[Lyric, ...]


@dataclass(frozen=True)
class Infill:
    words: tuple[AlignedWord, ...]  # as they are now sung, on the take's clock
    frames: Frames  # from `start - MARGIN` to `end + MARGIN`, even past the ends of the take
    samples: np.ndarray  # of those frames: mono, at 44.1 kHz


@cache
def aligner() -> Aligner:
    return Aligner.load(WEIGHTS / "aligner")


@cache
def _speaker_encoder() -> SpeakerEncoder:
    return SpeakerEncoder.load(WEIGHTS / "speaker")


@cache
def _melodisinger() -> MeloDISinger:
    return MeloDISinger.load(WEIGHTS / "melodisinger")


def _placed(span: Span, durations: Sequence[int]) -> list[AlignedWord]:
    edges, words = np.cumsum([span.start, *durations]).tolist(), []
    for lyric in span.words:
        words.append(
            AlignedWord(lyric.text, lyric.phones, tuple(edges[: len(lyric.phones) + 1]), 0)
        )
        edges = edges[len(lyric.phones) :]
    return words


def _vowels(phrase: Phrase) -> np.ndarray:
    return per_frame(phrase, [phone.is_vowel for phone in phrase.phones])


@dataclass(frozen=True)
class _Scene:
    """A span with its surroundings, on a clock that starts at `origin`."""

    span: Span
    origin: int
    frames: Frames
    old: Phrase
    melody: list[SungNote]
    kept: list[AlignedWord]

    @property
    def edited(self) -> np.ndarray:
        time = np.arange(len(self.frames)) + self.origin
        return (self.span.start <= time) & (time < self.span.end)

    def phrase_with(self, new: Sequence[AlignedWord]) -> Phrase:
        words = sorted([*self.kept, *new], key=lambda word: word.start)
        return phrase_of(words, self.origin, self.origin + len(self.frames))


def _time(scene: _Scene) -> list[AlignedWord]:
    span = scene.span
    phones = [phone for lyric in span.words for phone in lyric.phones]
    budget, start = span.end - span.start, span.start - scene.origin
    draft = scene.phrase_with(_placed(span, whole_frames(np.ones(len(phones)), budget)))
    inside = scene.edited[draft.edges[:-1]]
    log_ratios, _ = _melodisinger().melodrp(
        ratio_batch([Request(draft, (inside * 1).tolist(), scene.melody)])
    )
    vowels = [onset - start for onset in scene.old.vowel_onsets if scene.edited[onset]]
    onsets = [note.start - start for note in scene.melody]
    wanted = budget * log_ratios[0].exp().double().numpy()[inside]
    return _placed(span, keep_rhythm(phones, wanted, vowels, onsets))


def _steady(scene: _Scene) -> np.ndarray:
    """The frames where the old words left the melody and the voice undisturbed."""
    sounding = per_frame(scene.old, [phone.name in SONORANTS for phone in scene.old.phones])
    return sounding & (scene.frames.voicing.numpy() > 0.5)


def _pitch(scene: _Scene, new: Phrase) -> Tensor:
    voiced = per_frame(new, [phone.name in SONORANTS for phone in new.phones])
    known = (_steady(scene) & voiced) | (~scene.edited & (scene.frames.voicing.numpy() > 0.5))
    batch = pitch_batch(new, hz_to_midi(scene.frames.f0.numpy()), known, scene.melody)
    f0 = torch.from_numpy(midi_to_hz(_melodisinger().fpip(batch).numpy()))
    return torch.where(torch.from_numpy(scene.edited), f0, scene.frames.f0)


class Singer:
    """The models, adapted to the voice in the part of a take around some spans."""

    def __init__(self, frames: Frames, words: Sequence[AlignedWord], spans: Sequence[Span]) -> None:
        phrase, lesson = _lesson(frames, words, spans)
        self._gain = lesson.levelling_gain()
        self._speaker = _speaker_encoder().embed(lesson)
        self._prior = AdaptedPrior(priorsinger().encoder, self._speaker)
        self._prior.learn(with_notes(phrase, lesson.f0), lesson.louder(self._gain))
        self._scenes = [self._scene(frames, words, span) for span in spans]

    def _scene(self, frames: Frames, words: Sequence[AlignedWord], span: Span) -> _Scene:
        start, end = span.start - _CONTEXT, span.end + _CONTEXT
        near = frames[torch.arange(start, end).clamp(0, len(frames) - 1)].louder(self._gain)
        old = phrase_of(words, start, end)
        kept = [word for word in words if not span.start <= (word.start + word.end) / 2 < span.end]
        return _Scene(span, start, near, old, pseudo_midi(near, old.vowel_onsets), kept)

    def _expression(self, scene: _Scene) -> Tensor:
        """How the take departs from its prior, slowly: its swells, and its changes of effort."""
        old = self._prior(with_notes(scene.old, scene.frames.f0), scene.frames.f0)
        departure = (scene.frames.features() - old).numpy()
        steady = _steady(scene) & _vowels(scene.old)
        slow = np.column_stack([smooth(bridge(column, steady), 21) for column in departure.T])
        slow[:, :BANDS] = slow[:, :BANDS] @ band_smoothing(29).numpy()  # without the old formants
        slow[:, -1] = 0
        return torch.from_numpy(slow).float().clamp(-1, 1) * bool(steady.any())

    @torch.no_grad()
    def sing(self, seed: int) -> list[Infill]:
        generator = torch.Generator().manual_seed(seed)
        return [self._sing(scene, generator) for scene in self._scenes]

    def _sing(self, scene: _Scene, generator: torch.Generator) -> Infill:
        words = _time(scene)
        new = scene.phrase_with(words)
        f0, edited = _pitch(scene, new), torch.from_numpy(scene.edited)
        voiced = torch.from_numpy(smooth(_vowels(new) * 0.7 + 0.3, 7)).float()[:, None]
        prior = self._prior(with_notes(new, f0), f0) + EXPRESSION * voiced * self._expression(scene)
        phonemes = tokens_of([new]).phoneme[0].repeat_interleave(durations_of([new]))
        batch = InfillBatch(
            phonemes, prior, f0, self._speaker[None], scene.frames.features(), edited
        )
        noise = TEMPERATURE * torch.randn(len(f0), FEATURES, generator=generator)
        features = _melodisinger().decoder.infill(batch, noise, STEPS)
        features = torch.where(valid_features(RECORDED_BANDWIDTH), features, prior)
        frames = Frames.from_features(features, f0).louder(-self._gain)
        frames = frames.sharpened(
            SHARPEN
            * torch.from_numpy(smooth(scene.edited * 1.0, 9)).float()[:, None]
            * edited[:, None]
        )
        frames = frames[_CONTEXT - MARGIN : MARGIN - _CONTEXT]
        return Infill(tuple(words), frames, synthesise(frames, generator).numpy())


def _lesson(
    frames: Frames, words: Sequence[AlignedWord], spans: Sequence[Span]
) -> tuple[Phrase, Frames]:
    """The words nearest to the spans, end to end, with a little of the rests beside them."""
    centres = np.array([(span.start + span.end) / 2 for span in spans])
    chosen = np.zeros(len(frames), bool)
    total = 0
    for word in sorted(words, key=lambda word: np.abs(centres - word.start).min()):
        if total < _LESSON:
            chosen[word.start : word.end][:_LESSON] = True
            total += word.end - word.start
    whole = phrase_of(words, 0, len(frames))
    quiet = (frames.loudness < frames.loudness[chosen].median() - 2.5).numpy()
    resting = per_frame(whole, [phone.is_pause for phone in whole.phones])
    chosen |= resting & quiet & (smooth(chosen * 1.0, 13) > 0)
    durations = np.add.reduceat(chosen * 1, whole.edges[:-1])
    phones = tuple(phone for phone, length in zip(whole.phones, durations, strict=True) if length)
    phrase = Phrase(phones, (), int(chosen.sum())).timed(durations[durations > 0].tolist())
    return phrase, frames[torch.from_numpy(chosen)]
