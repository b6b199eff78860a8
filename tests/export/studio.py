"""Texture sets stored in awkward ways, the truth about one of them, and each format's own checker."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import OpenImageIO
import pytest
from materials.texture_files import hills, normals_of, plain, save
from PIL import Image

from matseek import Library, srgb
from matseek.materials.material import Material

HERE = Path(__file__).parent
ODD_NAME = "9 \u00e9rable & 'leaf' @#%41"

needs_validator = pytest.mark.skipif(
    not (HERE / "node_modules").is_dir(), reason="run `npm ci --prefix tests/export` for the glTF validator"
)


def _truth():
    """No flip, turn or exchange of maps leaves it as it was."""
    height = hills(64)[0]
    down, across = np.mgrid[:64, :64] / 64
    color = np.where(((down < 0.5) & (across < 0.3))[..., None], (0.7, 0.15, 0.1), (0.25, 0.45, 0.6))
    maps = {
        "color": color,
        "normal": normals_of(height * 7),
        "roughness": np.where(across < 0.6, 0.8, 0.35),
        "metalness": np.where(down < 0.7, 0.0, 1.0),
        "occlusion": 1 - 0.3 * down,
    }
    return Material(**{role: values.astype(np.float32) for role, values in maps.items()})


HILLS = _truth()
HEIGHTS = hills(64, seed=1)[0]


def write_sets(root):
    save(root / "Hills/Hills_color.png", srgb.from_linear(HILLS.color), "uint16")
    save(root / "Hills/Hills_normal_dx.png", HILLS.normal * (0.5, -0.5, 0.5) + 0.5, "uint16")
    mask = [HILLS.metalness, HILLS.occlusion, 0 * HILLS.occlusion, 1 - HILLS.roughness]
    save(root / "Hills/Hills_MaskMap.png", np.dstack(mask))
    credit = {"source": 'A "quoted" <shop> \\ & co\n', "license": "CC-BY-4.0"}
    (root / "Hills/Hills.json").write_text(json.dumps({"dimensions": [2000, 2000], **credit}))

    leaf = plain(0.2, 0.6, 0.1, 1, side=64)
    leaf[:20, :, 3] = 0
    save(root / f"leaf/{ODD_NAME}_color.png", leaf)
    save(root / f"leaf/{ODD_NAME}_emission.png", plain(0.5))
    save(root / f"leaf/{ODD_NAME}_height.png", HEIGHTS, "uint16")
    (root / "leaf/LICENSE.txt").write_text("Free for all")

    save(root / "Floats/Floats_color.exr", HILLS.color, "float")
    save(root / "Floats/Floats_normal_gl.exr", HILLS.normal, "float")
    save(root / "Floats/Floats_gloss.tif", 1 - HILLS.roughness[::2, ::2], "uint16")
    save(root / "Floats/Floats_metalness.png", HILLS.metalness)

    for size in (1, 2):
        for word, color in (("diff", (200, 180, 40)), ("nor_gl", (128, 150, 250)), ("arm", (250, 90, 0))):
            (root / f"Packed_{size}k").mkdir(exist_ok=True)
            Image.new("RGB", (1024 * size,) * 2, color).save(
                root / f"Packed_{size}k/Packed_{word}_{size}k.jpg"
            )
    save(root / "Bare/color.jpg", plain(0.1, 0.1, 0.9)[:8])


@pytest.fixture(scope="session")
def studio(tmp_path_factory):
    """The library of those sets. Tests only read it."""
    folder = tmp_path_factory.getbasetemp() / "awkward"
    if not folder.exists():  # each folder of tests has its own copy of this fixture
        write_sets(folder / "textures")
        assert len(Library(folder / "library").add(folder / "textures").added) == 5
    return Library(folder / "library")


def load(path):
    """A file's values from 0 to 1, as stored, and its bits."""
    settings = OpenImageIO.ImageSpec()
    settings.attribute("oiio:UnassociatedAlpha", 1)
    file = OpenImageIO.ImageInput.open(str(path), settings)
    values, bits = file.read_image("float"), 8 * file.spec().format.size()
    file.close()
    return values, bits


def gltf_complaints(*files):
    """For each file, the errors and warnings of Khronos's validator."""
    command = ["node", HERE / "validate_gltf.js", *map(os.fspath, files)]
    return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
