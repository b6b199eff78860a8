"""Draw jug.jpg and its mask with matseek's renderer: render_jug.py MESH MATERIAL_DIR TABLE_DIR LIGHT.

The ones here show wine_jug_01 of The Base Mesh in ambientCG's Marble006, on its Wood026, under Poly
Haven's lebombo. All are CC0.
"""

import sys
from pathlib import Path

import numpy as np
import trimesh
from PIL import Image

from matseek import srgb
from matseek.materials.reading import read_folder
from matseek.rendering.light import prefilter
from matseek.rendering.render import Placement, render
from matseek.rendering.texture import pack_texture
from matseek.research.scenes.meshes import Camera, read_mesh, trace_mesh
from matseek.research.scenes.panorama import read_panorama

SIDE = 512

mesh, material, table_material, panorama = map(Path, sys.argv[1:])
radiance = read_panorama(panorama)
light = prefilter(0.9 * radiance / radiance.mean(axis=(0, 1)))
camera = Camera(azimuth=0.4, elevation=0.55, distance=2.6, field_of_view=0.5)
jug = read_mesh(mesh)
table = trimesh.creation.box([12, 12, 0.02]).apply_translation([0, 0, jug.bounds[0, 2] - 0.01])

mask = trace_mesh(jug, camera, 2 * SIDE).mask
both = trace_mesh(jug + table, camera, 2 * SIDE)
front, back = (
    render(pack_texture(read_folder(folder)), both, light, Placement(repeats)).radiance
    for folder, repeats in ((material, 1.2), (table_material, 0.6))
)
here = Path(__file__).parent
picture = srgb.to_bytes(np.where(mask[..., None], front, back))
Image.fromarray(picture).reduce(2).save(here / "jug.jpg", quality=90)
Image.fromarray(mask[::2, ::2]).save(here / "jug.mask.png")
