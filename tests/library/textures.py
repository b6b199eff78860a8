"""Texture sets that no model could confuse, and checks on a library of them."""

import shutil

import numpy as np
import onnx
from PIL import Image

from matseek.encoder.trained import SHIPPED_MODEL, read_model, write_model

COLORS = {
    "red": (200, 30, 30),
    "green": (30, 170, 40),
    "blue": (30, 50, 200),
    "yellow": (230, 210, 40),
    "black": (25, 25, 25),
}


def picture(color, seed=0, side=64):
    grain = np.random.default_rng(seed).normal(0, 12, (side, side, 1))
    return Image.fromarray((COLORS[color] + grain).clip(0, 255).astype(np.uint8))


def write_set(folder, color, seed=0, *, normal=False):
    """A set named after its folder."""
    folder.mkdir(parents=True, exist_ok=True)
    picture(color, seed).save(folder / "color.png")
    if normal:
        slope = np.broadcast_to(0.7 * np.sin(np.arange(64) * np.pi / 8)[:, None] ** 3, (64, 64))
        normals = np.dstack([0 * slope, slope, np.sqrt(1 - slope**2)])
        Image.fromarray((normals * 127.5 + 127.5).astype(np.uint8)).save(folder / "normal.png")
    return folder


def write_root(root, colors=("red", "green", "blue")):
    for color in colors:
        write_set(root / color, color)
    return root


def write_copies(root, count, color="black"):
    """Many sets that cost few embeddings, having the same contents."""
    for number in range(count):
        write_set(root / f"{root.name}{number:03}", color)
    return root


def copy_with_new_times(old, new):
    return shutil.copytree(old, new, copy_function=shutil.copyfile)


def write_other_model(folder):
    """The shipped model under another fingerprint."""
    shipped = read_model(SHIPPED_MODEL)
    head = onnx.load(shipped.head)
    head.doc_string = "another model"
    confidence = (shipped.confidence_slope, shipped.confidence_midpoint)
    write_model(
        folder,
        head.SerializeToString(),
        dimensions=shipped.dimensions,
        classes=shipped.classes,
        confidence=confidence,
    )
    return folder


def names(library):
    return [info.name for info in library.materials()]


def offline_names(library):
    return [info.name for info in library.materials() if info.offline]


def best(library, color):
    return library.search(picture(color, seed=99), k=1)[0]


def snapshot(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}
