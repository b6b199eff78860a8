"""From a decoded colour map to linear sRGB."""

import numpy as np
from PIL import Image

from matseek import srgb
from matseek.materials.decoding import Decoded
from matseek.materials.texture_set import ColorSpace

# From ACES AP1 at D60 to sRGB's primaries at D65, by Bradford's adaptation.
_FROM_ACESCG = np.array(
    [[1.70505, -0.62179, -0.08326], [-0.13026, 1.14080, -0.01055], [-0.02400, -0.12897, 1.15297]]
)


def linear_color(decoded: Decoded, color_space: ColorSpace | None, notes: list[str]) -> np.ndarray:
    values = decoded.values.clip(0, 1)
    linear = _by_profile(values, decoded.profile, notes) if decoded.profile else None
    if linear is None:
        linear = srgb.to_linear(values)
    linear = np.broadcast_to(linear, (*values.shape[:2], 3))
    if color_space == "acescg":
        linear = linear @ _FROM_ACESCG.T
    return linear.clip(0, 1).astype(np.float32, copy=False)


def _by_profile(values: np.ndarray, profile: bytes, notes: list[str]) -> np.ndarray | None:
    from matseek.photos.icc import apply_profile, profile_space

    if space := profile_space(profile):
        rgb = np.broadcast_to(values, (*values.shape[:2], 3))
        return (
            np.stack([curve(rgb[..., index]) for index, curve in enumerate(space.curves)], 2) @ space.matrix.T
        )
    eight_bits = (values * 255 + 0.5).astype(np.uint8)
    image = apply_profile(
        Image.fromarray(eight_bits if values.shape[2] == 3 else eight_bits[..., 0]), profile
    )
    if image is None:
        notes.append("an ICC profile could not be applied, so the colours were taken as sRGB")
        return None
    return srgb.from_bytes(np.asarray(image))
