"""A real server on loopback, and what tests ask of it."""

import base64
import io
import time
from contextlib import contextmanager

import httpx2
import numpy as np
from cli.commands import texture
from PIL import Image

from matseek.web.serving import WebServer

MARKUP = "<img src=x onerror=alert(1)>"
LEFT, RIGHT = [128, 128], [384, 128]  # in `two_surfaces`


@contextmanager
def serving(library, token=None):
    with (
        WebServer(library, token=token).in_background() as url,
        httpx2.Client(base_url=url, trust_env=False, timeout=120) as client,
    ):
        yield client


def two_surfaces():
    """Bricks on the left and moss on the right."""
    both = Image.new("RGB", (512, 256))
    both.paste(texture("bricks"))
    both.paste(texture("moss"), (256, 0))
    return both


def encoded(picture, format="PNG", **options):
    file = io.BytesIO()
    picture.save(file, format, **options)
    return file.getvalue()


def decoded(response):
    return Image.open(io.BytesIO(response.raise_for_status().content))


def mask_in(selection):
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(selection["mask"].partition(",")[2]))))


def names(response):
    return [match["name"] for match in response.raise_for_status().json()["matches"]]


def finished(client, job):
    while job["state"] == "running":
        time.sleep(0.05)
        job = client.get(f"/api/jobs/{job['id']}").json()
    return job


def run_job(client, kind, **order):
    return finished(client, client.post(f"/api/jobs/{kind}", json=order).raise_for_status().json())
