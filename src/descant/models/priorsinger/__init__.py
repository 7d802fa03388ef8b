"""PriorSinger: a prior from the score, and a denoiser that attends to it."""

from descant.models.priorsinger.config import SIZES, PriorSingerConfig
from descant.models.priorsinger.model import PriorSinger

__all__ = ["SIZES", "PriorSinger", "PriorSingerConfig"]
