"""Many photos in, and their winners out."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
from cli.commands import COMMAND, run
from PIL import Image, ImageColor, ImageStat
from vendors.service import new_user, service  # noqa: F401

from matseek import Library
from matseek.vendors import web

PHOTOS = {"-dash.JPG": "moss", "a/same.jpg": "bricks", "b/same.jpg": "tiles", "木 [1].jpeg": "moss"}


@pytest.fixture
def matseek(studio, tmp_path, monkeypatch):
    """The command, beside a folder of shots with a broken one and some litter."""
    monkeypatch.chdir(tmp_path)
    for name, kind in (PHOTOS | {".trash/old.jpg": "moss", "._same.jpg": "moss"}).items():
        Path("shots", name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(studio / f"{kind}.jpg", Path("shots", name))
    Path("shots/a/empty.jpg").touch()
    Path("shots/notes.txt").touch()
    return lambda *arguments: run(*arguments, "--library", studio / "library")


def winners(records):
    return [(Path(each["photo"]), each["matches"][0]["name"]) for each in records if "error" not in each]


def write_lines(*records):
    Path("found.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))


def test_a_folder_is_searched_in_order_past_a_broken_photo(matseek, studio):
    outcome = matseek("search", "shots", "--json")
    assert winners(outcome.records) == [(Path("shots", name), kind) for name, kind in PHOTOS.items()]
    assert (outcome.status, Path(outcome.records[1]["photo"])) == (1, Path("shots/a/empty.jpg"))
    assert "it is empty" in outcome.records[1]["error"]
    assert "Left out of shots: 1 file " in outcome.err
    alone = Library(studio / "library").search("shots/b/same.jpg")
    assert [match["score"] for match in outcome.records[3]["matches"]] == pytest.approx(
        [match.score for match in alone], abs=1e-4
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_list_of_photos_as_windows_writes_it(matseek, encoding):
    Path("list.txt").write_text('"shots/木 [1].jpeg"\n\nshots/b\n', encoding, newline="\r\n")
    outcome = matseek("search", "--from", "list.txt", "--json")
    assert winners(outcome.records) == [
        (Path("shots/木 [1].jpeg"), "moss"),
        (Path("shots/b/same.jpg"), "tiles"),
    ]


def test_a_search_is_piped_into_an_export(matseek, studio):
    found = matseek("search", "shots", "--json")
    options = ["--from", "-", "--format", "maps", "--tint", "photo", "--out", "out", "--json"]
    command = [*COMMAND, "export", *options, "--library", studio / "library"]
    done = subprocess.run(command, input=found.out.encode(), capture_output=True, check=True)
    searches = [record for record in found.records if "error" not in record]
    for search, written in zip(searches, map(json.loads, done.stdout.splitlines()), strict=True):
        best = search["matches"][0]
        assert (written["photo"], written["name"]) == (search["photo"], best["name"])
        assert Path(written["path"]).name == f"{best['name']}_{best['tint'][1:]}.json"
    assert len([*Path("out").glob("*.json")]) == 3


def test_each_tint_is_written_once_and_a_failure_stops_nothing(matseek):
    tints = ["#406080", "#806040", "#406080"]
    lines = [{"good_match": False, "matches": [{"name": "moss", "tint": tint}]} for tint in tints]
    write_lines({"matches": [{"name": "typo"}]}, {"matches": []}, *lines)
    export = ("export", "--from", "found.jsonl", "--format", "maps", "--out", "out")
    outcome = matseek(*export, "--tint", "photo")
    assert (outcome.status, outcome.out.count("Wrote"), outcome.err.count("is not known")) == (1, 2, 1)
    assert "For 3 of the 4 searches" in outcome.err
    failed, *written = matseek(*export, "--tint", "photo", "--json").records
    assert failed == {"name": "typo", "error": 'No material is named "typo".'}
    for tint, record in zip(tints, written, strict=True):
        mean = ImageStat.Stat(Image.open(record["maps"]["color"])).mean
        assert mean == pytest.approx(ImageColor.getrgb(tint), abs=15)
    assert Path(matseek(*export, "--json").records[1]["path"]).name == "moss.json"


@pytest.mark.parametrize(
    ("arguments", "content", "cause"),
    [
        ([], "", "either the names"),
        (["moss", "--from", "found.jsonl"], "", "either the names"),
        (["--from", "found.jsonl"], '{"photo": "a.jpg", "error": "No."}', "no match"),
        (["--from", "found.jsonl"], '{"matches": []}\nmoss', "line 2"),
        (["--from", "found.jsonl"], '{"name": "moss"}', "line 1"),
        (["--from", "found.jsonl"], '{"matches": [{"name": "moss", "tint": [1]}]}', "line 1"),
        (["moss", "tiles", "--tint", "photo"], "", "--tint photo needs --from"),
    ],
)
def test_a_mistake_is_told_once_and_writes_nothing(matseek, arguments, content, cause):
    Path("found.jsonl").write_text(content)
    outcome = matseek("export", *arguments, "--format", "glb", "--out", "out")
    (message,) = outcome.err.splitlines()
    assert (outcome.status, cause in message, Path("out").exists()) == (1, True, False)


@pytest.mark.usefixtures("new_user")
def test_a_vendor_that_is_down_is_tried_for_one_material_only(service, tmp_path):  # noqa: F811
    for name in ("Bricks001", "Bricks002"):
        service.add_ambientcg(name)
    service.add_polyhaven("a_slate")
    assert run("sync").status == 0
    service.requests.clear()
    service.faults["/ambientcg/full_json"] = [(503, {})] * 20
    outcome = run("export", "Bricks001", "Bricks002", "a_slate", "--format=glb", "--out", tmp_path, "--json")
    assert (outcome.status, ["error" in record for record in outcome.records]) == (1, [True, True, False])
    assert (outcome.err.count("Error"), len(service.asked("/ambientcg"))) == (1, 1 + len(web.PAUSES))


def test_a_sheet_among_the_photos_is_not_searched(matseek):
    first, again = (matseek("search", "shots/b", "--json", "--sheet", "shots/b/sheet.png") for _ in range(2))
    assert (again.status, again.records) == (0, first.records)
    photo = Path("shots/a/same.jpg").read_bytes()
    assert "not an earlier sheet" in matseek("search", "shots", "--sheet", "shots/a/same.jpg").err
    assert Path("shots/a/same.jpg").read_bytes() == photo


def test_a_file_name_is_not_taken_for_a_new_folder(matseek):
    outcome = matseek("export", "moss", "--format", "glb", "--out", "moss.GLB")
    assert (outcome.status, Path("moss.GLB").exists()) == (1, False)
    assert "Name a folder to export to, not moss.GLB" in outcome.err
    Path("moss.GLB").mkdir()
    assert matseek("export", "moss", "--format", "glb", "--out", "moss.GLB").status == 0
