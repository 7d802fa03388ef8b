"""Sung phrases kept on disk, so that a change to a draft renders only what it touches."""

import tempfile
import threading
from collections import OrderedDict, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import tee
from pathlib import Path

import numpy as np

from descant.audio.frames import SAMPLE_RATE
from descant.audio.tape import Tape
from descant.singing.draft import Draft, DraftPart, DraftPhrase
from descant.singing.render import render_passages
from descant.singing.song import Accompaniment, Cancel, Progress, Song, check_cancel
from descant.singing.timings import Heard, SungPart, fault_notices

LIMIT = 1_000_000_000  # bytes: 90 minutes of one voice
_RUN = 8  # phrases in a row for one voice
_CURE = "choose one of its notes for another take"


@dataclass(frozen=True)
class Recording:
    heard: Heard
    samples: np.ndarray  # mono, at 44.1 kHz


def _in_turn(draft: Draft) -> list[DraftPhrase]:
    """In order of time, but in runs for VocalRender, which is far quicker on one voice's batch."""
    if draft.plan.options.model != "vocalrender":
        return list(draft.phrases.values())
    by_voice = defaultdict(list)
    for phrase in draft.phrases.values():
        by_voice[phrase.passage.voice].append(phrase)
    runs = [own[at : at + _RUN] for own in by_voice.values() for at in range(0, len(own), _RUN)]
    return [one for run in sorted(runs, key=lambda run: run[0].passage.start) for one in run]


class Shelf:
    """Safe to share between threads. Past `limit` bytes, the phrases longest unused are dropped."""

    def __init__(self, limit: int = LIMIT) -> None:
        self._limit, self._size = limit, 0
        self._folder = tempfile.TemporaryDirectory(prefix="descant-")
        self._kept: OrderedDict[str, Heard] = OrderedDict()
        self._faulty: set[str] = set()  # remembered when their sound is dropped
        self._lock, self._urgent = threading.Lock(), threading.Lock()

    def __contains__(self, key: str) -> bool:
        return key in self._kept

    def close(self) -> None:
        self._folder.cleanup()

    def get(self, draft: Draft, key: str) -> Recording:
        """One phrase. If it has to be sung, any `fill` waits for it."""
        if found := self._read(key):
            return found
        with self._urgent:
            return self._read(key) or next(self._sing(draft, [draft.phrases[key]]))

    def fill(
        self, draft: Draft, progress: Progress | None = None, cancel: Cancel | None = None
    ) -> None:
        """Sing whatever the draft still lacks, from its start to its end."""

        def missing() -> Iterator[DraftPhrase]:
            for done, phrase in enumerate(_in_turn(draft)):
                with self._urgent:
                    check_cancel(cancel)
                if progress:
                    progress(done / len(draft.phrases))
                if phrase.key not in self:
                    yield phrase

        for _ in self._sing(draft, missing()):
            pass

    def notices(self, part: DraftPart) -> tuple[str, ...]:
        """Of the part's phrases that have been sung so far, those that may be wrong."""
        starts = (one.passage.start for one in part.phrases if one.key in self._faulty)
        return fault_notices(part.plan.parts[0], starts, _CURE)

    def song(
        self, draft: Draft, levels: Mapping[str, float] | None = None, cancel: Cancel | None = None
    ) -> Song:
        """The whole song from the very phrases that were heard. `levels` are gains by part."""
        parts = []
        for part, planned in zip(draft.plan.parts, draft.parts, strict=True):
            tape, heard, gain = Tape(SAMPLE_RATE), [], (levels or {}).get(part.line.name, 1.0)
            for phrase in planned.phrases:
                check_cancel(cancel)
                recording, start = self.get(draft, phrase.key), phrase.passage.start
                tape.add(round(start * SAMPLE_RATE), gain * recording.samples[:, None])
                heard.append(replace(recording.heard, start=start))
            parts.append(SungPart(part, tape, heard, self.notices(planned)))
        return Song(draft.plan, parts, Accompaniment(None, None, None))

    def _sing(self, draft: Draft, phrases: Iterable[DraftPhrase]) -> Iterator[Recording]:
        asked, answered = tee(phrases)
        rendered = render_passages((phrase.passage for phrase in asked), draft.plan.options)
        for sung, phrase in zip(rendered, answered, strict=True):
            if not sung.whole:
                self._faulty.add(phrase.key)
            recording = Recording(Heard(0.0, sung.phrase, sung.voiced_f0), sung.samples)
            self._keep(phrase.key, recording)
            yield recording

    def _path(self, key: str) -> Path:
        return Path(self._folder.name, key)

    def _read(self, key: str) -> Recording | None:
        with self._lock:
            if key not in self._kept:
                return None
            self._kept.move_to_end(key)
            return Recording(self._kept[key], np.fromfile(self._path(key), np.float32))

    def _keep(self, key: str, recording: Recording) -> None:
        with self._lock:
            if key in self._kept:
                return
            self._size += self._path(key).write_bytes(
                recording.samples.astype(np.float32).tobytes()
            )
            self._kept[key] = recording.heard
            while self._size > self._limit:
                oldest = self._path(self._kept.popitem(last=False)[0])
                self._size -= oldest.stat().st_size
                oldest.unlink()
