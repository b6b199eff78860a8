import sqlite3
from contextlib import closing

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from library.textures import names, picture, snapshot, write_root

from matseek import Library, MatseekError
from matseek.index.database import INDEX_FILE, Database
from matseek.index.embedding import Embedding, insert_material
from matseek.index.names import find, free_name
from matseek.index.ranking import VectorCache
from matseek.index.roots import RootMap
from matseek.index.schema import FORMAT_VERSION, SCHEMA, VECTOR_TYPE

quick = settings(max_examples=60, derandomize=True, deadline=None)


def empty_index():
    connection = sqlite3.connect(":memory:")
    connection.row_factory = sqlite3.Row
    connection.executescript(SCHEMA)
    return closing(connection)


def insert(connection, name, vector=(0, 0), model="m"):
    embedding = Embedding(model, "stone", "{}", None, np.array(vector, VECTOR_TYPE).tobytes(), b"")
    return insert_material(connection, name, name, embedding)


def run_sql(file, statement):
    with closing(sqlite3.connect(file)) as connection:
        connection.execute(statement)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda file: run_sql(file, f"PRAGMA user_version = {FORMAT_VERSION + 1}"), "newer matseek"),
        (lambda file: run_sql(file, "PRAGMA application_id = 0"), "not a matseek index"),
        (lambda file: file.write_bytes(b"some other file" * 100), "damaged"),
        (lambda file: file.write_bytes(file.read_bytes()[:20000]), "damaged"),
    ],
)
def test_an_index_that_cannot_be_understood_is_refused_and_left_alone(tmp_path, spoil, message):
    root, library = write_root(tmp_path / "textures", ["red"]), Library(tmp_path / "library")
    library.add(root)
    spoil(library.folder / INDEX_FILE)
    before = snapshot(library.folder)
    for call in (library.materials, lambda: library.add(root), lambda: library.search(picture("red"))):
        with pytest.raises(MatseekError, match=message):
            call()
    assert snapshot(library.folder) == before


def test_an_index_killed_before_its_first_write_carries_on(tmp_path):
    (tmp_path / INDEX_FILE).touch()
    assert names(Library(tmp_path)) == []
    assert Library(tmp_path).add(write_root(tmp_path / "textures", ["red"])).added == ["red"]


def test_vectors_are_read_again_only_after_a_change(tmp_path):
    database, cache = Database(tmp_path / INDEX_FILE), VectorCache()

    def reads_vectors():
        statements = []
        with database.reading() as connection:
            connection.set_trace_callback(statements.append)
            cache.nearest(connection, "m", np.ones(2), 1)
        return any("vectors" in statement for statement in statements)

    for name in "ab":
        with database.writing() as connection:
            insert(connection, name)
        assert [reads_vectors(), reads_vectors()] == [True, False]


@quick
@given(st.lists(st.tuples(st.integers(-3, 3), st.integers(-3, 3), st.sampled_from("mx"))), st.integers(1, 9))
def test_ranking_is_a_full_sort_of_one_models_vectors(entries, k):
    with empty_index() as connection:
        ids = [insert(connection, str(place), (x, y), model) for place, (x, y, model) in enumerate(entries)]
        scores = [(id_, x + 2.0 * y) for id_, (x, y, model) in zip(ids, entries, strict=True) if model == "m"]
        expected = sorted(scores, key=lambda pair: -pair[1])[:k]
        assert VectorCache().nearest(connection, "m", np.array([1, 2]), k) == expected


def test_a_query_of_several_rows_scores_by_its_best():
    with empty_index() as connection:
        for vector in [(3, 0), (0, 2), (1, 1)]:
            insert(connection, str(vector), vector)
        ranked = VectorCache().nearest(connection, "m", np.array([[1, 0], [0, 2]]), 3)
    assert ranked == [(2, 4), (1, 3), (3, 2)]


def test_ids_stay_with_their_vectors_across_blocks_and_gaps():
    with empty_index() as connection:
        for number in range(1, 2001):
            insert(connection, str(number), (number, 0))
        connection.execute("DELETE FROM materials WHERE id % 7 = 0")
        ranked = VectorCache().nearest(connection, "m", np.array([1, 0]), 2000)
    assert ranked == [(number, number) for number in range(2000, 0, -1) if number % 7]


words = st.text("aA@2é\u0301e\udce9", min_size=1, max_size=3)


@quick
@given(st.lists(st.tuples(words, st.lists(words, max_size=2)), max_size=25))
def test_every_name_given_addresses_its_own_material(sets):
    with empty_index() as connection:
        given_names = {}
        for stem, folders in sets:
            name = free_name(connection, stem, folders)
            given_names[name] = insert(connection, name)
        assert [find(connection, name)["id"] for name in given_names] == list(range(1, len(sets) + 1))


@pytest.mark.parametrize(
    ("recorded", "prefix", "rest"),
    [
        (r"T:\assets\wood", "T:/assets", "wood"),
        (r"T:\assets\wood", "T:\\", "assets/wood"),
        (r"\\nas\share\wood", r"\\nas\share", "wood"),
        ("/mnt/textures", "/mnt/textures/", ""),
        ("/mnt/textures2", "/mnt/textures", None),
    ],
)
def test_mounts_take_the_paths_of_any_system(tmp_path, recorded, prefix, rest):
    with empty_index() as connection:
        connection.execute("INSERT INTO roots VALUES (1, ?, NULL)", [recorded.encode()])
        placed = RootMap(tmp_path, {prefix: tmp_path}).place(connection)[1]
    assert placed.path == (type(tmp_path)(recorded) if rest is None else tmp_path / rest)
