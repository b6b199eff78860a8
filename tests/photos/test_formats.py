import struct
from pathlib import Path

import numpy as np
import OpenImageIO
import pytest
from photos import pictures
from photos.pictures import error, picture
from PIL import Image

from matseek import srgb
from matseek.photos.icc import apply_profile, profile_space
from matseek.photos.photo import read_photo
from matseek.photos.spaces import hlg_curve, pq_curve

LINEAR = pictures.gamma_tag(1)


def in_adobe_rgb(pixels):
    linear = srgb.from_bytes(pixels) @ pictures.TO_ADOBE.T
    return Image.fromarray(np.round(linear ** (1 / pictures.ADOBE_GAMMA) * 255).astype(np.uint8))


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "tiff", "avif"])
def test_every_orientation_reads_upright(tmp_path, suffix, orientation):
    path = tmp_path / f"photo.{suffix}"
    Image.fromarray(pictures.stored(picture(), orientation)).save(path, exif=pictures.exif(orientation))
    assert error(read_photo(path), picture()) < 3.5
    with Image.open(path) as image:
        assert error(read_photo(image), picture()) < 3.5


def test_heic_is_turned_once_and_brought_from_p3():
    # The file holds picture() in Display P3, stored on its side.
    assert error(read_photo(Path(__file__).with_name("p3_turned.heic")), picture()) < 1.5


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "tiff", "avif"])
def test_embedded_profile_is_applied(tmp_path, suffix):
    path = tmp_path / f"photo.{suffix}"
    icc = pictures.profile(pictures.gamma_tag(pictures.ADOBE_GAMMA))
    in_adobe_rgb(picture()).save(path, icc_profile=icc, **({} if suffix == "tiff" else {"quality": 100}))
    assert error(read_photo(path), picture()) < 2 < error(np.array(in_adobe_rgb(picture())), picture())


def test_camera_adobe_rgb_without_a_profile(tmp_path):
    exif = Image.Exif()
    exif[0x8769] = {0xA001: 0xFFFF, 0xA005: {1: "R03"}}
    in_adobe_rgb(picture()).save(tmp_path / "_DSC1.JPG", exif=exif, quality=100, subsampling=0)
    assert error(read_photo(tmp_path / "_DSC1.JPG"), picture()) < 1


def test_grey_profile_is_applied(tmp_path):
    ramp = np.arange(256, dtype=np.uint8)[None]
    icc = pictures.profile(pictures.gamma_tag(1.5), grey=True)
    Image.fromarray(ramp).save(tmp_path / "grey.png", icc_profile=icc)
    assert error(read_photo(tmp_path / "grey.png")[..., 1], srgb.to_bytes((ramp / 255) ** 1.5)) < 1


@pytest.mark.parametrize(
    "metadata",
    [
        {"icc_profile": b"damaged"},
        {"icc_profile": pictures.profile(LINEAR, grey=True)},
        {"exif": b"Exif\0\0no"},
    ],
)
@pytest.mark.parametrize("suffix", ["jpg", "png"])
def test_unusable_metadata_is_ignored(tmp_path, metadata, suffix):
    Image.fromarray(picture()).save(tmp_path / f"photo.{suffix}", quality=100, subsampling=0, **metadata)
    assert error(read_photo(tmp_path / f"photo.{suffix}"), picture()) < 1


@pytest.mark.parametrize(
    ("matrix", "chunk"),
    [
        (pictures.TO_ADOBE, pictures.profile_chunk(pictures.profile(LINEAR))),
        (pictures.TO_P3, (b"cICP", bytes([12, 8, 0, 1]))),
        (np.eye(3), (b"gAMA", struct.pack(">I", 100_000))),
    ],
    ids=["icc", "cicp", "gamma"],
)
def test_linear_sixteen_bits_keep_their_shadows(tmp_path, matrix, chunk):
    dark = picture(low=2, high=40)
    path = pictures.write_png(tmp_path / "dark.png", srgb.from_bytes(dark) @ matrix.T, [chunk])
    assert error(read_photo(path), dark) < 0.1


def test_linear_sixteen_bit_tiff_on_its_side(tmp_path):
    dark = picture(low=2, high=40)
    values = pictures.stored(srgb.from_bytes(dark) @ pictures.TO_ADOBE.T, 6).astype(np.float32)
    icc = np.frombuffer(pictures.profile(LINEAR), np.uint8)
    buffer = OpenImageIO.ImageBuf(values)
    buffer.specmod().attribute("ICCProfile", f"uint8[{len(icc)}]", icc)
    buffer.specmod().attribute("Orientation", 6)
    assert buffer.write(str(tmp_path / "dark.tif"), "uint16")
    assert error(read_photo(tmp_path / "dark.tif"), dark) < 0.1


def test_plain_sixteen_bits_are_scaled_not_clipped(tmp_path):
    colour = pictures.write_png(tmp_path / "colour.png", picture() / 255)
    grey = pictures.write_png(tmp_path / "grey.png", picture()[..., 0] / 255)
    assert error(read_photo(colour), picture()) == 0
    assert error(read_photo(grey), picture()[..., [0, 0, 0]]) == 0


@pytest.mark.parametrize(
    "curve",
    [
        b"curv" + struct.pack(">4xI4H", 4, 0, 9000, 30000, 65535),
        *(
            b"para" + struct.pack(f">4xH2x{len(numbers)}i", kind, *(round(n * 65536) for n in numbers))
            for kind, numbers in enumerate(
                [
                    (1.8,),
                    (2, 1.1, -0.1),
                    (2, 0.9, 0.05, 0.02),
                    (2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045),
                    (2, 0.9, 0.05, 0.3, 0.2, 0.02, 0.013),
                ]
            )
        ),
    ],
    ids=["table", *(f"parametric-{kind}" for kind in range(5))],
)
def test_our_reading_of_a_profile_agrees_with_littlecms(curve):
    icc = pictures.profile(curve)
    theirs = np.asarray(apply_profile(Image.fromarray(picture()), icc))
    assert error(profile_space(icc).to_srgb(picture()), theirs) < 0.5


def test_hdr_reference_white_becomes_white():
    assert pq_curve(np.array(0.58)) == pytest.approx(1, abs=0.01)
    assert hlg_curve(np.array(0.75)) == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize(("mode", "suffix"), [("P", "png"), ("P", "gif"), ("CMYK", "jpg"), ("CMYK", "tif")])
def test_other_modes(tmp_path, mode, suffix):
    image = Image.fromarray(picture())
    converted = image.quantize() if mode == "P" else image.convert(mode)
    converted.save(tmp_path / f"photo.{suffix}")
    assert error(read_photo(tmp_path / f"photo.{suffix}"), picture()) < 4


def test_untagged_press_inks_look_as_printed():
    inks = np.array([[(255, 0, 0, 0), (0, 0, 0, 255), (0, 0, 0, 0), (191, 173, 171, 230)]], np.uint8)
    swop = np.array([[(0, 174, 239), (35, 31, 32), (255, 255, 255), (0, 0, 0)]])
    assert error(read_photo(Image.frombytes("CMYK", (4, 1), inks.tobytes())), swop) < 6


@pytest.mark.parametrize(
    "array",
    [
        picture(),
        picture() / 255,
        picture().astype(np.uint16) * 257,
        picture().astype(int),
        picture()[::-1][::-1],
    ],
    ids=["bytes", "floats", "16-bit", "integers", "view"],
)
def test_arrays(array):
    assert error(read_photo(array), picture()) == 0
