"""Links, unreadable folders, archives, and noticing changes."""

import os
import shutil
import sys
import zipfile

import numpy as np
import pytest
from materials.texture_files import plain, read_only_set, save, touch

from matseek import srgb
from matseek.errors import MatseekError
from matseek.materials import limits
from matseek.materials.scanning import scan

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs links and permissions")


def paths(found):
    return sorted(each.maps["color"].path for each in found.sets)


def pack(archive, members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(archive, "w", method) as file:
        for name, data in members.items():
            file.writestr(name, data)


@posix_only
def test_links_are_followed_once_and_loops_not_at_all(tmp_path):
    touch(tmp_path, "root/z/oak_color.jpg", "drive/elm_color.jpg", "private/photo.jpg")
    root = tmp_path / "root"
    for link, target in {"a": "z", "z/loop": "..", "up": "..", "far": "../drive", "self": "self"}.items():
        (root / link).symlink_to(target)
    (tmp_path / "drive" / "back").symlink_to(root)
    assert paths(scan(root)) == ["far/elm_color.jpg", "z/oak_color.jpg"]


@posix_only
def test_sets_behind_a_broken_link_may_still_exist(tmp_path):
    touch(tmp_path, "root/drive2/oak_color.jpg", "drive/elm_color.jpg")
    (tmp_path / "root" / "drive").symlink_to(tmp_path / "drive")
    before = scan(tmp_path / "root").sets
    shutil.rmtree(tmp_path / "drive")
    assert {each.name: scan(tmp_path / "root").may_hide(each) for each in before} == {
        "elm": True,
        "oak": False,
    }


@pytest.mark.skipif(os.name != "posix" or os.geteuid() == 0, reason="needs permissions that bind")
@pytest.mark.parametrize("mode", [0o000, 0o444])
def test_an_unreadable_folder_is_reported_and_the_rest_is_read(tmp_path, mode):
    touch(tmp_path, "locked/elm_color.jpg", "open/oak_color.jpg")
    hidden = scan(tmp_path).sets[0]
    (tmp_path / "locked").chmod(mode)
    found = scan(tmp_path)
    (tmp_path / "locked").chmod(0o755)
    assert paths(found) == ["open/oak_color.jpg"]
    assert found.may_hide(hidden)
    assert "Permission denied" in found.skipped[0].reason


def test_a_missing_root_is_unreadable(tmp_path):
    assert scan(tmp_path / "gone").unreadable == [""]


def test_depth_limit(tmp_path):
    deepest = "d/" * limits.MAX_DEPTH
    touch(tmp_path, f"{deepest}oak_color.jpg", f"{deepest}d/elm_color.jpg")
    found = scan(tmp_path)
    assert [each.name for each in found.sets] == ["oak"]
    assert "limit" in found.skipped[0].reason


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_a_name_that_is_not_utf8(tmp_path):
    save(tmp_path / "a.png", plain(1, 0, 0))
    (tmp_path / "a.png").rename(tmp_path / os.fsdecode(b"b\xe9ton_color.png"))
    assert scan(tmp_path).sets[0].name == "béton"
    assert read_only_set(tmp_path).material.color[0, 0].tolist() == [1, 0, 0]


def test_signature_follows_the_files_but_not_the_root(tmp_path):
    touch(tmp_path, "a/oak/color.jpg", "a/oak/normal.jpg")
    (first,) = scan(tmp_path / "a").sets
    root = (tmp_path / "a").rename(tmp_path / "b")
    assert scan(root).sets == [first]
    os.utime(root / "oak/normal.jpg", (1, 1))
    (edited,) = scan(root).sets
    touch(root, "oak/roughness.jpg")
    (grown,) = scan(root).sets
    assert len({first.signature, edited.signature, grown.signature}) == 3
    assert first.key == edited.key == grown.key


def test_a_set_is_read_from_its_archive_without_a_trace(tmp_path):
    save(tmp_path / "c.jpg", plain(0.5, 0.5, 0.5))
    save(tmp_path / "r.png", plain(0.25), "uint16")
    root = tmp_path / "root"
    root.mkdir()
    members = {
        "Eiche\\Öl_1K_Color.jpg": (tmp_path / "c.jpg").read_bytes(),
        "Eiche\\Öl_1K_Roughness.png": (tmp_path / "r.png").read_bytes(),
        "__MACOSX/Eiche/._Öl_1K_Color.jpg": "",
        "../outside_color.jpg": "",
        "inner.zip": "",
    }
    pack(root / "Eiche_1K.zip", members)
    material = read_only_set(root).material
    np.testing.assert_allclose(srgb.from_linear(material.color), 0.5, atol=0.01)
    np.testing.assert_allclose(material.roughness, 0.25, atol=1e-4)
    found = scan(root)
    assert found.sets[0].paths(root)["color"] == root / "Eiche_1K.zip/Eiche/Öl_1K_Color.jpg"
    assert [item.path for item in found.skipped] == ["Eiche_1K.zip/inner.zip"]
    assert list(root.iterdir()) == [root / "Eiche_1K.zip"]


@pytest.mark.parametrize("unpacked", ["", "Oak_1K-JPG/", "Oak_1K-JPG/Oak_1K-JPG/"])
def test_an_archive_and_its_unpacked_copy_are_one_set(tmp_path, unpacked):
    touch(tmp_path, f"{unpacked}Oak_1K-JPG_Color.jpg")
    pack(tmp_path / "Oak_1K-JPG.zip", {"Oak_1K-JPG_Color.jpg": "Oak_1K-JPG_Color.jpg"})
    assert paths(scan(tmp_path)) == [f"{unpacked}Oak_1K-JPG_Color.jpg"]


def test_archives_of_two_resolutions_are_one_set(tmp_path):
    for size in ("1K", "4K"):
        pack(tmp_path / f"Oak_{size}-JPG.zip", {f"Oak_{size}-JPG_Color.jpg": "", "Oak.png": ""})
    assert paths(scan(tmp_path)) == ["Oak_1K-JPG.zip"]


def test_archives_that_cannot_be_listed(tmp_path):
    (tmp_path / "page.zip").write_text("<html>Not found</html>")
    pack(tmp_path / "many.zip", {f"{'x' * 5000}{number}.jpg": "" for number in range(1000)})
    found = scan(tmp_path)
    assert not found.sets
    assert "damaged" in dict(found.skipped)["page.zip"]
    assert "limit" in dict(found.skipped)["many.zip"]


def test_a_member_that_unpacks_out_of_proportion_is_refused(tmp_path):
    pack(tmp_path / "a.zip", {"a_color.png": bytes(2**26 + 1)})
    with pytest.raises(MatseekError, match="limit"):
        read_only_set(tmp_path)


def test_a_damaged_member_is_refused(tmp_path):
    pack(tmp_path / "a.zip", {"a_color.png": "sound" * 20}, zipfile.ZIP_STORED)
    (tmp_path / "a.zip").write_bytes((tmp_path / "a.zip").read_bytes().replace(b"sound", b"wrong", 1))
    with pytest.raises(MatseekError, match=r"a_color\.png.*damaged"):
        read_only_set(tmp_path)
