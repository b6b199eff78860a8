"""From whatever a file holds to 8-bit sRGB."""

from collections.abc import Callable

import numpy as np
from PIL import Image

from matseek.photos import press
from matseek.photos.declared import declared_space
from matseek.photos.opening import to_eight_bits
from matseek.photos.spaces import ColourSpace

_WIDE_GREY_MODES = ("I;16", "I;16L", "I;16B", "I;16N", "I", "F")


def eight_bit_colours(image: Image.Image) -> Image.Image:
    """The image in mode L, RGB, CMYK or LAB, in its own colour space and without alpha."""
    if image.mode in _WIDE_GREY_MODES:
        return Image.fromarray(to_eight_bits(np.asarray(image)))
    if image.mode in ("L", "RGB", "CMYK", "LAB"):
        return image
    return image.convert("L" if image.mode in ("1", "LA", "La") else "RGB")


def srgb_converter(image: Image.Image) -> Callable[[Image.Image], Image.Image]:
    """What takes the image's `eight_bit_colours`, or any part of them, to sRGB."""
    profile = image.info.get("icc_profile")
    space = declared_space(image)
    for_press = image.mode == "CMYK" and press.is_press_separation(image)

    def convert(part: Image.Image) -> Image.Image:
        if profile:
            from matseek.photos.icc import apply_profile

            if (managed := apply_profile(part, profile)) is not None:
                return managed
        if for_press:
            return press.printed(part)
        rgb = part if part.mode == "RGB" else part.convert("RGB")
        return Image.fromarray(space.to_srgb(np.asarray(rgb))) if space else rgb

    return convert


def sixteen_bit_space(image: Image.Image) -> ColourSpace | None:
    """The space of a 16-bit file, not yet decoded, whose shadows would band if cut to 8 bits first."""
    tiles = getattr(image, "tile", None)
    if image.format not in ("PNG", "TIFF") or not tiles or ";16" not in str(tiles[0].args):
        return None
    if image.mode in ("CMYK", "LAB"):
        return None
    from matseek.photos.icc import profile_space

    profile = image.info.get("icc_profile")
    space = profile_space(profile) if profile else declared_space(image)
    # Under a curve like sRGB's, the upper 8 bits are as good as the result's own.
    return space if space and space.curves[0](np.array([0.1]))[0] > 0.02 else None


def decode_sixteen_bits(image: Image.Image, space: ColourSpace) -> Image.Image:
    """The file behind an image in sRGB, turned as Pillow would, which itself keeps only 8 bits of RGB."""
    import OpenImageIO

    settings = OpenImageIO.ImageSpec()
    settings.attribute("oiio:UnassociatedAlpha", 1)
    file = OpenImageIO.ImageInput.open(image.filename, settings)  # type: ignore[attr-defined]
    if file is None:
        raise OSError(OpenImageIO.geterror())
    channels = 3 if file.spec().nchannels >= 3 else 1
    pixels = file.read_image(0, 0, 0, channels, "uint16")
    failure = file.geterror()
    file.close()
    if pixels is None:
        raise OSError(failure)
    pixels = space.to_srgb(np.broadcast_to(pixels, (*pixels.shape[:2], 3)))
    return Image.fromarray(pixels)
