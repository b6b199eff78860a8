import tempfile
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from library.textures import picture, write_root

from matseek import Library, MatseekError
from matseek.catalogue.listing import insert_listed
from matseek.index import together
from matseek.index.embedding import Embedding
from matseek.index.filtering import SOURCES, Filter
from matseek.index.reader import Index
from matseek.index.schema import VECTOR_TYPE

quick = settings(max_examples=40, derandomize=True, deadline=None)
CLASSES = ["wood", "stone"]
# By name: a class and a score.
holdings = st.dictionaries(
    st.text("abé砖", min_size=1, max_size=2),
    st.tuples(st.sampled_from(CLASSES), st.integers(-50, 50)),
    max_size=14,
)
layers = st.tuples(holdings, holdings, holdings)
filters = st.builds(
    Filter, st.sampled_from([None, *CLASSES]), st.sampled_from([None, "ambientcg", "POLY HAVEN"])
)


@contextmanager
def indexes(layers):
    with tempfile.TemporaryDirectory() as folder:
        made = [Index(Path(folder, name)) for name in ("own", "built-in", "synced")]
        for index, source, materials in zip(made, SOURCES, layers, strict=True):
            with index.database.writing() as connection:
                for name, (material_class, score) in materials.items():
                    vector = np.array([score], VECTOR_TYPE).tobytes()
                    embedding = Embedding("m", material_class, "{}", None, vector, b"")
                    insert_listed(connection, name, embedding, source=source, link="", tags=[])
        yield made


def passing(layers, only):
    """By name, the source and score of each material that should be shown."""
    merged = {}
    for source, materials in zip(SOURCES, layers, strict=True):
        merged = {name: (source, *facts) for name, facts in materials.items()} | merged
    return {
        name: (source, score)
        for name, (source, material_class, score) in merged.items()
        if only.material_class in (None, material_class) and only.source in (None, source)
    }


@quick
@given(layers, filters, st.integers(0, 4))
def test_every_page_is_a_slice_of_the_sorted_whole(layers, only, limit):
    expected = sorted((name, source) for name, (source, _) in passing(layers, only).items())
    with indexes(layers) as made:
        for offset in range(len(expected) + 2):
            total, page = together.page(made, "m", only, offset, limit)
            assert total == len(expected)
            assert [(info.name, info.source) for info in page] == expected[offset : offset + limit]


@quick
@given(layers, filters, st.integers(1, 5))
def test_filters_apply_before_the_cut(layers, only, k):
    expected = passing(layers, only)
    with indexes(layers) as made:
        ranked = together.rank(made, np.ones(1), "m", k, only)
    scores = sorted((score for _, score in expected.values()), reverse=True)
    assert [score for _, score in ranked] == scores[:k]
    assert all(expected[info.name] == (info.source, score) for info, score in ranked)


def test_resolution_is_the_longer_side(tmp_path):
    root, library = write_root(tmp_path / "textures", ["red", "blue"]), Library(tmp_path / "library")
    picture("blue").resize((100, 200)).save(root / "blue" / "color.png")
    library.add(root)
    large = Filter(source="library", min_resolution=200)
    assert [match.name for match in library.search(picture("red"), k=1, only=large)] == ["blue"]
    assert library.browse(only=Filter(min_resolution=201)) == (0, [])
    assert library.browse(offset=10**30, limit=10**30) == (2, [])
    with pytest.raises(MatseekError, match="offset must be"):
        library.browse(offset=-1)
    with pytest.raises(MatseekError, match="number of pixels"):
        Filter(min_resolution="2k")


def test_the_largest_of_several_resolutions_counts_and_costs_no_embedding(tmp_path):
    (root := tmp_path / "textures").mkdir()
    library = Library(tmp_path / "library")
    picture("blue").resize((1024, 1024)).save(root / "sea_diff_1k.jpg")
    library.add(root)
    assert library.browse(only=Filter(min_resolution=2048))[0] == 0
    picture("blue").resize((2048, 2048)).save(root / "sea_diff_2k.jpg")
    assert library.add().embedded == 0
    assert [library.browse(only=Filter(min_resolution=side))[0] for side in (2048, 2049)] == [1, 0]
