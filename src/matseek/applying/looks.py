"""A glTF material, as nearly as the renderer can show it."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from matseek import srgb
from matseek.applying.opening import image_bytes
from matseek.applying.parts import Piece
from matseek.errors import MatseekError
from matseek.export.gltf import TRANSFORM
from matseek.export.gltf_document import Document, Json
from matseek.materials.decoding import decode
from matseek.materials.material import Material
from matseek.materials.texture_set import MapSource
from matseek.rendering.texture import Texture, pack_texture

_SIDE = 768
_SHEEN_SHARE = 0.35  # the renderer has no sheen, and velvet has little other colour
_UNPAINTED: Json = {"pbrMetallicRoughness": {"baseColorFactor": [0.6, 0.6, 0.6, 1], "metallicFactor": 0}}


@dataclass(frozen=True, eq=False)
class Look:
    texture: Texture
    uv_set: int  # all maps are drawn where the first of them lies
    uv_transform: np.ndarray  # rows for U, V and the offset
    opacity: float
    color: np.ndarray  # the mean, linear
    is_textured: bool
    is_metal: bool
    is_see_through: bool  # in fact: many exporters ask for blending where nothing is clear

    def uv(self, piece: Piece) -> np.ndarray:
        """Each vertex's place in the renderer's terms: V runs up, and a unit is the shorter side."""
        if not 0 <= self.uv_set < len(piece.uv_sets):
            return np.zeros((len(piece.positions), 2))
        height, width = self.texture.levels[0, 1:]
        uv = piece.uv_sets[self.uv_set] @ self.uv_transform[:2] + self.uv_transform[2]
        return uv * (width, -height) / min(height, width)


def read_look(document: Document, material: Json) -> Look:
    # glTF's own default is a rough white metal, which is not what a part without a material stands for.
    material = material or _UNPAINTED
    pbr, extensions = material.get("pbrMetallicRoughness", {}), material.get("extensions", {})
    references = [
        pbr.get("baseColorTexture"),
        pbr.get("metallicRoughnessTexture"),
        material.get("normalTexture"),
    ]
    color, finish, normal = (_pixels(document, reference) for reference in references)
    *tint, opacity = pbr.get("baseColorFactor", (1, 1, 1, 1))
    sheen = np.array(extensions.get("KHR_materials_sheen", {}).get("sheenColorFactor", 0))
    is_textured, white = color is not None, np.ones((1, 1, 4), np.float32)
    color, finish = (white if pixels is None else pixels for pixels in (color, finish))
    base = (srgb.to_linear(color[..., :3]) * tint + _SHEEN_SHARE * sheen).clip(0, 1).astype(np.float32)
    if normal is not None:
        strength = material["normalTexture"].get("scale", 1)
        normal = (normal[..., :3] * 2 - 1) * np.array([strength, strength, 1], np.float32)
    metalness = finish[..., 2] * pbr.get("metallicFactor", 1)
    mode = material.get("alphaMode", "OPAQUE")
    shown = Material(
        base,
        normal,
        roughness=finish[..., 1] * pbr.get("roughnessFactor", 1),
        metalness=metalness,
        opacity=None if mode == "OPAQUE" else color[..., 3],
    )
    clear = extensions.get("KHR_materials_transmission", {}).get("transmissionFactor", 0)
    opacity = (float(opacity) if mode == "BLEND" else 1) * (1 - 0.7 * clear)
    return Look(
        pack_texture(shown),
        *_placement(next(filter(None, references), {})),
        opacity,
        base.mean(axis=(0, 1)),
        is_textured,
        bool(metalness.mean() > 0.5),
        opacity < 0.99 or (shown.opacity is not None and bool(shown.opacity.min() < 0.9)),
    )


def _placement(reference: Json) -> tuple[int, np.ndarray]:
    transform = reference.get("extensions", {}).get(TRANSFORM, {})
    cos, sin = np.cos(transform.get("rotation", 0)), np.sin(transform.get("rotation", 0))
    turned = np.diag(transform.get("scale", (1, 1))) @ [[cos, -sin], [sin, cos]]
    matrix = np.vstack([turned, transform.get("offset", (0, 0))]).astype(float)
    return int(transform.get("texCoord", reference.get("texCoord", 0))), matrix


def _pixels(document: Document, reference: Json | None) -> np.ndarray | None:
    """RGBA as stored. None for no texture, and for one that cannot be decoded here, such as KTX2."""
    if not reference:
        return None
    texture = document.tree["textures"][reference["index"]]
    image = texture.get("source", texture.get("extensions", {}).get("EXT_texture_webp", {}).get("source"))
    if image is None:
        return None
    with tempfile.TemporaryDirectory(prefix="matseek-") as folder:
        Path(folder, "image").write_bytes(image_bytes(document, image))
        try:
            decoded = decode(Path(folder), MapSource("image"), _SIDE)
        except MatseekError as error:
            raise ValueError(f"image {image} cannot be decoded") from error
    shape = decoded.values.shape[:2]
    alpha = np.ones(shape, np.float32) if decoded.alpha is None else decoded.alpha
    return np.dstack([np.broadcast_to(decoded.values, (*shape, 3)), alpha])
