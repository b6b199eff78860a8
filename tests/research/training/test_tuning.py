"""The default preset, as someone with nothing but a folder of materials runs it."""

import json
import shutil

import numpy as np
import pytest
from cli.commands import run
from PIL import Image
from research.datasets.inputs import pattern

from matseek import Library
from matseek.encoder import Encoder
from matseek.materials.reading import read_folder
from matseek.photos.region import crop_to_mask
from matseek.research.evaluation import made_up
from matseek.research.sources import find_sources


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("tuning")
    (root / "mine").mkdir()
    for number in range(4):  # all in one folder, so that only their files tell them apart
        Image.fromarray(pattern(number)).save(root / "mine" / f"Surface{number}_Color.png")
    (root / "mine" / "Torn_Color.png").write_bytes((root / "mine" / "Surface0_Color.png").read_bytes()[:200])
    (root / "quick.toml").write_text(
        "material_passes = 1\ncareless_passes = 0\nsteps = 20\nvalidation_share = 0.3"
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(made_up, "_QUERIES_A_MATERIAL", 2)
        yield root


def train(root, *options):
    named = {"materials": "mine", "out": "model", "work": "work", "settings": "quick.toml"}
    return run("train", *(f"--{option}={root / name}" for option, name in named.items()), *options)


@pytest.fixture(scope="module")
def trained(root):
    outcome = train(root)
    assert outcome.status == 0, outcome.err
    return outcome


def test_a_broken_set_is_skipped_and_the_rest_are_scored_beside_the_shipped_model(root, trained):
    assert "Torn_Color.png" in trained.err
    assert "Left out: yours is not clearly different from the shipped model" in trained.out
    used = len(json.loads((root / "model" / "training.json").read_bytes())["trained_on"])
    assert f"Found 4 materials, of which {4 - used} will be left out" in trained.out

    records = run(
        "evaluate", root / "mine", "--model", root / "model", "--work", root / "work", "--json"
    ).records
    assert [(each["set"], each["model"], each["queries"], each["materials"]) for each in records] == [
        (name, model, 2 * count, 4)
        for name, count in (("left out", 4 - used), ("trained", used))
        for model in ("yours", "shipped")
    ]
    assert min(each["top1"] for each in records[2:]) > 60  # chance is 25


def test_only_queries_change_so_the_catalogue_and_words_still_serve(root, trained):
    tuned, shipped = Encoder(root / "model"), Encoder()
    (alone := root / "alone").mkdir()
    shutil.copy(root / "mine" / "Surface1_Color.png", alone)
    material, region = read_folder(alone), crop_to_mask(pattern(1))
    np.testing.assert_allclose(tuned.embed_material(material), shipped.embed_material(material), atol=1e-3)
    assert 0.005 < np.linalg.norm(tuned.embed_region(region) - shipped.embed_region(region)) < 0.5

    library = Library(model=root / "model")
    assert library.search_text("worn red brick") == Library().search_text("worn red brick")
    assert len(library.search(pattern(1))) == 5


def test_mistakes_are_refused_before_anything_is_written(root, trained):
    model = (root / "model" / "head.onnx").read_bytes()
    assert "holds a model" in train(root).err
    assert (root / "model" / "head.onnx").read_bytes() == model
    assert "only to be read" in train(root, f"--out={root / 'mine' / 'model'}").err
    assert "--labels must give one to Surface0" in train(root, "--preset=full", f"--out={root / 'new'}").err
    assert "needs --meshes" in train(root, "--preset=mari", f"--out={root / 'new'}").err
    assert not (root / "new").exists()


def test_an_edited_map_is_rendered_again(tmp_path):
    Image.fromarray(pattern(0)).save(tmp_path / "Surface_Color.png")
    before = find_sources(tmp_path).digest()
    assert find_sources(tmp_path).digest() == before
    Image.fromarray(pattern(1)).save(tmp_path / "Surface_Color.png")
    assert find_sources(tmp_path).digest() != before
