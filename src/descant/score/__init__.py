"""Score files to sung lines."""

from descant.score.model import Bar, Instrument, Line, Note, Score, TempoMap
from descant.score.pronunciation import pronounce_line
from descant.score.read import finish_score, read_score
from descant.score.timeline import timeline

__all__ = [
    "Bar",
    "Instrument",
    "Line",
    "Note",
    "Score",
    "TempoMap",
    "finish_score",
    "pronounce_line",
    "read_score",
    "timeline",
]
