"""The whole study and the preset, at a tiny scale."""

import json
import subprocess
import sys

import numpy as np
import pytest
import torch
import transformers as tf
from cli.commands import run
from PIL import Image
from research.datasets.inputs import pattern, wood, write_sources

from matseek.encoder import Encoder
from matseek.materials.reading import read_folder
from matseek.photos.region import crop_to_mask
from matseek.progress import silent
from matseek.research.datasets.pairs import read_pairs
from matseek.research.datasets.settings import RealSettings
from matseek.research.datasets.sources import find_photos, find_synthetic_sources
from matseek.research.paper import published
from matseek.research.paper.fitting import embed
from matseek.research.paper.preset import Inputs, make_pairs
from matseek.research.paper.settings import Settings
from matseek.research.paper.training import Trainer

SETTINGS = """
synthetic = {{ side = 48, views = 4, plain_share = 0 }}
real = {{ prompts = ["wood"], sam_side = 128 }}
[recipe]
backbone = '{backbone}'
side = 42
batch = 8
learning_rate = 1e-3
synthetic_steps = 2
real_steps = 1
validation_share = 0
checks = 1
[study]
learning_rates = []
small_gallery = 3
small_recipe = {{ side = 28, data_share = 1, batch = 4, synthetic_steps = 1 }}
vit = '{root}/vit'
clip = '{root}/siglip'
"""
TINY = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}


def write_baselines(root):
    """Random weights: the real ones would cost more than all the rest."""
    torch.manual_seed(0)
    vision = {"image_size": 32, "patch_size": 16, **TINY}
    tf.ViTModel(tf.ViTConfig(**vision)).save_pretrained(root / "vit")
    tf.SiglipModel(tf.SiglipConfig(text_config=TINY, vision_config=vision)).save_pretrained(root / "siglip")
    tf.AutoTokenizer.from_pretrained(RealSettings().siglip).save_pretrained(root / "siglip")
    for name in ("vit", "siglip"):
        tf.ViTImageProcessorPil().save_pretrained(root / name)


@pytest.fixture(scope="module")
def root(tmp_path_factory, backbone):
    root = tmp_path_factory.mktemp("paper")
    write_sources(root, materials=6)
    write_baselines(root)
    (root / "settings.toml").write_text(SETTINGS.format(backbone=backbone, root=root))
    (root / "photos").mkdir()
    for seed in range(3):
        Image.fromarray(wood(seed)).save(root / "photos" / f"{seed}.png")
    rows = ["id,folder,split,class,category"]
    for name, split, numbers in (("trained", "train", range(4)), ("unseen", "unseen", (4, 5))):
        (folder := root / "bench" / name).mkdir(parents=True)
        for n in numbers:
            rows.append(f"Surface{n},materials/Surface{n},{split},{('wood', 'stone')[n % 2]},kind{n % 3}")
            Image.fromarray(pattern(n)).save(folder / f"{n}.png")
        (folder / "queries.csv").write_text(
            "\n".join(["image,material", *(f"{n}.png,Surface{n}" for n in numbers)])
        )
    (root / "bench" / "materials.csv").write_text("\n".join(rows))
    return root


def options(root):
    named = [f"--{name}={root / name}" for name in ("materials", "meshes", "lights", "photos", "work")]
    return [*named, f"--settings={root / 'settings.toml'}", "--device=cpu"]


def test_one_command_makes_every_table_and_a_second_run_repeats_no_work(root):
    labels, work = root / "bench" / "materials.csv", root / "work"
    command = ["paper", root / "bench", *options(root), "--categories", labels, "--index", root / "index"]
    outcome = run(*command)
    assert outcome.status == 0, outcome.err
    scores = json.loads((work / "results.json").read_text())["scores"]
    assert len(scores) == len(published.TOP5) + 1
    assert scores["matseek"]["trained / train"]["top1"]["share"] == 100
    assert scores["MaPa, approximated with SigLIP"]["trained / train:3"]["queries"] == 3
    assert outcome.out.count(" > ") == len(published.FINDINGS)
    assert {path.stem for path in work.glob("*.png")} == {"methods", "ablations", "parameters"}
    assert {pair.material for pair in read_pairs(work / "synthetic")} == {f"Surface{n}" for n in range(4)}

    def stamps():
        return {path: path.stat().st_mtime_ns for path in work.glob("*/**/[!.]*") if path.is_file()}

    before = stamps()
    assert run(*command).out == outcome.out
    assert stamps() == before


def test_the_presets_model_serves_index_and_search_without_pytorch(root):
    labels, model = root / "bench" / "materials.csv", root / "model"
    command = ["train", "--preset=mari", *options(root), "--labels", labels, "--out", model]
    assert (outcome := run(*command)).status == 0, outcome.err
    assert "holds a model" in run(*command).err

    # The exported graphs give what training saw.
    settings, trainer = Settings.read(root / "settings.toml"), Trainer(root / "work", "cpu", silent)
    sources = find_synthetic_sources(root / "materials", root / "meshes", root / "lights", labels)
    trained = trainer.train(
        settings.recipe, *make_pairs(Inputs(sources, find_photos(root / "photos")), settings, trainer)
    )
    pair, encoder = next(read_pairs(root / "work" / "synthetic")), Encoder(model, threads=1)
    region, sphere = (
        embed(tower, trained.cache, torch.tensor([trained.cache.row(picture)]))[0].numpy()
        for tower, picture in ((trained.towers.region, pair.picture), (trained.towers.material, pair.sphere))
    )
    material = encoder.embed_material(read_folder(root / "materials" / pair.material))
    np.testing.assert_allclose(material[: len(sphere)], sphere, atol=2e-3)
    assert encoder.embed_region(pair.picture.region()) @ material == pytest.approx(region @ sphere, abs=2e-3)
    assert encoder.classify(material) in ("wood", "stone")

    chosen = ["--library", root / "library", "--model", model]
    assert run("index", root / "materials", *chosen).status == 0
    search = ["search", root / "bench" / "trained" / "2.png", "--json", "-k", "6", *chosen]
    script = "import sys; sys.modules['torch'] = None; from matseek.cli import main; main()"
    found = subprocess.run([sys.executable, "-c", script, *search], capture_output=True, check=True)
    scores = {match["name"]: match["score"] for match in json.loads(found.stdout)["matches"]}
    expected = encoder.embed_region(crop_to_mask(pattern(2))) @ material
    assert scores[pair.material] == pytest.approx(expected, abs=5e-3)

    (model / "region.onnx").write_bytes(b"cut")
    outcome = run(*search)
    assert "region.onnx is missing or damaged" in outcome.out + outcome.err
