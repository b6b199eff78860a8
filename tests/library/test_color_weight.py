import pytest
from library.textures import picture

from matseek import MatseekError

SEARCHES = {
    "whole": lambda library, **options: library.search(picture("red"), **options),
    "point": lambda library, **options: library.search(picture("red"), point=(9, 9), **options),
    "parts": lambda library, **options: library.search_parts(picture("red"), **options),
}


@pytest.mark.parametrize("search", SEARCHES.values(), ids=SEARCHES)
def test_the_weight_reaches_the_encoder(library, search, color_weights):
    search(library)
    search(library, color=0.25)
    assert (color_weights[0], color_weights[-1]) == (1, 0.25)


def test_bad_weights_are_refused(library):
    for search in SEARCHES.values():
        for color in (-0.1, 1.01, float("nan"), "red", None):
            with pytest.raises(MatseekError, match="from 0 to 1"):
                search(library, color=color)
