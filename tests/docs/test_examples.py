"""Every `sh` and `python` example of the manual runs. Those marked `no-run` need a network or never end."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import trimesh
from cli.commands import write_set
from docs.pages import PAGES, ROOT, tokens
from huggingface_hub.constants import HF_HUB_CACHE
from PIL import Image

from matseek.folders import cache_folder


def examples(page):
    return [(each.info, each.content) for each in tokens(page) if each.info in ("sh", "python")]


@pytest.fixture
def home(tmp_path):
    """The files that the manual speaks of."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    (tmp_path / "photos").mkdir()
    room = Image.open(ROOT / "examples" / "jug.jpg").resize((800, 800))
    for number, name in enumerate(["room.jpg", "photos/floor.jpg", "photos/wall.jpg"]):
        room.rotate(90 * number).save(tmp_path / name)
    Image.open(ROOT / "examples" / "jug.mask.png").resize(room.size).save(tmp_path / "room.mask.png")
    for name, kind in {"Bricks066": "bricks", "oak_planks": "stripes", "Rug01": "moss"}.items():
        write_set(tmp_path / "textures" / name, kind)
    chair = {"seat": trimesh.creation.box(), "legs": trimesh.creation.cylinder(0.1, 2)}
    trimesh.Scene(chair).export(tmp_path / "chair.glb")
    return tmp_path


@pytest.mark.skipif(not shutil.which("bash"), reason="The examples are written for bash.")
@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
def test_a_pages_examples_run_in_order(page, home):
    environment = os.environ | {
        "HOME": str(home),
        "USERPROFILE": str(home),
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
        "MATSEEK_LIBRARY": str(home / "default"),
        "MATSEEK_CACHE": str(cache_folder()),
        "HF_HUB_CACHE": HF_HUB_CACHE,
        # Not addresses, so an example that would download fails here, and reaches no vendor.
        "MATSEEK_AMBIENTCG_API": "offline:",
        "MATSEEK_POLYHAVEN_API": "offline:",
    }
    result = subprocess.run(
        [sys.executable, Path(__file__).with_name("run_fences.py")],
        input=json.dumps(examples(page)),
        cwd=home,
        env=environment,
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stderr
