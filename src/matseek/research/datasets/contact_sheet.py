"""One picture of many pairs, to check them by eye."""

from collections.abc import Iterable
from itertools import islice
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageOps

from matseek.research.datasets.pairs import Pair, Picture

_TILE, _CAPTION, _GAP = 128, 16, 8
_COLUMNS, _MOST = 6, 60
_PAPER = (245, 245, 245)


def write_contact_sheet(path: Path, pairs: Iterable[Pair], count: int) -> None:
    """Pairs from all through the set: the picture, faded outside its mask, then the sphere."""
    chosen = list(islice(islice(pairs, 0, None, max(1, count // _MOST)), _MOST))
    width, height = 2 * _TILE + _GAP, _TILE + _CAPTION
    sheet = Image.new("RGB", (width * _COLUMNS, height * -(-len(chosen) // _COLUMNS)), _PAPER)
    for place, pair in enumerate(chosen):
        left, top = place % _COLUMNS * width, place // _COLUMNS * height
        sheet.paste(_tile(pair.picture, outside=0.15), (left, top))
        sheet.paste(_tile(pair.sphere, outside=0), (left + _TILE, top))
        caption = ascii(f"{pair.material_class or '-'}: {pair.material}")[1:-1][:46]
        ImageDraw.Draw(sheet).text((left + 2, top + _TILE + 1), caption, fill="black")
    sheet.save(path)


def _tile(picture: Picture, outside: float) -> Image.Image:
    pixels, mask = picture.arrays()
    shown = np.where(mask[..., None], pixels, outside * pixels + (1 - outside) * np.array(_PAPER))
    return ImageOps.pad(Image.fromarray(shown.astype(np.uint8)), (_TILE, _TILE), color=_PAPER)
