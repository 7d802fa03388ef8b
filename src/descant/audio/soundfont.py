"""A score's instruments, played from a SoundFont by symusic's synthesiser."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np

from descant.audio.tape import Tape
from descant.errors import DescantError
from descant.files import PathLike
from descant.score.model import Instrument, Note, Score

_RELEASE, _DRUM_RING = 0.2, 1.5  # seconds
_LONGEST = 120.0  # seconds for which a note is held
_QUALITY = 4


class SoundFont:
    def __init__(self, path: PathLike, rate: int = 44_100) -> None:
        try:
            import symusic
        except ImportError as error:
            raise DescantError(
                "--soundfont needs a synthesiser: in Descant's clone, pip install '.[soundfont]'"
            ) from error
        if not Path(path).is_file():
            raise DescantError(f"{path}: there is no such file; name an .sf2 or .sf3 SoundFont")
        try:
            self._synthesiser = symusic.Synthesizer(str(path), rate, _QUALITY)
        except (RuntimeError, ValueError, IndexError, TypeError, MemoryError) as error:
            raise DescantError(
                f"{path}: this can't be read as a SoundFont; name a whole .sf2 or .sf3 file"
            ) from error
        self.path, self.rate = path, rate

    def program_for(self, part: Instrument) -> int:
        """The part's own sound if the SoundFont has it, or else the piano or the standard kit."""
        pitches = sorted({note.pitch for note in part.notes})
        for program in (part.program, 0):
            if any(self._strike(program, part.drums, pitch, 100, 0.2).any() for pitch in pitches):
                return program
        raise DescantError(
            f"{self.path}: it has no sound for {part.name}; use a General MIDI SoundFont"
        )

    def play(self, score: Score) -> Tape:
        tape = Tape(self.rate, 2)
        for part in (part for part in score.instruments if part.notes):
            starts = defaultdict(list)
            for note in part.notes:
                start, end = score.tempo.seconds(note.onset), score.tempo.seconds(note.end)
                held = (end - start) * (0.5 if "staccato" in note.marks else 1)
                held = _DRUM_RING if part.drums else min(round(held, 2), _LONGEST)
                starts[note.pitch, _velocity(note), held].append(round(start * self.rate))
            program = self.program_for(part)
            for stroke, positions in starts.items():
                samples = self._strike(program, part.drums, *stroke)
                for position in positions:
                    tape.add(position, samples)
        return tape

    def _strike(
        self, program: int, drums: bool, pitch: int, velocity: int, held: float
    ) -> np.ndarray:
        """One note. The synthesiser would stop it dead, so it is held on and faded here."""
        import symusic

        if not 0 <= pitch <= 127:
            return np.zeros((0, 2), np.float32)
        track: Any = symusic.Track("", program, drums, ttype="second")
        track.notes.append(symusic.Note(0.0, held + _RELEASE, pitch, velocity, "second"))
        score: Any = symusic.Score(960, ttype="second")
        score.tracks.append(track)
        samples = np.array(self._synthesiser.render(score, True)).T
        release = samples[round(held * self.rate) :]
        release *= np.linspace(1, 0, len(release))[:, None] ** 3
        return samples


def _velocity(note: Note) -> int:
    return round(30 + 90 * min(note.dynamics[0] + 0.15 * ("accent" in note.marks), 1))
