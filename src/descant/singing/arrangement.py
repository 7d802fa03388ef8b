"""A score with its options applied: exactly what will be sung, and by whom."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from descant.errors import DescantError
from descant.examples import PREFIX, example_path
from descant.files import PathLike
from descant.lyrics import Lexicon, read_lexicon
from descant.score import Score, arrange, finish_score, read_score
from descant.score.values import whole
from descant.singing.casting import choose_voice, range_notice
from descant.singing.options import ByPart, Options, listed
from descant.singing.words import read_words
from descant.voices import Voice, find_voice


@dataclass(frozen=True)
class Arrangement:
    score: Score
    voices: tuple[Voice, ...]  # one for each line
    lexicon: Lexicon | None
    lead_in: float  # seconds


def score_file(source: PathLike) -> Path:
    """The file that a path or "example:NAME" means."""
    is_example = isinstance(source, str) and source.startswith(PREFIX)
    return example_path(str(source)) if is_example else Path(source)


def arrange_score(source: PathLike | Score, options: Options) -> Arrangement:
    score = _set_words(_read(source, options), options)

    # Parts are looked up before any is left out, so that their numbers are the score's own.
    asked = {
        score.lines[index].name: find_voice(voice)
        for index, voice in _by_line(score, options.voice).items()
    }
    octaves = {
        score.lines[index].name: whole(count, "the number of octaves", "--octave")
        for index, count in _by_line(score, options.octave).items()
    }
    if parts := listed(options.part):
        score = arrange.select_parts(score, parts)
    if options.bars is not None:
        score = arrange.select_bars(score, options.bars)
    if options.tempo is not None:
        score = arrange.set_tempo(score, options.tempo)
    for line in score.lines:
        if octaves.get(line.name):
            score = arrange.shift_octave(score, line.name, octaves[line.name])
    if options.transpose:
        score = arrange.transpose(score, options.transpose)
    entry = _entry(score)
    score = arrange.lead_in(score, options.lead_in)

    voices = tuple(asked.get(line.name) or choose_voice(line) for line in score.lines)
    notices = (*score.notices, *filter(None, map(range_notice, score.lines, voices)))
    lexicon = None if options.lexicon is None else read_lexicon(options.lexicon)
    return Arrangement(replace(score, notices=notices), voices, lexicon, _entry(score) - entry)


def _entry(score: Score) -> float:
    return score.tempo.seconds(score.lines[0].notes[0].onset)


def _read(source: PathLike | Score, options: Options) -> Score:
    wordless = options.lyrics is not None or options.vocalise is not None
    verses = [one.strip() for verse in listed(options.verse) for one in str(verse).split(",")]
    item = None if options.item is None else str(options.item)
    if isinstance(source, Score):
        if verses or item or options.rubato:
            raise DescantError(
                f"{source.source}: verse, item and rubato apply when a file is read; "
                "give them to read_score, or sing the file"
            )
        return finish_score(source, wordless)
    return read_score(
        score_file(source),
        verses=verses or None,
        encoding=options.encoding,
        item=item,
        rubato=options.rubato,
        wordless=wordless,
    )


def _set_words(score: Score, options: Options) -> Score:
    if options.lyrics is None and options.vocalise is None:
        return score
    from descant.score.setting import set_lyrics, vocalise  # `inspect` seldom needs them

    if options.lyrics is not None:
        return set_lyrics(score, read_words(options.lyrics, options.encoding), options.language)
    return vocalise(score, str(options.vocalise))


def _by_line(score: Score, given: ByPart[Any]) -> dict[int, Any]:
    """A value for each line that has one. A part's own wins over one for all."""
    pairs = list(given.items()) if isinstance(given, Mapping) else map(_pair, listed(given))
    shared, own = {}, {}
    for part, value in pairs:
        if part is None:
            shared = dict.fromkeys(range(len(score.lines)), value)
        else:
            own.update(dict.fromkeys(arrange.find_lines(score, part), value))
    return shared | own


def _pair(value: Any) -> tuple[str | None, Any]:
    if isinstance(value, str) and "=" in value and not os.path.isdir(value):  # noqa: PTH112
        part, _, setting = value.partition("=")
        return part, setting.strip()
    return None, value
