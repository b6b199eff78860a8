import email.utils
import shutil
import socket
import sys
import time
from types import SimpleNamespace

import numpy as np
import pytest
from cli.commands import run
from library.textures import best, write_set
from PIL import Image
from vendors.service import archive, map_file

from matseek import Library, MatseekError
from matseek.vendors import web

ZIP = "/get/Bricks001_2K-JPG.zip"


@pytest.fixture
def library(new_user):
    return Library()


@pytest.fixture
def pauses(monkeypatch):
    slept = []
    monkeypatch.setattr(web, "time", SimpleNamespace(sleep=slept.append, time=time.time))
    return slept


def assert_nothing_installed(library):
    assert library.materials() == []
    assert not [path for path in library.folder.glob("downloads/*/*") if path.parent.name != ".unfinished"]


def test_an_ambientcg_material_arrives_searchable_with_its_size_and_credit(service, library):
    service.add_ambientcg("Bricks001")
    outcome = run("get", "bricks001")
    assert outcome.status == 0
    assert "ambientCG" in outcome.out and "https://ambientcg.com/a/Bricks001" in outcome.out
    info = library.info("Bricks001")
    assert (info.physical_size, info.resolution, info.normal_convention) == ((2, 1), (128, 128), "opengl")
    assert set(info.maps) == {"color", "normal", "roughness", "height"}
    assert {path.name for path in info.folder.iterdir()} == {
        "Bricks001.json",
        *(p.name for p in info.maps.values()),
    }
    assert best(library, "red").name == "Bricks001"
    assert all(headers["User-Agent"].startswith("matseek/") for _, headers in service.requests)

    service.requests.clear()
    assert not library.get("Bricks001").fetched
    assert not service.requests


@pytest.mark.parametrize(
    ("name", "colors", "used"),
    [
        ("metal_plate", ["rough_diff", "Diffuse"], "Diffuse"),
        ("book_pattern", ["page", "col2", "col1"], "col1"),
        ("leather_red_02", ["coll2", "coll1"], "coll1"),
        ("church_bricks_02", ["diff_png"], "diff_png"),
    ],
)
def test_only_the_maps_in_use_are_taken_from_poly_haven(service, library, name, colors, used):
    service.add_polyhaven(name, maps=[*colors, "nor_dx", "nor_gl", "Rough", "arm", "Displacement"])
    got = library.get(name, resolution="1K")
    assert (got.name, got.source, library.info(name).physical_size) == (name, "Poly Haven", (1.5, 1.5))
    assert {path.removeprefix(f"/dl/{name}_") for path, _ in service.asked("/dl")} == {
        f"{used}_1k.jpg",
        "nor_gl_1k.jpg",
        "Rough_1k.jpg",
        "Displacement_1k.png",
    }


def test_a_larger_download_is_the_same_material_and_is_what_exports_use(service, library, tmp_path):
    service.add_polyhaven("moss")
    library.get("moss", resolution="1k")
    written = library.export("moss", format="maps", out=tmp_path / "out", resolution="2k")
    assert [info.name for info in library.materials()] == ["moss"]
    assert Image.open(written.maps["color"]).size == (128, 128)
    assert written.credit == {
        "source": "Poly Haven",
        "link": "https://polyhaven.com/a/moss",
        "license": "CC0-1.0",
        "authors": "An Author",
    }


def test_the_users_own_namesake_is_kept(service, library, tmp_path):
    service.add_polyhaven("moss")
    library.add(write_set(tmp_path / "own" / "moss", "blue"))
    got = library.get("moss")
    assert got.name == "moss@polyhaven"
    assert library.info(got.name).folder == got.folder != library.info("moss").folder


@pytest.mark.parametrize("deleted", ["downloads", "downloads/polyhaven/moss"])
def test_a_deleted_download_leaves_the_library(service, library, deleted):
    service.add_polyhaven("moss")
    library.get("moss")
    shutil.rmtree(library.folder / deleted)
    assert library.add().removed == ["moss"]


def test_mending_a_download_keeps_what_the_user_changed_in_it(service, library):
    service.add_polyhaven("moss")
    maps = library.info(library.get("moss").name).maps
    maps["color"].unlink()
    maps["roughness"].write_bytes(edited := map_file("edited", ""))
    assert library.get("moss").fetched
    assert maps["color"].exists() and maps["roughness"].read_bytes() == edited


@pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege")
def test_downloads_may_be_kept_on_another_drive(service, library, tmp_path):
    service.add_polyhaven("moss")
    for folder in (library.folder, tmp_path / "drive"):
        folder.mkdir()
    (library.folder / "downloads").symlink_to(tmp_path / "drive")
    assert library.get("moss", resolution="1k").folder.is_relative_to(tmp_path / "drive")
    assert library.to_download("moss", "2k") == ("moss", 2)


def test_a_copy_of_a_library_has_downloads_of_its_own(service, library, tmp_path):
    service.add_polyhaven("moss")
    library.get("moss")
    copy = Library(shutil.copytree(library.folder, tmp_path / "copy"))
    assert copy.get("moss").name == "moss"
    assert [info.root for info in copy.materials()] == [copy.folder / "downloads"]


def test_an_old_archives_unmarked_normal_is_directx_and_no_path_escapes(service, library, tmp_path):
    members = {"Old001_2K_Color.jpg": map_file("color", "red"), "Old001_2K_Normal.jpg": map_file("nor", "")}
    for stray in (
        "../../../../../escaped_color.jpg",
        f"{tmp_path}/escaped_color.jpg",
        "..\\escaped_color.jpg",
    ):
        members[stray] = map_file("color", "blue")
    service.add_ambientcg("Old001", content=archive(members))
    written = library.export(library.get("Old001").name, format="maps", out=tmp_path / "out")
    assert np.asarray(Image.open(written.maps["normal"]))[..., 1].min() > 180
    assert not list(tmp_path.rglob("escaped*"))


@pytest.mark.parametrize("faults", [["cut"], ["cut", "whole"], ["cut", (416, {})]])
def test_a_broken_connection_is_resumed(service, library, faults):
    service.add_ambientcg("Bricks001")
    service.faults[ZIP] = list(faults)
    assert library.get("Bricks001").fetched
    assert service.asked(ZIP)[1][1]["Range"] == f"bytes={len(service.files[ZIP]) // 2}-"


def test_a_later_run_carries_on(service, library):
    service.add_polyhaven("moss")
    rough = "/dl/moss_Rough_2k.jpg"
    service.faults[rough] = ["cut"] * 4
    outcome = run("get", "moss")
    assert (outcome.status, outcome.out) == (1, "") and "Cannot download from Poly Haven" in outcome.err
    assert_nothing_installed(library)

    service.requests.clear()
    assert run("get", "moss").status == 0
    assert "Range" in service.asked(rough)[0][1] and not service.asked("/dl/moss_Diffuse")
    assert library.info("moss").maps["roughness"].read_bytes() == service.files[rough]


def test_retry_after_is_obeyed_in_both_forms(service, library, pauses):
    service.add_ambientcg("Bricks001")
    date = email.utils.formatdate(time.time() + 100, usegmt=True)
    service.faults[ZIP] = [
        (429, {"Retry-After": "7"}),
        (503, {"Retry-After": date}),
        (500, {"Retry-After": "?"}),
    ]
    library.get("Bricks001")
    assert pauses[0] == 7 and 10 < pauses[1] <= 100 and len(pauses) == 3


@pytest.mark.parametrize(
    ("fault", "cause"), [((429, {"Retry-After": "3600"}), "60 minutes"), ((403, {}), "403 Forbidden")]
)
def test_a_refusal_is_not_asked_again(service, library, fault, cause):
    service.add_ambientcg("Bricks001")
    service.faults[ZIP] = [fault]
    with pytest.raises(MatseekError, match=cause):
        library.get("Bricks001")
    assert len(service.asked(ZIP)) == 1


def flipped(data, place):
    return data[:place] + bytes([data[place] ^ 1]) + data[place + 1 :]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda data: b"<!DOCTYPE html><p>Please wait</p>", "web page"),
        (lambda data: data[:-9], "bytes, not"),
        (lambda data: data * 50, "longer than"),
        (lambda data: bytes(len(data)), "not a sound zip"),
        (lambda data: flipped(data, 900), "CRC"),
    ],
)
def test_a_wrong_archive_installs_nothing_and_does_not_stick(service, library, spoil, cause):
    service.add_ambientcg("Bricks001")
    sound, service.files[ZIP] = service.files[ZIP], spoil(service.files[ZIP])
    with pytest.raises(MatseekError, match=cause):
        library.get("Bricks001")
    assert_nothing_installed(library)
    service.files[ZIP] = sound
    assert library.get("Bricks001").fetched


def test_a_wrong_checksum_or_a_broken_image_installs_nothing(service, library):
    service.add_polyhaven("moss")
    service.files["/dl/moss_Rough_2k.jpg"] = flipped(service.files["/dl/moss_Rough_2k.jpg"], 900)
    with pytest.raises(MatseekError, match="checksum"):
        library.get("moss")
    service.add_ambientcg("Bricks001", content=archive({"Bricks001_Color.jpg": map_file("col", "red")[:900]}))
    with pytest.raises(MatseekError, match="Bricks001 cannot be used"):
        library.get("Bricks001")
    assert_nothing_installed(library)


@pytest.mark.parametrize("folders", [None, [], {"default": {"downloadFiletypeCategories": []}}])
def test_every_shape_of_no_downloads(service, library, folders):
    service.add_ambientcg("Bricks001")["downloadFolders"] = folders
    with pytest.raises(MatseekError, match="offers no maps of Bricks001"):
        library.get("Bricks001")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["moss", "--resolution", "8k"], "at 1k, 2k, but not at 8k"),
        (["moss", "--resolution", "big"], "not big"),
        (["lichen"], 'named "lichen"'),
        (["../moss"], "not the name"),
    ],
)
def test_mistakes_get_one_message(service, library, arguments, cause):
    service.add_polyhaven("moss")
    outcome = run("get", *arguments)
    assert outcome.status == 1 and cause in outcome.err and outcome.err.count("\n") == 1
    assert_nothing_installed(library)


def test_without_a_network_it_fails_without_waiting(library, pauses, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("MATSEEK_AMBIENTCG_API", f"http://127.0.0.1:{closed.getsockname()[1]}")
        with pytest.raises(MatseekError, match=r"Cannot reach ambientCG.*online"):
            library.get("Bricks001")
    assert pauses == []
