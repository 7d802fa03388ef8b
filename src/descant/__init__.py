"""Descant sings scores and changes the words in recorded singing."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from descant.errors import Cancelled, DescantError

if TYPE_CHECKING:
    from descant.editing.api import edit
    from descant.editing.timings import align
    from descant.singing.api import sing

__all__ = ["Cancelled", "DescantError", "align", "edit", "sing"]

# Loaded on first use, so that importing one part of the package doesn't import them all.
_MODULES = {
    "align": "descant.editing.timings",
    "edit": "descant.editing.api",
    "sing": "descant.singing.api",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'descant' has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)
