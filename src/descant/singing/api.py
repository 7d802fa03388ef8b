"""From a score to a song."""

from typing import Any

from descant.files import PathLike
from descant.score import Score
from descant.singing.options import Options
from descant.singing.plan import Plan, plan_song
from descant.singing.song import Cancel, Progress, Song


def sing(
    score: PathLike | Score,
    *,
    progress: Progress | None = None,
    cancel: Cancel | None = None,
    **options: Any,
) -> Song:
    """Sing a score file, "example:NAME" or a Score.

    The options are those of `descant sing`, with `_` for `-`; `Options` lists them. Any files
    that they name are written. `progress` is called with the share done, from 0 to 1. Once
    `cancel` returns true, the call raises `Cancelled`.
    """
    return sing_plan(plan_song(score, Options(**options)), progress, cancel)


def sing_plan(plan: Plan, progress: Progress | None = None, cancel: Cancel | None = None) -> Song:
    from descant.singing.perform import perform  # torch loads only once the input is known good

    song = perform(plan, progress, cancel)
    song.write(plan.outputs, cancel)
    return song
