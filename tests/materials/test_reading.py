"""Packed channels, gloss, the specular workflow and either normal convention give one material."""

import threading

import numpy as np
import pytest
from materials.texture_files import hills, normals_of, plain, read_only_set, save

from matseek import srgb
from matseek.errors import MatseekError
from matseek.materials import memory
from matseek.materials.reading import read_folder

FLIP_GREEN = np.array([1, -1, 1])


@pytest.fixture
def folder(tmp_path):
    save(tmp_path / "m_color.png", plain(0.5, 0.5, 0.5))
    return tmp_path


@pytest.mark.parametrize(
    "files",
    [
        {"m_orm.png": (0.9, 0.2, 0.6)},
        {"m_orm.tga": (0.9, 0.2, 0.6, 0.0)},
        {"m_MRAO.png": (0.6, 0.2, 0.9)},
        {"m_MaskMap.png": (0.6, 0.9, 0.0, 0.8)},
        {"m_MaskMap.tga": (0.6, 0.9, 0.0, 0.8)},
        {"m_MaskMap.tif": (0.6, 0.9, 0.0, 0.8)},
        {"m_MetallicSmoothness.png": (0.6, 0.8), "m_ao.png": (0.9,)},
        {"m_gloss.png": (0.8,), "m_metallic.png": (0.6, 0.6, 0.6), "m_ao.png": (0.9,)},
    ],
    ids=str,
)
def test_every_packing_gives_the_same_maps(folder, files):
    for name, channels in files.items():
        save(folder / name, plain(*channels))
    material = read_folder(folder, max_side=5)
    found = [material.occlusion.mean(), material.roughness.mean(), material.metalness.mean()]
    np.testing.assert_allclose(found, [0.9, 0.2, 0.6], atol=0.005)


def test_a_missing_alpha_channel_is_noted(folder):
    save(folder / "m_MaskMap.png", plain(1, 1, 1))
    reading = read_only_set(folder)
    assert reading.material.roughness is None
    assert "alpha" in reading.notes[0]


def test_only_the_roles_asked_for_are_decoded(folder):
    (folder / "m_height.png").write_text("broken")
    assert read_only_set(folder, roles=["roughness"]).material.height is None
    with pytest.raises(MatseekError, match="m_height"):
        read_only_set(folder)


def test_read_folder_wants_exactly_one_set(folder):
    save(folder / "n_color.png", plain(1, 1, 1))
    with pytest.raises(MatseekError, match="2 texture sets"):
        read_folder(folder)


def test_colour_under_transparent_pixels_does_not_bleed(tmp_path):
    leaves = plain(0, 1, 0, 1)
    leaves[:, :7] = 1, 0, 0, 0
    save(tmp_path / "leaves.png", leaves)
    material = read_folder(tmp_path, max_side=8)
    np.testing.assert_allclose(material.opacity[0], [0, 0, 0, 0.5, 1, 1, 1, 1], atol=0.01)
    np.testing.assert_allclose(material.color[0, 3], [0, 1, 0], atol=0.01)


def test_an_empty_alpha_channel_hides_nothing(tmp_path):
    save(tmp_path / "wall_color.png", plain(1, 0, 1, 0))
    material = read_folder(tmp_path)
    assert material.opacity is None
    np.testing.assert_allclose(material.color[0, 0], [1, 0, 1], atol=1e-4)


def test_heights_around_zero_are_scaled(folder):
    height, _ = hills()
    save(folder / "m_height.exr", height * 4 - 2, "float")
    np.testing.assert_allclose(read_folder(folder).height, height, atol=1e-5)


def test_the_specular_workflow_gives_back_colour_and_metalness(tmp_path):
    color = np.array([[(1.0, 0.77, 0.34), (0.3, 0.1, 0.05), (0.01, 0.01, 0.01), (0.5, 0.4, 0.3)]] * 2)
    metalness = np.array([[1, 0, 0, 0.5]] * 2)[..., None]
    save(tmp_path / "m_diffuse.png", srgb.from_linear(color * (1 - metalness)))
    save(tmp_path / "m_specular.png", srgb.from_linear(0.04 * (1 - metalness) + color * metalness))
    save(tmp_path / "m_gloss.png", plain(0.75))
    material = read_folder(tmp_path)
    np.testing.assert_allclose(material.color, color, atol=0.02)
    np.testing.assert_allclose(material.metalness, metalness[..., 0], atol=0.03)


@pytest.mark.parametrize("level", [0.5, 1.0])
def test_a_highlight_mask_makes_no_metal(folder, level):
    save(folder / "m_spec.png", plain(level))
    material = read_folder(folder)
    assert material.metalness is None
    np.testing.assert_allclose(srgb.from_linear(material.color), 0.5, atol=0.01)


@pytest.mark.parametrize("convention", ["opengl", "directx"])
@pytest.mark.parametrize("name", ["m_normal.png", "m_normal.jpg"])
@pytest.mark.parametrize("max_side", [8, 128])
def test_an_unnamed_convention_is_measured(folder, convention, name, max_side):
    _, normals = hills()
    save(folder / name, (normals * FLIP_GREEN if convention == "directx" else normals) / 2 + 0.5)
    reading = read_only_set(folder, max_side=max_side)
    assert (reading.normal_convention, reading.convention_origin) == (convention, "inferred")
    if max_side == 128:
        assert np.abs(reading.material.normal - normals).mean() < 0.02


@pytest.mark.parametrize("convention", ["opengl", "directx"])
def test_height_settles_what_curl_cannot(folder, convention):
    planks = np.tile(np.sin(np.arange(64) / 3)[:, None], (1, 64)) / 2 + 0.5
    normals = normals_of(planks * 4)
    save(folder / "m_normal.png", (normals * FLIP_GREEN if convention == "directx" else normals) / 2 + 0.5)
    assert read_only_set(folder).convention_origin == "assumed"
    save(folder / "m_height.png", planks)
    reading = read_only_set(folder, roles=["normal"])
    assert (reading.normal_convention, reading.convention_origin) == (convention, "inferred")


def test_the_name_beats_the_map_and_the_user_beats_both(folder):
    _, normals = hills()
    save(folder / "m_NormalDX.png", normals / 2 + 0.5)
    named, overridden = read_only_set(folder), read_only_set(folder, normal_convention="opengl")
    assert (named.convention_origin, overridden.convention_origin) == ("named", "overridden")
    np.testing.assert_allclose(named.material.normal, normals * FLIP_GREEN, atol=0.01)
    np.testing.assert_allclose(overridden.material.normal, normals, atol=0.01)


@pytest.mark.parametrize(("stem", "convention"), [("T_Rock", "directx"), ("Rock", "opengl")])
def test_a_map_with_no_clue_follows_its_vendor(tmp_path, stem, convention):
    save(tmp_path / f"{stem}_D.png", plain(1, 1, 1))
    save(tmp_path / f"{stem}_N.png", plain(0.5, 0.5, 1, side=64))
    reading = read_only_set(tmp_path)
    assert (reading.normal_convention, reading.convention_origin) == (convention, "assumed")


def test_signed_and_two_channel_normals(tmp_path):
    _, normals = hills()
    save(tmp_path / "signed" / "normal.exr", normals, "float")
    save(tmp_path / "two" / "normal.png", (normals / 2 + 0.5) * [1, 1, 0])
    for name in ("signed", "two"):
        save(tmp_path / name / "color.png", plain(1, 1, 1))
        np.testing.assert_allclose(read_folder(tmp_path / name).normal, normals, atol=0.015)


def test_a_bump_map_named_normal_is_left_out(folder):
    save(folder / "m_normal.png", np.stack([hills()[0]] * 3, 2))
    reading = read_only_set(folder)
    assert reading.material.normal is None
    assert "no tangent-space normals" in reading.notes[0]


def test_large_decodings_take_turns():
    entered = threading.Event()

    def second():
        with memory.reserve(2**29):
            entered.set()

    with memory.reserve(2**30):
        threading.Thread(target=second).start()
        assert not entered.wait(0.1)
    assert entered.wait(30)
