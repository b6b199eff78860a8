"""A whole run on a tiny made-up collection, with the real trunk."""

import json
import subprocess
import sys
from unittest.mock import patch

import numpy as np
import OpenImageIO
import pytest
import torch
import trimesh
from PIL import Image
from workers.launching import torchrun

import matseek
from matseek.encoder import MATERIAL_SIDE, Encoder
from matseek.encoder.features import Int8Trunk, describe
from matseek.encoder.pretrained import prepared_trunk
from matseek.errors import MatseekError
from matseek.materials.reading import read_folder
from matseek.photos.query import read_region
from matseek.rendering.studio import index_views
from matseek.research.scenes.noise import smooth_noise
from matseek.research.sources import find_sources
from matseek.research.training import contrastive, run
from matseek.research.training.head import Head
from matseek.research.training.settings import Settings

SETTINGS = """
material_passes = 1
variant_passes = 1
photo_passes = 1
material_queries = 4
other_queries = 3
validation_share = 0.3
validation_sources = ["held"]
steps = 60
hidden = 64
classifier_steps = 50
"""
FOLDERS = ("materials", "meshes", "lights", "photos", "pictures")
TRAIN = ["-m", "matseek", "train", "--preset=full", "--labels=labels.csv", "--device=cpu", "--work=work"]
TRAIN += [f"--{name}={name}" for name in FOLDERS]
NAMES = [f"Surface{number}" for number in range(12)]


def save_pattern(path, seed):
    random = np.random.default_rng(seed)
    shades = 35 * smooth_noise(random, (96, 96), int(random.integers(4, 40)))
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(np.clip(shades[..., None] + random.integers(40, 220, 3), 0, 255).astype(np.uint8)).save(
        path
    )


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    root = tmp_path_factory.mktemp("training")
    for seed, name in enumerate([*NAMES, "KeptBack"]):
        save_pattern(root / "materials" / name / "color.png", seed)
    for seed in range(6):
        source = "held" if seed < 2 else "web"
        save_pattern(root / "photos" / ("wood", "stone")[seed % 2] / f"{source}_{seed}.jpg", 100 + seed)
    for seed in range(3):
        save_pattern(root / "pictures" / f"thing_{seed}.png", 200 + seed)
    (root / "meshes").mkdir()
    trimesh.creation.torus(0.3, 0.15).export(root / "meshes" / "ring.glb")
    (root / "lights").mkdir()
    sky = np.tile(np.linspace(3, 0.2, 32, dtype=np.float32)[:, None, None], (1, 64, 3))
    assert OpenImageIO.ImageBuf(sky).write(str(root / "lights" / "sky.hdr"))
    rows = [f"{name},train,{('wood', 'stone')[number % 2]}" for number, name in enumerate(NAMES)]
    (root / "labels.csv").write_text("\n".join(["id,split,class", *rows, "KeptBack,unseen,wood"]))
    (root / "settings.toml").write_text(SETTINGS)
    return root


@pytest.fixture(scope="module")
def model(data):
    command = [sys.executable, *TRAIN, "--settings=settings.toml", "--out=model"]
    result = subprocess.run(command, cwd=data, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert "Real photos: yours is" in result.stdout
    return data / "model"


def sources_of(data):
    folders = {name: data / name for name in FOLDERS}
    return find_sources(**folders, labels=data / "labels.csv")


def run_of(data, settings):
    return run.Run(sources_of(data), settings, data / "work", tuning=False)


def train_again(data, out, progress=lambda *_: None, **changes):
    settings = Settings.read(data / "settings.toml").but(**changes)
    run_of(data, settings).train(out, "cpu", progress)
    return (out / "head.onnx").read_bytes()


def test_a_run_learns_and_records_its_settings(model):
    record = json.loads((model / "training.json").read_bytes())
    assert (record["settings"]["steps"], record["settings"]["seed"]) == (60, 0)
    assert record["validation"]["render_top1"] > 50  # chance is 8


def test_only_train_materials_are_used(data):
    assert {material.texture_set.name for material in sources_of(data).materials} == set(NAMES)


def test_the_exported_int8_head_follows_the_trained_one(data, model, tmp_path):
    with patch.object(run, "export_head", wraps=run.export_head) as export:
        train_again(data, tmp_path)
    head = export.call_args.args[0].requires_grad_(False)
    trunk, exported = Int8Trunk(prepared_trunk()), Encoder(tmp_path)

    def trained(views):
        return head(torch.tensor(np.stack([describe(trunk, view) for view in views])))

    materials = [read_folder(data / "materials" / name, MATERIAL_SIDE) for name in NAMES[:5]]
    regions = [read_region(data / "materials" / name / "color.png", box=(9, 9, 90, 80)) for name in NAMES[:5]]
    expected = np.inner(
        [trained([region])[0][0] for region in regions], [trained(index_views(each))[1] for each in materials]
    ).max(axis=1)
    scores = np.inner([*map(exported.embed_region, regions)], [*map(exported.embed_material, materials)]).max(
        axis=1
    )
    np.testing.assert_allclose(scores, expected, atol=0.04)
    assert scores.argmax(axis=1).tolist() == expected.argmax(axis=1).tolist() == [0, 1, 2, 3, 4]


def test_the_result_serves_a_library(data, model, tmp_path):
    library = matseek.Library(tmp_path / "library", model=model)
    library.add(data / "materials")
    assert library.search(data / "materials" / "KeptBack" / "color.png")[0].name == "KeptBack"


def test_a_lost_shard_is_made_again_bit_for_bit(data, model, tmp_path):
    (shard,) = (data / "work").glob("*/invented-*.npz")
    shard.unlink()
    assert train_again(data, tmp_path) == (model / "head.onnx").read_bytes()


def test_an_interrupted_fit_resumes_to_the_same_model(data, model, tmp_path, monkeypatch):
    monkeypatch.setattr(contrastive, "_ROUND", 10)
    unbroken = train_again(data, tmp_path / "unbroken", steps=30)
    settings = Settings.read(data / "settings.toml").but(steps=30)
    run_of(data, settings).checkpoint.unlink()
    steps = []

    def interrupt_once(stage, done, total):
        steps.extend([done] if stage == "Training" else [])
        if stage == "Training" and len(steps) == 25:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train_again(data, tmp_path / "resumed", interrupt_once, steps=30)
    assert train_again(data, tmp_path / "resumed", interrupt_once, steps=30) == unbroken
    assert steps[25] == 21


def test_two_processes_share_their_negatives_and_so_train_as_one_does(data, model, tmp_path):
    (data / "steady.toml").write_text(SETTINGS + "input_dropout = 0\ndropout = 0\n")
    settings = Settings.read(data / "steady.toml")
    checkpoint = run_of(data, settings).checkpoint

    def weights():
        saved = torch.load(checkpoint)["network"]["out.weight"]
        checkpoint.unlink()
        return saved

    said = torchrun(*TRAIN, "--settings=steady.toml", f"--out={tmp_path / 'two'}", cwd=data)
    assert said.count("Wrote the model") == 1
    together = weights()
    train_again(data, tmp_path / "one", input_dropout=0, dropout=0)
    alone = weights()
    torch.manual_seed(settings.seed)
    assert (together - alone).norm() < 0.1 * (Head(settings).likeness.out.weight - alone).norm()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("stpes = 1", "no setting stpes"),
        ('steps = "many"', "steps cannot be"),
        ("batch = 0", "batch cannot be 0"),
    ],
)
def test_bad_settings_are_named(tmp_path, text, cause):
    (tmp_path / "settings.toml").write_text(text)
    with pytest.raises(MatseekError, match=cause):
        Settings.read(tmp_path / "settings.toml")
