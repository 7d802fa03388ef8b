"""Writing outputs so that a failure loses nothing."""

import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from descant.errors import DescantError

PathLike = str | os.PathLike[str]


def check_output(path: PathLike, inputs: Iterable[PathLike | None] = ()) -> Path:
    """Refuse a path that can't be written or is one of the inputs, before any work is done."""
    path = Path(path)
    if not path.parent.is_dir():
        raise DescantError(f"{path}: the folder {path.parent} doesn't exist; create it first")
    if path.exists() and not path.is_file():
        raise DescantError(f"{path}: this is a folder or a device; name a file to write")
    if not os.access(path.parent, os.W_OK):
        raise DescantError(f"{path}: the folder {path.parent} is read-only; choose another")
    for source in inputs:
        if source is not None and path.exists() and Path(source).exists() and path.samefile(source):
            raise DescantError(f"{path}: this is also an input; choose another name for the output")
    return path


@contextmanager
def atomic(path: PathLike) -> Iterator[Path]:
    """Yield a temporary path with the same suffix, which replaces `path` once it is whole."""
    target = check_output(path).resolve()
    partial = target.with_name(f".partial-{secrets.token_hex(6)}{Path(path).suffix}")
    try:
        yield partial
        if target.exists():
            partial.chmod(target.stat().st_mode)
        partial.replace(target)
    except OSError as error:
        raise DescantError(f"{path}: can't be written ({error.strerror or error})") from error
    finally:
        partial.unlink(missing_ok=True)
