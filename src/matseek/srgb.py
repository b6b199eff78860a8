"""The sRGB transfer curve and luminance."""

import numpy as np

LUMINANCE = np.array([0.2126, 0.7152, 0.0722], np.float32)


def to_linear(encoded: np.ndarray) -> np.ndarray:
    """Linear light from sRGB values in 0..1."""
    curved = ((np.maximum(encoded, 0.04045) + 0.055) / 1.055) ** 2.4
    return np.where(encoded <= 0.04045, encoded / 12.92, curved).astype(np.float32, copy=False)


def from_linear(linear: np.ndarray) -> np.ndarray:
    """sRGB values in 0..1 from linear light, which is clipped to that range."""
    linear = np.clip(linear, 0, 1)
    curved = 1.055 * linear ** (1 / 2.4) - 0.055
    return np.where(linear <= 0.0031308, linear * 12.92, curved).astype(np.float32, copy=False)


def to_bytes(linear: np.ndarray) -> np.ndarray:
    """8-bit sRGB from linear light."""
    return (from_linear(linear) * 255 + 0.5).astype(np.uint8)


_LINEAR_OF_BYTE = to_linear(np.arange(256) / 255)


def from_bytes(encoded: np.ndarray) -> np.ndarray:
    """Linear light from 8-bit sRGB."""
    return _LINEAR_OF_BYTE[encoded]


def linear_color(rgb: bytes) -> np.ndarray:
    """One colour in linear light, from its three bytes."""
    return from_bytes(np.frombuffer(rgb, np.uint8))
