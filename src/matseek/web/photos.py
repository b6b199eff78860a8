"""Uploaded photos: a few at a time, each looked at once."""

import secrets
import threading
import weakref
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

import numpy as np
from fastapi import HTTPException, Request

from matseek.errors import MatseekError
from matseek.selection.selector import Selector
from matseek.web import limits
from matseek.web.schemas import Mark

_decoding = threading.BoundedSemaphore(limits.PHOTOS_DECODED_AT_ONCE)


class Upload:
    """A file that lasts as long as this object, so a request in progress never loses it."""

    def __init__(self, folder: Path) -> None:
        self.id = secrets.token_hex(16)
        self._file = folder / self.id
        weakref.finalize(self, self._file.unlink, missing_ok=True)

    async def receive(self, request: Request) -> None:
        if request.headers.get("content-type", "").startswith("multipart/"):
            raise HTTPException(415, "Send the photo's file as the whole body, not as a form.")
        self._file.parent.mkdir(mode=0o700, exist_ok=True)  # systems clear out old temporary folders
        with self._file.open("wb") as file:
            async for chunk in request.stream():
                file.write(chunk)

    @contextmanager
    def opened(self) -> Iterator[Path]:
        """The file, once it is this one's turn to fill memory with pixels. Errors leave its path out."""
        with _decoding:
            try:
                yield self._file
            except MatseekError as error:
                raise MatseekError(str(error).replace(f" {self._file}", "")) from None


class HeldPhoto:
    def __init__(self, upload: Upload, selector: Selector) -> None:
        self.id, self.size = upload.id, selector.size
        self.upload, self.selector = upload, selector
        # A selection is asked for twice running: to draw it, then to search for it.
        self.last_selection: tuple[tuple[Mark, ...], np.ndarray] | None = None

    @cached_property
    def parts(self) -> list[np.ndarray]:
        return self.selector.parts()


class Photos:
    """Holding one more drops the one that has gone unused longest."""

    def __init__(self) -> None:
        self._held: OrderedDict[str, HeldPhoto] = OrderedDict()
        self._lock = threading.Lock()

    def hold(self, photo: HeldPhoto) -> None:
        with self._lock:
            self._held[photo.id] = photo
            if len(self._held) > limits.PHOTOS_HELD:
                self._held.popitem(last=False)

    def find(self, identifier: str) -> HeldPhoto:
        with self._lock:
            if identifier not in self._held:
                raise HTTPException(404, "The server no longer holds this photo. Open it again.")
            self._held.move_to_end(identifier)
            return self._held[identifier]

    def drop(self, identifier: str) -> None:
        with self._lock:
            self._held.pop(identifier, None)
