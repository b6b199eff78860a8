"""A photo as upright 8-bit sRGB, whole or in part."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from PIL import ExifTags, Image

from matseek.photos import colour
from matseek.photos.opening import ImageSource, is_path, open_image
from matseek.photos.orientation import Box, read_orientation, stored_box, turn_upright, upright_size


def read_photo(source: ImageSource) -> np.ndarray:
    """All of a photo at full size: H x W x 3, upright, 8-bit sRGB. Alpha is left out."""
    with open_photo(source) as photo:
        return photo.pixels((0, 0, *photo.size))


@contextmanager
def open_photo(source: ImageSource) -> Iterator["Photo"]:
    with open_image(source, "photo") as image:
        yield Photo(image, from_file=is_path(source))


class Photo:
    """An open photo whose pixels can be read once. A caller's own image is never altered."""

    def __init__(self, image: Image.Image, *, from_file: bool) -> None:
        self._image = image
        self._from_file = from_file
        self._deep_space = colour.sixteen_bit_space(image) if from_file else None
        self._tiff_turn = image.getexif().get(ExifTags.Base.Orientation, 1) if image.format == "TIFF" else 1
        self._orientation = read_orientation(image)
        self.size = upright_size(image.size, self._orientation)

    def alpha(self) -> Image.Image | None:
        """Upright opacity; None if the photo is opaque all over."""
        alpha = opacity(self._image)
        return turn_upright(alpha, self._orientation) if alpha else None

    def pixels(self, box: Box, reduction: int = 1) -> np.ndarray:
        """The sRGB pixels in a box of the upright photo, made smaller by a power of two."""
        image, window = self._image, stored_box(box, self.size, self._orientation)
        if self._from_file and reduction > 1:
            width = image.width
            # JPEG decodes straight to a half, a quarter or an eighth.
            if drafted := image.draft(None, (width // reduction, image.height // reduction)):
                scale = round(width / drafted[1][2])
                left, top, right, bottom = window
                window = (-(-left // scale), -(-top // scale), right // scale, bottom // scale)  # inwards
                reduction //= scale
        if self._deep_space:
            image = turn_upright(colour.decode_sixteen_bits(image, self._deep_space), self._tiff_turn)
        image.load()
        to_srgb = colour.srgb_converter(image)
        part = colour.eight_bit_colours(image)
        if reduction > 1:
            part = part.reduce(reduction, window)
        elif window != (0, 0, *part.size):
            part = part.crop(window)
        part = turn_upright(to_srgb(part), self._orientation)
        return np.array(part)


def opacity(image: Image.Image) -> Image.Image | None:
    """An image's alpha channel or transparent colour, in mode L; None if it is opaque all over."""
    if not image.has_transparency_data:
        return None
    alpha = (image if image.mode in ("RGBA", "LA") else image.convert("RGBA")).getchannel("A")
    return None if alpha.getextrema()[0] == 255 else alpha
