"""A take as its file stores it, so that whatever isn't edited is written back bit for bit."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import soundfile

from descant.audio.files import EDITED, FORMATS, encode, open_audio, resample
from descant.audio.frames import SAMPLE_RATE
from descant.editing.containers import find_samples, with_comment, with_flac_metadata
from descant.errors import DescantError
from descant.files import PathLike
from descant.phrase import FRAME_RATE

MAX_MINUTES = 20
MAX_SAMPLES = 250_000_000  # in all channels together
RATES = (8_000, 192_000)
LOSSLESS = {".wav": "WAV", ".bwf": "WAV", ".flac": "FLAC", ".aif": "AIFF", ".aiff": "AIFF"}
SUFFIXES = tuple(LOSSLESS | FORMATS)

_CONTAINERS = LOSSLESS | {".ogg": "OGG", ".mp3": "MP3"}
_BITS = {"PCM_U8": 8, "PCM_S8": 8, "PCM_16": 16, "PCM_24": 24, "PCM_32": 32}
_DTYPES = dict.fromkeys(_BITS, "int32") | {"FLOAT": "float32", "DOUBLE": "float64"}
_MP3_RATES = (8_000, 11_025, 12_000, 16_000, 22_050, 24_000, 32_000, 44_100, 48_000)
_UNKNOWN_SIZE = 0x7FFF0000  # and above: what programs that write to a pipe put in the header
_SILENT = 1e-4  # -80 dB
_SHORTEST = 0.1  # seconds


@dataclass(frozen=True)
class Patch:
    """New samples from `start` on, in the take's own number format."""

    start: int
    stored: np.ndarray

    @property
    def end(self) -> int:
        return self.start + len(self.stored)


@dataclass(frozen=True, eq=False)
class Take:
    path: Path
    content: bytes  # the whole file
    stored: np.ndarray  # (samples, channels); whole numbers fill the top of an int32
    rate: int
    container: str
    subtype: str
    tags: dict[str, str]

    @property
    def channels(self) -> int:
        return self.stored.shape[1]

    @property
    def frames(self) -> int:
        return len(self.stored) * FRAME_RATE // self.rate

    @property
    def scale(self) -> float:
        return 2.0**31 if self.subtype in _BITS else 1.0

    @cached_property
    def lead(self) -> int:
        """The loudest channel. An average would cancel channels that are out of phase."""
        return int(np.argmax([one[::7].astype(np.float32).var() for one in self.stored.T]))

    def voice(self) -> np.ndarray:
        """The lead channel at 44.1 kHz."""
        samples = np.divide(self.stored[:, self.lead], self.scale, dtype=np.float32)
        return resample(samples, self.rate, SAMPLE_RATE)

    def positions(self, start: int, end: int) -> tuple[int, int]:
        """The samples at two frames, kept inside the take."""
        low, high = (round(frame * self.rate / FRAME_RATE) for frame in (start, end))
        return min(max(low, 0), len(self.stored)), min(max(high, 0), len(self.stored))

    def read(self, low: int, high: int) -> np.ndarray:
        return self.stored[max(low, 0) : high].astype(float) / self.scale

    def patch(self, start: int, samples: np.ndarray) -> Patch:
        if self.subtype in _BITS:
            steps = 2 ** (_BITS[self.subtype] - 1)
            samples = np.round(samples * steps).clip(-steps, steps - 1) * (self.scale / steps)
        return Patch(start, samples.astype(self.stored.dtype))

    def patched(self, patches: Sequence[Patch]) -> np.ndarray:
        stored = self.stored.copy()
        for patch in patches:
            stored[patch.start : patch.end] = patch.stored
        return stored

    def subtype_for(self, path: PathLike) -> str | None:
        """How a file of this name would hold the take; None if it is lossy."""
        if (suffix := Path(path).suffix.lower()) not in SUFFIXES:
            raise DescantError(f"{path}: end the name with one of {' '.join(SUFFIXES)}")
        if suffix not in LOSSLESS:
            if suffix == ".mp3" and (self.channels > 2 or self.rate not in _MP3_RATES):
                raise DescantError(
                    f"{path}: MP3 can't hold this rate and these channels; write a .wav"
                )
            return None
        if self.subtype not in _DTYPES:  # decoded from a lossy file
            return "PCM_24" if suffix == ".flac" else "FLOAT"
        if soundfile.check_format(LOSSLESS[suffix], self.subtype):
            return self.subtype
        if _BITS.get(self.subtype) == 8:
            return "PCM_16"
        raise DescantError(
            f"{path}: FLAC holds 24 bits at most, and the take has more; write a .wav"
        )

    def write(self, path: Path, patches: Sequence[Patch]) -> None:
        """Write the take with these patches, in the format that the name asks for."""
        same = _CONTAINERS[path.suffix.lower()] == self.container
        if same and not patches:
            path.write_bytes(self.content)
        elif same and self.subtype in _DTYPES and (found := find_samples(self.content)):
            self._write_in_place(path, patches, found[0])
        else:
            self.write_samples(path, self.patched(patches))

    def write_samples(self, path: Path, samples: np.ndarray) -> None:
        """Write (samples, channels) with the take's rate, bit depth and tags."""
        if (subtype := self.subtype_for(path)) is None:
            return encode(path, [samples], self.rate, samples.shape[1], EDITED)
        container, buffer = LOSSLESS[path.suffix.lower()], io.BytesIO()
        with soundfile.SoundFile(
            buffer, "w", self.rate, samples.shape[1], subtype, format=container
        ) as file:
            for name, text in self.tags.items():
                setattr(file, name, text)
            file.write(samples)
        content = buffer.getvalue()
        if container == "FLAC":
            content = with_flac_metadata(content, self.content)
        path.write_bytes(self._tagged(content))

    def _tagged(self, content: bytes) -> bytes:
        return with_comment(content, EDITED, self.tags.get("comment", ""))

    def _write_in_place(self, path: Path, patches: Sequence[Patch], offset: int) -> None:
        """Change only the samples' own bytes, which keeps every chunk: bext, iXML, cues, loops."""
        with soundfile.SoundFile(io.BytesIO(self.content)) as original:
            # AIFF-C may be little-endian, which libsndfile reports.
            usual = "BIG" if self.container == "AIFF" else "LITTLE"
            endian = usual if original.endian == "FILE" else original.endian
        with path.open("wb") as file:
            file.write(self._tagged(self.content))
            for patch in patches:
                raw = io.BytesIO()
                soundfile.write(raw, patch.stored, self.rate, self.subtype, endian, "RAW")
                file.seek(offset + patch.start * (len(raw.getvalue()) // len(patch.stored)))
                file.write(raw.getvalue())


def read_take(path: PathLike) -> Take:
    with open_audio(path) as file:
        rate, subtype, tags = file.samplerate, file.subtype, file.copy_metadata()
        container = "WAV" if file.format in ("WAVEX", "RF64") else file.format
        if not RATES[0] <= rate <= RATES[1]:
            raise DescantError(f"{path}: a rate of {rate} Hz can't be used; export it at 48 kHz")
        if file.frames > MAX_MINUTES * 60 * rate or file.frames * file.channels > MAX_SAMPLES:
            raise DescantError(
                f"{path}: a take may last {MAX_MINUTES} minutes and hold {MAX_SAMPLES:,} samples; "
                "cut out the part that you need"
            )
        stored = file.read(file.frames, _DTYPES.get(subtype, "float32"), always_2d=True)
    take = Take(Path(path), Path(path).read_bytes(), stored, rate, container, subtype, tags)
    start, size = find_samples(take.content) or (0, 0)
    if size < _UNKNOWN_SIZE and start + size > len(take.content) + 1:
        raise DescantError(f"{path}: the file is cut short; copy or export it again")
    if len(stored) < _SHORTEST * rate:
        raise DescantError(f"{path}: the take is too short to hold a word; check the file")
    swing = (stored.max(0).astype(float) - stored.min(0)).max() / take.scale
    if not swing < 1e6:
        raise DescantError(f"{path}: some samples aren't numbers, or are absurd; export it again")
    if swing < _SILENT:
        raise DescantError(f"{path}: the take is silent; export the vocal track again")
    return take
