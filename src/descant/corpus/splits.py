"""The frozen split of the public data, by song title."""

import re
import zlib
from typing import Literal

Split = Literal["train", "tune", "test"]

_RECORDED: dict[str, Split] = {"Hello": "tune", "Pretty_Boy": "test", "Careless_Whisper": "test"}
FINAL_SINGER = "en-tenor"  # takes that are used for final figures, and never for tuning
UNHEARD_VOICE = "af_sarah"  # kept out of the corpus, to measure adaptation to a new voice


def recording_split(name: str) -> Split:
    """The split of a `Song_seg001` recording. A song in two folders has one title."""
    return _RECORDED.get(re.sub(r"\d*_seg\d+$", "", name), "train")


def score_split(name: str) -> Split:
    """The split of a `composer-title-lc123` score, from its name without the edition's number."""
    tenth = zlib.crc32(re.sub(r"-lc\d+$", "", name).encode()) % 10
    return "test" if tenth < 2 else "tune" if tenth == 2 else "train"
