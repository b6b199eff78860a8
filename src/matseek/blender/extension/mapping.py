"""Which UV map carries a material, and how many metres it covers."""

import math
from bisect import bisect
from itertools import accumulate
from typing import Any

from mathutils import Matrix, Vector

BOX_MAP = "matseek box"
_MOST_STRETCH, _LEAST_SQUARENESS = 3.0, 0.5
_MOST_STRETCH_ON_A_BOX = 1.5  # where box projection is exact
_SAMPLES = 500
# Rightward and upward on a face that looks along +X, +Y, +Z, -X, -Y or -Z.
_RIGHT = [Vector(each) for each in ((0, 1, 0), (-1, 0, 0), (1, 0, 0), (0, -1, 0), (1, 0, 0), (1, 0, 0))]
_UP = [Vector(each) for each in ((0, 0, 1), (0, 0, 1), (0, 1, 0), (0, 0, 1), (0, 0, 1), (0, -1, 0))]


def lay_out(wearer: Any, unit: float) -> tuple[str, tuple[float, float]] | None:
    """A UV map, made if need be, and the metres from its 0 to its 1. `unit` is the scene's, in metres."""
    mesh, matrix = wearer.data, wearer.matrix_world.to_3x3() * unit
    # A wall is projected squarely, whichever way it faces.
    matrix = Matrix.Rotation(-matrix.to_euler().z, 3, "Z") @ matrix
    own = next((layer for layer in mesh.uv_layers if layer.active_render and layer.name != BOX_MAP), None)
    if own and (covered := _metres_covered(mesh, own, matrix, wearer.active_material_index)):
        return own.name, covered
    if not (box := mesh.uv_layers.get(BOX_MAP) or mesh.uv_layers.new(name=BOX_MAP, do_init=False)):
        return None
    _project_box(mesh, box, matrix)
    return BOX_MAP, (1.0, 1.0)


def _metres_covered(mesh: Any, layer: Any, matrix: Any, slot: int) -> tuple[float, float] | None:
    """Measured on triangles drawn evenly by area from those that are to wear the material."""
    triangles = mesh.loop_triangles
    areas, slots = [0.0] * len(triangles), [0] * len(triangles)
    triangles.foreach_get("area", areas)
    triangles.foreach_get("material_index", slots)
    if slot in slots:
        areas = [area if each == slot else 0 for area, each in zip(areas, slots, strict=True)]
    if not any(areas):
        return None
    totals, measures, slanted = list(accumulate(areas)), [], 0
    for step in range(_SAMPLES):
        triangle = triangles[bisect(totals, totals[-1] * (step + 0.5) / _SAMPLES)]
        origin, first, second = (matrix @ mesh.vertices[index].co for index in triangle.vertices)
        start, one, two = (layer.uv[index].vector for index in triangle.loops)
        first, second, one, two = first - origin, second - origin, one - start, two - start
        slanted += max(map(abs, first.cross(second).normalized())) < 0.99
        along_u, along_v = first * two.y - second * one.y, second * one.x - first * two.x
        if abs(area := one.cross(two)) > 1e-14 and along_u.length and along_v.length:
            sine = math.sin(along_u.angle(along_v))
            measures.append((along_u.length / abs(area), along_v.length / abs(area), sine))
        else:
            measures.append((0, 0, 0))
    widths, heights, sines = (sorted(values) for values in zip(*measures, strict=True))
    low, middle, high = _SAMPLES // 10, _SAMPLES // 2, _SAMPLES * 9 // 10
    most = _MOST_STRETCH if slanted > low else _MOST_STRETCH_ON_A_BOX
    if sines[low] < _LEAST_SQUARENESS or any(each[high] >= most * each[low] for each in (widths, heights)):
        return None
    return widths[middle], heights[middle]


def _project_box(mesh: Any, layer: Any, matrix: Any) -> None:
    points, turn = [matrix @ vertex.co for vertex in mesh.vertices], matrix.inverted_safe().transposed()
    flat: list[float] = []
    for polygon in mesh.polygons:
        normal = turn @ polygon.normal
        facing = [*normal, *-normal]
        side = facing.index(max(facing))
        for index in polygon.vertices:
            flat += points[index] @ _RIGHT[side], points[index] @ _UP[side]
    layer.uv.foreach_set("vector", flat)
    mesh.update()
