"""What years of downloading and copying leave on a disk."""

import zipfile

import numpy as np
import pytest
from materials.texture_files import save

from matseek.materials.scanning import scan


def write(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)


def found(root):
    return {each.name: [source.path for source in each.maps.values()] for each in scan(root).sets}


OAK = {"Oak/Oak_Color.jpg": b"colour", "Oak/Oak_Normal.jpg": b"normal"}


@pytest.mark.parametrize(
    "mark", ["{} (1)", "{}(2)", "Copy of {}", "{} - Copy", "{} - Copy (2)", "{} copy 2", "{} - Kopie"]
)
def test_a_copy_of_a_folder_or_of_its_files_is_no_material(tmp_path, mark):
    write(tmp_path, OAK)
    write(tmp_path / mark.format("Oak"), {"Oak_Color.jpg": b"colour", "Oak_Normal.jpg": b"normal"})
    write(tmp_path / "Oak", {f"{mark.format('Oak_Color')}.jpg": b"colour"})
    write(tmp_path / "Oak", {f"{mark.format('Oak_Normal')}.jpg": b"normal"})
    assert len(scan(tmp_path).sets) == 1 and found(tmp_path) == {"Oak": list(OAK)}
    assert sum("a copy is not listed" in note for note in scan(tmp_path).sets[0].notes) == 2


def test_an_archive_is_a_copy_of_what_came_out_of_it_anywhere(tmp_path):
    (tmp_path / "Downloads").mkdir()
    for name in ("Oak.zip", "Oak (1).zip"):
        with zipfile.ZipFile(tmp_path / "Downloads" / name, "w") as archive:
            for member, content in OAK.items():
                archive.writestr(member, content)
    assert [each.folder for each in scan(tmp_path).sets] == ["Downloads/Oak.zip"]
    write(tmp_path / "wood", OAK)
    assert [each.folder for each in scan(tmp_path).sets] == ["wood/Oak"]
    write(tmp_path / "wood", {"Oak/Oak_Color.jpg": b"darker"})
    assert [each.folder for each in scan(tmp_path).sets] == ["Downloads/Oak.zip", "wood/Oak"]


def test_large_pictures_of_one_length_are_told_apart_by_their_start(tmp_path):
    starts = {"tile.jpg": b"a", "tile (1).jpg": b"a", "tile (2).jpg": b"b"}
    write(tmp_path, {name: start + bytes(300_000) for name, start in starts.items()})
    with zipfile.ZipFile(tmp_path / "old.zip", "w") as archive:
        archive.write(tmp_path / "tile.jpg", "old/tile.jpg")
        archive.writestr("old/moss.jpg", b"moss")
    assert set(found(tmp_path)) == {"tile", "tile (2)", "moss"}


def test_a_copy_that_differs_is_kept(tmp_path):
    write(
        tmp_path, {**OAK, "Oak/Oak_Color - Copy.jpg": b"darker", "tile (1).jpg": b"1", "tile (2).jpg": b"2"}
    )
    write(tmp_path, {"Elm_D.tga": bytes(300_000) + b"a", "Copy of Elm_D.tga": bytes(300_000) + b"b"})
    write(tmp_path, {"Elm_N.tga": b"normal"})
    assert found(tmp_path) == {
        "Oak": list(OAK),
        "Oak Copy": ["Oak/Oak_Color - Copy.jpg", "Oak/Oak_Normal.jpg"],
        "Elm": ["Elm_D.tga", "Elm_N.tga"],
        "Elm Copy": ["Copy of Elm_D.tga", "Elm_N.tga"],
        "tile (1)": ["tile (1).jpg"],
        "tile (2)": ["tile (2).jpg"],
    }
    write(tmp_path / "Oak (1)", {"Oak_Color.jpg": b"colour", "Oak_Normal.jpg": b"deeper"})
    assert len(scan(tmp_path).sets) == 7


def test_a_second_download_stands_in_for_a_missing_or_empty_first(tmp_path):
    files = {"Tin_COL_2K_METALNESS (1).jpg": b"colour", "Tin_NRM_2K_METALNESS (2).jpg": b"normal"}
    write(tmp_path, {**files, "Tin_NRM_2K_METALNESS.jpg": b""})
    assert found(tmp_path) == {"Tin": list(files)}


def test_a_lone_panorama_is_an_hdri(tmp_path):
    for name, width in (("sunset_4k.exr", 32), ("sand_4k.exr", 16), ("planks_diff_4k.exr", 32)):
        save(tmp_path / name, np.full((16, width, 3), 0.5), "half")
    assert set(found(tmp_path)) == {"sand", "planks"}
    assert "HDRI" in dict(scan(tmp_path).skipped)["sunset_4k.exr"]
