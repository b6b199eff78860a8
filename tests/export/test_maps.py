import json
import shutil
import zipfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest
from cli.commands import run
from export.studio import HEIGHTS, HILLS, ODD_NAME, load
from library.textures import snapshot
from materials.texture_files import plain, save
from PIL import Image

from matseek import Library, MatseekError, srgb
from matseek.export import FORMATS
from matseek.export.maps import Maps, Recipe
from matseek.export.saving import save_files
from matseek.materials.reading import read_folder
from matseek.materials.scanning import scan

STEP = 0.51 / 255
DEEP_STEP = 1.1 / 65535


def assert_holds(path, expected, tolerance, bits=None):
    values, depth = load(path)
    assert np.abs(values - np.atleast_3d(expected)).max() <= tolerance
    assert bits in (None, depth)


@pytest.mark.parametrize("name", ["Hills", "Floats"])
def test_plain_maps_are_srgb_opengl_and_roughness_at_full_depth(studio, tmp_path, name):
    maps = studio.export(name, format="maps", out=tmp_path).maps
    assert_holds(maps["color"], srgb.from_linear(HILLS.color), 2 * DEEP_STEP, 16)
    assert_holds(maps["normal"], HILLS.normal / 2 + 0.5, DEEP_STEP, 16)
    assert_holds(maps["metalness"], HILLS.metalness, 0)
    step = 2 if name == "Floats" else 1
    assert_holds(maps["roughness"], HILLS.roughness[::step, ::step], STEP)


def test_unreal_gets_a_directx_normal_and_orm(studio, tmp_path):
    maps = studio.export("Hills", format="unreal", out=tmp_path).maps
    assert maps["normal"].read_bytes() == studio.info("Hills").maps["normal"].read_bytes()
    assert_holds(maps["roughness"], np.dstack([HILLS.occlusion, HILLS.roughness, HILLS.metalness]), STEP)
    maps = studio.export("Floats", format="unreal", out=tmp_path).maps
    assert_holds(maps["normal"], HILLS.normal * (0.5, -0.5, 0.5) + 0.5, DEEP_STEP, 16)
    packed, bits = load(tmp_path / "T_Floats_ORM.png")
    assert bits == 16 and packed[0, 0] == pytest.approx([1, 0.8, 0], abs=1e-4)
    assert packed[-1, -1] == pytest.approx([1, 0.35, 1], abs=1e-4)


def test_unity_gets_smoothness_in_an_alpha_that_scales_nothing(studio, tmp_path):
    for name in ("Floats", "Bare", "Packed"):
        studio.export(name, format="unity", out=tmp_path)
    assert load(tmp_path / "Floats_MaskMap.png")[0][-1, 0] == pytest.approx([1, 1, 0, 0.2], abs=1e-4)
    assert_holds(tmp_path / "Bare_MaskMap.png", plain(0, 1, 0, 0.4, side=4), STEP)
    assert Image.open(tmp_path / "Packed_MaskMap.png").getpixel((9, 9)) == pytest.approx(
        (0, 250, 0, 165), abs=2
    )


def test_height_and_cut_outs_survive(studio, tmp_path):
    maps = studio.export(ODD_NAME, format="maps", out=tmp_path).maps
    assert_holds(maps["height"], HEIGHTS, DEEP_STEP, 16)
    assert_holds(maps["opacity"], np.arange(64)[:, None] >= 20, 0)
    assert_holds(maps["color"], plain(0.2, 0.6, 0.1, side=64), STEP)
    assert load(maps["emission"])[0].shape[2] == 3


@pytest.mark.parametrize("format", ["maps", "unreal", "unity", "mtlx"])
def test_an_export_reads_back_as_the_same_material(studio, tmp_path, format):
    studio.export("Hills", format=format, out=tmp_path)
    again = read_folder(tmp_path)
    for role in ("color", "normal", "roughness", "metalness"):
        assert np.abs(getattr(again, role) - getattr(HILLS, role)).max() < 0.005
    assert scan(tmp_path).sets[0].physical_size == (2, 2)


def test_the_largest_files_are_handed_on_untouched_or_shrunk_on_request(studio, tmp_path):
    info = studio.info("Packed")
    assert info.maps["color"].name == "Packed_diff_1k.jpg"
    written = studio.export("Packed", format="gltf", out=tmp_path / "full")
    originals = {path.read_bytes() for path in (info.root / "Packed_2k").iterdir()}
    assert {path.read_bytes() for path in written.files if path.suffix == ".jpg"} == originals
    small = studio.export("Packed", format="maps", out=tmp_path / "small", resolution="1k").maps
    assert {Image.open(path).size for path in small.values()} == {(1024, 1024)}
    assert Image.open(small["normal"]).getpixel((0, 0)) == pytest.approx((128, 150, 253), abs=2)


def converted(folder, role):
    (texture_set,) = scan(folder).sets
    picture = Maps(folder, texture_set, None).picture(Recipe((role,)))
    (folder / f".made.{picture.suffix}").write_bytes(picture.data)
    return load(folder / f".made.{picture.suffix}")[0]


def test_files_that_do_not_mean_what_they_hold_are_converted(tmp_path):
    save(tmp_path / "a/gold_diffuse.png", plain(0, 0, 0))
    save(tmp_path / "a/gold_specular.png", plain(1, 0.8, 0.4))
    save(tmp_path / "a/gold_gloss.png", plain(0.8))
    save(tmp_path / "a/gold_normal_gl.png", plain(0.8, 0.5, 0))
    assert converted(tmp_path / "a", "color")[0, 0] == pytest.approx([1, 0.8, 0.4], abs=0.01)
    assert converted(tmp_path / "a", "metalness").min() == 1
    assert converted(tmp_path / "a", "normal")[0, 0] == pytest.approx([0.8, 0.5, 0.9], abs=0.01)

    save(tmp_path / "b/ash_color_linear.png", plain(0.2, 0.2, 0.2))
    assert converted(tmp_path / "b", "color")[0, 0] == pytest.approx([0.485] * 3, abs=0.01)

    (tmp_path / "c").mkdir()
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.new("RGB", (32, 16)).save(tmp_path / "c/color.jpg", exif=exif)
    assert converted(tmp_path / "c", "color").shape == (32, 16, 3)


def test_sets_in_archives_overrides_and_lost_files(studio, tmp_path):
    root = tmp_path / "textures"
    shutil.copytree(studio.info("Packed").root / "Packed_2k", root / "Packed_2k")
    with zipfile.ZipFile(root / "Packed_1k.zip", "w") as archive:
        for path in studio.info("Packed").folder.iterdir():
            archive.write(path, path.name)
    library = Library(tmp_path / "library")
    library.add(root)
    library.set_normal_convention("Packed", "directx")
    normal = library.export("Packed", format="maps", out=tmp_path / "a").maps["normal"]
    assert Image.open(normal).getpixel((0, 0))[1] == pytest.approx(105, abs=2)

    (root / "Packed_2k/Packed_arm_2k.jpg").write_bytes(b"\xff\xd8\xff" * 50)
    with pytest.raises(MatseekError, match=r"Cannot read .*Packed_arm_2k"):
        library.export("Packed", format="maps", out=tmp_path / "b")
    shutil.rmtree(root / "Packed_2k")
    with pytest.raises(MatseekError, match="Is the drive connected"):
        library.export("Packed", format="maps", out=tmp_path / "b")
    assert not (tmp_path / "b").exists()
    library.add()
    assert Image.open(library.export("Packed", format="maps", out=tmp_path / "b").maps["color"]).width == 1024


def test_formats_share_a_folder_but_nothing_is_overwritten_unasked(studio, tmp_path):
    textures = snapshot(studio.info("Hills").root)
    for format in FORMATS * 2:
        studio.export(ODD_NAME, format=format, out=tmp_path)
    assert [path.read_text() for path in tmp_path.glob("*LICENSE.txt")] == ["Free for all"]
    (edited,) = tmp_path.glob("*.usda")
    edited.write_text("mine")
    next(tmp_path.glob("*_Height.png")).unlink()
    before = snapshot(tmp_path)
    command = ("export", ODD_NAME, "--format", "usd", "--out", tmp_path, "--library", studio.folder)
    outcome = run(*command)
    assert outcome.status == 1 and edited.name in outcome.err and snapshot(tmp_path) == before
    assert run(*command, "--overwrite").status == 0 and edited.read_text().startswith("#usda")
    assert snapshot(studio.info("Hills").root) == textures


def test_the_command_reports_tiling_and_an_unknown_size(studio, tmp_path):
    common = ("--format", "unity", "--out", tmp_path, "--library", studio.folder, "--json")
    outcome = run("export", "hills", "--surface", "4x3", *common)
    assert (outcome.records[0]["tiling"], outcome.err) == ([2, 1.5], "")
    assert json.loads((tmp_path / "Hills.json").read_text())["license"] == "CC-BY-4.0"
    outcome = run("export", "Bare", *common)
    assert (outcome.records[0]["size"], outcome.records[0]["credit"]) == ([1, 0.5], {})
    assert "not known" in outcome.err


@pytest.mark.parametrize("typed", ["4x2.5", "4 X 2.5 m", "4m \u00d7 2.5m", (4, 2.5)])
def test_options_as_people_type_them(studio, tmp_path, typed):
    assert studio.export("HILLS", format=".GLB", out=tmp_path, surface=typed).tiling == (2, 1.25)


def test_tints_share_a_folder_as_materials_of_their_own(studio, tmp_path):
    for format in FORMATS:
        for tint in (None, "#C08040", "teal"):
            studio.export("Hills", format=format, out=tmp_path / format, tint=tint)
    names = ["Hills", "Hills_008080", "Hills_c08040"]
    documents = [json.loads((tmp_path / "gltf" / f"{name}.gltf").read_bytes()) for name in names]
    assert [document["materials"][0]["name"] for document in documents] == names
    found = scan(tmp_path / "maps").sets
    assert sorted((each.name, each.physical_size) for each in found) == [(name, (2, 2)) for name in names]


def test_runs_at_once_may_write_the_same_files(tmp_path):
    files = {f"{number}.png": bytes(number) for number in range(40)}
    with ThreadPoolExecutor(4) as threads:
        for folder in (tmp_path / str(number) for number in range(10)):
            [*threads.map(partial(save_files, files=files, overwrite=False), [folder] * 4)]
            assert {path.name: path.read_bytes() for path in folder.iterdir()} == files


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"name": "Valleys"}, "Valleys"),
        ({"format": "fbx"}, "fbx"),
        ({"surface": "4m by 2"}, "4m by 2"),
        ({"size": 0}, "size"),
        ({"size": "nan"}, "size"),
        ({"tint": "reddish"}, "reddish"),
        ({"resolution": "huge"}, "huge"),
        ({"out": ""}, "empty name"),
        ({"out": "index.sqlite"}, "is a file"),
        ({"out": "index.sqlite/inside"}, "Cannot write"),
        ({"out": "../textures/Hills"}, "own files"),
        ({"name": "Packed", "out": "../textures/Packed_2k"}, "own files"),
    ],
)
def test_mistakes(studio, service, monkeypatch, options, cause):
    monkeypatch.chdir(studio.folder)
    with pytest.raises(MatseekError, match=cause):
        studio.export(**{"name": "Hills", "format": "glb", "out": "out"} | options)
    assert not (studio.folder / "out").exists() and not service.requests
