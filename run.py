"""Run Descant from a clone, setting up `.venv` first if that is needed.

python run.py sing example:amazing-grace -o song.wav
python run.py test
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install(extras: str) -> None:
    """Install the project, unless this very `pyproject.toml` has been installed already."""
    project, stamp = (ROOT / "pyproject.toml").read_bytes(), VENV / f"installed{extras}"
    if stamp.exists() and stamp.read_bytes() == project:
        return
    print("Installing into .venv, which takes a few minutes the first time...", file=sys.stderr)
    if not PYTHON.exists():
        venv.create(VENV, with_pip=True)
    if status := subprocess.call([PYTHON, "-m", "pip", "install", "-qe", f".{extras}"], cwd=ROOT):
        sys.exit(status)
    stamp.write_bytes(project)


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Descant needs Python 3.11 or later")
    if sys.argv[1:2] == ["test"]:
        install("[dev]")
        sys.exit(subprocess.call([PYTHON, "-m", "pytest", *sys.argv[2:]], cwd=ROOT))
    install("")
    sys.exit(subprocess.call([PYTHON, "-m", "descant", *sys.argv[1:]]))
