"""The options of `descant sing` and `descant.sing`. docs/singing.md says what each does."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias, TypeVar

from descant.errors import DescantError
from descant.files import PathLike
from descant.lyrics.phonemes import LANGUAGES, Language
from descant.score.limits import MAX_SECONDS
from descant.score.values import quoted
from descant.voices import Voice

MODELS = ("priorsinger", "vocalrender")
TRIES = 3  # that VocalRender has at a phrase, each with the next seed

T = TypeVar("T")
Many: TypeAlias = T | Sequence[T] | None
# One value for every part, or values by part: {"Tenor": -1}, or "Tenor=-1" as it is typed.
ByPart: TypeAlias = T | str | Sequence[T | str] | Mapping[str | int, T | str] | None

_WHOLE = ("transpose", "lead_in", "singers", "steps", "seed")
_ON_THE_CLOCK = ("backing", "soundfont", "click")
_RANGES = {
    "singers": (1, 16),
    "steps": (0, 100),
    "vibrato": (0, 3),
    "breathiness": (-1, 1),
    "reverb": (0, 1),
    "backing_gain": (-60, 30),
    "backing_start": (-MAX_SECONDS, MAX_SECONDS),
}


@dataclass(frozen=True, kw_only=True)
class Options:
    # Reading
    verse: Many[str | int] = None
    encoding: str | None = None
    item: str | int | None = None
    rubato: bool = False
    # Words
    lyrics: PathLike | None = None
    vocalise: str | None = None
    language: Language | None = None
    lexicon: PathLike | None = None
    # Arranging
    part: Many[str | int] = None
    bars: str | int | None = None
    tempo: float | str | None = None
    transpose: int = 0
    octave: ByPart[int] = None
    lead_in: int = 0
    # Singers
    voice: ByPart[PathLike | Voice] = None
    reference: ByPart[PathLike] = None
    singers: int = 1
    vibrato: float = 1.0
    breathiness: float = 0.0
    model: str | None = None  # one of MODELS, once the options are made
    checkpoint: PathLike | None = None
    free_timing: bool = False
    steps: int | None = None  # None leaves it to the model
    seed: int = 0
    # The mix
    click: bool = False
    backing: PathLike | None = None
    backing_start: float | None = None
    backing_gain: float = 0.0
    soundfont: PathLike | None = None
    reverb: float = 0.0
    # Files to write
    output: PathLike | None = None
    stems: PathLike | None = None
    practice: PathLike | None = None
    timings: Many[PathLike] = None
    plot: PathLike | None = None

    def __post_init__(self) -> None:
        for name in _WHOLE:
            value = getattr(self, name)
            if not hasattr(value, "__index__") and (name, value) != ("steps", None):
                raise DescantError(f"{_flag(name)} takes a whole number, not {quoted(value)}")
        for name, (low, high) in _RANGES.items():
            value = getattr(self, name)
            if value is not None and (isinstance(value, str) or not low <= value <= high):
                raise DescantError(f"{_flag(name)} takes {low} to {high}, not {quoted(value)}")
        if self.language is not None and self.language not in LANGUAGES:
            known = ", ".join(LANGUAGES)
            raise DescantError(f"--language takes one of {known}, not {quoted(self.language)}")
        if self.lyrics is not None and self.vocalise is not None:
            raise DescantError("--lyrics and --vocalise both replace the words; give only one")
        if self.model is None:
            implied = "priorsinger" if self.checkpoint is None else "vocalrender"
            object.__setattr__(self, "model", implied)
        self._check_model()

    def _check_model(self) -> None:
        if self.model not in MODELS:
            known = " or ".join(MODELS)
            raise DescantError(f"there is no model {quoted(self.model)}; --model takes {known}")
        if self.model == "priorsinger":
            if self.checkpoint is not None:
                raise DescantError("--checkpoint takes VocalRender's weights; leave out --model")
            if self.free_timing:
                raise DescantError(
                    "PriorSinger always keeps the score's clock; "
                    "add --model vocalrender, or leave out --free-timing"
                )
        elif self.steps == 0:
            raise DescantError("VocalRender needs one step or more; give --steps 1 to 100")
        for name in _ON_THE_CLOCK if self.free_timing else ():
            if getattr(self, name):
                raise DescantError(
                    f"--free-timing leaves the clock that {_flag(name)} keeps; give only one"
                )


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def listed(value: object) -> list[Any]:
    if value is None:
        return []
    return list(value) if isinstance(value, list | tuple) else [value]
