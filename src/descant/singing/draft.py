"""A song that is still being changed: its phrases, each known by what it will sound like."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import blake2b

from descant.lyrics import Language
from descant.score import Score, arrange
from descant.singing.fixes import Fix, apply_fixes
from descant.singing.options import TRIES, Options
from descant.singing.plan import Passage, Plan, plan_song
from descant.voices import Voice


@dataclass(frozen=True)
class DraftPhrase:
    key: str  # the same for phrases that sound the same
    passage: Passage
    notes: range  # of its line
    take: int


@dataclass(frozen=True)
class DraftPart:
    source: tuple[Score, Options, dict[int, int]]  # all that it was planned from
    plan: Plan  # of this line alone
    phrases: tuple[DraftPhrase, ...]


@dataclass(frozen=True)
class Draft:
    parts: tuple[DraftPart, ...]

    @cached_property
    def plan(self) -> Plan:
        plans = [part.plan for part in self.parts]
        notices = tuple(dict.fromkeys(notice for plan in plans for notice in plan.notices))
        score = replace(plans[0].score, lines=tuple(plan.score.lines[0] for plan in plans))
        parts = tuple(plan.parts[0] for plan in plans)
        return replace(plans[0], score=score, parts=parts, notices=notices)

    @cached_property
    def phrases(self) -> dict[str, DraftPhrase]:
        """Those that differ, by key, in the order in which they are first heard."""
        every = (phrase for part in self.parts for phrase in part.phrases)
        return {one.key: one for one in sorted(every, key=lambda one: one.passage.start)}


def plan_draft(
    score: Score,
    fixes: Sequence[Fix] = (),
    *,
    voices: Mapping[str, Voice] | None = None,
    tempo: float | str | None = None,
    transpose: int = 0,
    language: Language | None = None,
    model: str | None = None,
    earlier: Draft | None = None,
) -> Draft:
    """Plan a score with its fixes. Lines that are as they were in `earlier` aren't planned again.

    `voices` go by the lines' names. With no fixes, the song is that of `descant.sing`.
    """
    fixed = apply_fixes(score, fixes)
    fixed = fixed if tempo is None else arrange.set_tempo(fixed, tempo)
    parts = []
    for line in fixed.lines:
        voice = (voices or {}).get(line.name)
        options = Options(voice=voice, transpose=transpose, language=language, model=model)
        takes = {fix.note: fix.take for fix in fixes if fix.part == line.name and fix.take}
        source = (replace(fixed, lines=(line,)), options, takes)
        known = (part for part in (earlier.parts if earlier else ()) if part.source == source)
        parts.append(next(known, None) or _plan_part(*source))
    return Draft(tuple(parts))


def _plan_part(score: Score, options: Options, takes: dict[int, int]) -> DraftPart:
    plan = plan_song(score, options)
    (part,) = plan.parts
    # Syllables that share a note each have one of their own in a phrase.
    owners = [at for at, sung in enumerate(part.syllables) for _ in range(max(len(sung), 1))]
    # Another take must not draw again what the last one tried.
    seeds = TRIES if options.model == "vocalrender" else 1
    phrases, done = [], 0
    for passage in part.singers[0]:
        count = len(passage.phrase.notes)
        notes = range(owners[done], owners[done + count - 1] + 1)
        take = sum(takes.get(at, 0) for at in notes)
        passage = replace(passage, seed=passage.seed + take * seeds)
        sound = (passage.phrase, passage.voice, passage.seed, options.model)
        key = blake2b(ascii(sound).encode(), digest_size=12).hexdigest()
        phrases.append(DraftPhrase(key, passage, notes, take))
        done += count
    retaken = replace(part, singers=(tuple(phrase.passage for phrase in phrases),))
    return DraftPart((score, options, takes), replace(plan, parts=(retaken,)), tuple(phrases))
