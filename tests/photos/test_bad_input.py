import io
import warnings
from pathlib import Path

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from photos import pictures
from photos.pictures import picture
from PIL import Image

from matseek.errors import MatseekError
from matseek.photos.photo import open_photo
from matseek.photos.query import read_region


def encoded(kind):
    if kind == "HEIF":
        return Path(__file__).with_name("p3_turned.heic").read_bytes()
    content = io.BytesIO()
    icc = pictures.profile(pictures.gamma_tag(2))
    Image.fromarray(picture()).save(content, kind, exif=pictures.exif(6), icc_profile=icc)
    return content.getvalue()


FILES = {kind: encoded(kind) for kind in ("JPEG", "PNG", "WEBP", "TIFF", "AVIF", "HEIF")}


@pytest.mark.parametrize("kind", FILES)
def test_a_truncated_photo_is_refused(tmp_path, kind):
    (tmp_path / "cut").write_bytes(FILES[kind][: len(FILES[kind]) * 4 // 5])
    with pytest.raises(MatseekError, match=r"Cannot read the photo .*cut"):
        read_region(tmp_path / "cut")


@pytest.mark.filterwarnings("error")  # as strict programs have it; otherwise there are fewer ways to fail
@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.sampled_from(sorted(FILES)), st.dictionaries(st.integers(0, 700), st.integers(0, 255), min_size=1))
@example(kind="JPEG", changes={44: 1})  # an orientation tag without a value
def test_a_damaged_photo_gives_pixels_or_a_message(tmp_path_factory, kind, changes):
    content = bytearray(FILES[kind])
    for place, value in changes.items():
        content[place % len(content)] = value
    path = tmp_path_factory.getbasetemp() / "damaged"
    path.write_bytes(content)
    try:
        assert read_region(path).pixels.shape[2] == 3
    except MatseekError as error:
        assert "damaged" in str(error)


def test_files_that_are_no_pictures(tmp_path):
    (tmp_path / "empty.jpg").touch()
    (tmp_path / "page.jpg").write_text("<html>Not found</html>")
    (tmp_path / "script.jpg").write_text("%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 9 9\n")
    for name, cause in (("empty", "empty"), ("page", "a web page"), ("script", "damaged or not a JPEG")):
        with pytest.raises(MatseekError, match=f"{name}.jpg: it is {cause}"):
            read_region(tmp_path / f"{name}.jpg")
    for source in (FILES["PNG"], io.BytesIO(FILES["PNG"]), [tmp_path / "page.jpg"], None):
        with pytest.raises(MatseekError, match="the photo: give a path, a Pillow image or an array"):
            read_region(source)
    with pytest.raises(MatseekError, match="it is a folder"):
        read_region(tmp_path)
    with pytest.raises(MatseekError, match=r"the mask .*absent\.png: No such file"):
        read_region(picture(), mask=tmp_path / "absent.png")


def test_the_programs_warning_filters_are_left_alone():
    before = list(warnings.filters)
    with open_photo(picture()):  # other threads run meanwhile
        assert warnings.filters == before


def test_a_raw_files_thumbnail_is_not_taken_for_the_photo(tmp_path):
    Image.fromarray(picture()).save(tmp_path / "photo.dng", "TIFF", tiffinfo={254: 1})
    with pytest.raises(MatseekError, match="raw file"):
        read_region(tmp_path / "photo.dng")


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("size", [(13_000, 13_000), (100_000, 100_000)])
def test_too_many_pixels_are_refused_from_the_header(tmp_path, size):
    path = pictures.write_png(tmp_path / "huge.png", np.zeros((1, 1)), size=size)
    with pytest.raises(MatseekError, match="the limit is 160 megapixels"):
        read_region(path)


@pytest.mark.parametrize(
    ("array", "cause"),
    [
        (np.zeros((3, 64, 96), np.uint8), "not of shape"),
        (np.zeros((0, 5, 3), np.uint8), "no pixels"),
        (picture().astype(float), r"must lie in 0\.\.1,"),
        (np.full((4, 4), np.nan), "must lie in"),
        (np.full((4, 4), 300), r"must lie in 0\.\.255"),
        (np.full((4, 4), "a"), "not a picture"),
        (np.zeros((4, 4, 4), np.uint8), "transparent"),
    ],
)
def test_arrays_that_are_no_photos(array, cause):
    with pytest.raises(MatseekError, match=cause):
        read_region(array)


@pytest.mark.parametrize(
    ("selection", "cause"),
    [
        ({"mask": np.zeros((64, 96))}, "mask is empty"),
        ({"mask": Image.new("RGBA", (96, 64), (255, 255, 255, 0))}, "mask is empty"),
        ({"mask": np.ones((64, 64))}, "64 x 64 but the photo is 96 x 64: .* aspect ratio"),
        ({"mask": np.ones((96, 64))}, "upright"),
        ({"box": (100, 0, 120, 10)}, "outside the photo, which is 96 x 64"),
        ({"box": (-1, 0, 20, 10)}, "outside"),
        ({"box": (0, 0, 96, 65)}, "outside"),
        ({"box": (10, 10, 10, 20)}, "is empty"),
        ({"box": (30, 30, 10, 10)}, "is empty"),
        ({"box": (0.1, 0.1, 0.9, 1)}, "in pixels, not in fractions"),
        ({"box": (0, 0, 5)}, "four numbers"),
        ({"box": (0, 0, 5, float("nan"))}, "four numbers"),
        ({"box": (0, 0, 5, 5), "mask": np.ones((64, 96))}, "not both"),
    ],
)
def test_bad_selections(selection, cause):
    with pytest.raises(MatseekError, match=cause):
        read_region(picture(), **selection)
