"""Search in libraries that are large, or are treated so."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pytest
from index.crowds import CLASSES, WIDTH, add, assert_exact, both_rankings, crowd, embedding, random_change
from library.textures import best, picture, snapshot, write_copies, write_other_model, write_root, write_set

from matseek import Library
from matseek.index import filing, shortlisting
from matseek.index.database import INDEX_FILE
from matseek.index.embedding import store_embedding
from matseek.index.filtering import Filter
from matseek.index.ranking import VectorCache
from matseek.index.reader import Index
from matseek.progress import silent
from matseek.words.looks import Looks
from matseek.words.query import TextQuery


@pytest.fixture
def index(tmp_path, monkeypatch):
    monkeypatch.setattr(filing, "LARGE", 500)
    monkeypatch.setattr(filing, "MOST_CHANGES", 40)
    monkeypatch.setattr(shortlisting, "_DEVIATIONS", 20)  # so that no estimate is too far off
    index = Index(tmp_path / INDEX_FILE)
    add(index, crowd(2000))
    refile(index)
    return index


def refile(index, model="m"):
    """The token of the cells afterwards."""
    filing.refile(index.database, model, silent)
    return token(index)


def token(index):
    with index.database.reading() as connection:
        return (filed := filing.filed(connection)) and filed["token"]


def run_sql(index, statement):
    with index.database.writing() as connection:
        connection.execute(statement)


def test_a_library_that_becomes_large_finds_nearly_all_of_the_best_from_part_of_its_cells(tmp_path):
    index, vectors = Index(tmp_path / INDEX_FILE), crowd(filing.LARGE)
    add(index, vectors[1:])
    assert not refile(index)
    add(index, vectors[:1])
    assert refile(index)
    plain, statements = crowd(30, seed=1), []
    with index.database.reading() as connection:
        connection.set_trace_callback(statements.append)
        index.rank(connection, "m", plain[0], 10)
        connection.set_trace_callback(None)
        (cells,) = connection.execute("SELECT count(*) FROM cells").fetchone()
        assert 0 < sum("FROM cells" in statement for statement in statements) < 0.5 * cells

        class_heavy, exact = plain * np.r_[[0.2] * (WIDTH - 3), [3] * 3], VectorCache()
        for queries in (plain, class_heavy, np.stack([plain, 2 * class_heavy], axis=1)):
            found = [
                set(index.rank(connection, "m", query, 10)) & set(exact.nearest(connection, "m", query, 10))
                for query in queries
            ]
            assert np.mean([len(each) for each in found]) >= 9.9


def test_changes_count_at_once_and_many_renew_the_cells(index):
    random, tokens = np.random.default_rng(0), []
    for turn in range(12):
        random_change(index, random)
        with index.database.reading() as connection:
            query = "SELECT vector FROM changed JOIN vectors USING (id) ORDER BY id LIMIT 3"
            touched = [np.frombuffer(vector, "<f2") for (vector,) in connection.execute(query)]
        assert_exact(index, [*touched, *crowd(3, turn)])
        tokens.append(refile(index))
    assert 1 < len(set(tokens)) < 6


def test_a_removed_or_changed_best_match_gives_way(index):
    query = crowd(1, seed=1)[0]
    (first, _), (second, _), (third, _), (fourth, _) = both_rankings(index, query, 4)[0]
    run_sql(index, f"DELETE FROM materials WHERE id = {first}")
    run_sql(index, f"UPDATE materials SET model = 'other' WHERE id = {second}")
    with index.database.writing() as connection:
        store_embedding(connection, third, embedding(-query))
    assert both_rankings(index, query, 1)[0][0][0] == fourth
    assert both_rankings(index, -query, 1)[0][0][0] == third


def test_filters_and_mass_removals_reach_the_far_cells(index, monkeypatch):
    monkeypatch.setattr(shortlisting, "_REACH_PER_ROOT", 3)
    add(index, crowd(50, seed=2))
    add(index, crowd(3, seed=3), source="ambientCG")
    refile(index)
    add(index, crowd(4, seed=4), source="ambientCG")
    queries = crowd(6, seed=1)
    for only in (
        *map(Filter, CLASSES),
        Filter(source="ambientcg"),
        Filter("wood", "ambientcg"),
        Filter(source="library"),
    ):
        assert_exact(index, queries, 10, only)
    assert len(both_rankings(index, queries[0], 10, Filter(source="ambientcg"))[0]) == 7
    run_sql(index, "DELETE FROM materials WHERE id % 20")
    assert_exact(index, queries, 10)


def test_any_number_of_results_can_be_had(index):
    assert_exact(index, crowd(2, seed=1), 60)
    assert len(index.nearest(np.ones(WIDTH), "m", 10**6)) == 2000
    assert len(index.nearest(np.zeros(WIDTH), "m", 5)) == 5


def test_the_best_of_a_throng_of_near_copies_is_found(index):
    original = 2 * crowd(1, seed=1)[0]
    add(index, original + np.random.default_rng(0).normal(0, 0.01, (1000, WIDTH)))
    refile(index)
    assert_exact(index, [original])


@pytest.mark.parametrize("words", ["shiny", "shiny oak", "oak", "oa", "absent"])
def test_words_find_what_exact_search_does(index, words, monkeypatch):
    monkeypatch.setattr(shortlisting, "_WORDS_SHORTLIST", 100)
    add(index, crowd(300, seed=1), stem="oak")
    refile(index)
    add(index, crowd(9, seed=2), stem="oak")
    classifier = np.r_[0.1 * crowd(1, seed=3)[0], -2].astype(np.float32)
    looks = Looks("m", classifier[None], np.array([b"shiny"]), np.zeros((1, 1), int), np.ones((1, 1)))
    for only in (Filter(), Filter("wood")):
        assert_exact(index, [TextQuery(words, looks)], 10, only)


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE cells SET contents = randomblob(length(contents))",
        "UPDATE cells SET contents = substr(contents, 1, 100)",
        "DELETE FROM cells WHERE id % 2",
        "UPDATE cell_layout SET arrays = substr(arrays, 1, 5000)",
        "UPDATE cell_layout SET arrays = "
        "CAST(substr(arrays, 1, 999) || zeroblob(8) || substr(arrays, 1008) AS BLOB)",
        "DELETE FROM cell_layout",
    ],
)
def test_damaged_cells_give_exact_answers_until_they_are_mended(index, damage):
    query = crowd(1, seed=1)[0]
    expected, old = index.nearest(query, "m", 5), token(index)
    run_sql(index, damage)
    reopened = Index(index.database.path)
    assert reopened.nearest(query, "m", 5) == expected
    assert refile(index) not in (old, None)
    assert_exact(reopened, [query])


def test_searches_write_nothing_and_are_right_while_cells_are_renewed(index):
    before, queries = snapshot(index.folder), crowd(2, seed=1)
    assert_exact(index, queries)
    assert snapshot(index.folder) == before

    def keep_changing():
        random, writer = np.random.default_rng(0), Index(index.database.path)
        for _ in range(12):
            random_change(writer, random)
            refile(writer)

    def keep_searching():
        seen = set()
        while not writing.done():
            assert_exact(index, queries)
            seen.add(token(index))
        return seen

    with ThreadPoolExecutor(3) as pool:
        writing = pool.submit(keep_changing)
        searches = [pool.submit(keep_searching) for _ in range(2)]
    writing.result()
    assert len(searches[0].result() | searches[1].result()) > 1


def test_a_library_switches_by_itself_as_it_grows_changes_model_and_shrinks(tmp_path, monkeypatch):
    monkeypatch.setattr(filing, "LARGE", 40)
    monkeypatch.setattr(filing, "MOST_CHANGES", 2)
    library = Library(tmp_path / "library")
    library.add(root := write_root(tmp_path / "few"))
    assert not token(library._own)
    library.add(many := write_copies(tmp_path / "many", 40))
    assert (first := token(library._own))
    library.add(write_set(root / "yellow", "yellow").parent)
    assert token(library._own) == first
    assert [best(library, color).name for color in ("red", "yellow", "black")] == ["red", "yellow", "many000"]
    assert library.search_text("green", k=1)[0].name == "green"

    other = Library(library.folder, model=write_other_model(tmp_path / "model"))
    other.add(root)
    assert (second := token(other._own)), "a few sets of another model cost the rest their cells"
    other.add()
    assert token(other._own) not in (second, None)
    assert best(other, "blue").name == "blue"
    other.remove_root(many)
    assert not token(other._own)
    assert len(other.search(picture("black"), k=9)) == 4


def test_beside_pytorch_on_macos_the_cells_are_left_alone(index, monkeypatch):
    query, old = crowd(1, seed=1)[0], token(index)
    add(index, crowd(50, seed=2))
    expected = index.nearest(query, "m", 5)
    monkeypatch.setattr(filing, "sys", SimpleNamespace(platform="darwin", modules={"torch"}))
    monkeypatch.setitem(sys.modules, "matseek.index.cells", None)
    assert Index(index.database.path).nearest(query, "m", 5) == expected
    assert refile(index) == old


def test_a_small_library_is_searched_without_faiss():
    script = "import sys, matseek; matseek.Library().search_text('brick'); sys.exit('faiss' in sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)
