"""A voice from a few seconds of sound, and that sound again as Frames."""

import io
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

import numpy as np
import soundfile
import torch
from numpy.lib.stride_tricks import sliding_window_view

from descant.audio.analysis import analyse
from descant.audio.frames import BANDS, RECORDED_BANDWIDTH, SAMPLE_RATE, Frames, band_centres
from descant.errors import DescantError
from descant.files import PathLike
from descant.models.speaker import SpeakerEncoder
from descant.phrase import FRAME_RATE
from descant.phrase.expression import hz_to_midi, smooth
from descant.voices.models import load_model
from descant.voices.stretch import LEAST_VOICE, LONGEST, no_voice
from descant.voices.voice import CLIP, WEIGHTS, Voice

_SPEECH_RISE = 8  # semitones from where someone speaks to the middle of where they sing
_HELD, _SUNG = 30, 0.05  # frames of a held note, and their share of a clip that is singing
_EMPTY = 8.0  # a band that stays 70 dB under the loudest holds nothing
_NARROWEST, _NARROW = 2500.0, 6500.0  # Hz
_REACH = 12  # semitones either side of that middle


def _decode(clip: bytes, place: Path) -> np.ndarray:
    try:
        with soundfile.SoundFile(io.BytesIO(clip)) as file:
            if (file.samplerate, file.channels) == (SAMPLE_RATE, 1):
                samples = file.read(LONGEST * SAMPLE_RATE, "float32")
                if len(samples) >= LEAST_VOICE * SAMPLE_RATE and np.isfinite(samples).all():
                    return samples
    except soundfile.SoundFileError:
        pass
    raise DescantError(f"{place}: this is damaged, or isn't Descant's own; add the voice again")


def _place(voice: Voice) -> Path:
    return Path(voice.folder or "", CLIP)


def clip_samples(voice: Voice) -> np.ndarray | None:
    """The voice's clip, mono at 44.1 kHz; None for a voice without one."""
    return None if voice.clip is None else _decode(voice.clip, _place(voice))


def _bandwidth(frames: Frames) -> float:
    """In Hz. A telephone or a low sample rate leaves nothing above it."""
    peaks = (frames.envelope + frames.loudness[:, None]).quantile(0.95, dim=0)
    last = int((peaks > peaks.max() - _EMPTY).nonzero().max())
    return max(0.9 * float(band_centres()[last]), _NARROWEST)  # short of where it falls away


def _widened(frames: Frames, bandwidth: float) -> Frames:
    """With the usual slope above the bandwidth. The models would take that gap for the voice's."""
    features, valid = frames.features(), int((band_centres() <= bandwidth).sum())
    features[:, valid:BANDS] = features[:, valid - 8 : valid].mean(1, keepdim=True)
    return Frames.from_features(features, frames.f0).faded_above(RECORDED_BANDWIDTH)


@dataclass(frozen=True)
class _Clip:
    sound: bytes
    place: Path = field(compare=False)  # a voice that has just been saved needn't be heard again


@lru_cache(maxsize=16)
def _heard(clip: _Clip) -> tuple[Frames, float]:
    with torch.inference_mode(False):  # the result is kept, and a later caller may train on it
        frames = analyse(torch.from_numpy(_decode(clip.sound, clip.place)))
        frames, bandwidth = frames.louder(frames.levelling_gain()), _bandwidth(frames)
        return _widened(frames, bandwidth) if bandwidth < _NARROW else frames, bandwidth


def clip_frames(voice: Voice) -> Frames | None:
    """The voice's clip at the level that the models know; None for a voice without one.

    Callers share the result, so it must not be changed in place.
    """
    return None if voice.clip is None else _heard(_Clip(voice.clip, _place(voice)))[0]


def clip_bandwidth(voice: Voice) -> float:
    """The frequency up to which the voice's clip holds its sound; 0 without a clip."""
    return 0.0 if voice.clip is None else _heard(_Clip(voice.clip, _place(voice)))[1]


def _held_share(frames: Frames) -> float:
    """How much of the voice stays on one pitch for 0.3 s, vibrato aside."""
    pitch, voiced = smooth(hz_to_midi(frames.f0.numpy()), 25), frames.voicing.numpy() > 0.5
    steady = np.ptp(sliding_window_view(pitch, _HELD), axis=1) < 1
    return float((steady & sliding_window_view(voiced, _HELD).all(axis=1)).sum() / voiced.sum())


def _middle(frames: Frames) -> int:
    """The middle of the range in which this voice would sing."""
    pitch, voiced = hz_to_midi(frames.f0.numpy()), frames.voicing.numpy() > 0.5
    spoken = _held_share(frames) < _SUNG
    return round(float(np.median(pitch[voiced]))) + _SPEECH_RISE * spoken


def voice_of(samples: np.ndarray, source: PathLike) -> Voice:
    """The voice in a stretch of mono sound. It keeps the sound alone: no path, and no tags."""
    soundfile.write(buffer := io.BytesIO(), samples, SAMPLE_RATE, "PCM_16", format="FLAC")
    clip = buffer.getvalue()
    frames, _ = _heard(_Clip(clip, Path(CLIP)))
    if frames.voicing.sum() < LEAST_VOICE * FRAME_RATE:
        raise no_voice(source)
    encoder = load_model(SpeakerEncoder, WEIGHTS / "speaker")
    vector = tuple(round(value, 5) for value in encoder.embed(frames).tolist())
    middle = _middle(frames)
    return Voice("reference", middle - _REACH, middle + _REACH, "From a clip", vector, clip=clip)
