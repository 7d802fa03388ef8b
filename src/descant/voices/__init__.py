"""The shipped weights, and the voices that sing with them."""

from descant.voices.voice import WEIGHTS, Voice, find_voice, fitting_voice, shipped_voices

__all__ = ["WEIGHTS", "Voice", "find_voice", "fitting_voice", "shipped_voices"]
