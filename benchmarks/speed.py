"""Speed and memory of `descant sing` on long pieces, on Linux or macOS.

    python benchmarks/speed.py [--quick]

The pieces are random melodies, so no phrase comes twice and none is spared rendering.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from random import Random
from typing import NamedTuple

DESCANT = ("-m", "descant")
WORDS = [
    "the",
    "light",
    "falls",
    "on",
    "still",
    "green",
    "hills",
    "and",
    "we",
    "sing",
    "of",
    "home",
]
OCTAVES = {"Soprano": (4, 5), "Alto": (3, 4), "Tenor": (3, 4), "Bass": (2, 3)}

# An installed package has its bytecode, so a checkout must be allowed to keep its own.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


class Cost(NamedTuple):
    seconds: float
    cpu: float
    megabytes: float = 0.0  # the peak


def write_piece(path: Path, seconds: int, parts: list[str], seed: int = 0) -> Path:
    """A typed score of 8-second lines at 120 BPM, each with a beat of rest."""
    random = Random(seed)
    rows = ["tempo: 120"]
    for part in parts:
        low, high = OCTAVES[part]
        scale = [f"{step}{low}" for step in "GAB"] + [f"{step}{high}" for step in "CDE"]
        rows.append(f"part: {part}")
        for _ in range(round(seconds / 8)):
            lengths = random.sample([0.5] * 2 + [1] * 8 + [2] * 3, 13)
            notes = " ".join(f"{random.choice(scale)}:{length}" for length in lengths)
            rows += [f"notes: {notes} r", "words: " + " ".join(random.choices(WORDS, k=13))]
    path.write_text("\n".join(rows), "utf-8")
    return path


def process(*arguments: str | Path) -> tuple[Cost, bytes]:
    """The cost and output of one Python process. Its peak memory starts from that of this one."""
    start, command = time.perf_counter(), [sys.executable, *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as child:
        output = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode:
        raise subprocess.CalledProcessError(child.returncode, command)
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, peak), output


@contextmanager
def studio(folder: Path) -> Iterator[tuple[str, int]]:
    """A fresh server on a free port: its address, and the id of its process."""
    command = [sys.executable, *DESCANT, "studio", "--port", "0", "--no-browser"]
    with subprocess.Popen([*command, "--folder", folder], stdout=subprocess.PIPE) as server:
        try:
            yield server.stdout.readline().decode().strip(), server.pid
        finally:
            server.terminate()


def megabytes(pid: int, field: str) -> float:
    """A running process's present (VmRSS) or peak (VmHWM) memory, on Linux."""
    rows = dict(row.split(":", 1) for row in Path(f"/proc/{pid}/status").read_text().splitlines())
    return int(rows[field].split()[0]) * 1024 / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a tenth of each length")
    shrink = 10 if parser.parse_args().quick else 1
    with tempfile.TemporaryDirectory() as name:
        piece, output = Path(name, "piece.txt"), ("-o", Path(name, "out.wav"))
        process(*DESCANT, "sing", write_piece(piece, 8, ["Alto"]), *output)  # fills the caches
        print("| Whole process | Time | CPU time | Peak memory |\n|---|---|---|---|")
        for kind, minutes in (("SATB", 3), ("solo", 40)):
            write_piece(
                piece, 60 * minutes // shrink, list(OCTAVES) if kind == "SATB" else ["Alto"]
            )
            cost, _ = process(*DESCANT, "sing", piece, *output)
            figures = f"{cost.seconds:.1f} s | {cost.cpu:.1f} s | {cost.megabytes:.0f} MB"
            print(f"| sing, {kind}, {minutes / shrink:g} minutes | {figures} |", flush=True)


if __name__ == "__main__":
    main()
