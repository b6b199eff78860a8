import shutil

import numpy as np
import pytest
from cli.commands import run, texture
from hypothesis import given, settings
from hypothesis import strategies as st
from library.textures import write_other_model, write_root, write_set

from matseek import Library, MatseekError
from matseek.index.names import words_in
from matseek.research.words.colours import COLOURS, colour_labels
from matseek.research.words.learning import Described, learn_looks, read_descriptions


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    root = tmp_path_factory.mktemp("words") / "textures"
    for number, color in enumerate(["blue", "green", "yellow", "black"], 411):
        write_set(root / f"scan_0{number}", color)
    write_set(root / "Upholstery" / "CrushedVelvet07", "black", seed=1)
    write_set(root / "Béton_ciré", "black", seed=2)
    (root / "scan_0500").mkdir()
    texture("bricks").save(root / "scan_0500" / "color.png")
    library = Library(root.with_name("library"))
    library.add(root)
    return library


def found(library, text):
    return [match.name for match in library.search_text(text, k=20)]


def test_the_shipped_looks_belong_to_the_shipped_model(library):
    assert library.text_notices() == [], "learn them again with `matseek maintain words`"


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("worn red brick", "scan_0500"),
        ("a brickwork texture", "scan_0500"),
        ("Blue", "scan_0411"),
        ("navy", "scan_0411"),
        ("green", "scan_0412"),
        ("yellow", "scan_0413"),
        ("scan_0412", "scan_0412"),
        ("velvets", "CrushedVelvet07"),
        ("crushedvelvet07", "CrushedVelvet07"),
        ("crushedv", "CrushedVelvet07"),
        ("upholstery", "CrushedVelvet07"),
        ("BETON cire\u0301", "Béton_ciré"),
    ],
)
def test_words_find_by_look_name_or_folder(library, text, name):
    assert found(library, text)[0] == name


def test_an_unknown_word_finds_nothing_and_lowers_confidence(library):
    assert found(library, "qqqzzz") == []
    doubtful = library.search_text("qqqzzz velvet")[0]
    assert doubtful.name == "CrushedVelvet07"
    assert doubtful.confidence < 0.5 < library.search_text("velvet")[0].confidence


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*"\"'*:^()-+ \0\udce9²砖", "OR", "NEAR", "name", "red"]), max_size=8))
def test_any_text_is_only_text(library, pieces):
    scores = [match.score for match in library.search_text("".join([*pieces, " scan"]), k=20)]
    assert len(scores) >= 5
    assert scores == sorted(scores, reverse=True)
    assert 0 < scores[-1] <= scores[0] <= 1


@pytest.mark.parametrize(("text", "cause"), [("", "no word"), ("x" * 1001, "at most"), (None, "one string")])
def test_senseless_text_is_refused(library, text, cause):
    with pytest.raises(MatseekError, match=cause):
        library.search_text(text)


def test_like_ranks_twins_first_and_leaves_itself_out(library):
    matches = library.search_like("SCAN_0414", k=6)
    assert {match.name for match in matches[:2]} == {"CrushedVelvet07", "Béton_ciré"}
    assert len(matches) == 6
    assert matches[0].confidence > 0.5


def test_words_follow_a_move_and_a_deletion(tmp_path):
    library, root = Library(tmp_path / "library"), write_root(tmp_path / "textures", ["red"])
    write_set(root / "qqold" / "zzzz", "blue")
    library.add(root)
    (root / "qqold").rename(root / "qqnew")
    library.add(root)
    assert (found(library, "qqold"), found(library, "qqnew")) == ([], ["zzzz"])
    shutil.rmtree(root / "qqnew")
    library.add(root)
    write_set(root / "other", "blue")  # takes the freed id
    library.add(root)
    assert found(library, "zzzz") == []


def test_another_model_searches_names_and_says_so(tmp_path):
    options = ("--library", tmp_path / "library", "--model", write_other_model(tmp_path / "model"))
    run("index", write_root(tmp_path / "textures", ["red", "blue"]), *options)
    outcome = run("search", "--text", "red", "--json", *options)
    assert [match["name"] for match in outcome.records[0]["matches"]] == ["red"]
    assert "only names and tags" in outcome.err


def test_names_split_into_words():
    assert words_in("PavingStones012A_OSBBoard-2") == ["paving", "stones", "012", "a", "osb", "board", "2"]


def test_spheres_are_given_their_colours(library):
    for name, colour in [("scan_0411", "blue"), ("scan_0412", "green"), ("scan_0500", "red")]:
        assert COLOURS[colour_labels(library.thumbnail(name)).argmax()] == colour


def test_learning_reads_one_split_alone(tmp_path):
    (tmp_path / "manifest.csv").write_text("id,category,tags\na,WoodFloor,woodfloor;Old\nb,Rock,rock\n")
    (tmp_path / "labels.csv").write_text("id,split,class\na,train,wood\nb,unseen,stone\n")
    described = read_descriptions(tmp_path / "manifest.csv", tmp_path / "labels.csv", "train")
    assert described == [Described("a", ("wood floor", "old"), "wood")]


def test_a_synonym_takes_after_the_learnt_word():
    vocabulary = sorted([*COLOURS, "stone", "timber", "tuesday", "wood"])
    meanings = np.eye(len(vocabulary))
    meanings[vocabulary.index("timber")] += 0.7 * meanings[vocabulary.index("wood")]
    materials = [Described(str(number), (), ("wood", "stone")[number % 2]) for number in range(20)]
    vectors = np.tile(np.eye(2), (10, 1))
    looks = learn_looks("m", materials, vectors, np.zeros((20, len(COLOURS))), vocabulary, meanings)
    wooden, stony = looks.chances("timber", np.eye(2))
    assert stony < 0.2 < 0.8 < wooden
    assert looks.chances("tuesday", np.eye(2)) is None
