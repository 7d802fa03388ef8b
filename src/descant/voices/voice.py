"""A voice: a speaker vector with a range, habits and a credit, kept as `voice.json` in a folder."""

import json
import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path

from descant.errors import DescantError
from descant.files import PathLike, atomic

FORMAT = 1
WEIGHTS = Path(__file__).parent / "weights"
SHIPPED = Path(__file__).parent / "shipped"
_VECTOR_SIZE = 64


@dataclass(frozen=True)
class Voice:
    name: str
    lowest: int  # MIDI; it sings outside this range too, but less well
    highest: int
    credit: str
    vector: tuple[float, ...]
    vibrato: float = 0.36  # semitones either way
    vibrato_rate: float = 5.6  # Hz

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        with atomic(folder / "voice.json") as partial:
            partial.write_text(json.dumps({"format": FORMAT} | asdict(self)) + "\n", "utf-8")


def _load(folder: Path) -> Voice:
    path = folder / "voice.json"
    try:
        fields = json.loads(path.read_bytes())
        if (version := fields.pop("format")) != FORMAT:
            raise DescantError(f"{path}: format {version} needs a newer Descant")
        voice = Voice(**fields | {"vector": tuple(fields["vector"])})
        numbers = (*voice.vector, voice.lowest, voice.highest, voice.vibrato, voice.vibrato_rate)
        if len(voice.vector) != _VECTOR_SIZE or not all(map(math.isfinite, numbers)):
            raise ValueError(f"its vector must be {_VECTOR_SIZE} numbers")
    except (OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise DescantError(f"{path}: not a voice ({error}); see `descant voices`") from error
    return voice


@cache
def shipped_voices() -> tuple[Voice, ...]:
    """From the highest to the lowest."""
    return tuple(sorted(map(_load, SHIPPED.glob("*/")), key=lambda voice: -voice.lowest))


def find_voice(name: PathLike | Voice) -> Voice:
    """A shipped voice by its name, or the voice in a folder."""
    if isinstance(name, Voice):
        return name
    for voice in shipped_voices():
        if voice.name == str(name).strip().lower():
            return voice
    if Path(name).is_dir():
        return _load(Path(name))
    names = ", ".join(voice.name for voice in shipped_voices())
    raise DescantError(f"there is no voice {str(name)!r}; choose {names}, or a voice's folder")


def fitting_voice(pitches: Sequence[int]) -> Voice:
    """The shipped voice whose range is best centred on these notes."""
    middle = (sum(pitches) / len(pitches) + (min(pitches) + max(pitches)) / 2) / 2
    return min(shipped_voices(), key=lambda voice: abs((voice.lowest + voice.highest) / 2 - middle))
