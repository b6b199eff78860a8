import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from photos import pictures
from photos.pictures import error, picture
from PIL import Image

from matseek.errors import MatseekError
from matseek.photos.query import MIN_AREA, read_region

# An L, whose bounds are rows 8 to 40 and columns 16 to 72.
SHAPE = np.zeros((64, 96), bool)
SHAPE[8:40, 16:32] = SHAPE[32:40, 16:72] = True
GREY = SHAPE * np.uint8(255)
BOUNDS = np.s_[8:40, 16:72]


def paletted():
    image = Image.fromarray(SHAPE.astype(np.uint8))
    image.putpalette([0, 0, 0, 128, 0, 0])
    return image


MASKS = {
    "1-bit": Image.fromarray(SHAPE),
    "grey": Image.fromarray(GREY),
    "0/1": Image.fromarray(SHAPE.astype(np.uint8)),
    "16-bit": Image.fromarray(SHAPE * np.uint16(65535)),
    "16-bit 0/1": Image.fromarray(SHAPE.astype(np.uint16)),
    "blue": Image.fromarray(np.dstack([0 * GREY, 0 * GREY, GREY])),
    "palette": paletted(),
    "cut-out": Image.fromarray(np.dstack([picture(), GREY])),
    "black on clear": Image.fromarray(np.dstack([0 * GREY, GREY])),
    "opaque RGBA": Image.fromarray(GREY).convert("RGBA"),
    "almost opaque RGBA": Image.fromarray(
        np.dstack([GREY, GREY, GREY, 255 - np.eye(64, 96, dtype=np.uint8)])
    ),
    "smaller": Image.fromarray(GREY[::4, ::4]),
    "larger": Image.fromarray(GREY.repeat(3, 0).repeat(3, 1)),
}


def assert_is_shape(region):
    assert np.array_equal(region.pixels, picture()[BOUNDS])
    assert np.array_equal(region.mask, SHAPE[BOUNDS])


@pytest.mark.parametrize("kind", MASKS)
def test_mask_files_and_images(tmp_path, kind):
    MASKS[kind].save(tmp_path / "mask.png")
    assert_is_shape(read_region(picture(), mask=tmp_path / "mask.png"))
    assert_is_shape(read_region(picture(), mask=MASKS[kind]))


@pytest.mark.parametrize(
    "mask", [SHAPE, GREY, SHAPE * 1, SHAPE * 0.9 + 0.05, SHAPE * 255.0, SHAPE[..., None]]
)
def test_mask_arrays(mask):
    assert_is_shape(read_region(picture(), mask=mask))


def test_jpeg_mask_with_its_own_orientation(tmp_path):
    Image.fromarray(pictures.stored(GREY, 6)).save(tmp_path / "mask.jpg", exif=pictures.exif(6), quality=60)
    assert_is_shape(read_region(picture(), mask=tmp_path / "mask.jpg"))


def test_alpha_is_the_mask(tmp_path):
    Image.fromarray(pictures.stored(np.dstack([picture(), GREY]), 8)).save(
        tmp_path / "cut.png", exif=pictures.exif(8)
    )
    assert_is_shape(read_region(tmp_path / "cut.png"))
    assert_is_shape(read_region(tmp_path / "cut.png", mask=np.ones((64, 96), bool)))
    assert np.array_equal(
        read_region(tmp_path / "cut.png", box=(20, 0, 96, 30)).pixels, picture()[8:30, 20:32]
    )
    with pytest.raises(MatseekError, match="transparent"):
        read_region(tmp_path / "cut.png", box=(40, 10, 60, 20))


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.integers(1, 8), st.integers(0, 95), st.integers(0, 63), st.integers(1, 96), st.integers(1, 64))
def test_a_box_is_half_open_in_the_upright_photo(orientation, left, top, width, height):
    image = Image.fromarray(pictures.stored(picture(), orientation))
    image.info["exif"] = pictures.exif(orientation).tobytes()
    right, bottom = min(left + width, 96), min(top + height, 64)
    region = read_region(image, box=(left, top, right, bottom))
    assert np.array_equal(region.pixels, picture()[top:bottom, left:right])
    assert region.mask.all()


@pytest.mark.parametrize(("suffix", "orientation"), [("jpg", 1), ("jpg", 6), ("jpg", 7), ("bmp", 1)])
def test_a_large_region_is_reduced_and_stays_in_place(tmp_path, suffix, orientation):
    large, path = picture(3001, 2203), tmp_path / f"large.{suffix}"
    Image.fromarray(pictures.stored(large, orientation)).save(
        path, exif=pictures.exif(orientation), quality=95
    )
    region = read_region(path, box=(501, 203, 2903, 2101))
    assert MIN_AREA <= region.mask.size < 4 * MIN_AREA
    expected = Image.fromarray(large[203:2101, 501:2903]).resize(region.mask.shape[::-1])
    assert error(region.pixels, np.asarray(expected)) < 1.5
    assert error(read_region(path, box=(2801, 3, 2999, 101)).pixels, large[3:101, 2801:2999]) < 1.5


def test_a_hairline_mask_survives_reduction():
    region = read_region(picture(2000, 2000), mask=np.eye(2000, dtype=bool))
    assert np.array_equal(region.mask, np.eye(500, dtype=bool))


def test_the_callers_image_is_left_alone(tmp_path):
    Image.fromarray(picture(2000, 1500)).save(tmp_path / "large.jpg", exif=pictures.exif(6))
    with Image.open(tmp_path / "large.jpg") as image:
        read_region(image)
        assert image.size == (2000, 1500)
        assert image.getexif()[274] == 6


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
def test_a_hundred_megapixels_are_read_small(tmp_path):
    Image.new("L", (12_000, 8_400), 90).save(tmp_path / "huge.jpg")
    pixels = read_region(tmp_path / "huge.jpg").pixels
    assert pixels.shape == (525, 750, 3)
    assert (pixels == 90).all()
