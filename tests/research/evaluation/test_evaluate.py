import shutil

import numpy as np
import pytest
from cli.commands import run, texture, write_set
from PIL import Image

from matseek.research.evaluation.bench import Entry, Query, QuerySet
from matseek.research.evaluation.changes import changed
from matseek.research.evaluation.intervals import bootstrap
from matseek.research.evaluation.scoring import Answer, score_set


def write_queries(folder, rows):
    """A set from (what the photo shows, right material, right class)."""
    folder.mkdir(parents=True, exist_ok=True)
    lines = ["image,mask,material,class"]
    for number, (kind, material, material_class) in enumerate(rows):
        # Under the mask is the surface; beside it, far more of another.
        photo = texture("moss").resize((768, 256))
        photo.paste(texture(kind))
        photo.save(folder / f"{number}.png")
        Image.fromarray(np.tile(np.arange(768) < 256, (256, 1))).save(folder / f"{number}.mask.png")
        lines.append(f"{number}.png,{number}.mask.png,{material},{material_class}")
    (folder / "queries.csv").write_text("\n".join(lines))


@pytest.fixture
def bench(tmp_path):
    # Folder names that mean nothing, and a neighbour that the benchmark does not list.
    for name, kind in (("x1", "bricks"), ("x2", "tiles"), ("x3", "moss"), ("unlisted", "bricks")):
        write_set(tmp_path / "data" / name, kind)
    folder = tmp_path / "bench"
    write_queries(folder / "a_own", [("stripes", "tape", "")])
    write_set(folder / "a_own" / "library" / "tape", "stripes")
    # The last answer is wrong on purpose, though of the right class.
    rows = [("bricks", "wall", ""), ("tiles", "floor", ""), ("moss", "lawn", ""), ("bricks", "floor", "")]
    write_queries(folder / "named", rows)
    write_queries(folder / "classed", [("moss", "", "plant"), ("tiles", "", "plant")])
    write_queries(folder / "no_match", [("stripes", "", "glass")])
    (folder / "materials.csv").write_text(
        "id,folder,split,class\nwall,data/x1,train,ceramic\nfloor,data/x2,train,ceramic\nlawn,data/x3,unseen,plant\n"
    )
    return folder


def evaluate(bench, *options):
    return run("evaluate", bench, "--work", bench.parent / "work", *options)


def test_each_set_is_scored_against_its_own_materials(bench):
    outcome = evaluate(bench, "--json")
    figures = {
        record["set"]: [record[key] for key in ("queries", "materials", "top1", "top5", "class")]
        for record in outcome.records
    }
    assert figures == {
        "a_own": [1, 4, 100, 100, None],
        "classed": [2, 3, None, None, 50],
        "named": [4, 3, 75, 100, 100],
        "no_match": [1, 3, None, None, None],
    }
    assert outcome.status == 0
    assert len(list((bench.parent / "work").iterdir())) == 1  # the kept index, and no copy


def test_a_later_run_follows_the_files_and_reports_what_is_missing(bench):
    _, row = evaluate(bench, "--set", "named").out.splitlines()
    assert row.split()[:6] == ["named", "4", "3", "75.0", "100.0", "100.0"]
    shutil.rmtree(bench.parent / "data" / "x3")
    outcome = evaluate(bench, "--set", "named")
    assert outcome.out.splitlines()[1].split()[:5] == ["named", "4", "2", "50.0", "75.0"]
    assert "x3 gave no material" in outcome.err


def test_mistakes_name_their_cause(bench):
    assert "It has: a_own, classed, named, no_match" in evaluate(bench, "--set", "typo").err
    assert "has a queries.csv" in evaluate(bench / "named", "--set", "named").err
    write_queries(bench / "named", [("moss", "typo", "")])
    assert "expects typo" in evaluate(bench).err


def test_top_five_stops_at_five_and_doubt_is_counted(tmp_path):
    entries = [Entry(str(number), tmp_path / str(number), None) for number in range(6)]
    queries = [Query(tmp_path, None, right, None) for right in "0455"]
    answers = [Answer(entries, *sure) for sure in ((0.9, 0.7), (0.8, 0.3), (0.7, 0.2), (0.1, 0.05))]
    score = score_set(QuerySet("set", queries, []), answers, set(entries), entries)
    assert (score.top1, score.top5, score.flagged) == (25, 50, 25)
    assert score.missing_auroc == pytest.approx(100 * (4 + 4 + 3.5 + 1) / 16, abs=0.01)


def test_confidence_falls_when_the_right_material_is_skipped(bench):
    named, classed = evaluate(bench, "--set", "named", "--set", "classed", "--json").records
    assert named["missing_auroc"] > 70  # one of the four expects the wrong material
    assert classed["missing_auroc"] is None


@pytest.mark.parametrize(
    ("change", "size", "grey", "bounds"),
    [
        ("half-size", (50, 20), 137, (9, 0, 31, 20)),
        ("double-size", (200, 80), 137, (39, 0, 121, 80)),
        ("darker", (100, 40), 99, (20, 0, 60, 40)),
        ("brighter", (100, 40), 188, (20, 0, 60, 40)),
        ("turned", (40, 100), 137, (0, 40, 40, 80)),
        ("shifted-mask", (100, 40), 137, (22, 2, 62, 40)),
    ],
)
def test_a_change_does_what_it_says(tmp_path, change, size, grey, bounds):
    Image.new("RGB", (100, 40), (137,) * 3).save(tmp_path / "photo.png")  # a quarter of white's light
    Image.fromarray(np.tile(abs(np.arange(100) - 39.5) < 20, (40, 1))).save(tmp_path / "mask.png")
    photo, mask = changed(Query(tmp_path / "photo.png", tmp_path / "mask.png", None, None), change)
    assert (photo.size, photo.getpixel((0, 0))) == (size, (grey,) * 3)
    assert mask.getbbox() == pytest.approx(bounds, abs=1)


def test_a_gallery_narrows_the_materials_and_their_queries(bench):
    def figures(gallery):
        (record,) = evaluate(bench, "--set", "named", "--gallery", gallery, "--json").records
        return record["queries"], record["materials"], record["top1"]

    assert figures("train") == (3, 2, 66.67)
    assert figures("unseen") == (1, 1, 100)
    assert figures("train:1")[1:] == (1, 100)
    assert "has the split typo" in evaluate(bench, "--gallery", "typo").err
    assert "such as unseen:200" in evaluate(bench, "--gallery", "train:0").err


def test_overlap_is_of_the_first_three_labels_with_the_right_one(tmp_path):
    labels = [("wood", "bark"), ("wood", "planks"), ("stone", "rock"), ("metal", "foil")]
    entries = [Entry(category, tmp_path, kind, category=category) for kind, category in labels]
    queries = [Query(tmp_path, None, "planks", "wood"), Query(tmp_path, None, "foil", "metal")]
    score = score_set(QuerySet("set", queries, []), [Answer(entries)] * 2, set(entries), entries)
    assert (score.outcomes["class_iou"], score.outcomes["category_iou"]) == ([1 / 2, 0], [1 / 3, 0])


def test_an_interval_is_binomial_and_repeats_of_one_surface_do_not_narrow_it():
    outcomes, groups = [0, 1] * 200, list(map(str, range(400)))
    assert bootstrap(outcomes, groups) == pytest.approx((50 - 4.9, 50 + 4.9), abs=0.6)
    assert bootstrap(outcomes * 5, groups * 5) == bootstrap(outcomes, groups)
    assert bootstrap([None], ["a"]) is None
