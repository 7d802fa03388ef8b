"""What each everyday command costs through each interface that offers it, on Linux.

    python benchmarks/interfaces.py DATA [--only WORD...] [--cpu]

The command line is timed as a whole process. Cold is the first call in a fresh process, with the
import, or the first job of a fresh server, from the upload to the download. Warm is the second,
with another input, so that no cache answers. A small input lasts about 8 s, and a large one about
3 minutes, which the choir's four parts share. Scores are random melodies, and a large take is the
English takes end to end. `--only edit align large cli` narrows the jobs, sizes and interfaces.
"""

import argparse
import csv
import json
import os
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from functools import partial
from http.client import HTTPConnection
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from speed import DESCANT, OCTAVES, Cost, megabytes, process, studio, write_piece

SECONDS = {"small": 8, "large": 180}
LINES = ("en-alto-1-control.flac", "en-alto-1-breathy.flac")  # of the cold and the warm input
POLL = 0.02  # seconds

Input = dict[str, str]
CALLS = """
import json, sys, time
for given in json.loads(sys.argv[2]):
    start, cpu = time.perf_counter(), time.process_time()
    import descant
    exec(sys.argv[1], {"descant": descant, **given})
    print(time.perf_counter() - start, time.process_time() - cpu)
"""


def write_input(takes: Path, folder: Path, seconds: int, number: int) -> Input:
    """A score, and a take with the line to change once in its middle."""
    import numpy as np
    import soundfile

    rows = csv.DictReader((takes / "lyrics.tsv").read_text("utf-8").splitlines(), delimiter="\t")
    lyrics = {row["file"]: row["lyrics"] for row in rows if row["file"].startswith("en-")}
    # Among other songs, the breathy line fits too loosely to be found in one place only.
    line = LINES[number if seconds == SECONDS["small"] else 0]
    others = sorted(set(lyrics) - set(LINES), reverse=bool(number))
    names = [line]
    while sum(soundfile.info(takes / name).duration for name in names) < seconds - 4:
        names.insert(len(names) % 2 * len(names), others[len(names) % len(others)])
    sounds, rates = zip(
        *(soundfile.read(takes / name, dtype="int16") for name in names), strict=True
    )
    folder.mkdir()
    soundfile.write(take := folder / "take.wav", np.concatenate(sounds), rates[0])
    return {
        "score": str(write_piece(folder / "score.txt", seconds, ["Alto"], number)),
        "choir": str(write_piece(folder / "choir.txt", seconds // 4, list(OCTAVES), number)),
        "take": str(take),
        "lyrics": "\n".join(lyrics[name] for name in names),
        "old": lyrics[line],
        "new": lyrics[line].replace("young", "small"),
        "clip": str(takes / line),
        "out": str(folder / "out"),
    }


class Client:
    def __init__(self, address: str) -> None:
        self.host = urlsplit(address).netloc

    def ask(self, method: str, url: str, body: Any = None) -> Any:
        connection = HTTPConnection(self.host)
        content = json.dumps(body) if isinstance(body, dict) else body
        connection.request(method, url, content, {"Content-Type": "application/json"})
        with connection.getresponse() as response:
            if response.status >= 400:
                raise RuntimeError(f"{url}: {response.read().decode()}")
            if response.headers.get_content_type() == "application/json":
                return json.load(response)
            while response.read(1 << 16):  # in pieces, to keep this process small
                pass
        return None

    def upload(self, url: str, file: str) -> str:
        with Path(file).open("rb") as body:
            return self.ask("POST", f"{url}?name={Path(file).name}", body)["id"]

    def add(self, kind: str, file: str, **state: str) -> str:
        url = f"/api/{kind}/{self.upload(f'/api/{kind}', file)}"
        if state:
            self.ask("PUT", url, state)
        return url

    def run(self, url: str, **body: str) -> None:
        job = self.ask("POST", url, body)
        while job["state"] in ("queued", "running"):
            time.sleep(POLL)
            job = self.ask("GET", f"/api/jobs/{job['id']}")
        if job["error"]:
            raise RuntimeError(job["error"])
        for file in job["files"]:
            self.ask("GET", file["url"])


def studio_inspect(client: Client, given: Input) -> None:
    client.add("songs", given["score"])


def studio_sing(client: Client, given: Input, score: str = "score", **state: str) -> None:
    client.run(client.add("songs", given[score], **state) + "/export", what="mix")


def studio_reference(client: Client, given: Input) -> None:
    song = client.add("songs", given["score"])
    voice = client.upload(f"{song}/clips", given["clip"])
    client.ask("PUT", song, {"parts": {"Alto": {"voice": voice}}})
    client.run(f"{song}/export", what="mix")


def studio_align(client: Client, given: Input) -> None:
    take = client.add("takes", given["take"], old=given["lyrics"])
    client.run(f"{take}/listen")
    client.ask("GET", take)


def studio_edit(client: Client, given: Input) -> None:
    client.run(client.add("takes", given["take"], old=given["old"], new=given["new"]) + "/export")


def studio_voice(client: Client, given: Input) -> None:
    client.upload(client.add("songs", given["score"]) + "/clips", given["take"])


class Job(NamedTuple):
    command: str
    python: str
    studio: Callable[[Client, Input], None] | None
    sizes: tuple[str, ...] = tuple(SECONDS)


JOBS = {
    "inspect": Job(
        "inspect {score} --json",
        "from descant.score import read_score, timeline; timeline(read_score(score))",
        studio_inspect,
    ),
    "sing priorsinger": Job(
        "sing {score} -o {out}.wav", "descant.sing(score, output=out + '.wav')", studio_sing
    ),
    "sing vocalrender": Job(
        "sing {score} --model vocalrender -o {out}.wav",
        "descant.sing(score, model='vocalrender', output=out + '.wav')",
        partial(studio_sing, model="vocalrender"),
    ),
    "sing vocalrender, choir": Job(
        "sing {choir} --model vocalrender -o {out}.wav",
        "descant.sing(choir, model='vocalrender', output=out + '.wav')",
        partial(studio_sing, score="choir", model="vocalrender"),
        ("large",),
    ),
    "sing reference": Job(
        "sing {score} --reference {clip} -o {out}.wav",
        "descant.sing(score, reference=clip, output=out + '.wav')",
        studio_reference,
    ),
    "align": Job(
        "align {take} --lyrics {lyrics} -o {out}.TextGrid",
        "descant.align(take, lyrics, output=out + '.TextGrid')",
        studio_align,
    ),
    "edit": Job(
        "edit {take} --from {old} --to {new} -o {out}.wav",
        "descant.edit(take, old, new, output=out + '.wav')",
        studio_edit,
    ),
    "transcribe": Job(
        "transcribe {take} --lyrics {lyrics} -o {out}.musicxml",
        "descant.transcribe(take, lyrics, output=out + '.musicxml')",
        None,
    ),
    "voices": Job(
        "voices",
        "from descant.voices import *; shipped_voices(), stored_names()",
        None,
        ("small",),
    ),
    "voices add": Job(
        "voices add mine {take}",
        "from descant.voices import *; add_voice(f'voice {len(stored_names())}', take)",
        studio_voice,
    ),
}


def by_command(job: Job, inputs: list[Input], _: Path) -> list[Cost]:
    return [process(*DESCANT, *(word.format(**inputs[0]) for word in job.command.split()))[0]]


def by_python(job: Job, inputs: list[Input], _: Path) -> list[Cost]:
    whole, output = process("-c", CALLS, job.python, json.dumps(inputs))
    return [Cost(*map(float, row.split()), whole.megabytes) for row in output.splitlines()]


def _cpu(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def by_studio(job: Job, inputs: list[Input], folder: Path) -> list[Cost]:
    if job.studio is None:
        return []
    costs = []
    with studio(folder) as (address, pid):
        (client := Client(address)).ask("GET", "/icon.svg")  # waits until it answers
        for given in inputs:
            start, cpu = time.perf_counter(), _cpu(pid)
            job.studio(client, given)
            costs.append(
                Cost(time.perf_counter() - start, _cpu(pid) - cpu, megabytes(pid, "VmHWM"))
            )
    return costs


def studio_start(folder: Path) -> Cost:
    start = time.perf_counter()
    with studio(folder) as (address, pid):
        Client(address).ask("GET", "/icon.svg")
        return Cost(time.perf_counter() - start, _cpu(pid), megabytes(pid, "VmHWM"))


INTERFACES = {"cli": (by_command, 1), "python": (by_python, 2), "studio": (by_studio, 2)}
HEADER = (
    "| Job | Input | Command | Python, cold | Python, warm | Studio, cold | Studio, warm "
    "| Peak MB: command, Python, studio |\n" + "|---" * 8 + "|"
)


@contextmanager
def own_folder() -> Iterator[Path]:
    """A place for one measurement's work and voices, apart from the user's."""
    with tempfile.TemporaryDirectory() as name:
        os.environ["DESCANT_VOICES"] = str(Path(name, "voices"))
        yield Path(name)


@contextmanager
def table() -> Iterator[list[str]]:
    """Rows that are printed at the end, so that no command's notice comes between them."""
    rows = [HEADER]
    try:
        yield rows
    finally:
        print("\n".join(rows))


def row(name: str, size: str, costs: list[list[Cost]], unit: str) -> str:
    cells = [name, size]
    for (_, count), own in zip(INTERFACES.values(), costs, strict=True):
        cells += [f"{getattr(cost, unit):.2f} s" for cost in own] or ["–"] * count
    cells.append(", ".join(f"{own[-1].megabytes:.0f}" if own else "–" for own in costs))
    return f"| {' | '.join(cells)} |"


def main() -> None:
    jobs = {name.split()[-1]: name for name in JOBS} | {"start": "studio"}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    words = [*jobs, *SECONDS, *INTERFACES]
    parser.add_argument(
        "--only", nargs="+", default=[], choices=words, metavar="WORD", help=" ".join(words)
    )
    parser.add_argument("--cpu", action="store_true", help="give CPU time, for a busy machine")
    options = parser.parse_args()
    unit = "cpu" if options.cpu else "seconds"

    def chosen(among: Any) -> list[str]:
        return [word for word in among if word in options.only] or list(among)

    with own_folder() as folder, table() as rows:
        # In another process, since a child's peak memory starts from that of this one.
        with ProcessPoolExecutor(1) as pool:
            write = partial(pool.submit, write_input, options.data / "takes")
            inputs = {
                size: [write(folder / f"{size}{n}", SECONDS[size], n).result() for n in (0, 1)]
                for size in chosen(SECONDS)
            }
        process("-m", "compileall", "-q", Path(find_spec("descant").origin).parent)
        for name in (jobs[word] for word in chosen(jobs)):
            if name == "studio":
                rows.append(row(name, "until it answers", [[studio_start(folder)], [], []], unit))
                continue
            for size in (size for size in inputs if size in JOBS[name].sizes):
                costs = []
                for interface, (measure, _) in INTERFACES.items():
                    with own_folder() as work:
                        wanted = interface in chosen(INTERFACES)
                        costs.append(measure(JOBS[name], inputs[size], work) if wanted else [])
                rows.append(row(name, size, costs, unit))


if __name__ == "__main__":
    main()
