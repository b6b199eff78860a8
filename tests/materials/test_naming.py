"""File names in, sets and roles out."""

import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from materials.texture_files import touch

from matseek.materials.scanning import scan
from matseek.materials.texture_set import TextureSet

_SECTIONS = Path(__file__).with_name("layouts.txt").read_text("utf-8").split("\n[")[1:]
LAYOUTS = dict(section.split("]\n") for section in _SECTIONS)


def described(texture_set):
    maps = texture_set.maps.items()
    return texture_set.name, sorted(
        (role + (f":{s.channel}" if s.channel else "") + "~" * s.inverted, s.path) for role, s in maps
    )


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layout(tmp_path, layout):
    expected = []
    for line in LAYOUTS[layout].strip().splitlines():
        name, *entries = line.split()
        touch(tmp_path, *(entry.rpartition("=")[2] for entry in entries))
        if name != "-":
            pairs = (entry.split("=") for entry in entries)
            expected.append(
                (name, sorted((role, path) for roles, path in pairs for role in roles.split(",")))
            )
    sets = scan(tmp_path).sets
    assert sorted(map(described, sets)) == sorted(expected)
    assert len({texture_set.key for texture_set in sets}) == len(sets)
    assert [TextureSet.from_json(texture_set.to_json()) for texture_set in sets] == sets


def test_names_with_spaces(tmp_path):
    touch(
        tmp_path,
        "Old Oak (2K) - Base Color.png",
        "Old Oak (2K) - Ambient Occlusion.png",
        "Old Oak Normal Map.png",
    )
    (texture_set,) = scan(tmp_path).sets
    assert (texture_set.name, set(texture_set.maps)) == ("Old Oak", {"color", "occlusion", "normal"})


@pytest.mark.parametrize(
    ("file", "convention"),
    [
        ("a_NormalDX.png", "directx"),
        ("a_nor_dx_1k.png", "directx"),
        ("a_Normal_DirectX.png", "directx"),
        ("a_Normal_2K_DX.png", "directx"),
        ("a-normal-ogl.png", "opengl"),
        ("a_normalgl.png", "opengl"),
        ("a_Normal.png", None),
    ],
)
def test_convention_in_the_name(tmp_path, file, convention):
    touch(tmp_path, "a_color.png", file)
    assert scan(tmp_path).sets[0].maps["normal"].convention == convention


def test_a_root_that_is_the_set_lends_its_name(tmp_path):
    touch(tmp_path, "oak/textures/color.jpg")
    assert [scan(tmp_path / end).sets[0].name for end in ("oak", "oak/textures")] == ["oak", "oak"]


def test_what_might_have_been_a_material_is_reported(tmp_path):
    touch(tmp_path, "a_normal.png", "b.sbsar", "c_color.png", "c_normal.png", "c_MT.png", "c_preview.png")
    touch(tmp_path, "c_color.psd")
    reasons = dict(scan(tmp_path).skipped)
    assert set(reasons) == {"a_normal.png", "b.sbsar", "c_MT.png"}
    assert "no colour map" in reasons["a_normal.png"]


def test_size_in_the_name(tmp_path):
    touch(
        tmp_path, "TexturesCom_Bark_0.3x0.6_1K_albedo.jpg", "Slab_60x120cm_color.jpg", "Tiles_4x4_color.jpg"
    )
    assert [each.physical_size for each in scan(tmp_path).sets] == [(0.6, 1.2), (0.3, 0.6), None]


WORDS = [
    "oak",
    "metal",
    "rough",
    "base",
    "color",
    "normal",
    "coat",
    "a",
    "d",
    "n",
    "02",
    "flat",
    "mask",
    "ao",
]
SCHEMES = [
    ("{}_diff_1k.jpg", "{}_rough_1k.jpg", "{}_nor_gl_1k.exr", "{}_disp_1k.png"),
    (
        "{}_2K-JPG_Color.jpg",
        "{}_2K-JPG_Roughness.jpg",
        "{}_2K-JPG_NormalGL.jpg",
        "{}_2K-JPG_Displacement.jpg",
    ),
    ("{}_BaseColor.png", "{}_Roughness.png", "{}_Normal.png", "{}_Height.png"),
    (
        "{}_COL_2K_METALNESS.jpg",
        "{}_ROUGHNESS_2K_METALNESS.jpg",
        "{}_NRM_2K_METALNESS.jpg",
        "{}_DISP_2K_METALNESS.jpg",
    ),
    ("T_{}_D.tga", "T_{}_R.tga", "T_{}_N.tga", "T_{}_H.tga"),
]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    st.sets(st.lists(st.sampled_from(WORDS), min_size=1, max_size=3).map("_".join), max_size=4),
    st.sampled_from(SCHEMES),
)
def test_whole_sets_stay_apart_whatever_they_are_called(names, scheme):
    with tempfile.TemporaryDirectory() as folder:
        touch(Path(folder), *(pattern.format(name) for name in names for pattern in scheme))
        found = {
            each.name: {role: s.path for role, s in each.maps.items()} for each in scan(Path(folder)).sets
        }
    roles = ("color", "roughness", "normal", "height")
    assert found == {name: {r: p.format(name) for r, p in zip(roles, scheme, strict=True)} for name in names}


PIECES = [
    *WORDS,
    "_",
    "_",
    "-",
    ".",
    " ",
    "/",
    "2K",
    "1001",
    "1024",
    "T_",
    "png",
    "(",
    "é",
    "VAR1",
    "METALNESS",
]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.lists(st.sampled_from(PIECES), min_size=1, max_size=6).map("".join), max_size=8))
def test_any_names_give_named_sets_with_distinct_keys(stems):
    with tempfile.TemporaryDirectory() as folder:
        paths = ["/".join(part.strip(". ") or "x" for part in stem.split("/")) + ".jpg" for stem in stems]
        touch(Path(folder), *paths)
        sets = scan(Path(folder)).sets
    assert len({each.key for each in sets}) == len(sets)
    assert all(each.name and each.maps["color"].path in paths for each in sets)
