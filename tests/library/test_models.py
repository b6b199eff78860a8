"""Changes of model, and the user's overrides that must outlive them."""

import pytest
from library.textures import best, picture, write_other_model, write_root, write_set

from matseek import Library, MatseekError


@pytest.fixture
def model(tmp_path):
    return write_other_model(tmp_path / "model")


def test_old_vectors_are_not_searched(library, model):
    with pytest.raises(MatseekError, match="Another model embedded 3"):
        Library(library.folder, model=model).search(picture("red"))


def test_another_model_touches_only_the_folders_that_it_is_given(library, model, tmp_path):
    report = Library(library.folder, model=model).add(write_root(tmp_path / "new", ["black"]))
    assert (report.added, report.updated) == (["black"], [])
    assert "Another model embedded 3" in report.notes[0]
    assert best(library, "red").name == "red"
    assert library.add().updated == ["black"]


def test_a_run_without_folders_embeds_every_root_again_and_leaves_out_offline_ones(
    library, root, model, tmp_path
):
    usb = write_root(tmp_path / "usb", ["yellow"])
    library.add(usb)
    away = usb.rename(tmp_path / "away")
    changed = Library(library.folder, model=model)
    report = changed.add()
    assert (report.updated, report.offline, report.embedded) == (["blue", "green", "red"], ["yellow"], 3)
    assert {match.name for match in changed.search(picture("yellow"))} == {"blue", "green", "red"}
    assert changed.info("yellow").outdated
    assert "Another model embedded 1" in changed.notices()[0]

    away.rename(usb)
    assert changed.add().updated == ["yellow"]
    assert (best(changed, "yellow").name, changed.notices()) == ("yellow", [])


def test_an_override_changes_the_material_and_can_be_taken_back(library, root):
    write_set(root / "yellow", "yellow", normal=True)
    library.add()
    before, look = library.info("yellow"), library.thumbnail("yellow")
    other = "directx" if before.normal_convention == "opengl" else "opengl"
    after = library.set_normal_convention("yellow", other)
    assert (after.normal_convention, after.normal_origin) == (other, "overridden")
    assert library.thumbnail("yellow") != look
    assert library.add().embedded == 0
    assert library.set_normal_convention("yellow", None) == before
    assert library.thumbnail("yellow") == look


def test_an_override_outlives_an_edit_a_rename_a_move_and_a_new_model(library, root, model, tmp_path):
    write_set(root / "yellow", "yellow", normal=True)
    library.add()
    library.set_normal_convention("yellow", "directx")
    write_set(root / "yellow", "yellow", seed=1)
    assert library.add().updated == ["yellow"]
    (root / "yellow").rename(root / "gold")
    library.add()
    look = library.thumbnail("gold")
    changed = Library(library.folder, model=model)
    assert "gold" in changed.add(root.rename(tmp_path / "moved")).updated
    info = changed.info("gold")
    assert (info.normal_convention, info.normal_origin) == ("directx", "overridden")
    assert changed.thumbnail("gold") == look


def test_an_override_of_an_offline_material_waits_for_its_drive(library, root, tmp_path):
    write_set(root / "yellow", "yellow", normal=True)
    library.add()
    away = root.rename(tmp_path / "away")
    assert "next indexed" in library.set_normal_convention("yellow", "directx").notes[-1]
    away.rename(root)
    assert library.add().updated == ["yellow"]


def test_senseless_overrides_are_refused(library):
    with pytest.raises(MatseekError, match="no normal map"):
        library.set_normal_convention("red", "directx")
    with pytest.raises(MatseekError, match="must be"):
        library.set_normal_convention("red", "vulkan")
