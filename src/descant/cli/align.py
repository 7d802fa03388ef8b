"""descant align"""

from typing import Annotated

from descant.cli import options as shared
from descant.cli.edit import Take
from descant.cli.options import option
from descant.cli.terminal import show


def align(
    take: Take,
    lyrics: Annotated[str, option("WORDS|FILE", "What the take sings, or one line of it.")],
    output: Annotated[str, option("FILE", "The .TextGrid to write.", "--output", "-o")],
    language: shared.Language = None,
    lexicon: shared.Lexicon = None,
) -> None:
    """Find when each word and phoneme of a recording is sung."""
    given = dict(locals())
    from descant.editing import timings

    timings.align(**given)
    show([output])
