import math
from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from research.datasets.inputs import pattern
from transformers import Dinov2Config, Dinov2Model

from matseek.encoder.towers import square_picture
from matseek.encoder.trunk_spec import PIXEL_MEAN, PIXEL_STD
from matseek.errors import MatseekError
from matseek.photos.region import crop_to_mask
from matseek.progress import silent
from matseek.research.datasets.folder import Dataset
from matseek.research.datasets.pairs import Pair, Picture, Shard, write_shard
from matseek.research.evaluation.bench import Entry
from matseek.research.networks.pictures import int8_network, normalised, torch_network
from matseek.research.paper.cache import PictureCache
from matseek.research.paper.fitting import embed, pair_loss
from matseek.research.paper.methods import walk
from matseek.research.paper.settings import Recipe, Settings
from matseek.research.paper.tables import verdict
from matseek.research.paper.towers import Front, LastBlock, Towers, load_backbone
from matseek.research.paper.training import Trainer


def picture(number, shift=0):
    return Picture.of(np.roll(pattern(number), shift, axis=0), np.ones((64, 64), bool))


@pytest.mark.parametrize("giant", [False, True])
def test_the_cut_network_is_dinov2_in_value_and_gradient(giant):
    torch.manual_seed(0)
    model = Dinov2Model(
        Dinov2Config(hidden_size=24, num_hidden_layers=2, num_attention_heads=3, use_swiglu_ffn=giant)
    )
    for parameter in model.parameters():
        parameter.data += 0.2 * torch.randn_like(parameter)
    pictures = torch.randint(256, (40, 42, 42, 3), dtype=torch.uint8)
    whole = model(normalised(pictures, PIXEL_MEAN, PIXEL_STD)).pooler_output
    vectors = (torch.nn.functional.normalize(whole), LastBlock(model)(Front(model, 42)(pictures)))
    torch.testing.assert_close(*vectors, atol=1e-4, rtol=0)
    keys = model.encoder.layer[-1].attention.k_proj.weight
    torch.testing.assert_close(
        *(torch.autograd.grad(each[:, 0].sum(), keys)[0] for each in vectors), atol=1e-4, rtol=0
    )


def test_int8_follows_the_frozen_blocks(backbone):
    front = Front(load_backbone(Recipe(backbone=str(backbone))), 56)
    pictures = np.stack([pattern(number, 56) for number in range(3)])
    exact, rough = (
        network(pictures).astype(float) for network in (torch_network(front, "cpu"), int8_network(front, 56))
    )
    assert 0 < np.abs(exact - rough).mean() < 0.1 * np.abs(exact).mean()


def test_the_recipe_decides_what_trains(backbone):
    def trained(**changes):
        towers = Towers(Recipe(backbone=str(backbone), **changes))
        return sum(each.numel() for each in towers.parameters() if each.requires_grad)

    block = sum(
        each.numel() for each in load_backbone(Recipe(backbone=str(backbone))).encoder.layer[-1].parameters()
    )
    assert (trained(), trained(encoders=1)) == (2 * block, block)
    assert trained(tuned="all") > 4 * block


def test_the_losses_run_from_picture_to_material():
    regions, materials = torch.eye(2), torch.tensor([[0.9, 0.5], [0.8, 0.6]])
    expected = math.log1p(math.exp(-0.1 / 0.07))
    assert pair_loss(regions, materials, Recipe()) == pytest.approx(expected, rel=1e-4)
    assert pair_loss(regions, materials, Recipe(loss="triplet")) == pytest.approx(0.1, rel=1e-4)


def test_a_stopped_run_ends_as_an_unbroken_one_and_validation_is_left_out(backbone, tmp_path):
    pairs = [
        Pair(f"{n}-{view}", str(n), str(n), None, picture(n, view + 1), picture(n), {})
        for n in range(6)
        for view in range(4)
    ]
    write_shard(tmp_path / "shard-00000.parquet", Shard(pairs))
    dataset = Dataset(tmp_path, "pairs", len(pairs), {})
    recipe = Recipe(
        backbone=str(backbone), side=28, batch=6, synthetic_steps=6, checks=3, validation_share=0.25
    )

    def stop(stage, done, total):
        if stage.startswith("Training") and done == 4:
            raise KeyboardInterrupt

    def train(name, progress=silent):
        return Trainer(tmp_path / name, "cpu", progress).train(recipe, dataset, None)

    with pytest.raises(KeyboardInterrupt):
        train("broken", stop)
    resumed, unbroken = train("broken"), train("unbroken")
    assert resumed.fits == unbroken.fits
    torch.testing.assert_close(resumed.towers.state_dict(), unbroken.towers.state_dict(), atol=0, rtol=0)

    trainer = Trainer(tmp_path / "unbroken", "cpu", silent)
    whole, half = (trainer.examples(dataset, recipe.but(data_share=share)) for share in (1, 0.5))
    assert whole.validation.tolist() == half.validation.tolist()
    assert set(half.training[:, 0].tolist()) < set(whole.training[:, 0].tolist())
    assert not set(whole.validation[:, 0].tolist()) & set(whole.training[:, 0].tolist())
    assert set(whole.validation[:, 1].tolist()) - set(whole.training[:, 1].tolist())

    def loss(towers):
        pictures, spheres = whole.training.T
        regions = embed(towers.region, unbroken.cache, pictures)
        return pair_loss(regions, embed(towers.material, unbroken.cache, spheres), recipe)

    assert loss(unbroken.towers) < loss(Towers(recipe))


def test_a_cache_cut_short_loses_only_its_last_row(tmp_path):
    seen = []

    def fill():
        cache = PictureCache(tmp_path, 14, lambda: lambda pictures: seen.append(len(pictures)) or pictures)
        return cache.take(torch.tensor([cache.row(picture(number)) for number in (0, 1, 0, 2)]))

    before = fill()
    (tmp_path / "keys").write_bytes((tmp_path / "keys").read_bytes()[:-5])
    assert (fill() == before).all()
    assert seen == [3, 1]


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(30, 400), st.integers(30, 400), st.floats(0.1, 0.4))
def test_a_region_in_two_far_corners_stays_in_view(height, width, share):
    mask = np.zeros((height, width), bool)
    rows, columns = round(share * height), round(share * width)
    mask[:rows, :columns] = mask[-rows:, -columns:] = True
    square = square_picture(crop_to_mask(np.full((height, width, 3), (255, 0, 0), np.uint8), mask), 224)
    assert (square[..., 0] > 250).any()
    assert tuple(np.median(square, axis=(0, 1))) == (124, 116, 104)


def test_a_walk_keeps_to_its_branch():
    labels = [("metal", "steel"), ("wood", "bark"), ("wood", "planks"), (None, None)]
    entries = [
        Entry(str(place), Path(), kind, category=category) for place, (kind, category) in enumerate(labels)
    ]
    spheres = torch.tensor([[0.9, 0], [0.8, 0], [0.1, 0], [-0.9, 0.1]])

    def describe(subjects):
        return torch.tensor([[("wood" in each) + ("planks" in each), 0.0] for each in subjects])

    def ranking(depth):
        return (
            walk(torch.tensor([[1.0, 0]]), spheres, entries, describe, depth)[0]
            .argsort(descending=True)
            .tolist()
        )

    assert [ranking(depth) for depth in range(3)] == [[0, 1, 2, 3], [1, 2, 0, 3], [2, 1, 0, 3]]


def test_a_verdict_needs_an_interval_clear_of_zero():
    above, across, below = (1, 3), (0, 2), (-3, -1)
    cases = [
        (above, above),
        (above, across),
        (across, across),
        (across, below),
        (below, below),
        (above, below),
    ]
    assert list(map(verdict, cases)) == [
        "held",
        "held on one",
        "not shown",
        "reversed on one",
        "reversed",
        "mixed",
    ]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("[recipe]\nbach = 2", "no setting recipe.bach"),
        ("[recipe]\nside = 100", "multiple of 14"),
        ("[", "Cannot read"),
    ],
)
def test_a_wrong_setting_is_named(tmp_path, text, words):
    (tmp_path / "settings.toml").write_text(text)
    with pytest.raises(MatseekError, match=words):
        Settings.read(tmp_path / "settings.toml")
