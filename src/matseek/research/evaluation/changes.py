"""Everyday faults of a query, to measure what each costs."""

import numpy as np
from PIL import Image

from matseek import srgb
from matseek.photos.mask import read_mask
from matseek.photos.photo import read_photo
from matseek.research.evaluation.bench import Change, Query

_MASK_ERROR = 0.05


def changed(query: Query, change: Change) -> tuple[Image.Image, Image.Image]:
    """The photo and its mask."""
    photo = Image.fromarray(read_photo(query.image))
    mask = (
        read_mask(query.mask, photo.size).resize(photo.size)
        if query.mask
        else Image.new("L", photo.size, 255)
    )
    if change in ("half-size", "double-size"):
        scale = 0.5 if change == "half-size" else 2
        size = (max(1, round(photo.width * scale)), max(1, round(photo.height * scale)))
        return photo.resize(size), mask.resize(size)
    if change in ("darker", "brighter"):
        light = srgb.from_bytes(np.asarray(photo)) * (0.5 if change == "darker" else 2)
        return Image.fromarray(srgb.to_bytes(light)), mask
    if change == "turned":
        return photo.rotate(90, expand=True), mask.rotate(90, expand=True)
    left, top, right, bottom = mask.getbbox() or (0, 0, 0, 0)
    shift = (round(_MASK_ERROR * (right - left)), round(_MASK_ERROR * (bottom - top)))
    return photo, mask.rotate(0, translate=shift)
