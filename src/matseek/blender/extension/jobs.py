"""matseek as a child process. Blender allows no background threads, so the two talk through files."""

import json
import os
import shutil
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

PROTOCOL = 1  # as in matseek's bridge.py
MISSING = (
    "matseek was not found. Install it as its README says, run `matseek blender`, and install that zip. "
    "Or name the Python that has matseek in this extension's preferences."
)


def usual_python() -> str:
    """The one that built the extension."""
    with suppress(OSError):
        return Path(__file__).with_name("python.txt").read_text("utf-8")
    return ""


class Job:
    def __init__(self, python: str, request: dict[str, Any], online: bool) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="matseek-"))
        (self.folder / "request.json").write_text(json.dumps({"protocol": PROTOCOL, **request}))
        self._process = None
        with suppress(OSError), (self.folder / "log.txt").open("wb") as log:
            self._process = subprocess.Popen(
                # -E and -P: neither Blender's Python settings nor its working folder reach the other Python.
                [python, "-E", "-P", "-m", "matseek.blender.bridge", self.folder],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env=os.environ if online else {**os.environ, "HF_HUB_OFFLINE": "1"},
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )

    def reply(self) -> dict[str, Any] | None:
        """None while it runs. A failure has the key "error"."""
        if self._process and self._process.poll() is None:
            return None
        with suppress(ValueError):
            return json.loads(self._read("reply.json"))
        last = self._read("log.txt").strip().rpartition("\n")[2]
        if not self._process or "No module named" in last:
            return {"error": MISSING}
        return {"error": f"matseek stopped with status {self._process.returncode}. {last}"}

    def progress(self) -> str:
        return self._read("progress.txt")

    def discard(self) -> None:
        """Stop it, if it runs, and delete its files."""
        if self._process:
            self._process.kill()
            self._process.wait()
        shutil.rmtree(self.folder, ignore_errors=True)

    def _read(self, name: str) -> str:
        with suppress(OSError):
            return (self.folder / name).read_text("utf-8", "replace")
        return ""
