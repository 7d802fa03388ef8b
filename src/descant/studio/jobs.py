"""Long work, queued for a few threads. A job's files last until newer ones push them out."""

import logging
import shutil
import tempfile
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from descant.errors import Cancelled, DescantError
from descant.studio.refusals import Busy, Missing
from descant.studio.store import Work, folder_size, new_id

WORKERS = 2
MAX_WAITING = 100
MAX_FINISHED, MAX_FILE_BYTES = 200, 2_000_000_000
UNEXPECTED = "something went wrong inside Descant; its terminal has the details"

State = Literal["queued", "running", "done", "failed", "cancelled"]


@dataclass
class Job:
    id: str
    kind: str
    work: str
    folder: Path
    state: State = "queued"
    progress: float = 0.0
    error: str | None = None
    result: Any = None
    notices: tuple[str, ...] = ()
    files: list[tuple[Path, str]] = field(default_factory=list)  # with the name to save it under
    size: int = 0
    stopping: threading.Event = field(default_factory=threading.Event)

    @property
    def is_over(self) -> bool:
        return self.state not in ("queued", "running")

    def advance(self, share: float) -> None:
        """Report progress, and stop here if that has been asked."""
        self.progress = share
        if self.stopping.is_set():
            raise Cancelled

    def file(self, stem: str, suffix: str) -> Path:
        """The place for one of the results."""
        self.files.append((path := self.folder / f"{len(self.files)}{suffix}", stem + suffix))
        return path


class Jobs:
    def __init__(self) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="descant-", ignore_cleanup_errors=True)
        self._pool = ThreadPoolExecutor(WORKERS, "job")
        self._jobs: dict[str, Job] = {}
        self._lock = threading.RLock()

    def all(self) -> list[Job]:
        with self._lock:
            return list(self._jobs.values())

    def get(self, id: str) -> Job:
        if job := self._jobs.get(id):
            return job
        raise Missing("there is no such job, or it is too old; start it again")

    def start(self, kind: str, work: Work, task: Callable[[Job], Any]) -> Job:
        with self._lock:
            if sum(not job.is_over for job in self._jobs.values()) >= MAX_WAITING:
                raise Busy(f"{MAX_WAITING} jobs are waiting; cancel some, or try again later")
            id = new_id()
            job = self._jobs[id] = Job(id, kind, work.id, Path(self._folder.name, id))
        self._pool.submit(self._run, job, work, task)
        return job

    def cancel(self, job: Job) -> None:
        with self._lock:
            job.stopping.set()
            if job.state == "queued":
                job.state = "cancelled"

    def cancel_all(self, work: str | None = None, kind: str | None = None) -> None:
        for job in self.all():
            if work in (None, job.work) and kind in (None, job.kind):
                self.cancel(job)

    def forget(self, work: str) -> None:
        """Stop a deleted work's jobs, and remove what they made."""
        with self._lock:
            self.cancel_all(work)
            for job in self.all():
                if job.work == work and job.is_over:
                    self._drop(job)

    def close(self) -> None:
        self.cancel_all()
        self._pool.shutdown()
        self._folder.cleanup()

    def _run(self, job: Job, work: Work, task: Callable[[Job], Any]) -> None:
        with self._lock:
            job.state = "running" if job.state == "queued" else job.state
        state: State = "failed"
        try:
            job.advance(0)
            job.folder.mkdir()
            job.result = task(job)
            job.advance(1)
            state, job.size = "done", folder_size(job.folder)
        except Cancelled:
            state = "cancelled"
        except DescantError as error:
            job.error = work.upload.reword(str(error))
            for path, name in job.files:
                job.error = job.error.replace(str(path), name)
        except Exception:  # a fault of ours fails this job alone
            logging.getLogger(__name__).exception("the %s job failed", job.kind)
            job.error = UNEXPECTED
        if state != "done":
            job.result, job.files = None, []
            shutil.rmtree(job.folder, ignore_errors=True)
        with self._lock:
            self._make_room(job.size)
            job.state = state

    def _make_room(self, size: int) -> None:
        over = [job for job in self.all() if job.is_over]
        while over and (
            len(over) >= MAX_FINISHED or size + sum(job.size for job in over) > MAX_FILE_BYTES
        ):
            self._drop(over.pop(0))

    def _drop(self, job: Job) -> None:
        del self._jobs[job.id]
        shutil.rmtree(job.folder, ignore_errors=True)
