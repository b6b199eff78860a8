"""What the shipped model promises, on the catalogue's own spheres."""

import numpy as np
import pytest
from library.textures import picture, write_root
from PIL import Image

from matseek import Library

NAMES = (
    "Bricks066",
    "Planks021",
    "PavingStones070",
    "Tiles074",
    "Fabric054",
    "Wood049",
    "Bark007",
    "Tiles101",
)


@pytest.fixture(scope="module")
def library():
    return Library()


def test_with_colour_played_down_a_repainted_pattern_ranks_higher(library):
    def place(name, color):
        red, green, blue, alpha = library.thumbnail(name).split()
        repainted = Image.merge("RGBA", (blue.point(lambda value: value * 0.6), red, green, alpha))
        return [match.name for match in library.search(repainted, k=3000, color=color)].index(name)

    with_color, without = (np.log1p([place(name, color) for name in NAMES]).mean() for color in (1, 0))
    assert without < with_color - 0.3


def test_confidence_is_the_same_in_a_library_of_any_size(tmp_path):
    small, larger = Library(tmp_path / "small"), Library(tmp_path / "larger")
    small.add(write_root(tmp_path / "one", ["red"]))
    larger.add(write_root(tmp_path / "all"))
    assert (
        small.search(picture("red", seed=1))[0].confidence
        == larger.search(picture("red", seed=1))[0].confidence
    )


def test_a_library_without_the_surface_has_no_good_match(library, tmp_path):
    plain = Library(tmp_path / "plain")
    plain.add(write_root(tmp_path / "textures"))
    for name in NAMES:
        sphere = library.thumbnail(name)
        assert plain.search(sphere)[0].confidence < 0.5 < library.search(sphere)[0].confidence, name
