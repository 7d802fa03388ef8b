"""Singing a plan, phrase by phrase, on to a tape for each part."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from descant.audio.click import click_track
from descant.audio.frames import SAMPLE_RATE
from descant.audio.mixing import pan_gains, read_backing, spread
from descant.audio.soundfont import SoundFont
from descant.audio.tape import Tape
from descant.singing.plan import Part, Passage, Plan
from descant.singing.render import render_passages
from descant.singing.song import Accompaniment, Cancel, Progress, Song, check_cancel
from descant.singing.timings import Heard, SungPart, fault_notices

_SECTION_WIDTH = 0.5


def perform(plan: Plan, progress: Progress | None = None, cancel: Cancel | None = None) -> Song:
    total = sum(one.phrase.length for p in plan.parts for singer in p.singers for one in singer)
    done = 0

    def advance(frames: int) -> None:
        nonlocal done
        done += frames
        if progress:
            progress(done / total)
        check_cancel(cancel)

    advance(0)
    accompaniment = _accompany(plan)  # first, since a file may prove to be damaged further in
    return Song(plan, [_sing_part(plan, part, advance) for part in plan.parts], accompaniment)


def _accompany(plan: Plan) -> Accompaniment:
    backing, font = plan.options.backing, plan.options.soundfont
    return Accompaniment(
        None if backing is None else read_backing(backing, SAMPLE_RATE, plan.backing_start),
        None if font is None else SoundFont(font, SAMPLE_RATE).play(plan.score),
        click_track(plan.score, SAMPLE_RATE) if plan.options.click else None,
    )


def _sing_part(plan: Plan, part: Part, advance: Callable[[int], None]) -> SungPart:
    size = len(part.singers)
    tape = Tape(SAMPLE_RATE, min(size, 2))
    heard: list[Heard] = []
    faulty: list[float] = []
    for number, pan in enumerate(spread(size, _SECTION_WIDTH)):
        # Unlike voices add in power, so a section is as loud as a soloist.
        gains = pan_gains(pan) * (2 / size) ** 0.5 if size > 1 else np.ones(1, np.float32)
        distinct = _distinct(part.singers[number])
        rendered = render_passages(distinct, plan.options)
        for (passage, starts), sung in zip(distinct.items(), rendered, strict=True):
            for start in starts:
                tape.add(round(start * SAMPLE_RATE), sung.samples[:, None] * gains)
            if number == 0:
                f0 = sung.voiced_f0
                heard += [Heard(start, sung.phrase, f0) for start in starts]
            faulty += [] if sung.whole else starts
            advance(passage.phrase.length * len(starts))
    notices = fault_notices(part, faulty, "try another --seed")
    return SungPart(part, tape, sorted(heard, key=lambda one: one.start), notices)


def _distinct(passages: Sequence[Passage]) -> dict[Passage, list[float]]:
    """Each passage with all the times it is sung: rendered once, and nothing has to be kept."""
    starts = defaultdict(list)
    for passage in passages:
        starts[replace(passage, start=0.0)].append(passage.start)
    return starts
