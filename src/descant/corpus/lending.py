"""Native Mandarin for every synthetic voice.

Kokoro's English voices speak Mandarin with an accent. Those lines are marked as English, and the
voices also borrow lines from its Mandarin voices, changed to their own timbre.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import filterfalse

import numpy as np
import torch
from torch import Tensor

from descant.audio.frames import BANDS, Frames, band_smoothing
from descant.corpus.sampler import Corpus
from descant.corpus.timbre import Timbre
from descant.corpus.utterance import Kind, Utterance
from descant.lyrics.phonemes import SONORANTS
from descant.models.priorsinger.accent import as_english

LENDERS = ("zf_xiaobei", "zm_yunxi")
_MANDARIN_SHARE, _BORROWED = 0.5, 0.5  # of synthetic examples, and of those in Mandarin
_FORMANTS = slice(3, 50)  # the bands that show the length of a vocal tract
_BELOW_EDGE = torch.arange(BANDS).clamp(max=56)
_SCALES = np.geomspace(0.8, 1.25, 31)


def _is_native(voice: str) -> bool:
    return voice.startswith(("zf_", "zm_"))


def _is_mandarin(line: Utterance) -> bool:
    return any(phone.language == "zh" for phone in line.phrase.phones)


@dataclass(frozen=True)
class Profile:
    """How a voice speaks English, the language that all of them have."""

    sounds: dict[str, Frames]  # one mean frame for each phoneme
    pitch: float

    @classmethod
    def of(cls, lines: Sequence[Utterance]) -> "Profile":
        middles = defaultdict(list)
        for line in lines:
            edges = line.phrase.edges
            for phone, start, end in zip(line.phrase.phones, edges, edges[1:], strict=False):
                if not phone.is_pause:
                    edge = (end - start) // 3
                    middles[phone.name].append(line.frames[start + edge : end - edge])
        sounds = {
            name: Frames(
                *(part.mean(0, keepdim=True) for part in Frames.join(own).parts().values())
            )
            for name, own in middles.items()
        }
        return cls(sounds, float(torch.cat([line.frames.f0 for line in lines]).median()))


@dataclass(frozen=True)
class Conversion:
    """From one voice's timbre to another's. Hiss has an equaliser of its own."""

    tract: Timbre
    voiced: Tensor
    hiss: Tensor
    pitch: float

    @classmethod
    def between(cls, source: Profile, target: Profile) -> "Conversion":
        shared = sorted(source.sounds.keys() & target.sounds.keys())
        before, after = (Frames.join([one.sounds[n] for n in shared]) for one in (source, target))
        sonorant = torch.tensor([name in SONORANTS for name in shared])

        def missed(tract: Timbre) -> Tensor:
            # Further up, the voices differ only in where their bandwidth now ends.
            return (after.envelope - tract.apply(before).envelope)[:, _BELOW_EDGE]

        tracts = (Timbre(float(scale)) for scale in _SCALES)
        tract = min(tracts, key=lambda one: float(missed(one)[sonorant, _FORMANTS].var(0).sum()))
        return cls(
            tract,
            missed(tract)[sonorant].mean(0) @ band_smoothing(3),
            missed(tract)[~sonorant].mean(0) @ band_smoothing(9),
            target.pitch / source.pitch,
        )

    def apply(self, frames: Frames) -> Frames:
        voicing = frames.voicing[:, None]
        return replace(
            frames,
            envelope=self.tract.apply(frames).envelope + self.hiss.lerp(self.voiced, voicing),
            f0=frames.f0 * self.pitch,
        )


class LendingCorpus(Corpus):
    """A corpus whose synthetic voices sing Mandarin both natively and in their own accent."""

    def __init__(self, utterances: Sequence[Utterance]) -> None:
        super().__init__(utterances)
        self._mandarin, self._profile = cache(self._find_mandarin), cache(self._find_profile)
        self._conversion = cache(self._find_conversion)

    def _find_mandarin(self, voice: str) -> list[Utterance]:
        return list(filter(_is_mandarin, self.by_voice.get(voice, ())))

    def _find_profile(self, voice: str) -> Profile | None:
        lines = list(filterfalse(_is_mandarin, self.by_voice.get(voice, ())))
        return Profile.of(lines) if lines else None

    def _find_conversion(self, voice: str) -> tuple[str, Conversion] | None:
        """The lender whose pitch is nearest, and the way from that voice to this one."""
        found = {name: self._profile(name) for name in LENDERS if self._mandarin(name)}
        lenders = {name: profile for name, profile in found.items() if profile}
        if not (lenders and (own := self._profile(voice))):
            return None
        lender = min(lenders, key=lambda name: abs(np.log(lenders[name].pitch / own.pitch)))
        return lender, Conversion.between(lenders[lender], own)

    def pick(self, kind: Kind, validating: bool, random: np.random.Generator) -> Utterance:
        line = super().pick(kind, validating, random)
        if line.kind != "synthetic":
            return line
        if not validating and self._conversion(LENDERS[0]):
            while _is_mandarin(line):  # so that a voice's share goes by its other lines
                line = super().pick(kind, validating, random)
            if random.uniform() < _MANDARIN_SHARE:
                own = self._mandarin(line.voice)
                if not own or (not _is_native(line.voice) and random.uniform() < _BORROWED):
                    return self._borrow(line.voice, random)
                line = own[random.integers(len(own))]
        return line if _is_native(line.voice) else replace(line, phrase=as_english(line.phrase))

    def _borrow(self, voice: str, random: np.random.Generator) -> Utterance:
        found = self._conversion(voice)
        assert found is not None
        lines, conversion = self._mandarin(found[0]), found[1]
        line = lines[random.integers(len(lines))]
        bandwidth = conversion.tract.bandwidth(line.bandwidth)
        return replace(line, voice=voice, bandwidth=bandwidth, frames=conversion.apply(line.frames))
