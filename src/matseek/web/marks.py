"""Turn clicks, boxes, brush strokes and parts into a mask, and into the region to search for."""

from collections.abc import Iterator
from itertools import groupby

import numpy as np
from PIL import Image, ImageDraw

from matseek.errors import MatseekError
from matseek.photos.query import read_region
from matseek.photos.region import Region
from matseek.selection.parts import Place, place_of
from matseek.web.photos import HeldPhoto
from matseek.web.schemas import Mark

_PLACE_SIDE = 256


def mask_of(photo: HeldPhoto, marks: tuple[Mark, ...]) -> np.ndarray:
    """What the marks select, with the photo's aspect ratio."""
    if (last := photo.last_selection) and last[0] == marks:
        return last[1]
    mask = None if marks else np.ones(photo.selector.picture.size[::-1], bool)
    for layer, remove in _layers(photo, marks):
        if mask is None:
            mask = None if remove else layer
            continue
        mask, layer = (_at_picture_size(photo, each) for each in (mask, layer))
        mask = mask & ~layer if remove else mask | layer
    if mask is None or not mask.any():
        raise MatseekError("Nothing is selected.")
    photo.last_selection = marks, mask
    return mask


def region_of(photo: HeldPhoto, marks: tuple[Mark, ...]) -> Region:
    """The same region as `Library.search` would take for these points, this box, or their mask."""
    if marks and not any(mark.box or mark.stroke for mark in marks):
        return photo.selector.region(mask_of(photo, marks))
    # What is drawn by hand may be small, so it is cut from the photo at full size.
    box = marks[0].box if len(marks) == 1 and not marks[0].remove else None
    mask = mask_of(photo, marks) if marks and not box else None
    with photo.upload.opened() as file:
        return read_region(file, mask=mask, box=box)


def rough_place(mask: np.ndarray, size: tuple[int, int]) -> Place:
    """Where a mask lies, judged on a coarser one: finding the innermost pixel of a fine mask is slow."""
    coarse = Image.fromarray(mask.astype(np.float32))
    coarse.thumbnail((_PLACE_SIDE, _PLACE_SIDE), Image.Resampling.BOX, reducing_gap=None)
    return place_of(np.asarray(coarse) > 0, size)._replace(share=float(mask.mean()))


def _layers(photo: HeldPhoto, marks: tuple[Mark, ...]) -> Iterator[tuple[np.ndarray, bool]]:
    """Masks, each with whether it is taken away. Clicks in a row are weighed against each other."""
    for position, (clicks, run) in enumerate(groupby(marks, lambda mark: mark.point is not None)):
        steps = list(run)
        if not clicks:
            yield from ((_shape(photo, mark), mark.remove) for mark in steps)
            continue
        added = [mark.point for mark in steps if mark.point and not mark.remove]
        removed = [mark.point for mark in steps if mark.point and mark.remove]
        if removed and position:
            yield photo.selector.select(removed, added), True
        if added:
            yield photo.selector.select(added, removed), False


def _shape(photo: HeldPhoto, mark: Mark) -> np.ndarray:
    if mark.part:
        if mark.part > len(photo.parts):
            raise MatseekError(f"There is no part {mark.part}: the photo has {len(photo.parts)}.")
        return photo.parts[mark.part - 1]
    sheet = Image.new("1", photo.selector.picture.size)
    draw, scale = ImageDraw.Draw(sheet), max(sheet.size) / max(photo.size)
    if mark.box:
        left, top, right, bottom = (round(edge * scale) for edge in mark.box)
        draw.rectangle((left, top, max(left, right - 1), max(top, bottom - 1)), fill=1)
    if mark.stroke:
        path = [(x * scale, y * scale) for x, y in mark.stroke]
        radius = min(max(0.5, mark.radius * scale), max(sheet.size))
        draw.line(path, fill=1, width=round(2 * radius))
        for centre in path:
            draw.circle(centre, radius, fill=1)
    return np.asarray(sheet)


def _at_picture_size(photo: HeldPhoto, mask: np.ndarray) -> np.ndarray:
    size = photo.selector.picture.size
    if mask.shape == size[::-1]:
        return mask
    return np.asarray(Image.fromarray(mask * np.uint8(255)).resize(size, Image.Resampling.BILINEAR)) > 127
