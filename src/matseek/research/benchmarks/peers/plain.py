"""The least that searches and indexes with transformers: plain.py search PHOTO VECTORS.npy | index FOLDER."""

import sys
from functools import cache
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from transformers import Dinov2Model, logging

# The maps that matseek reads of a set. Neither side opens the others.
_MAPS = ("Color", "NormalGL", "Roughness", "Metalness")
_MAP_SIZE, _THUMBNAIL_SIZE = (256, 256), (128, 128)


@cache
def dinov2_small() -> Dinov2Model:
    logging.disable_progress_bar()
    return Dinov2Model.from_pretrained("facebook/dinov2-small")


@torch.inference_mode()
def embed(picture: Image.Image) -> np.ndarray:
    pixels = np.asarray(picture.convert("RGB").resize((224, 224))) / 255
    pixels = torch.tensor((pixels - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225], dtype=torch.float32)
    return dinov2_small()(pixels.permute(2, 0, 1)[None]).pooler_output[0].numpy()


def search(photo: Path, vectors: Path, box: tuple[int, int, int, int] | None = None) -> np.ndarray:
    with Image.open(photo) as image:
        return np.argsort(-(np.load(vectors) @ embed(image.crop(box) if box else image)))[:5]


def index(root: Path, *, reduced: bool = False) -> None:
    """Writes the thumbnails and vectors beside `root`. With `reduced`, Pillow takes its short cuts."""
    out, vectors = root.with_suffix(".index"), []
    out.mkdir(exist_ok=True)
    for folder in root.iterdir():
        maps = {file.stem: _shrunk(file, reduced) for file in folder.iterdir() if file.stem in _MAPS}
        vectors.append(embed(maps["Color"]))
        maps["Color"].resize(_THUMBNAIL_SIZE).save(out / f"{folder.name}.webp")
    np.save(out / "vectors.npy", vectors)


def _shrunk(file: Path, reduced: bool) -> Image.Image:
    image = _read_exr(file) if file.suffix == ".exr" else Image.open(file)
    if not reduced:
        return image.resize(_MAP_SIZE)
    image.thumbnail(_MAP_SIZE)  # which decodes a JPEG at a fraction of its size
    return image


def _read_exr(file: Path) -> Image.Image:
    """Pillow cannot."""
    import OpenImageIO

    pixels = OpenImageIO.ImageBuf(str(file)).get_pixels(OpenImageIO.UINT8)
    return Image.fromarray(np.asarray(pixels).squeeze())


if __name__ == "__main__":
    if sys.argv[1] == "search":
        print(search(Path(sys.argv[2]), Path(sys.argv[3])))
    else:
        index(Path(sys.argv[2]))
