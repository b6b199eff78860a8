"""Make the files that the tests scan and read."""

import numpy as np
import OpenImageIO

from matseek.materials.reading import read_material
from matseek.materials.scanning import scan


def touch(root, *paths):
    """A scan decodes nothing, so the files only need to exist."""
    for path in paths:
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(path, errors="replace")


def save(path, values, kind="uint8", tile=0, **attributes):
    """Write floats as they are, with no change of colour space and straight alpha."""
    values = np.ascontiguousarray(np.atleast_3d(values), np.float32)
    spec = OpenImageIO.ImageSpec(values.shape[1], values.shape[0], values.shape[2], kind)
    spec.tile_width = spec.tile_height = tile
    if values.shape[2] == 2:
        spec.channelnames, spec.alpha_channel = ("Y", "A"), 1
    spec.attribute("oiio:UnassociatedAlpha", 1)
    for name, value in attributes.items():
        spec.attribute(name, value)
    path.parent.mkdir(parents=True, exist_ok=True)
    file = OpenImageIO.ImageOutput.create(str(path))
    assert file.open(str(path), spec) and file.write_image(values), file.geterror()
    file.close()


def plain(*channels, side=16):
    return np.tile(np.array(channels, np.float32), (side, side, 1))


def read_only_set(root, **options):
    (texture_set,) = scan(root).sets
    return read_material(root, texture_set, **options)


def hills(side=128, seed=0):
    """A smooth random height map in 0..1, and its normals by the OpenGL convention."""
    frequency = np.hypot(*np.meshgrid(np.fft.fftfreq(side), np.fft.fftfreq(side)))
    noise = np.random.default_rng(seed).normal(size=(side, side))
    height = np.fft.ifft2(np.fft.fft2(noise) * np.exp(-((frequency * 14) ** 2))).real
    height = (height - height.min()) / np.ptp(height)
    return height, normals_of(height * 8)


def normals_of(height):
    downwards, rightwards = np.gradient(height)
    normals = np.stack([-rightwards, downwards, np.ones_like(height)], 2)
    return normals / np.linalg.norm(normals, axis=2, keepdims=True)
