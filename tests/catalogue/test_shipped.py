"""The catalogue in the package, as a user with no library of their own meets it."""

from collections import Counter

import numpy as np
import pytest
from library.textures import picture, write_other_model, write_root, write_set

from matseek import Library, MatseekError
from matseek.catalogue import CATALOGUE_FILE


@pytest.fixture
def library(tmp_path, monkeypatch):
    monkeypatch.setenv("MATSEEK_LIBRARY", str(tmp_path / "default"))
    return Library()


def test_it_is_whole_small_and_made_by_the_shipped_model(library):
    listed = library.materials(catalogue=True)
    assert Counter(info.source for info in listed) == {"ambientCG": 1553, "Poly Haven": 748}
    assert all(info.link.endswith(f"/a/{info.name}") and info.tags for info in listed)
    assert not any(info.outdated for info in listed), "rebuild it with `matseek maintain catalogue`"
    assert CATALOGUE_FILE.stat().st_size < 12e6


def test_a_search_works_before_anything_is_indexed(library):
    sphere = library.thumbnail("Bricks066")
    assert "Bricks066" in [match.name for match in library.search(sphere, k=10)]
    assert (library.materials(), library.notices(), library.folder.exists()) == ([], [], False)


def test_metals_shine_and_rust_and_paint_do_not(library):
    def highlight(name):
        pixels = np.asarray(library.thumbnail(name))
        darkest_channel = pixels[pixels[..., 3] == 255][:, :3].min(axis=1)
        return np.percentile(darkest_channel, 98) - np.median(darkest_channel)

    bare = [highlight(name) for name in ("Metal001", "Metal010", "DiamondPlate001", "Metal042A")]
    coated = [highlight(name) for name in ("Rust005", "DiamondPlate005A", "painted_metal_shutter")]
    assert min(bare) > max(coated)


def test_an_owned_copy_replaces_its_entry(library, tmp_path):
    photo = picture("red")
    first, second = (match.name for match in library.search(photo, k=2))
    write_set(tmp_path / "textures" / first, "blue")
    library.add(tmp_path / "textures")
    assert library.search(photo, k=1)[0].name == second
    everything = library.search(photo, k=5000)
    assert len(everything) == len(library.materials(catalogue=True))
    assert [match.source for match in everything if match.name == first] == ["library"]
    assert library.info(first).folder == tmp_path / "textures" / first


def test_a_named_library_is_searched_alone(library, tmp_path):
    library.add(write_root(tmp_path / "textures", ["red"]))
    assert len(library.search(picture("red"))) == 5
    assert len(Library(library.folder).search(picture("red"))) == 1


def test_another_model_never_ranks_it(library, tmp_path):
    changed = Library(model=write_other_model(tmp_path / "model"))
    with pytest.raises(MatseekError, match="catalogue was made with another model"):
        changed.search(picture("red"))
    changed.add(write_root(tmp_path / "textures", ["red"]))
    assert [match.name for match in changed.search(picture("blue"))] == ["red"]
