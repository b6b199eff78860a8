"""A tiny made-up collection of materials, meshes, lights and photos."""

import numpy as np
import OpenImageIO
import trimesh
from PIL import Image

from matseek.research.scenes.noise import smooth_noise

HUES = [(190, 40, 40), (40, 160, 50), (40, 60, 190), (200, 180, 40), (150, 50, 170), (40, 170, 180)]


def pattern(number, side=64):
    shades = 14 * smooth_noise(np.random.default_rng(number), (side, side), 8 + 4 * number)
    return np.clip(shades[..., None] + HUES[number], 0, 255).astype(np.uint8)


def write_sources(root, materials=3):
    """The options that name them."""
    for number in range(materials):
        (root / "materials" / f"Surface{number}").mkdir(parents=True)
        Image.fromarray(pattern(number)).save(root / "materials" / f"Surface{number}" / "color.png")
    # As an Objaverse download lays them out.
    (root / "meshes" / "glbs" / "000-000").mkdir(parents=True)
    trimesh.creation.torus(30, 15).apply_translation([500, 0, 0]).export(
        root / "meshes/glbs/000-000/ring.glb"
    )
    trimesh.creation.box([0.01, 0.02, 0.02]).export(root / "meshes" / "crate.obj")
    (root / "lights").mkdir()
    sky = np.tile(np.linspace(2, 0.3, 32, dtype=np.float32)[:, None, None], (1, 64, 3))
    sky[6:14, 8:20] = 12
    assert OpenImageIO.ImageBuf(sky).write(str(root / "lights" / "sky.hdr"))
    return [f"--{name}={root / name}" for name in ("materials", "meshes", "lights")]


def wood(seed, side=160):
    """Planks with a wavy grain."""
    random = np.random.default_rng(seed)
    rows = np.arange(side)[:, None]
    fibres = np.asarray(Image.fromarray(random.standard_normal((side, 6), np.float32)).resize((side, side)))
    rings = np.sin(rows * 0.7 + 3 * smooth_noise(random, (side, side), 3))
    shade = (1 + 0.09 * rings + 0.08 * fibres) * np.where(rows % 40 < 1, 0.5, 1)
    return np.clip(shade[..., None] * random.normal((160, 105, 60), 8), 0, 255).astype(np.uint8)
