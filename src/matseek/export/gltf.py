"""A material in glTF's terms, and a plane to carry it: importers drop a material that nothing uses."""

from collections.abc import Mapping

import numpy as np

from matseek.export import presets
from matseek.export.gltf_document import INDICES, Document, Json
from matseek.export.options import Size
from matseek.export.subject import Subject
from matseek.materials.material import DEFAULT_ROUGHNESS
from matseek.progress import Progress

TRANSFORM = "KHR_texture_transform"
TILING = {"matseek": "tiling"}  # marks occlusion that is a material's own, and not baked for a mesh


def add_textures(document: Document, subject: Subject, stem: str, progress: Progress) -> dict[str, int]:
    """Add a material's images, with names that start with `stem`, and return each role's texture."""
    recipes = presets.gltf(subject.maps.roles)
    textures: dict[str, int] = {}
    for word, picture in subject.pictures(recipes, progress).items():
        textures |= dict.fromkeys(recipes[word].roles, document.add_texture(f"{stem}_{word}", picture))
    return textures


def describe_material(
    document: Document, subject: Subject, textures: Mapping[str, int], surface: Size, uv_set: int = 0
) -> Json:
    """The material at true scale, where the UVs from 0 to 1 cover `surface`."""
    roles, scale = subject.maps.roles, [surface[0] / subject.size[0], surface[1] / subject.size[1]]

    def reference(role: str) -> Json:
        found: Json = {"index": textures[role], **({"texCoord": uv_set} if uv_set else {})}
        if scale != [1, 1]:
            document.use_extension(TRANSFORM)
            # V runs downwards here. The offset starts the tiles at the bottom, as the other formats do.
            found["extensions"] = {TRANSFORM: {"scale": scale, "offset": [0, -scale[1] % 1]}}
        return found

    pbr: Json = {"baseColorTexture": reference("color")}
    if "roughness" in roles or "metalness" in roles:
        pbr["metallicRoughnessTexture"] = reference("roughness")
    else:
        pbr["roughnessFactor"] = DEFAULT_ROUGHNESS
    pbr["metallicFactor"] = 1 if "metalness" in roles else 0
    material: Json = {"name": subject.name + subject.variant, "pbrMetallicRoughness": pbr}
    for role, slot in (("normal", "normal"), ("occlusion", "occlusion"), ("emission", "emissive")):
        if role in roles:
            material[f"{slot}Texture"] = reference(role)
    if "occlusion" in roles:
        material["occlusionTexture"]["extras"] = TILING
    if "emission" in roles:
        material["emissiveFactor"] = [1, 1, 1]
    if "opacity" in roles:
        material |= {"alphaMode": "MASK" if subject.maps.is_cutout() else "BLEND", "doubleSided": True}
    return material | {"extras": {"matseek": {"name": subject.name, "size": subject.size, **subject.credit}}}


def plane_document(subject: Subject, surface: Size, progress: Progress) -> Document:
    asset = {"version": "2.0", "generator": "matseek", "copyright": subject.notice}
    nodes = [{"name": subject.name, "mesh": 0}]
    document = Document({"asset": asset, "scene": 0, "scenes": [{"nodes": [0]}], "nodes": nodes})
    textures = add_textures(document, subject, subject.stem, progress)
    material = document.add("materials", describe_material(document, subject, textures, surface))
    x, z = surface[0] / 2, surface[1] / 2
    vertices = {
        "POSITION": [(-x, 0, z), (x, 0, z), (x, 0, -z), (-x, 0, -z)],
        "NORMAL": [(0, 1, 0)] * 4,
        "TANGENT": [(1, 0, 0, 1)] * 4,
        "TEXCOORD_0": [(0, 1), (1, 1), (1, 0), (0, 0)],
    }
    attributes = {
        name: document.add_accessor(np.array(rows, np.float32), bounded=name == "POSITION")
        for name, rows in vertices.items()
    }
    indices = document.add_accessor(np.array([0, 1, 2, 0, 2, 3], np.uint16)[:, None], INDICES)
    primitive = {"attributes": attributes, "indices": indices, "material": material}
    document.add("meshes", {"name": subject.name, "primitives": [primitive]})
    return document
