"""Analysed, aligned audio, and the files that hold it. Reading them needs no audio library."""

import json
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Literal

from safetensors import safe_open
from safetensors.torch import save_file

from descant.audio.frames import Frames
from descant.corpus.splits import Split
from descant.errors import DescantError
from descant.files import atomic
from descant.phrase import Phone, Phrase

FORMAT = "1"
Kind = Literal["synthetic", "spoken", "sung"]


@dataclass(frozen=True)
class Utterance:
    name: str
    voice: str
    kind: Kind
    split: Split
    bandwidth: float  # Hz; the frames above it hold nothing to learn
    phrase: Phrase  # timed phones, with no notes
    frames: Frames
    slack: int = 0  # frames by which its phone boundaries may be wrong
    fit: float = 0.0  # the aligner's score for each frame: how clearly the words are said


def save_utterances(utterances: Sequence[Utterance], path: Path) -> None:
    """Pack utterances into one file: their frames end to end, and the rest as JSON."""
    rows = [
        vars(one)
        | {"frames": len(one.frames)}
        | {"phrase": [[astuple(phone) for phone in one.phrase.phones], one.phrase.durations]}
        for one in utterances
    ]
    parts = Frames.join([one.frames for one in utterances]).parts()
    tensors = {name: part if name == "f0" else part.half() for name, part in parts.items()}
    with atomic(path) as partial:
        save_file(tensors, partial, {"format": FORMAT, "utterances": json.dumps(rows)})


def load_utterances(path: Path) -> list[Utterance]:
    with safe_open(path, "pt") as file:
        metadata, names = file.metadata(), file.keys()
        if metadata.get("format") != FORMAT:
            raise DescantError(f"{path}: unknown corpus format; upgrade Descant")
        frames = Frames(**{name: file.get_tensor(name).float() for name in names})
    utterances, start = [], 0
    for row in json.loads(metadata["utterances"]):
        length, (phones, durations) = row["frames"], row["phrase"]
        phrase = Phrase(tuple(Phone(*phone) for phone in phones), (), length, tuple(durations))
        own = {"phrase": phrase, "frames": frames[start : start + length]}
        utterances.append(Utterance(**(row | own)))
        start += length
    return utterances
