"""Public-domain songs to try Descant on."""

from pathlib import Path

from descant.errors import DescantError

PREFIX = "example:"
EXAMPLES = {path.stem: path for path in sorted(Path(__file__).parent.glob("*.musicxml"))}


def example_path(name: str) -> Path:
    """The file of "NAME" or "example:NAME"."""
    if path := EXAMPLES.get(name.removeprefix(PREFIX).lower()):
        return path
    known = ", ".join(PREFIX + known for known in EXAMPLES)
    raise DescantError(f"{name}: there is no such example; choose {known}")
