"""The whole corpus from one resumable call: audition, speak, analyse, filter and pack."""

import json
import multiprocessing
import os
import random
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np
import torch
from rich.progress import track

from descant.corpus.audition import audition
from descant.corpus.recordings import RECORDINGS, synthetic
from descant.corpus.speech import AUDITION, Speech
from descant.corpus.splits import UNHEARD_VOICE
from descant.corpus.utterance import Utterance, load_utterances, save_utterances
from descant.corpus.wording import draw_speech
from descant.errors import DescantError
from descant.files import atomic
from descant.lyrics.phonemes import Language

# The main voices behind the shipped singers get the most lines; the others give breadth.
LEADS = ("af_heart", "bf_emma", "am_fenrir", "am_michael")
_LEAD_LINES: dict[Language, int] = {"en": 36, "zh": 38, "la": 4}
# Native Mandarin voices, and those that sing most pleasantly in their auditions.
_SECONDS = ("zm_yunxi", "zm_yunjian", "zf_xiaobei", "zf_xiaoni", "bf_alice")
_SECOND_LINES: dict[Language, int] = {"en": 13, "zh": 20}
_MORE_MANDARIN = {"zf_xiaobei": 105, "zm_yunxi": 55, "zm_yunjian": 55}
_OTHER_LINES: dict[Language, int] = {"en": 4, "zh": 4}
_MIXES = 14
_WORST_ERROR, _LEAST_ENJOYMENT = 0.1, 4.5

Job = TypeVar("Job")
Result = TypeVar("Result")


def _in_parallel(title: str, work: Callable[[Job], Result], jobs: Sequence[Job]) -> list[Result]:
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(os.cpu_count(), context, torch.set_num_threads, (1,)) as pool:
        return list(track(pool.map(work, jobs), title, len(jobs)))


def _is_clear(data: Path, cache: Path, speech: Speech) -> bool:
    path = cache / "speech" / f"{speech.name}.json"
    if not path.exists():
        if (utterance := synthetic(speech, data, cache)) is None:
            return False
        with atomic(path) as partial_path:
            partial_path.write_text(json.dumps(audition(utterance, speech.text, speech.language)))
    result = json.loads(path.read_text())
    return result["error"] <= _WORST_ERROR and result["enjoyment"] >= _LEAST_ENJOYMENT


def _speak(data: Path, cache: Path, job: tuple[str, Language, int]) -> str | None:
    utterance = synthetic(draw_speech(data, *job), data, cache)
    return utterance.name if utterance else None


def _pack_recordings(data: Path, cache: Path, name: str) -> None:
    if not (path := cache / "corpus" / f"{name}.safetensors").exists():
        save_utterances(list(RECORDINGS[name](data)), path)


def _lines(clear: Sequence[Speech], scale: float) -> Iterator[tuple[str, Language, int]]:
    for voice in LEADS:
        for language, count in _LEAD_LINES.items():
            yield from ((voice, language, index) for index in range(round(count * scale)))
    for one in clear:
        if one.voice not in LEADS:
            lines = _SECOND_LINES if one.voice in _SECONDS else _OTHER_LINES
            more = _MORE_MANDARIN.get(one.voice, 0) * (one.language == "zh")
            count = round((lines[one.language] + more) * scale)
            yield from ((one.voice, one.language, index) for index in range(count))
    english = [one.voice for one in clear if one.language == "en"]
    for number in range(round(_MIXES * scale)):
        mix = "+".join(random.Random(number).sample(english, 2))
        yield from ((mix, "en", 0), (mix, "la" if number % 2 else "zh", 0))


def clear_lines(utterances: Sequence[Utterance]) -> list[Utterance]:
    """Drop the lines that fit their phonemes far worse than the voice's others do."""
    groups = defaultdict(list)
    for one in utterances:
        groups[one.voice, one.phrase.phones[1].language].append(one)
    kept = []
    for group in groups.values():
        usual = float(np.median([one.fit for one in group]))  # fits are negative
        kept += [one for one in group if one.fit >= 1.5 * usual]
    return kept


def build_corpus(data: Path, cache: Path, scale: float = 1.0) -> Path:
    """Fill `cache / "corpus"` with packed features. `scale` multiplies the synthetic lines."""
    voices = sorted(path.stem for path in data.glob("kokoro-voices/*.bin"))
    if not voices:
        raise DescantError(f"{data}: no kokoro-voices folder here; see docs/training.md")
    (cache / "corpus").mkdir(parents=True, exist_ok=True)
    voices = [voice for voice in voices if voice != UNHEARD_VOICE]
    trials = [Speech(voice, *words) for voice in voices for words in AUDITION.items()]
    verdicts = _in_parallel("Auditions", partial(_is_clear, data, cache), trials)
    clear = [trial for trial, verdict in zip(trials, verdicts, strict=True) if verdict]
    _in_parallel("Recordings", partial(_pack_recordings, data, cache), list(RECORDINGS))
    spoken = _in_parallel("Speech", partial(_speak, data, cache), list(_lines(clear, scale)))
    names = [*(one.name for one in clear), *filter(None, spoken)]
    lines = [load_utterances(cache / "speech" / f"{name}.safetensors")[0] for name in names]
    kept = clear_lines(lines)
    save_utterances(kept, cache / "corpus" / "synthetic.safetensors")
    minutes = sum(len(one.frames) for one in kept) / 6000
    print(f"{len(clear)} of {len(trials)} auditions passed; {len(kept)} lines, {minutes:.0f} min")
    return cache / "corpus"
