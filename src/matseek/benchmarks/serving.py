"""Clicks and searches over HTTP, beside a warm query."""

import io
import os
import tempfile
from statistics import median
from typing import Any
from unittest.mock import patch

import httpx2
import numpy as np
from PIL import Image

from matseek.benchmarks.patchwork import patchwork
from matseek.benchmarks.timing import Comparison, time_call
from matseek.library import Library
from matseek.web.serving import WebServer

_ROUNDS = 30
_QUERY_SIDE = 288
_PAGE_MATCHES = 24


def over_http() -> list[Comparison]:
    """A further click is the page's two requests, on a 12-megapixel photo. Every question is a new one."""
    random = np.random.default_rng(0)
    scene = patchwork(random)
    with tempfile.TemporaryDirectory() as empty, patch.dict(os.environ, MATSEEK_LIBRARY=empty):
        library = Library()
        with WebServer(library).in_background() as url, httpx2.Client(trust_env=False, timeout=120) as client:

            def post(path: str, **body: Any) -> Any:
                return client.post(f"{url}/api/{path}", **body).raise_for_status().json()

            photo = post("photos", content=_jpeg(Image.fromarray(scene).resize((4000, 3000))))

            def click(point: list[int]) -> None:
                marks = {"marks": [{"point": point}]}
                post(f"photos/{photo['id']}/selection", json=marks)
                post(f"photos/{photo['id']}/search?k={_PAGE_MATCHES}", json=marks)

            rounds = []
            for shift, point in enumerate(random.integers(0, photo["size"], (_ROUNDS, 2)).tolist()):
                query = scene[shift : shift + _QUERY_SIDE, :_QUERY_SIDE]
                file = _jpeg(Image.fromarray(query))
                rounds.append(
                    (
                        time_call(click, point),
                        time_call(post, "search", content=file),
                        time_call(library.search, query),
                    )
                )
    clicked, searched, warm = map(median, zip(*rounds, strict=True))
    return [
        Comparison("Further click over HTTP, to matches", "our warm query", clicked, warm),
        Comparison("Search of a JPEG over HTTP", "our warm query", searched, warm),
    ]


def _jpeg(picture: Image.Image) -> bytes:
    file = io.BytesIO()
    picture.save(file, "JPEG", quality=90)
    return file.getvalue()
