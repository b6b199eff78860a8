"""Polite requests, and downloads that resume and are checked."""

import hashlib
import json
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any, Self, TypeVar

import httpx2

from matseek.errors import MatseekError

Result = TypeVar("Result")

PAUSES = (1.0, 3.0, 9.0)  # seconds before each further attempt
LONGEST_WAIT = 120  # that a Retry-After is granted
LARGEST_UNSIZED_FILE = 64 * 2**20
_TIMEOUT = 30
_PASSING = (408, 429, 500, 502, 503, 504)


class NotFoundError(MatseekError):
    """The service has no such thing."""


class UnavailableError(MatseekError):
    """The service cannot be used now, so that asking it for something else is pointless."""


class _TryAgainError(Exception):
    def __init__(self, reason: str, wait: float = 0.0) -> None:
        super().__init__(reason)
        self.wait = wait


@dataclass(frozen=True)
class RemoteFile:
    url: str
    name: str  # ours, never the service's
    size: int | None = None
    md5: str | None = None


class Web:
    """A session with one service. `title` names it in messages."""

    def __init__(self, title: str) -> None:
        self._title = title
        headers = {"User-Agent": f"matseek/{version('matseek')}"}
        self._client = httpx2.Client(headers=headers, follow_redirects=True, timeout=_TIMEOUT)
        self._answered = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._client.close()

    def json(self, url: str, query: Mapping[str, str | int] | None = None) -> Any:
        def attempt() -> Any:
            response = self._client.get(url, params=query)
            self._check(response)
            try:
                return json.loads(response.content)
            except ValueError:
                raise UnavailableError(
                    f"{self._title} answered {url} with something other than JSON."
                ) from None

        return self._persist(attempt)

    def download(self, file: RemoteFile, folder: Path, received: Callable[[int], None]) -> Path:
        """Fetch a file into a folder, going on from what an earlier call left there."""
        # A part is only ever continued by the same file. Without a size, there is no telling.
        identity = hashlib.sha256(repr((file.url, file.size, file.md5)).encode()).hexdigest()[:16]
        part, path = folder / f".{identity}.part", folder / file.name
        if path.exists():
            path.replace(part)

        def attempt() -> None:
            have = part.stat().st_size if file.size and part.exists() else 0
            if have != file.size:
                self._receive(file, part, have, received)
            if fault := _fault(file, part):
                part.unlink()
                if have:  # the fault may lie in the earlier part
                    raise _TryAgainError(fault)
                raise MatseekError(f"{self._title} sent a wrong {file.name}: {fault}. Try again later.")

        self._persist(attempt)
        return part.replace(path)

    def _receive(self, file: RemoteFile, part: Path, have: int, received: Callable[[int], None]) -> None:
        headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={have}-"} if have else {})
        with self._client.stream("GET", file.url, headers=headers) as response:
            resumed = response.headers.get("Content-Range", "").startswith(f"bytes {have}-")
            if have and response.status_code in (206, 416) and not resumed:
                part.unlink()
                raise _TryAgainError("it would not resume")
            self._check(response)
            with part.open("ab" if have and resumed else "wb") as stream:
                for chunk in response.iter_bytes():
                    stream.write(chunk)
                    if stream.tell() > (file.size or LARGEST_UNSIZED_FILE):
                        return
                    received(stream.tell())

    def _check(self, response: httpx2.Response) -> None:
        self._answered = True
        status = f"{response.status_code} {response.reason_phrase}".strip()
        if response.status_code in _PASSING:
            raise _TryAgainError(f"it answered {status}", _retry_after(response))
        if not response.is_success:
            kind = NotFoundError if response.status_code == 404 else MatseekError
            raise kind(f"{self._title} answered {status} for {response.url}.")

    def _persist(self, attempt: Callable[[], Result]) -> Result:
        pauses = list(PAUSES)
        while True:
            try:
                return attempt()
            except (httpx2.InvalidURL, httpx2.UnsupportedProtocol, httpx2.TooManyRedirects) as error:
                raise MatseekError(f"{self._title} gave an address that cannot be used: {error}") from error
            except (httpx2.RequestError, _TryAgainError) as error:
                if isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout) and not self._answered:
                    raise UnavailableError(
                        f"Cannot reach {self._title}: {str(error).rstrip('.')}. Is this machine online?"
                    ) from error
                wait = error.wait if isinstance(error, _TryAgainError) else 0
                if wait > LONGEST_WAIT:
                    reason = f"it asks to be left alone for {wait / 60:.0f} minutes"
                elif pauses:
                    time.sleep(max(wait, pauses.pop(0)))
                    continue
                else:
                    reason = str(error).rstrip(".") or "the connection timed out"
                raise UnavailableError(
                    f"Cannot download from {self._title}: {reason}. Run the same command later to carry on."
                ) from error


def _retry_after(response: httpx2.Response) -> float:
    """The header gives seconds or a date."""
    text = response.headers.get("Retry-After", "")
    with suppress(ValueError):
        return int(text) if text.isdecimal() else parsedate_to_datetime(text).timestamp() - time.time()
    return 0


def _fault(file: RemoteFile, path: Path) -> str | None:
    size = path.stat().st_size
    with path.open("rb") as stream:
        if stream.read(64).lstrip().lower().startswith((b"<!doctype", b"<html")):
            return "it is a web page"
        if size > (file.size or LARGEST_UNSIZED_FILE):
            return f"it is longer than the {file.size or LARGEST_UNSIZED_FILE:,} bytes expected"
        if size < (file.size or 0):
            return f"it has {size:,} bytes, not {file.size:,}"
        stream.seek(0)
        if file.md5 and hashlib.file_digest(stream, _md5).hexdigest() != file.md5.lower():
            return "its checksum differs"
    return None


def _md5() -> Any:
    return hashlib.md5(usedforsecurity=False)
