"""Clicks and searches over HTTP, beside a warm query."""

from collections import defaultdict
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from typing import Any

import httpx2
import numpy as np

from matseek.library import Library
from matseek.research.benchmarks import ours
from matseek.research.benchmarks.asking import CLICKS, PHOTOS, WARM_QUERY, beside_warm_query
from matseek.research.benchmarks.photos import LARGE, QUERY, SMALL, surface, write_photo
from matseek.research.benchmarks.timing import Comparison, Run, Worker, scratch_folder
from matseek.web.serving import WebServer

_PAGE_MATCHES = 24
_serving = ExitStack()


def over_http() -> list[Comparison]:
    """The server and its client share a process. A click asks for its mask, then for 24 matches."""
    random, runs = np.random.default_rng(), defaultdict[str, list[Run]](list)
    with scratch_folder() as scratch, Worker() as python, Worker() as server:
        try:
            for number in range(PHOTOS):
                large = write_photo(scratch / f"{number}.jpg", LARGE)
                runs["HTTP search, 12-megapixel JPEG"].append(server.time(_search, large))
                for click, point in enumerate(random.integers(0, LARGE, (CLICKS, 2)).tolist()):
                    path = f"HTTP, {'further' if click else 'upload and first'} click on a 12-megapixel JPEG"
                    runs[path].append(server.time(_click, large, point))
                    small = write_photo(scratch / "small.jpg", SMALL)
                    runs["HTTP search, 0.3-megapixel JPEG"].append(server.time(_search, small))
                    runs[WARM_QUERY].append(python.time(ours.ask, "search", surface(QUERY)))
        finally:
            server.time(_stop)
    return beside_warm_query(runs)


def _search(photo: Path) -> None:
    _post("search", content=photo.read_bytes())


def _click(photo: Path, point: list[int]) -> None:
    marks = {"marks": [{"point": point}]}
    _post(f"photos/{_uploaded(photo)}/selection", json=marks)
    _post(f"photos/{_uploaded(photo)}/search?k={_PAGE_MATCHES}", json=marks)


@cache
def _uploaded(photo: Path) -> str:
    return _post("photos", content=photo.read_bytes())["id"]


def _post(path: str, **body: Any) -> Any:
    return _client().post(path, **body).raise_for_status().json()


@cache
def _client() -> httpx2.Client:
    url = _serving.enter_context(WebServer(Library()).in_background())
    return _serving.enter_context(httpx2.Client(base_url=f"{url}/api/", trust_env=False, timeout=120))


def _stop() -> None:
    _serving.close()
