import shutil
from importlib.metadata import version

import pytest
from cli.commands import run, write_set


@pytest.fixture
def matseek(tmp_path, monkeypatch):
    """The command on a library of its own, in which the folder `drive` with two sets is indexed."""
    monkeypatch.chdir(tmp_path)
    for kind in ("bricks", "tiles"):
        write_set(tmp_path / "drive" / kind, kind)
    assert "2 added" in run("index", "drive", "--library", "library").out
    return lambda *arguments: run(*arguments, "--library", "library")


def test_version():
    assert run("--version").out == f"matseek {version('matseek')}\n"


def test_the_report_says_what_happened_and_why(matseek, tmp_path):
    write_set(tmp_path / "drive" / "moss", "moss")
    broken = write_set(tmp_path / "drive" / "broken", "stripes") / "color.png"
    broken.write_bytes(broken.read_bytes()[:500])
    shutil.rmtree(tmp_path / "drive" / "tiles")
    skipped, added, removed, counts = matseek("index").out.splitlines()
    assert skipped.startswith(f"Skipped a set: Cannot read {broken}")
    assert added == "Added (new): moss"
    assert removed.endswith(": tiles")
    assert counts == "1 added, 1 removed, 1 reused unchanged, 1 skipped."
    (report,) = matseek("index", "--json").records
    assert (sorted(report["reused"]), report["embedded"]) == (["bricks", "moss"], 0)
    assert report["skipped"][0]["reason"] in skipped


def test_files_skipped_for_one_reason_are_listed_under_it(matseek, tmp_path):
    paths = [tmp_path / "drive" / name / f"{name}_color.psd" for name in ("ash", "elm")]
    for path in paths:
        path.parent.mkdir()
        path.write_bytes(b"8BPS")
    heading, *listed, _ = matseek("index").out.splitlines()
    assert (heading, listed) == ("Skipped 2: .psd files are not read", [f"  {path}" for path in paths])


def test_list_and_info(matseek, tmp_path):
    bricks, tiles = matseek("list", "--json").records
    assert (bricks["name"], tiles["name"]) == ("bricks", "tiles")
    assert bricks["maps"] == {
        role: str(tmp_path / "drive" / "bricks" / f"{role}.png") for role in ("color", "normal", "roughness")
    }
    assert [line.split()[0] for line in matseek("list").out.splitlines()] == ["Name", "bricks", "tiles"]
    assert matseek("info", "bricks", "--json").records == [bricks]
    assert "256 x 256" in matseek("info", "bricks").out
    assert "roughness.png" in matseek("info", "bricks").out


def test_a_normal_convention_is_overridden_and_given_back(matseek):
    before = matseek("info", "tiles").out
    assert "directx, overridden" in matseek("normals", "tiles", "DirectX").out
    assert "directx, overridden" in matseek("info", "tiles").out
    assert matseek("normals", "tiles", "auto").out == before


def test_a_moved_drive_is_offline_until_mounted_or_relinked(matseek, tmp_path, studio):
    photo, moved = studio / "tiles.jpg", (tmp_path / "drive").rename(tmp_path / "moved")
    assert "2 offline" in matseek("index").out
    for command in (["search", photo], ["list"], ["info", "tiles"], ["roots", "list"]):
        assert "offline" in matseek(*command).out.replace(str(tmp_path), "")

    (record,) = matseek("search", photo, "--json", "--mount", f"{tmp_path / 'drive'}={moved}").records
    assert (record["matches"][0]["offline"], record["matches"][0]["folder"]) == (False, str(moved / "tiles"))

    (report,) = matseek("roots", "relink", "drive", "moved", "--json").records
    assert (len(report["relinked"]), report["embedded"]) == (2, 0)
    (root,) = matseek("roots", "list", "--json").records
    assert (root["path"], root["materials"], root["offline"]) == (str(moved), 2, False)


def test_removing_a_root_leaves_its_files(matseek, tmp_path):
    assert "2 materials" in matseek("roots", "remove", "drive").out
    assert matseek("list", "--json").out == ""
    assert (tmp_path / "drive" / "tiles" / "color.png").exists()


def test_mistakes_name_their_cause(matseek):
    for arguments in (
        ["index", "typo"],
        ["info", "typo"],
        ["normals", "typo", "opengl"],
        ["roots", "remove", "typo"],
    ):
        outcome = matseek(*arguments)
        (message,) = outcome.err.splitlines()
        assert (outcome.status, outcome.out) == (1, "")
        assert "typo" in message


def test_a_library_that_is_not_there_is_no_empty_one(tmp_path):
    export = ["export", "tiles", "--format", "glb", "--out", tmp_path]
    for command in (["list"], ["list", "--json"], ["roots", "list"], ["info", "tiles"], export):
        outcome = run(*command, "--library", tmp_path / "typo")
        (message,) = outcome.err.splitlines()
        assert (outcome.status, outcome.out) == (1, "")
        assert "no library at" in message


def test_the_default_library_is_used_without_the_option(tmp_path, monkeypatch, studio):
    monkeypatch.setenv("MATSEEK_LIBRARY", str(tmp_path / "default"))
    assert run("index", studio / "textures" / "tiles").status == 0
    assert [record["name"] for record in run("list", "--json").records] == ["tiles"]


def test_a_texture_folder_given_as_the_library_is_named_as_the_cause(studio):
    assert "There is no library at" in run("info", "moss", "--library", studio / "textures").err


def test_an_empty_library_names_the_command_that_fills_that_one(tmp_path):
    (tmp_path / "nothing").mkdir()
    named = ("--library", tmp_path / "library")
    run("index", tmp_path / "nothing", *named)
    for outcome in (run("list", *named), run("search", "--text", "moss", *named)):
        assert "is empty: add textures with `matseek index FOLDER --library DIR`" in outcome.err


def test_neither_of_two_twins_is_like_the_other(tmp_path):
    for place, kind in (("a", "moss"), ("b", "moss"), ("b", "tiles")):
        write_set(tmp_path / "textures" / place / kind, kind)
    named = ("--library", tmp_path / "library")
    run("index", tmp_path / "textures", *named)
    for name in ("moss", "moss@b"):
        (found,) = run("search", "--like", name, "-k", 1, "--json", *named).records
        assert [match["name"] for match in found["matches"]] == ["tiles"]
