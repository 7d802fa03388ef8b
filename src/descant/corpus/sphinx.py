"""Phoneme boundaries in speech, from PocketSphinx's English model."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from pocketsphinx import Decoder

from descant.audio.files import resample
from descant.audio.frames import HOP, SAMPLE_RATE
from descant.lyrics.phonemes import SILENCE, Syllable
from descant.phrase.model import Phone, Phrase, syllable_phones
from descant.phrase.timing import whole_frames

_PAIRS = (
    "ax:ah a:aa e:eh i:iy o:ao u:uw ue:iy eo:ah ii:ih ir:er yv:y rz:r dx:d "
    "jy:jh qy:ch zr:jh cr:ch dz:z ts:s hx:hh xy:sh sr:sh"
)
_NEAREST_ENGLISH = dict(pair.split(":") for pair in _PAIRS.split())
_WINDOW_LAG = 1  # its frames are stamped at the start of their 25 ms, and ours at the centre


@cache
def _decoder() -> Decoder:
    beams = {"beam": 1e-120, "wbeam": 1e-100, "pbeam": 1e-120}
    return Decoder(lm=None, dict=None, bestpath=False, loglevel="FATAL", **beams)


def _decode(audio: bytes) -> None:
    _decoder().start_utt()
    _decoder().process_raw(audio, full_utt=True)
    _decoder().end_utt()


def align_speech(samples: np.ndarray, syllables: Sequence[Syllable]) -> tuple[Phrase, float] | None:
    """Timed phones and their mean score for each frame, or None if the words aren't found."""
    decoder = _decoder()
    words: list[list[Phone]] = []
    for syllable in syllables:
        if syllable.starts_word or not words:
            words.append([])
        words[-1] += syllable_phones(syllable)
    spellings = [
        "_".join(_NEAREST_ENGLISH.get(phone.name, phone.name) for phone in word) for word in words
    ]
    for spelling in spellings:
        if decoder.lookup_word(spelling) is None:
            decoder.add_word(spelling, spelling.replace("_", " ").upper(), False)
    low = resample(samples, SAMPLE_RATE, 16_000)
    # The model has never met digital silence, so give it a faint floor.
    low = low / np.abs(low).max() * 16_000 + np.random.default_rng(0).normal(0, 3, len(low))
    audio = low.astype("<i2").tobytes()
    try:
        decoder.set_align_text(" ".join(spellings))
        _decode(audio)
        decoder.set_alignment()
        _decode(audio)
    except RuntimeError:
        return None
    phones, starts, score, spoken = [Phone(SILENCE)], [0], 0, 0
    waiting = list(zip(spellings, words, strict=True))
    for word in decoder.get_alignment():
        if waiting and word.name == waiting[0][0]:
            phones += waiting.pop(0)[1]
            starts += [phone.start + _WINDOW_LAG for phone in word]
            score, spoken = score + word.score, spoken + word.duration
        elif not phones[-1].is_pause:
            phones.append(Phone(SILENCE))
            starts.append(word.start + _WINDOW_LAG)
    if waiting:
        return None
    length = -(-len(samples) // HOP)
    durations = whole_frames(np.diff([*starts, length]).clip(0), length)
    return Phrase(tuple(phones), (), length, tuple(durations)), score / spoken
