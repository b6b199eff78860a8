"""What a release stored opens whole. The archives were written by their releases: never make one again."""

import shutil
from pathlib import Path

import pytest
from library.textures import picture

from matseek import Filter, Library
from matseek.index.schema import FORMAT_VERSION

OWN = ["Bricks001", "Grün", "Grün@b", "red_60x120cm", "yellow"]


@pytest.fixture(params=range(1, FORMAT_VERSION + 1))
def library(request, tmp_path, monkeypatch):
    """A default library with namesakes, an override, a download, a synced entry and a root that is away."""
    shutil.unpack_archive(Path(__file__).with_name(f"format_{request.param}.zip"), tmp_path)
    monkeypatch.setenv("MATSEEK_LIBRARY", str(tmp_path / "library"))
    return Library()


def assert_whole(library):
    assert [(info.name, info.offline) for info in library.materials()] == [(n, n == "yellow") for n in OWN]
    red = library.info("red_60x120cm")
    assert (red.normal_convention, red.normal_origin, red.physical_size) == (
        "directx",
        "overridden",
        (0.6, 1.2),
    )
    assert red.maps["normal"] == library.folder.parent / "textures/floors/red_60x120cm/normal.png"
    assert "black" in library.info("Bricks001").tags
    assert library.info("synced_moss").source == "Poly Haven"
    assert {library.thumbnail(name).size for name in (*OWN, "synced_moss")} == {(128, 128)}


def test_it_opens_and_exports_as_it_is(library, tmp_path):
    assert_whole(library)
    assert library.export("Bricks001", format="mtlx", out=tmp_path / "out").credit["source"] == "ambientCG"


def test_it_is_whole_and_searched_after_an_index_run(library):
    report = library.add()
    assert (report.added, report.removed, report.offline) == ([], [], ["yellow"])
    assert_whole(library)
    own = Filter(source="library")
    assert library.search(picture("blue", seed=99), only=own)[0].name == "Grün@b"
    assert library.search_text("floors", only=own)[0].name == "red_60x120cm"
