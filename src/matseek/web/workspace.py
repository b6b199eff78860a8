"""What a running server holds."""

import tempfile
from pathlib import Path

from matseek.library import Library
from matseek.web.jobs import Jobs
from matseek.web.photos import Photos
from matseek.web.previews import Previews


class Workspace:
    def __init__(self, library: Library) -> None:
        self._temporary = tempfile.TemporaryDirectory(prefix="matseek-", ignore_cleanup_errors=True)
        self.scratch = Path(self._temporary.name)  # uploads and exports
        self.library = library
        self.photos = Photos()
        self.previews = Previews(library)
        self.jobs = Jobs(self.scratch)

    def close(self) -> None:
        self.jobs.close()
        self._temporary.cleanup()
