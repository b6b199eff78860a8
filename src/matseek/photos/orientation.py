"""EXIF orientation: from the stored pixels to the upright picture and back."""

from PIL import ExifTags, Image

Box = tuple[int, int, int, int]  # left, top, right, bottom; half-open

_TRANSPOSES = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


def read_orientation(image: Image.Image) -> int:
    """The turn, 1 to 8, that is left to do once Pillow has decoded the image."""
    if image.format == "TIFF":  # Pillow turns these as it decodes
        return 1
    if image.format == "PNG":  # the tag may follow the pixels; their damage must not pass for the tag's
        image.load()
    try:
        orientation = image.getexif().get(ExifTags.Base.Orientation)
    except (SyntaxError, IndexError):  # how Pillow reports damaged EXIF data
        return 1
    return orientation if orientation in _TRANSPOSES else 1


def turn_upright(image: Image.Image, orientation: int) -> Image.Image:
    return image.transpose(_TRANSPOSES[orientation]) if orientation in _TRANSPOSES else image


def upright_size(stored_size: tuple[int, int], orientation: int) -> tuple[int, int]:
    return stored_size[::-1] if orientation >= 5 else stored_size


def stored_box(box: Box, size: tuple[int, int], orientation: int) -> Box:
    """Where a box of the upright picture, which is of `size`, lies in the stored pixels."""
    left, top, right, bottom = box
    if orientation in (2, 3, 6, 7):
        left, right = size[0] - right, size[0] - left
    if orientation in (3, 4, 7, 8):
        top, bottom = size[1] - bottom, size[1] - top
    return (top, left, bottom, right) if orientation >= 5 else (left, top, right, bottom)
