"""Roots that are unplugged, swapped, moved, copied and mounted elsewhere."""

import shutil
import sys

import pytest
from library.textures import (
    best,
    copy_with_new_times,
    names,
    offline_names,
    picture,
    write_copies,
    write_root,
    write_set,
)

from matseek import Library, MatseekError

ALL = ["blue", "green", "red"]


@pytest.mark.parametrize("mount_point_stays", [False, True])
def test_an_unplugged_drive_loses_nothing(library, root, tmp_path, mount_point_stays):
    away = root.rename(tmp_path / "away")
    if mount_point_stays:
        root.mkdir()
    report = library.add(root, prune=True)
    assert (sorted(report.offline), report.removed) == (ALL, [])
    assert str(root) in report.notes[0]
    assert (best(library, "red").name, best(library, "red").offline) == ("red", True)
    assert library.roots()[0].offline
    assert library.thumbnail("red").size == (128, 128)

    shutil.copytree(away, root, dirs_exist_ok=True)
    assert not best(library, "red").offline
    report = library.add(root)
    assert (report.reused, report.embedded) == (ALL, 0)


def test_an_emptied_mount_point_inside_a_root_loses_nothing(tmp_path):
    root, library = write_copies(tmp_path / "textures", 14), Library(tmp_path / "library")
    write_copies(root / "share", 12)
    library.add(root)
    shutil.rmtree(root / "share")
    (root / "share").mkdir()
    report = library.add(root)
    assert (len(report.offline), report.removed) == (12, [])


@pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege")
def test_a_link_to_an_unplugged_drive_loses_nothing(library, root, tmp_path):
    (root / "link").symlink_to(write_root(tmp_path / "usb", ["yellow"]))
    assert library.add(root).added == ["yellow"]
    shutil.rmtree(tmp_path / "usb")
    assert library.add(root).offline == ["yellow"]
    (root / "link").unlink()
    assert library.add(root).removed == ["yellow"]


def test_another_drive_at_the_same_path_erases_nothing(library, root, tmp_path):
    first = root.rename(tmp_path / "first")
    write_copies(root, 5)
    for _ in range(2):  # by the second run, most of the root's materials are the new drive's
        report = library.add(root)
        assert (sorted(report.offline), report.removed) == (ALL, [])
        assert "--prune" in report.notes[0]

    root.rename(tmp_path / "second")
    first.rename(root)
    report = library.add(root)
    assert (report.reused, len(report.offline), report.removed, report.embedded) == (ALL, 5, [], 0)
    assert len(library.add(root, prune=True).removed) == 5
    assert names(library) == ALL


def test_a_drive_that_shares_one_set_with_the_last_erases_nothing(library, root):
    write_copies(root / "stock", 12)
    library.add(root)
    shutil.rmtree(root)
    write_root(root, ["red"])
    report = library.add(root)
    assert (len(report.offline), report.removed) == (14, [])


def test_a_moved_root_is_relinked_though_its_dates_changed(library, root, tmp_path):
    new = copy_with_new_times(root, tmp_path / "new")
    shutil.rmtree(root)
    report = library.add(new)
    assert (report.relinked, report.added, report.embedded) == (ALL, [], 0)
    assert [root.path for root in library.roots()] == [new]
    assert library.info("red").maps == {"color": new / "red" / "color.png"}
    assert library.add().reused == ALL


def test_a_set_edited_during_a_move_keeps_its_name(library, root, tmp_path):
    new = root.rename(tmp_path / "new")
    write_set(new / "blue", "yellow")
    report = library.add(new)
    assert (report.relinked, report.updated, report.embedded) == (["green", "red"], ["blue"], 1)
    assert best(library, "yellow").name == "blue"


def test_a_stranger_of_the_same_name_does_not_replace_an_offline_material(library, root, tmp_path):
    shutil.rmtree(root)
    write_set(tmp_path / "other" / "blue", "yellow")
    assert library.add(tmp_path / "other").added == ["blue@other"]
    assert (best(library, "blue").name, offline_names(library)) == ("blue", ALL)


def test_a_partial_copy_leaves_the_rest_offline(library, root, tmp_path):
    shutil.copytree(root / "red", tmp_path / "laptop" / "red")
    shutil.rmtree(root)
    report = library.add(tmp_path / "laptop")
    assert (report.relinked, str(root) in report.notes[0]) == (["red"], True)
    assert sorted(report.offline) == offline_names(library) == ["blue", "green"]


@pytest.mark.parametrize("indexed_first", [False, True])
def test_a_copy_takes_over_only_when_told_to(library, root, tmp_path, indexed_first):
    copy = copy_with_new_times(root, tmp_path / "copy")
    if indexed_first:
        report = library.add(copy)
        assert (report.added, report.embedded) == ([f"{name}@copy" for name in ALL], 0)
    report = library.relink_root(root, copy)
    assert (report.relinked, report.embedded) == (ALL, 0)
    assert (names(library), [root.path for root in library.roots()]) == (ALL, [copy])


def test_a_set_in_two_places_is_one_match_and_the_one_within_reach(library, root, tmp_path):
    shutil.copytree(root / "red", tmp_path / "project" / "red")
    write_set(tmp_path / "project" / "blue", "blue", seed=1)
    library.add(tmp_path / "project")
    found = [match.name for match in library.search(picture("red"), k=4)]
    assert sorted(found) == ["blue", "blue@project", "green", "red"]
    shutil.rmtree(root)
    assert best(library, "red").name == "red@project"


def test_relinking_to_the_wrong_folder_is_refused(library, root, tmp_path):
    with pytest.raises(MatseekError, match="holds none of the materials"):
        library.relink_root(root, write_root(tmp_path / "other", ["yellow"]))
    assert [root.path for root in library.roots()] == [root]


def test_a_root_can_be_removed_on_purpose(library, root, tmp_path):
    library.add(write_root(tmp_path / "other", ["yellow"]))
    with pytest.raises(MatseekError, match="not a root"):
        library.remove_root(root / "red")
    assert sorted(library.remove_root(root).removed) == ALL
    assert (library.add().reused, best(library, "red").name) == (["yellow"], "yellow")
    assert (root / "red" / "color.png").exists()


def test_mounts_say_where_this_machine_has_the_files(library, root, tmp_path):
    here = root.parent.rename(tmp_path / "Volumes")
    mounted = Library(library.folder, mounts={str(root.parent): here, str(tmp_path): tmp_path / "wrong"})
    match = best(mounted, "red")
    assert (match.folder, match.offline) == (here / "textures" / "red", False)
    write_set(here / "textures" / "yellow", "yellow")
    assert mounted.add(here / "textures").added == ["yellow"]
    assert library.info("yellow").folder == root / "yellow"


def test_a_library_that_travels_with_its_textures_needs_no_mounts(tmp_path):
    Library(tmp_path / "share" / "library").add(write_root(tmp_path / "share" / "textures", ["red"]))
    here = (tmp_path / "share").rename(tmp_path / "mounted elsewhere")
    match = best(Library(here / "library"), "red")
    assert (match.folder, match.offline) == (here / "textures" / "red", False)
