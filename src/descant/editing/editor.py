"""A take, its planned spans and their singer; and one performance of them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from descant.analysis.alignment import AlignedWord, Lyric
from descant.audio.mixing import with_backing
from descant.editing.budgets import Budget, plan_budgets, wording
from descant.editing.deletion import silence
from descant.editing.diff import Change
from descant.editing.infill import Singer
from descant.editing.listening import Analysis, choose, room_around
from descant.editing.mix import remixed
from descant.editing.scene import Span
from descant.editing.splice import splice
from descant.editing.take import Patch, Take
from descant.files import PathLike, atomic, check_output
from descant.phrase import FRAME_RATE
from descant.singing.options import Options
from descant.singing.outputs import plan_outputs
from descant.voices import Voice


def check_plot(path: PathLike, inputs: Sequence[PathLike | None]) -> None:
    plan_outputs(Options(plot=path), [], inputs)


@dataclass(frozen=True)
class EditedSpan:
    start: float  # seconds
    end: float
    old: str  # empty for an insertion into a rest
    new: str  # empty for a deletion
    first_sample: int  # with the crossfades: nothing outside `first_sample:end_sample` changed
    end_sample: int


@dataclass(eq=False)
class Editor:
    take: Take
    inputs: Sequence[PathLike | None] = ()  # files that must not be written over
    backing: PathLike | None = None
    voice: Voice | None = None  # whose models start the adaptation
    words: Sequence[AlignedWord] = ()  # the old ones
    budgets: Sequence[Budget] = ()
    last_singer: Singer | None = None  # of this take, whose lesson may serve again
    _analysis: Analysis | None = None

    def prepare(self, old: Sequence[Lyric], changes: Sequence[Change], at: float | None) -> None:
        """Find the old words, and give each change its time."""
        analysis = Analysis.of(self.take)
        analysis.refuse_band()
        self.plan(analysis, choose(analysis.find(old)[1], at, analysis.source), changes)

    def plan(
        self, analysis: Analysis, words: Sequence[AlignedWord], changes: Sequence[Change]
    ) -> None:
        self._analysis, self.words, hearing = analysis, words, analysis.hearing
        room = room_around(hearing, words, self.take.frames)
        self.budgets = plan_budgets(words, changes, room, analysis.source, hearing.breaths())
        for budget in self.budgets:
            analysis.refuse_band((budget.start, budget.end), wording(budget.old))

    @cached_property
    def _singer(self) -> Singer | None:
        """Learning the voice is most of an edit's work, so it waits for the first performance."""
        spans = [Span(one.start, one.end, one.new) for one in self.budgets if one.new]
        if not (self._analysis and spans):
            return None
        frames = self._analysis.frames
        self.last_singer = Singer(frames, self.words, spans, self.voice, self.last_singer)
        return self.last_singer

    def sing(self, seed: int) -> "Edit":
        if self._analysis is None:
            return Edit(self, seed, [], [], [])
        sung = iter(self._singer.sing(seed) if self._singer else ())
        random, spans, patches = np.random.default_rng(seed), [], []
        replaced = {word for budget in self.budgets for word in budget.old}
        words = [word for word in self.words if word not in replaced]
        for budget in self.budgets:
            start, end = budget.start, budget.end
            infill = next(sung) if budget.new else silence(self._analysis.frames, start, end)
            stem = self._analysis.stem
            patch = splice(stem or self.take, infill, start, end, random)
            patches.append(remixed(self.take, stem, patch) if stem else patch)
            times, texts = (start / FRAME_RATE, end / FRAME_RATE), (budget.old, budget.new)
            spans.append(
                EditedSpan(*times, wording(texts[0]), wording(texts[1]), patch.start, patch.end)
            )
            words += infill.words
        return Edit(self, seed, spans, sorted(words, key=lambda word: word.start), patches)


@dataclass(eq=False)
class Edit:
    """The take with its new words."""

    editor: Editor = field(repr=False)
    seed: int
    spans: list[EditedSpan]
    words: list[AlignedWord] = field(repr=False)  # as they are now sung, in frames
    patches: list[Patch] = field(repr=False)
    alternatives: list["Edit"] = field(default_factory=list, repr=False)
    notices: list[str] = field(default_factory=list)

    @property
    def sample_rate(self) -> int:
        return self.editor.take.rate

    @cached_property
    def vocal(self) -> np.ndarray:
        """The edited take without any backing: float32, as (samples,) or (samples, channels)."""
        take = self.editor.take
        samples = take.patched(self.patches).astype(np.float32, copy=False)
        samples /= take.scale
        return samples[:, 0] if take.channels == 1 else samples

    @cached_property
    def samples(self) -> np.ndarray:
        """`vocal`, over the backing if there is one."""
        backing = self.editor.backing
        return (
            self.vocal if backing is None else with_backing(self.vocal, self.sample_rate, backing)
        )

    def save(self, path: PathLike) -> None:
        """Write .wav, .flac, .aiff, .ogg or .mp3."""
        self.editor.take.subtype_for(path)
        with atomic(check_output(path, self.editor.inputs)) as partial:
            self.write(partial)

    def save_plot(self, path: PathLike) -> None:
        """Draw the take before and after, as .png, .svg or .pdf."""
        check_plot(path, self.editor.inputs)
        with atomic(path) as partial:
            self.draw(partial)

    def write(self, path: Path) -> None:
        if self.editor.backing is None:
            self.editor.take.write(path, self.patches)
        else:
            self.editor.take.write_samples(path, self.samples.reshape(len(self.samples), -1))

    def draw(self, path: Path) -> None:
        from descant.editing.plot import draw

        draw(self.editor.take, self.patches, self.editor.words, self.words, path)
