import shutil

import numpy as np
import pytest
from cli.commands import run, texture
from photos import pictures
from PIL import Image, ImageColor

from matseek import Library, srgb


def first_names(outcome):
    return [record["matches"][0]["name"] for record in outcome.records]


def test_table_ranks_the_photographed_material_first(search, studio):
    outcome = search("bricks.jpg")
    title, header, best, *others, _ = outcome.out.splitlines()
    assert (outcome.status, outcome.err, title) == (0, "", "bricks.jpg")
    assert header.split() == ["#", "Name", "Score", "Confidence", "Class", "Where"]
    assert best.split()[:2] == ["1", "bricks"]
    assert best.endswith(str(studio / "textures" / "bricks"))
    assert len(others) == 2  # the library is smaller than k


def test_json_is_what_python_answers(search):
    (record,) = search("both.png", "--box", "0,0,256,256", "-k", 2, "--json").records
    expected = Library("library").search("both.png", box=(0, 0, 256, 256), k=2)
    assert record["photo"] == "both.png"
    assert record["region"] == {"kind": "box", "box": [0, 0, 256, 256]}
    assert [(match["name"], match["score"], match["confidence"]) for match in record["matches"]] == [
        (match.name, match.score, match.confidence) for match in expected
    ]


def test_the_colour_weight_arrives(search, color_weights):
    search("moss.jpg")
    search("both.png", "--parts", "--color-weight", "0")
    assert (color_weights[0], set(color_weights[1:])) == (1, {0})


def test_the_printed_tint_is_one_that_export_takes(search, tmp_path):
    tint = search("moss.jpg", "--json", "--sheet", tmp_path / "sheet.png").records[0]["matches"][0]["tint"]
    assert (np.asarray(Image.open(tmp_path / "sheet.png")) == ImageColor.getrgb(tint)).all(axis=2).sum() > 250
    option = search("moss.jpg").out.split()[-2:]
    assert (
        run("export", "tiles", "--format", "maps", "--out", tmp_path, *option, "--library", "library").status
        == 0
    )
    again = search(tmp_path / f"tiles_{tint[1:]}_BaseColor.png", "--json").records[0]["matches"][0]["tint"]
    assert ImageColor.getrgb(again) == pytest.approx(ImageColor.getrgb(tint), abs=5)
    assert "--tint" not in search("--like", "moss").out


@pytest.mark.parametrize(
    "question", [["moss.jpg"], ["both.png", "--parts"], ["--like", "moss"], ["--text", "moss"]]
)
def test_every_kind_of_search_gives_its_verdict(search, tmp_path, question, good):
    records = search(*question, "--json").records
    assert {record["good_match"] for record in records} == {good}
    printed = search(*question, "-k", 1, "--sheet", tmp_path / "sheet.png").out
    assert printed.count("no good match") == (0 if good else len(records))
    # Under each subject, and left of the spheres, amber is used for nothing else.
    red, green, blue = np.asarray(Image.open(tmp_path / "sheet.png"), int)[-50:-24, 32:228].transpose(2, 0, 1)
    assert ((red > green + 30) & (green > blue + 50)).any() != good


def test_box_and_mask_choose_the_surface(search, tmp_path):
    Image.fromarray(np.tile(np.arange(128) >= 64, (64, 1))).save(tmp_path / "right.png")
    assert first_names(search("both.png", "--box", "0,0,256,256", "--json")) == ["bricks"]
    assert first_names(search("both.png", "--mask", tmp_path / "right.png", "--json")) == ["moss"]


@pytest.mark.parametrize(
    "typed", ["(0, 8, 256, 200)", "[0.0 8.2 255.6 2e2]", " 0;8;256;200", "(0,8), (256,200)"]
)
def test_a_box_as_people_type_or_paste_it(search, typed):
    assert search("both.png", "--box", typed, "--json").records[0]["region"]["box"] == [0, 8, 256, 200]


def test_a_sheet_in_the_home_folder(search, tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    assert search("--like", "moss", "--sheet=~/sheet.png").status == 0
    assert (tmp_path / "sheet.png").exists()


def test_a_photo_finds_the_same_however_it_was_saved(search, tmp_path):
    image = texture("bricks")
    pixels, linear = np.asarray(image), srgb.from_bytes(np.asarray(image)) @ pictures.TO_ADOBE.T
    Image.fromarray(pictures.stored(pixels, 6)).save(
        tmp_path / "turned.jpg", exif=pictures.exif(6), quality=95
    )
    image.save(tmp_path / "photo.avif", quality=90)
    image.save(tmp_path / "photo.webp", quality=95)
    image.convert("CMYK").save(tmp_path / "cmyk.jpg", quality=95)
    image.quantize().save(tmp_path / "palette.png")
    chunk = pictures.profile_chunk(pictures.profile(pictures.gamma_tag(1)))
    pictures.write_png(tmp_path / "linear.png", linear, [chunk])
    cut_out = Image.open("both.png")
    cut_out.putalpha(Image.fromarray(np.tile(np.arange(512) < 256, (256, 1))))
    cut_out.save(tmp_path / "alpha.png")

    plain, *others = search("bricks.jpg", *tmp_path.iterdir(), "--json").records
    assert len(others) == 7
    for record in others:
        assert record["matches"][0]["name"] == "bricks", record["photo"]
        assert record["matches"][0]["score"] == pytest.approx(plain["matches"][0]["score"], abs=0.06)


def test_no_good_match_is_said_under_half_confidence(search, tmp_path):
    texture("stripes").save(tmp_path / "stripes.png")
    Image.fromarray(pictures.picture()).save(tmp_path / "blur.png")
    verdicts = set()
    for photo in ("bricks.jpg", "moss.jpg", *tmp_path.iterdir()):
        (record,) = search(photo, "--json").records
        assert record["good_match"] == (record["matches"][0]["confidence"] >= 0.5)
        assert record["good_match"] == ("no good match" not in search(photo).out)
        verdicts.add(record["good_match"])
    assert verdicts == {True, False}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["absent.jpg"], "absent.jpg: No such file"),
        (["red brick"], "To search by words, use --text."),
        (["--text", "worn", "red", "brick"], '--text "worn red brick"'),
        (["--text", "worn", "moss.jpg"], "a photo or --text, not both"),
        (["library/index.sqlite"], "not a JPEG"),
        (["moss.jpg", "--box", "1,2,3"], "four numbers"),
        (["moss.jpg", "--box", "1,2,,3,4"], "four numbers"),
        (["moss.jpg", "--box", "0.1,0.1,0.9,0.9"], "not in fractions"),
        (["moss.jpg", "--point", "(0.5, 0.5)"], "not in fractions"),
        (["library"], "The folder library has no photos"),
        (["--from", "absent.txt"], "Cannot read absent.txt"),
        (["moss.jpg", "--box", "0,0,nan,inf"], "four numbers"),
        (["moss.jpg", "--box", "300,0,400,50"], "moss.jpg: The box 300,0,400,50 reaches outside"),
        (["moss.jpg", "--mask", "both.png"], "aspect ratio"),
        (["moss.jpg", "--mask", "moss.jpg", "--box", "0,0,9,9"], "not both"),
        (["moss.jpg", "--color-weight", "1.5"], "from 0 to 1"),
        (["moss.jpg", "--color-weight", "nan"], "from 0 to 1"),
        (["--like", "moss", "--color-weight", "0"], "--color-weight needs a photo"),
        (["moss.jpg", "--mount", "nothing"], "OLD=NEW"),
        (["moss.jpg", "--model", "textures"], "not a model folder"),
        (["moss.jpg", "--sheet", "sheet.txt"], ".png or .jpg"),
        (["moss.jpg", "--sheet", "absent/sheet.png"], "no folder absent"),
    ],
)
def test_a_mistake_gets_one_line(search, arguments, cause):
    outcome = search(*arguments)
    (message,) = outcome.err.splitlines()
    assert (outcome.status, outcome.out) == (1, "")
    assert cause in message


def test_k_must_be_positive(search):
    outcome = search("moss.jpg", "-k", 0)
    assert (outcome.status, outcome.out) == (2, "")
    assert "-k" in outcome.err


def test_a_missing_library_is_named_and_not_made(studio, tmp_path):
    outcome = run("search", studio / "moss.jpg", "--library", tmp_path / "typo")
    assert outcome.status == 1
    assert "typo" in outcome.err
    assert not (tmp_path / "typo").exists()


@pytest.mark.parametrize("name", ["sheet.png", "sheet.JPG"])
def test_a_sheet_shows_each_photo_and_replaces_an_earlier_sheet(search, tmp_path, name):
    def shares():
        red, green, blue = np.asarray(Image.open(tmp_path / name)).astype(int).transpose(2, 0, 1)
        return (blue > red + 60).sum(), (green > blue + 40).sum(), len(red)

    assert search("tiles.jpg", "-k", 1, "--sheet", tmp_path / name).status == 0
    blue, green, height = shares()
    assert search("tiles.jpg", "moss.jpg", "-k", 1, "--sheet", tmp_path / name).status == 0
    _, more_green, more_height = shares()
    assert blue > 196 * 196 / 2  # more than the region alone holds, so the sphere is there too
    assert green < 1000 < 196 * 196 < more_green
    assert more_height > 1.8 * height


def test_a_sheet_never_overwrites_a_picture(search, tmp_path):
    precious = shutil.copy("moss.jpg", tmp_path / "precious.jpg")
    (tmp_path / "alias.jpg").hardlink_to(precious)
    for arguments, cause in (
        ([precious, "--sheet", precious], "an input"),
        ([precious, "--sheet", tmp_path / "alias.jpg"], "an input"),
        (["tiles.jpg", "--mask", precious, "--sheet", precious], "an input"),
        (["--sheet", precious, "tiles.jpg"], "not an earlier sheet"),
    ):
        outcome = search(*arguments)
        assert outcome.status == 1
        assert cause in outcome.err
    assert np.array_equal(Image.open(precious), Image.open("moss.jpg"))
