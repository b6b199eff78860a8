"""Sets that are added, damaged, edited, renamed and deleted."""

import os
import shutil
import sys
from pathlib import Path

import pytest
from library.textures import best, names, picture, snapshot, write_copies, write_root, write_set

from matseek import Library, MatseekError


def truncate(file):
    file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])


def test_a_truncated_set_is_reported_and_shifts_no_other(tmp_path):
    for name, color in [("a", "red"), ("b", "green"), ("c", "blue")]:
        write_set(tmp_path / "textures" / name, color)
    truncate(damaged := tmp_path / "textures" / "b" / "color.png")
    library = Library(tmp_path / "library")
    report = library.add(tmp_path / "textures")
    assert (report.added, [skipped.path for skipped in report.skipped]) == (["a", "c"], [damaged])
    assert best(library, "blue").name == "c"
    write_set(damaged.parent, "green")
    assert library.add().added == ["b"]


def test_a_set_damaged_later_is_reported_and_kept(library, root):
    truncate(root / "red" / "color.png")
    for _ in range(2):
        report = library.add(root)
        assert (len(report.skipped), report.removed) == (1, [])
    assert best(library, "red").name == "red"


def test_a_set_in_an_archive_outlives_damage_to_it_and_follows_a_move(library, root, tmp_path):
    write_set(tmp_path / "unpacked" / "yellow", "yellow")
    archive = Path(shutil.make_archive(root / "pack", "zip", tmp_path / "unpacked"))
    assert library.add().added == ["yellow"]
    whole = archive.read_bytes()
    truncate(archive)
    report = library.add()
    assert ([skipped.path for skipped in report.skipped], report.removed) == ([archive], [])
    archive.unlink()
    (root / "renamed.zip").write_bytes(whole)
    report = library.add()
    assert (report.relinked, report.embedded, best(library, "yellow").offline) == (["yellow"], 0, False)


def test_an_unchanged_run_writes_nothing(library, root):
    before = snapshot(library.folder)
    report = library.add(root, root)
    assert (report.reused, report.embedded) == (["blue", "green", "red"], 0)
    assert snapshot(library.folder) == before


def test_new_dates_alone_embed_nothing(library, root):
    os.utime(root / "red" / "color.png", (1e9, 1e9))
    report = library.add(root)
    assert (report.reused, report.embedded) == (["blue", "green", "red"], 0)


def test_an_edited_set_gets_a_new_vector_and_thumbnail(library, root):
    score = best(library, "yellow").score
    write_set(root / "blue", "yellow")
    report = library.add(root)
    assert (report.updated, report.embedded) == (["blue"], 1)
    assert (best(library, "yellow").name, best(library, "yellow").score > score) == ("blue", True)
    red, _, blue, _ = library.thumbnail("blue").getpixel((64, 64))
    assert red > blue


def test_sets_that_swap_contents_swap_vectors(library, root):
    write_set(root / "red", "blue")
    write_set(root / "blue", "red")
    assert library.add(root).updated == ["blue", "red"]
    assert (best(library, "red").name, best(library, "blue").name) == ("blue", "red")


def test_deleted_sets_go(library, root):
    shutil.rmtree(root / "red")
    (root / "blue" / "color.png").unlink()
    assert sorted(library.add(root).removed) == ["blue", "red"]
    assert [match.name for match in library.search(picture("red"))] == ["green"]


def test_a_set_that_replaces_a_deleted_namesake_gets_the_plain_name(library, root):
    shutil.rmtree(root / "red")
    write_set(root / "2024" / "red", "red", seed=1)
    assert library.add(root).added == ["red"]
    assert (names(library), best(library, "red").folder) == (["blue", "green", "red"], root / "2024" / "red")


def test_a_renamed_set_is_not_embedded_again(library, root):
    (root / "red").rename(root / "crimson")
    report = library.add(root)
    assert (report.added, report.removed, report.embedded) == (["crimson"], ["red"], 0)
    assert best(library, "red").name == "crimson"


def test_sets_sorted_into_folders_keep_their_names(library, root):
    (root / "sorted").mkdir()
    for name in names(library):
        (root / name).rename(root / "sorted" / name)
    report = library.add(root)
    assert (report.relinked, report.embedded, report.removed) == (["blue", "green", "red"], 0, [])
    assert library.info("red").maps == {"color": root / "sorted" / "red" / "color.png"}


def test_namesakes_are_both_kept_under_lasting_names(tmp_path):
    root, library = tmp_path / "textures", Library(tmp_path / "library")
    write_set(root / "mill" / "Wood", "red")
    write_set(root / "yard" / "Wood", "blue")
    assert library.add(root).added == ["Wood", "Wood@yard"]
    assert (best(library, "red").name, best(library, "blue").name) == ("Wood", "Wood@yard")
    assert library.info("wood@YARD").folder == root / "yard" / "Wood"
    assert "Wood@yard" in library.info("Wood").notes[-1]

    write_set(root / "attic" / "yard" / "wood", "green")
    assert library.add(root).added == ["wood@attic"]
    shutil.rmtree(root / "mill")
    library.add(root)
    assert names(library) == ["wood@attic", "Wood@yard"]
    with pytest.raises(MatseekError, match="Try wood@attic, Wood@yard"):
        library.info("Wood")


def test_names_of_any_script_stay_text(tmp_path):
    odd = ["béton ciré", "木の床", "x'); DROP TABLE materials;--", "100%"]
    for name in odd:
        write_set(tmp_path / "té x" / name, "red")
    library = Library(tmp_path / "bibliothèque #1 %20")
    library.add(tmp_path / "té x")
    assert sorted(names(library)) == sorted(odd)
    assert library.info("BE\u0301TON CIRE\u0301").name == "béton ciré"


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_paths_that_are_not_unicode(tmp_path):
    folder = write_set(tmp_path / os.fsdecode(b"caf\xe9") / os.fsdecode(b"b\xe9ton"), "red")
    library = Library(tmp_path / "library")
    library.add(folder.parent)
    (name,) = library.add().reused
    assert library.info(name).maps == {"color": folder / "color.png"}


@pytest.mark.parametrize("inner_first", [True, False])
def test_nested_roots_list_each_set_once(tmp_path, inner_first):
    outer = write_root(tmp_path / "textures", ["red"])
    inner = write_root(outer / "vendor", ["green", "blue"])
    library = Library(tmp_path / "library")
    order = [inner, outer] if inner_first else [outer, inner]
    assert sum(library.add(folder).embedded for folder in order) == 3
    assert names(library) == ["blue", "green", "red"]
    assert {root.path: root.materials for root in library.roots()} == {outer: 1, inner: 2}
    shutil.rmtree(inner / "blue")
    assert library.add(outer).removed == ["blue"]


def test_a_root_whose_sets_all_lie_in_another_is_still_followed(tmp_path):
    inner, library = write_root(tmp_path / "textures" / "vendor", ["red"]), Library(tmp_path / "library")
    library.add(inner.parent)
    library.add(inner)
    assert [(root.materials, root.offline) for root in library.roots()] == [(0, False), (1, False)]
    write_set(inner.parent / "blue", "blue")
    assert library.add().added == ["blue"]


@pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege")
def test_a_link_to_a_root_is_that_root(library, root, tmp_path):
    (tmp_path / "link").symlink_to(root)
    assert library.add(tmp_path / "link").reused == ["blue", "green", "red"]
    root.symlink_to(root.rename(tmp_path / "bigger drive"))
    assert library.add(root).reused == names(library) == ["blue", "green", "red"]


def test_a_root_typed_in_another_case_is_the_same_only_where_the_system_says_so(library, root):
    shouted = root.with_name(root.name.upper())
    same = shouted.exists()
    library.add(write_root(shouted, ["yellow"]))
    assert len(library.roots()) == (1 if same else 2)


def test_ctrl_c_keeps_what_was_done(tmp_path):
    root, library = write_copies(tmp_path / "textures", 6), Library(tmp_path / "library")

    def interrupt(stage, done, total):
        if (stage, done) == ("Indexing", 4):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        library.add(root, progress=interrupt)
    assert len(library.search(picture("black"), k=10)) == 4
    report = library.add()
    assert (len(report.reused), len(report.added)) == (4, 2)
