"""`descant train`: a corpus to a voice, to one paper's model, or to every shipped weight."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch

from descant.corpus.lending import LendingCorpus
from descant.corpus.sampler import Corpus, Lines
from descant.corpus.shards import MANIFEST, StoredCorpus, open_corpus
from descant.corpus.utterance import Utterance
from descant.errors import DescantError
from descant.files import PathLike
from descant.models import melodisinger, priorsinger, vocalrender
from descant.models.priorsinger import PriorSinger
from descant.models.speaker import SpeakerEncoder
from descant.models.weights import Model
from descant.phrase import FRAME_RATE
from descant.recipes.habits import with_habits
from descant.recipes.melodisinger import train_melodisinger
from descant.recipes.own_voice import adapt, clip_of, spread_over
from descant.recipes.priorsinger import train_priorsinger
from descant.recipes.settings import Settings, config_changes
from descant.recipes.shipped import train_all
from descant.recipes.speaker import Singers
from descant.recipes.vocalrender import train_vocalrender
from descant.recipes.workplace import JOBS, claim, copy_model, fingerprint
from descant.training.processes import on_main
from descant.training.stage import adjusting
from descant.voices import WEIGHTS, Voice

_SIZES: dict[str, dict[str, Any]] = {
    "priorsinger": priorsinger.SIZES,
    "melodisinger": melodisinger.SIZES,
    "vocalrender": vocalrender.SIZES,
}
# All of these read the speaker encoder's vectors, so a voice keeps all of them together.
_CARRIED = ("speaker", *_SIZES)
_LEAST_SECONDS = 10
_HELD_OUT = 12  # one line in so many
_MOST_SINGERS = 100
_MOST_MEASURED = 400  # lines of one singer


def train(
    corpus: PathLike,
    output: PathLike,
    *,
    singer: str | Sequence[str] | None = None,
    credit: str | None = None,
    model: str | None = None,
    size: str = "small",
    settings: Settings = None,
    scale: float = 1.0,
    batches: int | None = None,
    rate: float = 1.0,
) -> Path:
    """Train on a corpus, and return the folder of results. Call it again to resume.

    A prepared corpus makes a voice, and the one from `descant corpus` every shipped weight. With a
    `model`, either trains that one from scratch. `settings` is the command's `--set`.
    """
    folder, out = Path(corpus), Path(output)
    _check(model, size, scale, batches, rate)
    if settings and model is None:
        raise DescantError("--set changes one model's config; name it with --model")
    stored, own = open_corpus(folder), model is None and (folder / MANIFEST).exists()
    if own and size != "small":
        raise DescantError("a voice is adapted from the small models; for --size paper add --model")
    if singer and not own:
        raise DescantError("--singer chooses whose voice to make from a prepared corpus; omit it")
    try:
        with adjusting(batches, rate):
            if own:
                _make_voice(stored, _chosen(stored, singer, folder), out, credit, scale)
            elif model is not None:
                changes = config_changes(_SIZES[model][size], settings)
                _train_model(stored, out, credit, model, size, changes, scale)
            elif (out / JOBS).exists() or (out / "voice.json").exists():
                raise DescantError(f"{out}: this holds another voice; give -o a new folder")
            else:
                train_all(folder, out, scale, size)
    except OSError as error:
        raise DescantError(f"{error.filename or out}: {error.strerror or error}") from error
    return out


def _check(model: str | None, size: str, scale: float, batches: int | None, rate: float) -> None:
    if model not in (None, *_SIZES):
        raise DescantError(f"there is no model {model!r}; --model takes {', '.join(_SIZES)}")
    if size not in _SIZES["priorsinger"]:
        raise DescantError(f"there is no size {size!r}; --size takes small or paper")
    for name, value in (("scale", scale), ("rate", rate)):
        if not isinstance(value, int | float) or not 0 < value <= 1000:
            raise DescantError(f"--{name} takes a number above 0 and up to 1000, not {value!r}")
    if batches is not None and not (isinstance(batches, int) and batches > 0):
        raise DescantError(f"--batches takes a whole number from 1, not {batches!r}")


def _chosen(stored: StoredCorpus, singer: str | Sequence[str] | None, folder: Path) -> list[int]:
    """The lines of the one singer in the corpus, or of those named."""
    known = sorted({one.voice for one in stored.entries})
    names = [singer] if isinstance(singer, str) else list(singer or [])
    if (not names and len(known) > 1) or not {*names} <= {*known}:
        raise DescantError(
            f"{folder}: a voice is one singer's; choose with --singer (repeat it if several names "
            f"are one person) from {', '.join(known[:20])}{', ...' * (len(known) > 20)}"
        )
    chosen = [index for index, one in enumerate(stored.entries) if one.voice in (names or known)]
    if (seconds := sum(stored.entries[i].length for i in chosen) / FRAME_RATE) < _LEAST_SECONDS:
        raise DescantError(
            f"{folder}: {seconds:.0f} s is too little to train a voice on; "
            "record a few minutes, or give the clip to `descant sing --reference`"
        )
    return chosen


def _borrow(out: Path, names: Sequence[str]) -> None:
    """Copy in the shipped models that the folder lacks. A later release may ship others."""
    for name in names:
        if (WEIGHTS / name).is_dir() and not (out / name / "config.json").exists():
            copy_model(WEIGHTS / name, out / name)


def _voice(
    name: str, credit: str | None, vector: torch.Tensor, lines: Sequence[Utterance]
) -> Voice:
    rounded = tuple(round(value, 5) for value in vector.tolist())
    voice = Voice(name, 48, 72, credit or f"From recordings of {lines[0].voice}", rounded)
    return with_habits(voice, spread_over(lines, _MOST_MEASURED))


def _make_voice(
    stored: StoredCorpus, chosen: list[int], out: Path, credit: str | None, scale: float
) -> None:
    data = fingerprint(stored.entries[index] for index in chosen)
    on_main(lambda: claim(out, data, "voice", {"scale": scale}))
    on_main(lambda: _borrow(out, [name for name in _CARRIED if name != "priorsinger"]))
    # Recordings are too scarce to spare whole songs, so lines are held out whatever their split.
    every, held_out = Corpus(stored).utterances, chosen[len(chosen) // 2 % _HELD_OUT :: _HELD_OUT]
    learnt = sorted({*chosen} - {*held_out}) or chosen
    lines, checks = (Lines(every.__getitem__, indices) for indices in (learnt, held_out))
    encoder, model = SpeakerEncoder.load(out / "speaker"), PriorSinger.load(WEIGHTS / "priorsinger")
    vectors = torch.stack([encoder.embed(line.frames) for line in spread_over(lines, 60)])
    middle = torch.nn.functional.normalize(vectors.sum(0), dim=0)
    voice = replace(_voice(out.resolve().name, credit, middle, lines), clip=clip_of(lines))
    adapt(model, voice, vectors, lines, checks, out, scale)
    on_main(lambda: model.save(out / "priorsinger"))
    on_main(lambda: voice.save(out))  # last, since this is what makes the folder a voice


def _train_model(
    stored: StoredCorpus,
    out: Path,
    credit: str | None,
    name: str,
    size: str,
    changes: dict[str, Any],
    scale: float,
) -> None:
    job = {"size": size, "set": changes, "scale": scale}
    on_main(lambda: claim(out, fingerprint(stored.entries), name, job))
    on_main(lambda: _borrow(out, [other for other in _CARRIED if other != name]))
    singers = Singers(LendingCorpus(stored), SpeakerEncoder.load(out / "speaker"))
    runs = out / "runs"
    model: Model
    if name == "melodisinger":
        singer = PriorSinger.load(out / "priorsinger")
        model = train_melodisinger(singers, singer, runs, scale, size, **changes)
    else:
        recipe = train_priorsinger if name == "priorsinger" else train_vocalrender
        model = recipe(singers, runs, scale, size, **changes)
    on_main(lambda: model.save(out / name))
    on_main(lambda: _cast(singers, out, credit))


def _cast(singers: Singers, out: Path, credit: str | None) -> None:
    """Make `out` the voice of the singer with most lines, and give each singer a folder in it."""
    by_voice, taken = singers.corpus.by_voice, Counter[str]()
    ranked = sorted(by_voice, key=lambda name: (-len(by_voice[name]), name))[:_MOST_SINGERS]
    voices = [_voice(name, credit, singers.vector(name), by_voice[name]) for name in ranked]
    for voice in voices if len(voices) > 1 else ():
        stem = re.sub(r"[^\w+-]+", "-", voice.name)[:60].lower()
        taken[stem] += 1
        folder = out / "voices" / (stem if taken[stem] == 1 else f"{stem}.{taken[stem]}")
        for model in (out / name for name in _CARRIED if (out / name).is_dir()):
            copy_model(model, folder / model.name, link=True)
        voice.save(folder)
    voices[0].save(out)
