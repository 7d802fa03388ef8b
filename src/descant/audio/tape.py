"""Long sound kept on disk, so that memory doesn't grow with the length of a piece."""

import tempfile
import weakref
from collections.abc import Iterator

import numpy as np

from descant.errors import DescantError

BLOCK = 1 << 17  # samples
_LEVEL_WINDOW = 1 << 12


class Tape:
    """Samples in a nameless temporary file, which goes when the tape or the process does."""

    def __init__(self, rate: int, channels: int = 1) -> None:
        self.rate, self.channels, self.length = rate, channels, 0
        self._file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        weakref.finalize(self, self._file.close)

    def read(self, start: int, count: int) -> np.ndarray:
        """(count, channels) samples, silent wherever nothing was added."""
        samples = np.zeros((count, self.channels), np.float32)
        self._file.seek(start * self.channels * samples.itemsize)
        self._file.readinto(samples.data)
        return samples

    def add(self, start: int, samples: np.ndarray) -> None:
        """Mix in (count, channels) samples. Those before time zero are dropped."""
        samples, start = samples[max(-start, 0) :], max(start, 0)
        if not len(samples):
            return
        mixed = self.read(start, len(samples))
        mixed += samples
        self._file.seek(start * self.channels * mixed.itemsize)
        try:
            if self._file.write(mixed.data) < mixed.nbytes:
                raise OSError("it is full")
        except OSError as error:
            raise DescantError(
                f"{tempfile.gettempdir()}: can't be written ({error.strerror or error}); "
                "make room there, or set TMPDIR to another folder"
            ) from error
        self.length = max(self.length, start + len(samples))

    def blocks(self, length: int | None = None) -> Iterator[np.ndarray]:
        length = self.length if length is None else length
        for start in range(0, length, BLOCK):
            yield self.read(start, min(BLOCK, length - start))

    def peak(self) -> float:
        return max((float(np.abs(block).max()) for block in self.blocks()), default=0.0)

    def level(self) -> float:
        """The RMS while something sounds: rests, and the ends of notes, don't count."""
        whole = -(-self.length // _LEVEL_WINDOW) * _LEVEL_WINDOW
        size = _LEVEL_WINDOW * self.channels
        windows = [np.square(block).reshape(-1, size).mean(axis=1) for block in self.blocks(whole)]
        power = np.concatenate(windows or [np.zeros(1)])
        return float(np.sqrt(power[power >= power.mean() / 10].mean()))
