"""Pictures as responses, encoded for speed rather than size: they seldom leave the machine."""

import base64
import io
from typing import Any

import numpy as np
from fastapi import Response
from PIL import Image

_SETTINGS: dict[str, dict[str, Any]] = {
    "jpeg": {"quality": 92, "subsampling": 0},
    "png": {"compress_level": 1},
    "webp": {"quality": 90, "method": 0},
}


def picture_response(picture: Image.Image, format: str) -> Response:
    # The page changes the query string when a material may have changed.
    headers = {"Cache-Control": "private, max-age=600"}
    return Response(_encoded(picture, format), media_type=f"image/{format}", headers=headers)


def mask_url(mask: np.ndarray) -> str:
    return "data:image/png;base64," + base64.b64encode(_encoded(Image.fromarray(mask), "png")).decode()


def _encoded(picture: Image.Image, format: str) -> bytes:
    file = io.BytesIO()
    picture.save(file, format, **_SETTINGS[format])
    return file.getvalue()
