"""Phrases: what a model sings in one go."""

from descant.phrase.model import FRAME_RATE, Phone, Phrase, SungNote

__all__ = ["FRAME_RATE", "Phone", "Phrase", "SungNote"]
