"""How many metres a primitive's UVs cover, and box projection where they cannot carry a tiling material."""

import numpy as np

from matseek.applying.opening import read_accessor
from matseek.applying.parts import Piece
from matseek.export.gltf_document import INDICES, Document
from matseek.export.options import Size
from matseek.rendering.geometry import unit

# Over the middle four fifths of the surface, the scale may vary this much. Palettes and stray UVs fail.
_MOST_STRETCH = 3.0
_MOST_STRETCH_ON_A_BOX = 1.5  # where box projection is exact
_LEAST_SQUARENESS = 0.5  # the sine of the angle between U and V
# Rightward and upward on a face that looks along +X, +Y, +Z, -X, -Y or -Z: upright on walls, never mirrored.
_RIGHT = np.array([(0, 0, -1), (1, 0, 0), (1, 0, 0), (0, 0, 1), (1, 0, 0), (-1, 0, 0)])
_UP = np.array([(0, 1, 0), (0, 0, -1), (0, 1, 0), (0, 1, 0), (0, 0, 1), (0, 1, 0)])


def uv_directions(corners: np.ndarray, uv: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each triangle, the step in space for one unit of U and of V; zero where it has no area in UV."""
    first, second = (corners[:, 1:] - corners[:, :1]).transpose(1, 0, 2)
    (u1, v1), (u2, v2) = (uv[:, 1:] - uv[:, :1]).transpose(1, 2, 0)[..., None]
    area = u1 * v2 - u2 * v1
    inverse = np.divide(1, area, out=np.zeros_like(area), where=np.abs(area) > 1e-14)
    return (first * v2 - second * v1) * inverse, (second * u1 - first * u2) * inverse


def metres_covered(piece: Piece) -> Size | None:
    """By the first UVs from 0 to 1; None if they are missing, collapsed or badly stretched."""
    if not piece.uv_sets or not piece.areas.any():
        return None

    def quantiles(values: np.ndarray) -> np.ndarray:
        return np.quantile(values, [0.1, 0.5, 0.9], axis=0, weights=piece.areas, method="inverted_cdf")

    along_u, along_v = uv_directions(piece.corners(), piece.uv_sets[0][piece.faces])
    lengths = np.linalg.norm([along_u, along_v], axis=2).T
    low, middle, high = quantiles(lengths)
    sines = np.linalg.norm(np.cross(along_u, along_v), axis=1) / np.maximum(lengths.prod(axis=1), 1e-30)
    is_box = quantiles(np.abs(unit(piece.area_vectors)).max(axis=1))[0] > 0.99
    most = _MOST_STRETCH_ON_A_BOX if is_box else _MOST_STRETCH
    if (high >= most * low).any() or quantiles(sines)[0] < _LEAST_SQUARENESS:
        return None
    return float(f"{middle[0]:.4g}"), float(f"{middle[1]:.4g}")


def project_box(document: Document, piece: Piece) -> int:
    """Give a primitive a further set of UVs, in metres, and return its number.

    Vertices are doubled where the direction of projection changes. The triangles stay the same.
    """
    primitive, normals = piece.primitive, piece.area_vectors
    sides = np.hstack([normals, -normals]).argmax(axis=1)
    # Neither the order of the triangles nor that of the vertices changes.
    keys, faces = np.unique(6 * piece.faces + sides[:, None], return_inverse=True)
    vertices, vertex_sides = np.divmod(keys, 6)
    primitive["attributes"].pop("TANGENT", None)  # it follows the old UVs; viewers work out the new one
    if not np.array_equal(vertices, np.arange(len(piece.positions))):
        for attributes in (primitive["attributes"], *primitive.get("targets", ())):
            for name, accessor in attributes.items():
                attributes[name] = _regather(document, accessor, vertices, bounded=name == "POSITION")
        kind = np.uint16 if len(keys) < 0xFFFF else np.uint32
        primitive["indices"] = document.add_accessor(faces.reshape(-1, 1).astype(kind), INDICES)
        primitive.pop("mode", None)
    for target in primitive.get("targets", ()):
        target.pop("TANGENT", None)

    # Without the node's offset, which would cost a far-off part the precision of its UVs.
    points = piece.positions[vertices] @ piece.placements[0][:3, :3].T
    uv = np.column_stack([np.vecdot(points, _RIGHT[vertex_sides]), 1 - np.vecdot(points, _UP[vertex_sides])])
    primitive["attributes"][f"TEXCOORD_{len(piece.uv_sets)}"] = document.add_accessor(uv.astype(np.float32))
    return len(piece.uv_sets)


def _regather(document: Document, accessor: int, vertices: np.ndarray, *, bounded: bool) -> int:
    copy = document.add_accessor(read_accessor(document, accessor)[vertices], bounded=bounded)
    if document.tree["accessors"][accessor].get("normalized"):
        document.tree["accessors"][copy]["normalized"] = True
    return copy
