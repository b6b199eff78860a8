"""The triangles of a model as its scene places them, grouped into parts."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from matseek.applying.opening import read_accessor, read_floats
from matseek.export.gltf_document import Document, Json
from matseek.rendering.geometry import unit

_TRIANGLES, _STRIP, _FAN = 4, 5, 6


@dataclass(eq=False)
class Piece:
    """One primitive. glTF's units are metres, and Y is up."""

    primitive: Json
    faces: np.ndarray  # triangles x 3 vertices
    positions: np.ndarray  # in the mesh's own space
    normals: np.ndarray | None
    uv_sets: list[np.ndarray]
    placements: list[np.ndarray]  # a 4 x 4 matrix for each node that shows it

    def corners(self, placement: np.ndarray | None = None) -> np.ndarray:
        """Triangles x 3 x XYZ in the scene; by default, where it is first shown."""
        matrix = self.placements[0] if placement is None else placement
        return (self.positions @ matrix[:3, :3].T + matrix[:3, 3])[self.faces]

    @cached_property
    def area_vectors(self) -> np.ndarray:
        """Each triangle's outward normal times its area, where it is first shown."""
        return area_vectors(self.corners()) * np.copysign(1, np.linalg.det(self.placements[0]))

    @cached_property
    def areas(self) -> np.ndarray:
        return np.linalg.norm(self.area_vectors, axis=1)


@dataclass(eq=False)
class Part:
    """What one mesh has of one material."""

    names: list[str]  # of its nodes and its mesh
    material: int | None
    look: Json  # that material; empty without one
    pieces: list[Piece] = field(default_factory=list)

    @property
    def area(self) -> float:
        return sum(float(piece.areas.sum()) * len(piece.placements) for piece in self.pieces)


def area_vectors(corners: np.ndarray) -> np.ndarray:
    return np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]) / 2


def find_parts(document: Document) -> list[Part]:
    """In the order of the meshes. Lines, points and meshes outside the scene are no part."""
    tree = document.tree
    shown: dict[int, list[tuple[Json, np.ndarray]]] = {}
    for node, matrix in _placed_meshes(document):
        shown.setdefault(node["mesh"], []).append((node, matrix))
    parts: dict[tuple[int, int | None], Part] = {}
    for index, places in sorted(shown.items()):
        mesh = tree["meshes"][index]
        names = [str(item["name"]) for item in (*(node for node, _ in places), mesh) if item.get("name")]
        for primitive in mesh["primitives"]:
            if piece := _piece(document, primitive, [matrix for _, matrix in places]):
                material = primitive.get("material")
                look = {} if material is None else tree["materials"][material]
                part = Part(names or [f"mesh {index}"], material, look)
                parts.setdefault((index, material), part).pieces.append(piece)
    return [part for part in parts.values() if part.area > 0]


def _piece(document: Document, primitive: Json, placements: list[np.ndarray]) -> Piece | None:
    attributes, mode = primitive["attributes"], primitive.get("mode", _TRIANGLES)
    if mode not in (_TRIANGLES, _STRIP, _FAN) or "POSITION" not in attributes:
        return None
    positions = read_floats(document, attributes["POSITION"])
    if not all(np.isfinite(values).all() for values in (positions, *placements)):
        raise ValueError("a position is not a number")
    if len({document.tree["accessors"][accessor]["count"] for accessor in attributes.values()}) > 1:
        raise ValueError("the attributes of a mesh differ in length")
    order = np.arange(len(positions))
    if "indices" in primitive:
        order = read_accessor(document, primitive["indices"])[:, 0].astype(np.int64)
    if len(order) < 3:
        return None
    normals = read_floats(document, attributes["NORMAL"]) if "NORMAL" in attributes else None
    uv_sets: list[np.ndarray] = []
    while (name := f"TEXCOORD_{len(uv_sets)}") in attributes:
        uv_sets.append(np.nan_to_num(read_floats(document, attributes[name]), posinf=0, neginf=0))
    if any(uv.shape[1] != 2 for uv in uv_sets) or (normals is not None and normals.shape[1] != 3):
        raise ValueError("an attribute has the wrong type")
    return Piece(primitive, _faces(order, mode), positions, normals, uv_sets, placements)


def _faces(order: np.ndarray, mode: int) -> np.ndarray:
    if mode == _TRIANGLES:
        return order[: len(order) // 3 * 3].reshape(-1, 3)
    step = np.arange(len(order) - 2)
    corners = (
        (step, step + 1 + step % 2, step + 2 - step % 2) if mode == _STRIP else (step + 1, step + 2, 0 * step)
    )
    return order[np.column_stack(corners)]


def _placed_meshes(document: Document) -> Iterator[tuple[Json, np.ndarray]]:
    tree, nodes = document.tree, document.tree.get("nodes", [])
    if tree.get("scenes"):
        roots = tree["scenes"][tree.get("scene", 0)].get("nodes", [])
    else:
        roots = sorted(set(range(len(nodes))).difference(*(node.get("children", ()) for node in nodes)))
    world: dict[int, np.ndarray] = {}
    pending = [(root, np.eye(4)) for root in reversed(roots)]
    while pending:
        index, above = pending.pop()
        if index in world:
            raise ValueError(f"node {index} has several parents")
        world[index] = above @ _local_matrix(nodes[index])
        pending += [(child, world[index]) for child in reversed(nodes[index].get("children", []))]
    for index, matrix in world.items():
        if "mesh" not in nodes[index]:
            continue
        if "skin" in nodes[index]:  # placed by its joints, of which the first gives the size and rest pose
            skin = tree["skins"][nodes[index]["skin"]]
            matrix = world.get(skin["joints"][0], matrix)
            if "inverseBindMatrices" in skin:
                matrix = matrix @ read_floats(document, skin["inverseBindMatrices"])[0].reshape(4, 4).T
        yield nodes[index], matrix


def _local_matrix(node: Json) -> np.ndarray:
    if "matrix" in node:
        return np.array(node["matrix"], float).reshape(4, 4).T
    *axis, cosine = unit(np.array(node.get("rotation", (0, 0, 0, 1)), float))
    turn = np.cross(np.eye(3), axis)
    matrix = np.eye(4)
    matrix[:3, :3] = (np.eye(3) + 2 * cosine * turn + 2 * turn @ turn) * node.get("scale", 1)
    matrix[:3, 3] = node.get("translation", 0)
    return matrix
