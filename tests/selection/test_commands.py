import numpy as np
import pytest
from cli.commands import run, texture, write_set
from PIL import Image

from matseek import Library, MatseekError


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pointing")
    for kind in ("bricks", "tiles", "moss"):
        write_set(folder / "textures" / kind, kind)
    Image.fromarray(np.hstack([texture("bricks"), np.asarray(texture("moss"))[:, :128]])).save(
        folder / "both.png"
    )
    Library(folder / "library").add(folder / "textures")
    return folder


@pytest.fixture
def search(folder, monkeypatch):
    monkeypatch.chdir(folder)
    return lambda *arguments: run("search", *arguments, "--library", "library")


def names(record):
    return [match["name"] for match in record["matches"]]


def test_a_point_finds_what_python_finds(search):
    (record,) = search("both.png", "--point", "320,100", "--exclude", "100,100", "--json").records
    expected = Library("library").search("both.png", point=(320, 100), exclude=[(100, 100)])
    assert names(record)[0] == "moss"
    assert [match["score"] for match in record["matches"]] == [match.score for match in expected]
    assert record["region"]["box"] == pytest.approx([256, 0, 384, 256], abs=8)


def test_parts_give_a_line_each_and_a_sheet_in_colour(search, tmp_path):
    outcome = search("both.png", "absent.png", "--parts", "--json", "--sheet", tmp_path / "sheet.png")
    bricks, moss, absent = outcome.records
    assert (outcome.status, names(bricks)[0], names(moss)[0]) == (1, "bricks", "moss")
    assert "No such file" in absent["error"]
    assert [bricks["region"]["share"], moss["region"]["share"]] == pytest.approx([2 / 3, 1 / 3], abs=0.03)
    parts = Library("library").search_parts("both.png")
    assert [list(part.point) for part in parts] == [bricks["region"]["point"], moss["region"]["point"]]
    sheet = np.asarray(Image.open(tmp_path / "sheet.png"))
    for frame in ((0x4F, 0xA3, 0xFF), (0xFF, 0x9F, 0x40)):
        assert (sheet == frame).all(axis=2).sum() > 4 * 196


def test_words_and_likeness_need_no_photo(search, tmp_path):
    (worded,) = search("--text", "Mossy moss", "--json", "--sheet", tmp_path / "sheet.png").records
    (alike,) = search("--like", "BRICKS", "--json", "--sheet", tmp_path / "sheet.png").records
    assert (worded["text"], names(worded)[0]) == ("Mossy moss", "moss")
    assert (alike["like"], sorted(names(alike))) == ("bricks", ["moss", "tiles"])
    assert "No material fits" in search("--text", "qqqzzz").out


def test_filters_reach_search_and_list(search):
    assert len(names(search("both.png", "--min-resolution", "256", "--json").records[0])) == 3
    assert names(search("both.png", "--min-resolution", "1K", "--json").records[0]) == []
    assert names(search("--like", "moss", "--source", "polyhaven", "--json").records[0]) == []
    everything = run("list", "--library", "library", "--json").records
    wanted = everything[0]["class"]
    listed = run("list", "--library", "library", "--json", "--class", wanted.upper()).records
    assert listed == [each for each in everything if each["class"] == wanted]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "Give a photo, --text"),
        (["both.png", "--text", "red"], "not both"),
        (["both.png", "--point", "1,1", "--parts"], "not both"),
        (["--like", "moss", "--parts"], "needs a photo"),
        (["both.png", "--exclude", "1,1"], "needs a --point"),
        (["both.png", "--parts", "--selector", "sam"], "needs a --point"),
        (["both.png", "--point", "1"], "two numbers"),
        (["both.png", "--point", "400,1"], "outside the photo"),
        (["--text", " ,"], "no word"),
        (["--like", "nobody"], "No material is named"),
        (["both.png", "--class", "cheese"], "Choose from: ceramic"),
        (["both.png", "--source", "shop"], "Choose from: library"),
        (["both.png", "--min-resolution", "big"], "such as 2048"),
        ([*["both.png"] * 9, "--parts", "--sheet", "sheet.png"], "at most 8"),
    ],
)
def test_a_mistake_gets_one_line(search, arguments, cause):
    outcome = search(*arguments)
    (message,) = outcome.err.splitlines()
    assert (outcome.status, outcome.out) == (1, "")
    assert cause in message


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"point": (1, 1), "box": (0, 0, 9, 9)}, "only one"),
        ({"point": (1, 1), "selector": "magic"}, "must be"),
        ({"box": (0, 0, 9, 9), "selector": "sam"}, "needs a point"),
    ],
)
def test_python_refuses_the_like(folder, keywords, cause):
    with pytest.raises(MatseekError, match=cause):
        Library(folder / "library").search(folder / "both.png", **keywords)
