"""The compiled metallic-roughness shader: split-sum GGX over a Lambertian base."""

import math

import numpy as np
from numba import njit

from matseek.rendering import geometry, texture
from matseek.rendering.compiling import kernel
from matseek.rendering.light import COLUMNS, ROUGHNESS_LEVELS, ROWS

Vector = tuple[float, float, float]

_DIELECTRIC_REFLECTANCE = 0.04
# A mip level is a box filter and sampling it blurs again, so take a finer one than the footprint says.
_SHARPENING = 0.5
_compiled = njit(fastmath=True, error_model="numpy", forceinline=True)


@kernel(fastmath=True)
def shade(
    points: np.ndarray,
    texels: np.ndarray,
    levels: np.ndarray,
    panoramas: np.ndarray,
    reflectance: np.ndarray,
    repeats: float,
    turn: float,
    offset: tuple[float, float],
    light_turn: float,
    flash: float,
) -> np.ndarray:
    """Linear radiance and opacity of each G-buffer point."""
    shaded = np.empty((len(points), 4), np.float32)
    surface = np.empty(texture.CHANNELS, np.float32)
    cos, sin = math.cos(turn), math.sin(turn)
    short_side = min(levels[0, 1], levels[0, 2])
    u_scale, v_scale = short_side / levels[0, 2], short_side / levels[0, 1]
    for index in range(len(points)):
        u, v = points[index, geometry.UV] * repeats, points[index, geometry.UV + 1] * repeats
        u, v = (u * cos + v * sin + offset[0]) * u_scale, (v * cos - u * sin + offset[1]) * v_scale
        texels_across = points[index, geometry.FOOTPRINT] * repeats * short_side
        _sample_texture(texels, levels, u - math.floor(u), v - math.floor(v), texels_across, surface)

        view = _row_vector(points, index, geometry.VIEW)
        along, across = surface[texture.NORMAL], surface[texture.NORMAL + 1]
        normal = _tilt(
            _row_vector(points, index, geometry.NORMAL),
            _row_vector(points, index, geometry.TANGENT),
            (along * cos - across * sin, along * sin + across * cos, surface[texture.NORMAL + 2]),
        )
        facing = min(max(_dot(normal, view), 0.0), 1.0)
        roughness = min(max(surface[texture.ROUGHNESS], 0.0), 1.0)
        metalness = surface[texture.METALNESS]

        mirrored = _combine(normal, 2 * facing, view, -1.0)
        # A rough lobe leans from the mirror direction towards the normal.
        lean = roughness**3
        level = min(roughness * (ROUGHNESS_LEVELS - 1), ROUGHNESS_LEVELS - 1.001)
        row, column = _panorama_position(_combine(mirrored, 1 - lean, normal, lean), light_turn)
        sharper = _sample_panorama(panoramas, int(level), row, column)
        softer = _sample_panorama(panoramas, int(level) + 1, row, column)
        glossy_light = _combine(sharper, 1 - (level - int(level)), softer, level - int(level))
        row, column = _panorama_position(normal, light_turn)
        diffuse_light = _sample_panorama(panoramas, ROUGHNESS_LEVELS, row, column)

        scale, bias = _look_up(reflectance, facing, roughness)
        coat = _lobe_albedo(_DIELECTRIC_REFLECTANCE, scale, bias)
        flash_here = flash * points[index, geometry.NEARNESS] * facing
        highlight = flash_here * _retroreflection(facing, roughness)
        openness = points[index, geometry.OPENNESS]
        for channel in range(3):
            color = surface[texture.COLOR + channel]
            glossy = metalness * _lobe_albedo(color, scale, bias) + (1 - metalness) * coat
            diffuse = (1 - metalness) * (1 - coat) * color
            ambient = glossy * glossy_light[channel] + diffuse * diffuse_light[channel]
            # What hides the sky is the same material, so some light comes back after further bounces.
            ambient *= openness / max(1 - (glossy + diffuse) * (1 - openness), 1e-6)
            head_on = metalness * color + (1 - metalness) * _DIELECTRIC_REFLECTANCE
            shaded[index, channel] = ambient + diffuse * flash_here + head_on * highlight
        shaded[index, 3] = surface[texture.OPACITY]
    return shaded


@_compiled
def _sample_texture(
    texels: np.ndarray, levels: np.ndarray, u: float, v: float, texels_across: float, out: np.ndarray
) -> None:
    detail = min(max(math.log2(max(texels_across, 1.0)) - _SHARPENING, 0.0), len(levels) - 1)
    finer = int(detail)
    for channel in range(texture.CHANNELS):
        out[channel] = 0
    for level in range(finer, finer + (2 if detail > finer else 1)):
        share = 1 - abs(detail - level)
        start, height, width = levels[level, 0], levels[level, 1], levels[level, 2]
        top, bottom, down = _wrapped_neighbours((1 - v) * height, height)
        left, right, across = _wrapped_neighbours(u * width, width)
        top, bottom = start + top * width, start + bottom * width
        upper, lower = share * (1 - down), share * down
        for channel in range(texture.CHANNELS):
            near = upper * texels[top + left, channel] + lower * texels[bottom + left, channel]
            far = upper * texels[top + right, channel] + lower * texels[bottom + right, channel]
            out[channel] += near + (far - near) * across


@_compiled
def _wrapped_neighbours(position: float, count: int) -> tuple[int, int, float]:
    """The two cells whose centres lie around a position in 0..count, and the second one's weight."""
    after = min(max(int(position + 0.5), 0), count)
    return (after if after else count) - 1, after if after < count else 0, position + 0.5 - after


@_compiled
def _panorama_position(direction: Vector, turn: float) -> tuple[float, float]:
    x, y, z = direction
    around = 0.5 - (_angle(y, x) - turn) / (2 * math.pi)
    return _angle(math.sqrt(x * x + y * y), z) * ROWS / math.pi, (around - math.floor(around)) * COLUMNS


@_compiled
def _angle(y: float, x: float) -> float:
    """atan2 to 0.004 radians, a tenth of a panorama's texel, in a fraction of the time."""
    ratio = min(abs(x), abs(y)) / max(abs(x), abs(y), 1e-12)
    angle = ratio * (math.pi / 4 + 0.273 * (1 - ratio))
    angle = math.pi / 2 - angle if abs(y) > abs(x) else angle
    return math.copysign(math.pi - angle if x < 0 else angle, y)


@_compiled
def _sample_panorama(panoramas: np.ndarray, level: int, row: float, column: float) -> Vector:
    top, bottom, down = _wrapped_neighbours(min(max(row, 0.5), ROWS - 0.501), ROWS)
    left, right, across = _wrapped_neighbours(column, COLUMNS)
    upper = _combine(
        _texel(panoramas, level, top, left), 1 - across, _texel(panoramas, level, top, right), across
    )
    lower = _combine(
        _texel(panoramas, level, bottom, left), 1 - across, _texel(panoramas, level, bottom, right), across
    )
    return _combine(upper, 1 - down, lower, down)


@_compiled
def _look_up(table: np.ndarray, facing: float, roughness: float) -> tuple[float, float]:
    x, y = facing * (len(table) - 1.001), roughness * (len(table) - 1.001)
    scale = bias = 0.0
    for i in range(int(x), int(x) + 2):
        for j in range(int(y), int(y) + 2):
            weight = (1 - abs(x - i)) * (1 - abs(y - j))
            scale += weight * table[i, j, 0]
            bias += weight * table[i, j, 1]
    return scale, bias


@_compiled
def _lobe_albedo(head_on: float, scale: float, bias: float) -> float:
    """Single scattering, plus the light that leaves after more bounces between microfacets."""
    return (head_on * scale + bias) * (1 + head_on * (1 / (scale + bias) - 1))


@_compiled
def _retroreflection(facing: float, roughness: float) -> float:
    """Pi times the GGX lobe, less Fresnel, when the light sits at the eye."""
    alpha_squared = max(roughness, 0.12) ** 4
    spread = 1 + facing * facing * (alpha_squared - 1)
    shadowing = 4 * max(facing, 0.05) * math.sqrt(alpha_squared + (1 - alpha_squared) * facing * facing)
    return alpha_squared / (spread * spread * shadowing)


@_compiled
def _tilt(normal: Vector, tangent: Vector, local: Vector) -> Vector:
    bitangent = (
        normal[1] * tangent[2] - normal[2] * tangent[1],
        normal[2] * tangent[0] - normal[0] * tangent[2],
        normal[0] * tangent[1] - normal[1] * tangent[0],
    )
    tilted = _combine(_combine(tangent, local[0], bitangent, local[1]), 1.0, normal, max(local[2], 1e-3))
    shrink = 1 / math.sqrt(_dot(tilted, tilted))
    return tilted[0] * shrink, tilted[1] * shrink, tilted[2] * shrink


@_compiled
def _row_vector(rows: np.ndarray, row: int, first: int) -> Vector:
    return rows[row, first], rows[row, first + 1], rows[row, first + 2]


@_compiled
def _texel(panoramas: np.ndarray, level: int, row: int, column: int) -> Vector:
    return (
        panoramas[level, row, column, 0],
        panoramas[level, row, column, 1],
        panoramas[level, row, column, 2],
    )


@_compiled
def _dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@_compiled
def _combine(a: Vector, a_weight: float, b: Vector, b_weight: float) -> Vector:
    return (
        a[0] * a_weight + b[0] * b_weight,
        a[1] * a_weight + b[1] * b_weight,
        a[2] * a_weight + b[2] * b_weight,
    )
