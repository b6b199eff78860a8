"""The paper's recipe in two processes on loopback."""

import pytest
import torch
from research.datasets.inputs import write_sources
from research.paper import under_torchrun
from research.paper.under_torchrun import PAIRS, gradients
from workers.launching import torchrun

from matseek.encoder import Encoder
from matseek.progress import silent
from matseek.research.datasets.sources import find_synthetic_sources
from matseek.research.paper.fitting import embed
from matseek.research.paper.preset import Inputs, make_pairs
from matseek.research.paper.settings import Settings
from matseek.research.paper.towers import Towers
from matseek.research.paper.training import Trainer

SETTINGS = """
synthetic = {{ side = 48, views = 4, plain_share = 0 }}
recipe = {{ backbone = '{}', side = 28, batch = 7, synthetic_steps = 4, checks = 2, validation_share = 0.2 }}
"""


@pytest.fixture(scope="module")
def launched(tmp_path_factory, backbone):
    root = tmp_path_factory.mktemp("torchrun")
    (root / "settings.toml").write_text(SETTINGS.format(backbone))
    options = write_sources(root, materials=6)
    options += [f"--work={root / 'work'}", f"--out={root / 'model'}", f"--settings={root / 'settings.toml'}"]
    return root, torchrun(under_torchrun.__file__, root, "train", "--preset=mari", "--device=cpu", *options)


def test_each_process_gets_the_gradients_of_the_whole_batch(launched):
    root, _ = launched
    recipe = Settings.read(root / "settings.toml").recipe
    whole, own_negatives_only = gradients(recipe, PAIRS), gradients(recipe, PAIRS[:2], PAIRS[2:])
    for rank in range(2):
        assert (torch.load(root / f"gradients-{rank}.pt") - whole).norm() < 1e-4 * whole.norm()
    assert (own_negatives_only - whole).norm() > 0.1 * whole.norm()


def test_the_leader_writes_the_model_that_one_process_would_train(launched):
    root, said = launched
    assert said.count("Training on cpu, in 2 processes.") == said.count("Wrote the model") == 1
    assert Encoder(root / "model").model.towers

    settings = Settings.read(root / "settings.toml")
    inputs = Inputs(find_synthetic_sources(*(root / name for name in ("materials", "meshes", "lights"))))
    pairs = make_pairs(inputs, settings, Trainer(root / "work", "cpu", silent))
    (root / "alone").mkdir()
    # The first is read from its finished checkpoint.
    together, alone = (
        Trainer(root / work, "cpu", silent).train(settings.recipe, *pairs) for work in ("work", "alone")
    )
    assert together.fits == alone.fits
    ours, theirs, untrained = (
        embed(towers.region, alone.cache, torch.arange(8))
        for towers in (together.towers, alone.towers, Towers(settings.recipe))
    )
    assert (ours - theirs).norm() < 0.01 * (untrained - theirs).norm()
