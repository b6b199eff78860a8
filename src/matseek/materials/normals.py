"""Unit normals from a normal map, and which way its green channel points."""

import numpy as np

from matseek.materials.shrinking import resize
from matseek.materials.texture_set import NormalConvention

MEASURING_SIDE = 256
_CONVINCING = 4.0  # standard errors from no evidence
_SMALLEST_LEVEL = 16


def unit_normals(values: np.ndarray) -> np.ndarray | None:
    """None for what is no tangent-space normal map, such as a grey bump map under that name."""
    if values.shape[2] < 3:
        return None
    signed = values[..., :2].mean() < 0.2 and values[..., :2].min() < -0.01  # floats, stored as they are
    signed |= bool(np.abs(values[..., :2]).max() < 0.01 and values[..., 2].min() > 0.99)
    normals = values.copy() if signed else values * 2 - 1
    if values[..., 2].max() < 0.02:  # two channels only, as game engines store them
        normals[..., 2] = np.sqrt(np.maximum(1 - normals[..., 0] ** 2 - normals[..., 1] ** 2, 0))
    if np.abs(values[..., 2] - values[..., 0]).mean() < 0.02 or normals[..., 2].mean() < 0.1:
        return None
    length = np.sqrt(np.einsum("yxc,yxc->yx", normals, normals))
    normals[..., 2][length < 1e-3] = 1
    return normals / np.where(length < 1e-3, np.float32(1), length)[..., None]


def convention_by_curl(normals: np.ndarray) -> NormalConvention | None:
    """The slopes of a real surface have no curl: d(slope x)/dy = d(slope y)/dx. Flipping green breaks it."""
    scores = []
    while min(normals.shape[:2]) >= _SMALLEST_LEVEL:
        depth = np.maximum(normals[..., 2], 0.3)
        right, up = normals[..., 0] / depth, normals[..., 1] / depth
        right_upwards, up_rightwards = right[:-1] - right[1:], up[:, 1:] - up[:, :-1]
        scores.append(
            _agreement(right_upwards[:, 1:] + right_upwards[:, :-1], up_rightwards[1:] + up_rightwards[:-1])
        )
        even = normals[: len(normals) // 2 * 2, : normals.shape[1] // 2 * 2]
        normals = (even[::2, ::2] + even[1::2, ::2] + even[::2, 1::2] + even[1::2, 1::2]) / 4
    # Fine detail can alias when it is shrunk, so the levels vote, each by the strength of its evidence.
    return _verdict(sum(scores) / np.sqrt(max(1, len(scores))))


def convention_by_height(normals: np.ndarray, height: np.ndarray) -> NormalConvention | None:
    """Compare with a height map's slopes. Red shows whether white is high or low."""
    if min(normals.shape[:2]) < _SMALLEST_LEVEL:
        return None
    height = resize(height[..., None], (normals.shape[1], normals.shape[0]))[..., 0]
    downwards, rightwards = np.gradient(height)
    white_is_low = _agreement(normals[..., 0], rightwards) > _CONVINCING
    score = _agreement(normals[..., 1], downwards)
    return _verdict(-score if white_is_low else score)


def _agreement(first: np.ndarray, second: np.ndarray) -> float:
    """By how many standard errors two fields vary together."""
    products = (first - first.mean()) * (second - second.mean())
    return float(products.sum() / np.sqrt(np.square(products).sum() + 1e-12))


def _verdict(score: float) -> NormalConvention | None:
    if abs(score) < _CONVINCING:
        return None
    return "opengl" if score > 0 else "directx"
