"""The words that synthetic voices sing."""

import csv
import random
from functools import cache
from importlib.resources import files
from pathlib import Path

from descant.corpus.speech import Speech
from descant.corpus.splits import score_split
from descant.errors import DescantError
from descant.lyrics import guess_language, is_word
from descant.lyrics.phonemes import Language

_SONG_WORDS = 16  # about seven seconds of speech


@cache
def read_sentences(data: Path) -> dict[str, str]:
    """The phonetically balanced sentences of the speech recordings, by file name."""
    with (data / "kathleen" / "text.tsv").open(encoding="utf-8", newline="") as table:
        rows = csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE)
        return {row["file"]: row["text"] for row in rows}


@cache
def _song_words(path: Path) -> list[str]:
    from descant.score import read_score

    try:
        notes = read_score(path).lines[0].notes
    except DescantError:
        return []
    words = [note.word for note in notes if note.lyric and note.word and note.starts_word]
    return [word for word in words if is_word(word)] if guess_language(words) == "en" else []


def _song_line(data: Path, chance: random.Random) -> str:
    songs = [
        path for path in sorted(data.glob("lieder/*.mxl")) if score_split(path.stem) == "train"
    ]
    while len(words := _song_words(chance.choice(songs))) < _SONG_WORDS:
        continue
    start = chance.randint(0, len(words) - _SONG_WORDS)
    return " ".join(words[start : start + _SONG_WORDS])


def draw_speech(data: Path, voice: str, language: Language, index: int) -> Speech:
    """A voice's line number `index`. It never changes, so a corpus can grow and keep its cache."""
    chance = random.Random(f"{voice} {language} {index}")
    if language != "en":
        lines = files("descant.corpus").joinpath("texts", f"{language}.txt").read_text("utf-8")
        text = " ".join(chance.sample(lines.splitlines(), 2))
    elif index % 3 == 2:
        text = _song_line(data, chance)
    else:
        text = " ".join(chance.sample(list(read_sentences(data).values()), 2))
    return Speech(voice, language, text, round(chance.uniform(-1.5, 2.5), 2))
