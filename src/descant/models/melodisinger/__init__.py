"""MeloDISinger: durations within a budget, pitch, and frames for the edited spans of a take."""

from descant.models.melodisinger.config import SIZES, MeloDISingerConfig
from descant.models.melodisinger.model import MeloDISinger

__all__ = ["SIZES", "MeloDISinger", "MeloDISingerConfig"]
