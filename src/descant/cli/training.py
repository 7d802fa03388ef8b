"""descant corpus and descant train"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Literal

import typer

from descant.cli.terminal import show
from descant.errors import DescantError

Scale = Annotated[float, typer.Option(min=0.001, max=1000, help="Multiply the amount of work.")]


@contextmanager
def _needs(extra: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise DescantError(
            f'{error.name} is missing; in a clone of Descant, run: pip install ".[{extra}]"'
        ) from error


def corpus(
    data: Annotated[Path, typer.Argument(help="The folder of public data.")],
    output: Annotated[Path, typer.Option("-o", "--output", help="A folder to work in.")],
    scale: Scale = 1.0,
) -> None:
    """Build the corpus that the shipped models train on. Run it again to resume."""
    with _needs("corpus"):
        from descant.corpus.build import build_corpus

        show([f"The corpus is in {build_corpus(data, output, scale)}"])


def train(
    corpus: Annotated[Path, typer.Argument(help="The folder of packed features.")],
    output: Annotated[Path, typer.Option("-o", "--output", help="A folder for the results.")],
    scale: Scale = 1.0,
    size: Annotated[Literal["small", "paper"], typer.Option(help="Of the models.")] = "small",
) -> None:
    """Train every shipped model and voice from a corpus. Run it again to resume."""
    with _needs("train"):
        from descant.recipes.shipped import train_all

        train_all(corpus, output, scale, size)
    show([f"The weights and voices are in {output}"])
