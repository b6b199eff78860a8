"""Every format gives the same values, or a message."""

import struct
import subprocess
import sys
import zlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from materials.texture_files import hills, plain, read_only_set, save
from PIL import Image, ImageCms

from matseek import srgb
from matseek.errors import MatseekError
from matseek.materials.reading import read_folder
from matseek.materials.shrinking import shrink

FORMATS = [
    ("jpg", "uint8", {"compression": "jpeg:100", "jpeg:subsampling": "4:4:4"}),
    ("jpg", "uint8", {"compression": "jpeg:100", "jpeg:subsampling": "4:4:4", "jpeg:progressive": 1}),
    ("png", "uint8", {}),
    ("png", "uint16", {}),
    ("webp", "uint8", {"compression": "lossless"}),
    ("tga", "uint8", {}),
    ("bmp", "uint8", {}),
    ("tif", "uint8", {"planarconfig": "separate"}),
    ("tif", "uint16", {"tile": 64}),
    ("tif", "float", {}),
    ("exr", "half", {}),
    ("exr", "float", {"tile": 32}),
]
ORANGE = (200, 120, 40)


def encoded_color(folder, **options):
    return srgb.from_linear(read_folder(folder, **options).color)


@pytest.mark.parametrize(("suffix", "kind", "options"), FORMATS)
def test_formats_shrink_to_the_same_colours(tmp_path, suffix, kind, options):
    # Fine, hard contrast: averaging it in linear light for some formats would be off by a fifth.
    picture = np.stack([hills(256, seed)[0][:128] for seed in range(3)], 2)
    picture[::2] *= 0.1
    save(
        tmp_path / f"a_color.{suffix}", picture if "int" in kind else srgb.to_linear(picture), kind, **options
    )
    reading = read_only_set(tmp_path, max_side=64)
    expected = picture.reshape(32, 4, 64, 4, 3).mean((1, 3))
    np.testing.assert_allclose(srgb.from_linear(reading.material.color), expected, atol=0.012)
    assert reading.pixel_size == (256, 128)


@pytest.mark.parametrize("size", [(1001, 333), (700, 3), (1, 1), (2, 900)])
def test_odd_sizes_shrink_alike_in_jpeg_and_png(tmp_path, size):
    ramp = Image.linear_gradient("L").resize(size)
    for suffix in ("jpg", "png"):
        (tmp_path / suffix).mkdir()
        ramp.save(tmp_path / suffix / f"color.{suffix}", quality=100)
    jpeg, png = (encoded_color(tmp_path / suffix, max_side=50) for suffix in ("jpg", "png"))
    assert max(png.shape[:2]) == min(50, max(size))
    np.testing.assert_allclose(jpeg, png, atol=0.03)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.integers(1, 40), st.integers(1, 40), st.sampled_from([1, 2, 8]), st.integers(1, 20))
def test_the_height_of_strips_does_not_matter(width, height, block, rows):
    picture = np.random.default_rng(0).integers(0, 256, (height, width, 3), np.uint8)
    target = (max(1, width // block), max(1, height // block))
    strips = np.split(picture, range(rows, height, rows))
    whole = shrink([picture], (width, height), block, target)
    np.testing.assert_allclose(shrink(strips, (width, height), block, target), whole, atol=1e-5)
    assert abs(whole.mean() - picture.mean() / 255) < 0.1


@pytest.mark.parametrize(("suffix", "kind"), [("png", "uint16"), ("tif", "uint16"), ("exr", "float")])
@pytest.mark.parametrize("channels", [1, 3])
def test_a_deep_ramp_stays_a_ramp(tmp_path, suffix, kind, channels):
    ramp = np.tile(np.linspace(0, 1, 500)[:, None], (4, 1, channels))
    save(tmp_path / "a_color.png", plain(1, 1, 1))
    save(tmp_path / f"a_roughness.{suffix}", ramp, kind)
    np.testing.assert_allclose(read_folder(tmp_path).roughness, ramp[..., 0], atol=2e-5)


@pytest.mark.parametrize(
    ("mode", "suffix"),
    [
        ("P", "png"),
        ("P", "tif"),
        ("P", "tga"),
        ("RGBA", "tga"),
        ("RGBA", "tif"),
        ("CMYK", "jpg"),
        ("CMYK", "tif"),
    ],
)
def test_colour_modes(tmp_path, mode, suffix):
    image = Image.new("RGB", (16, 16), ORANGE).convert(mode, palette=Image.Palette.ADAPTIVE)
    image.save(tmp_path / f"a_color.{suffix}")
    np.testing.assert_allclose(encoded_color(tmp_path)[8, 8] * 255, ORANGE, atol=2)
    assert read_folder(tmp_path).opacity is None


@pytest.mark.parametrize(
    ("mode", "suffix"), [("L", "jpg"), ("L", "png"), ("LA", "png"), ("L", "tga"), ("1", "png"), ("1", "tif")]
)
def test_grey_modes(tmp_path, mode, suffix):
    level = 255 if mode == "1" else 100
    Image.new("L", (16, 16), level).convert(mode).save(tmp_path / f"a_color.{suffix}")
    np.testing.assert_allclose(encoded_color(tmp_path)[8, 8] * 255, [level] * 3, atol=1)


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "webp"])
def test_a_profile_is_applied_to_colour_but_not_to_data(tmp_path, suffix):
    # sRGB's profile with its red and blue primaries exchanged.
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    profile = profile.replace(b"rXYZ", b"????").replace(b"bXYZ", b"rXYZ").replace(b"????", b"bXYZ")
    for word in ("color", "orm"):
        Image.new("RGB", (16, 16), ORANGE).save(
            tmp_path / f"a_{word}.{suffix}", icc_profile=profile, quality=100
        )
    np.testing.assert_allclose(encoded_color(tmp_path)[8, 8] * 255, ORANGE[::-1], atol=3)
    np.testing.assert_allclose(read_folder(tmp_path).occlusion * 255, ORANGE[0], atol=3)


@pytest.mark.parametrize(
    ("name", "kind", "stored"),
    [
        ("a_BaseColor_linear.png", "uint16", (0.5, 0.2, 0.1)),
        ("a_BaseColor_lin_rec709.tif", "uint16", (0.5, 0.2, 0.1)),
        ("a_BaseColor_sRGB.exr", "half", (0.7354, 0.4845, 0.3492)),
        ("Poliigon_Oak_1234_BaseColor.exr", "half", (0.7354, 0.4845, 0.3492)),
        ("a_BaseColor_ACES - ACEScg.exr", "half", (0.3792, 0.2197, 0.1192)),
    ],
)
def test_colour_space_in_the_name(tmp_path, name, kind, stored):
    save(tmp_path / name, plain(*stored), kind)
    np.testing.assert_allclose(read_folder(tmp_path).color[0, 0], (0.5, 0.2, 0.1), atol=0.002)


def test_exif_orientation(tmp_path):
    exif = Image.Exif()
    exif[0x112] = 6
    upright = Image.linear_gradient("L").resize((16, 32))
    upright.transpose(Image.Transpose.ROTATE_90).save(tmp_path / "wall.jpg", exif=exif, quality=100)
    np.testing.assert_allclose(encoded_color(tmp_path)[..., 0] * 255, np.asarray(upright), atol=2)
    assert read_only_set(tmp_path).pixel_size == (16, 32)


@pytest.mark.parametrize(("suffix", "content"), [("jpg", "PNG"), ("png", "JPEG"), ("jpg", "WEBP")])
def test_a_wrong_suffix(tmp_path, suffix, content):
    Image.new("RGB", (16, 16), ORANGE).save(tmp_path / f"a_color.{suffix}", content)
    np.testing.assert_allclose(encoded_color(tmp_path)[8, 8] * 255, ORANGE, atol=3)


def test_infinite_and_undefined_floats(tmp_path):
    values = plain(0.5, 0.5, 0.5)
    values[0, :3, 0] = np.nan, np.inf, -np.inf
    for word in ("color", "roughness"):
        save(tmp_path / f"a_{word}.exr", values, "half")
    material = read_folder(tmp_path, max_side=4)
    assert np.isfinite(material.color).all() and np.isfinite(material.roughness).all()


@pytest.mark.parametrize(("suffix", "kind", "options"), FORMATS)
@pytest.mark.parametrize("kept", [0, 0.001, 0.5])
def test_a_file_cut_short_is_refused(tmp_path, capfd, suffix, kind, options, kept):
    path = tmp_path / f"a_color.{suffix}"
    save(path, np.random.default_rng(0).random((128, 128, 3)), kind, **options)
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(MatseekError, match="a_color"):
        read_folder(tmp_path, max_side=16)
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize(
    ("text", "cause"),
    [("version https://git-lfs.github.com/spec/v1", "Git LFS"), ("<html>" * 9, "not a JPEG")],
)
def test_what_is_no_image_says_so(tmp_path, text, cause):
    (tmp_path / "a_color.png").write_text(text)
    with pytest.raises(MatseekError, match=cause):
        read_folder(tmp_path)


def test_zeros_may_follow_a_jpeg_but_not_replace_its_end(tmp_path):
    path = tmp_path / "a_color.jpg"
    save(path, np.random.default_rng(0).random((128, 128, 3)))
    whole, color = path.read_bytes(), read_folder(tmp_path).color
    path.write_bytes(whole + bytes(50_000))
    np.testing.assert_array_equal(read_folder(tmp_path).color, color)
    path.write_bytes(whole[: len(whole) // 2] + bytes(50_000))
    with pytest.raises(MatseekError, match="cut short"):
        read_folder(tmp_path)


def test_pillows_limit_neither_binds_a_map_nor_lapses_for_other_threads(tmp_path, monkeypatch):
    path = tmp_path / "a_color.jpg"
    # A comment with a frame marker in it, as an EXIF thumbnail has, and padding before the next segment.
    Image.new("RGB", (96, 40), (200, 90, 30)).save(path, comment=b"\xff\xc0\0\x11\x08\0\x02\0\x02")
    path.write_bytes(path.read_bytes().replace(b"\xff\xdb", b"\0\xff\xff\xdb", 1))
    limits, check = set(), Image._decompression_bomb_check
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 1000)
    monkeypatch.setattr(
        Image, "_decompression_bomb_check", lambda size: (limits.add(Image.MAX_IMAGE_PIXELS), check(size))
    )
    color = read_folder(tmp_path, max_side=24).color
    assert color.shape == (10, 24, 3) and limits == {1000}
    np.testing.assert_allclose(srgb.to_bytes(color)[5, 5], (200, 90, 30), atol=2)


def test_lab_is_refused(tmp_path):
    Image.new("LAB", (16, 16)).save(tmp_path / "a_color.tif")
    with pytest.raises(MatseekError, match="Lab"):
        read_folder(tmp_path)


def write_grey_png(path, side, rows, depth=8, color_type=0, interlaced=False):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    packer = zlib.compressobj(1)
    data = b"".join(packer.compress(b"\0" + b"\x80" * side) for _ in range(rows)) + packer.flush()
    header = struct.pack(">IIBBBBB", side, side, depth, color_type, 0, 0, interlaced)
    path.write_bytes(
        b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", data) + chunk(b"IEND", b"")
    )


@pytest.mark.parametrize(
    "header", [{"side": 16385}, {"side": 16384, "depth": 16, "color_type": 6, "interlaced": True}]
)
def test_too_large_a_png_is_refused_from_its_header(tmp_path, header):
    write_grey_png(tmp_path / "a_color.png", rows=16384, **header)
    with pytest.raises(MatseekError, match="limit"):
        read_folder(tmp_path)


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak memory from /proc")
def test_16k_maps_are_read_by_many_threads_in_little_memory(tmp_path):
    write_grey_png(tmp_path / "a_color.png", 16384, 16384)
    Image.new("L", (16384, 16384), 64).save(tmp_path / "a_roughness.jpg")
    script = """
import pathlib, sys
from concurrent.futures import ThreadPoolExecutor
from matseek.materials.reading import read_folder
materials = list(ThreadPoolExecutor(4).map(read_folder, [pathlib.Path(sys.argv[1])] * 4))
peak = pathlib.Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]
print(materials[0].roughness.mean(), peak)
"""
    roughness, kilobytes = subprocess.check_output([sys.executable, "-c", script, tmp_path]).split()
    assert float(roughness) == pytest.approx(0.25, abs=0.01)
    assert int(kilobytes) < 250_000  # less than one whole map
