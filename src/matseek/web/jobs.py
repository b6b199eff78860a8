"""Work that outlasts a request, which a client can watch and stop."""

import logging
import secrets
import shutil
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Literal

from fastapi import HTTPException

from matseek.errors import MatseekError
from matseek.progress import Progress
from matseek.web import limits
from matseek.web.schemas import Job, Outcome

Work = Callable[[Progress, Path], Outcome]  # the path is a folder of its own, which it may make
_AT_ONCE = 4


class _Stopped(Exception):
    pass


class Jobs:
    def __init__(self, scratch: Path) -> None:
        self._scratch = scratch
        self._jobs: dict[str, Job] = {}
        self._stopping: set[str] = set()
        self._lock = threading.Lock()
        self._threads = ThreadPoolExecutor(_AT_ONCE)

    def start(self, kind: Literal["index", "download", "export"], subject: str, work: Work) -> Job:
        job = Job(id=secrets.token_hex(16), kind=kind, subject=subject)
        with self._lock:
            finished = [each.id for each in self._jobs.values() if each.state != "running"]
            if len(self._jobs) - len(finished) >= limits.UNFINISHED_JOBS:
                raise HTTPException(
                    429, f"{limits.UNFINISHED_JOBS} jobs are unfinished. Wait for one to end."
                )
            for old in finished[: -limits.FINISHED_JOBS]:
                del self._jobs[old]
                self._stopping.discard(old)
                shutil.rmtree(self.folder(old), ignore_errors=True)
            self._jobs[job.id] = job
        self._threads.submit(self._run, job, work)
        return job

    def all(self) -> list[Job]:
        with self._lock:
            return list(self._jobs.values())

    def find(self, identifier: str) -> Job:
        if job := self._jobs.get(identifier):
            return job
        raise HTTPException(404, "There is no such job.")

    def folder(self, identifier: str) -> Path:
        return self._scratch / identifier

    def stop(self, job: Job) -> None:
        """It ends when it next reports progress. The library keeps what was indexed."""
        self._stopping.add(job.id)

    def close(self) -> None:
        for job in self.all():
            self.stop(job)
        self._threads.shutdown(cancel_futures=True)

    def _run(self, job: Job, work: Work) -> None:
        def progress(stage: str, done: int, total: int) -> None:
            if job.id in self._stopping:
                raise _Stopped
            job.stage, job.done, job.total = stage, done, total

        try:
            progress("Starting", 0, 0)
            job.outcome = work(progress, self.folder(job.id))
            job.state = "done"
        except _Stopped:
            job.state = "stopped"
        except (MatseekError, OSError) as error:
            job.error, job.state = str(error), "failed"
        except Exception:
            logging.getLogger(__name__).exception("A job failed")
            job.error, job.state = "matseek met a fault of its own. Its terminal has the details.", "failed"
