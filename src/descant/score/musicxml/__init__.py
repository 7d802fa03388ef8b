"""MusicXML: partwise or timewise, plain or compressed."""

from collections.abc import Sequence
from pathlib import Path

from descant.score.model import Score
from descant.score.musicxml.document import load_document
from descant.score.musicxml.parts import read_sheet
from descant.score.perform import perform


def read_musicxml(
    path: Path,
    encoding: str | None = None,
    verses: Sequence[str] | None = None,
    rubato: bool = False,
) -> Score:
    return perform(read_sheet(load_document(path, encoding), path.name), verses, rubato)
