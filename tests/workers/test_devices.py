"""Indexing on a chosen device. PyTorch's "cpu:0" stands in for CUDA, as it takes the same path."""

import subprocess
import sys

import pytest
from cli.commands import run
from library.textures import COLORS, best, write_root

from matseek import Library
from matseek.encoder import Encoder
from matseek.errors import MatseekError
from matseek.index import updating
from matseek.materials.reading import read_folder
from matseek.workers import devices


def test_a_large_run_takes_the_gpu_and_a_search_on_the_cpu_finds_its_materials(tmp_path, monkeypatch):
    monkeypatch.setattr(updating, "choose_device", lambda: "cpu:0")
    monkeypatch.setattr(updating, "_WORTH_A_GPU", 3)
    library = Library(tmp_path / "library")
    assert library.add(write_root(tmp_path / "many")).device == "cpu:0"
    assert library.add(write_root(tmp_path / "few", ["yellow", "black"])).device == "cpu"
    assert [best(library, color).name for color in COLORS] == list(COLORS)


def test_pytorch_gives_nearly_the_vector_that_int8_does(tmp_path):
    material = read_folder(write_root(tmp_path, ["red"]) / "red")
    exact, rough = (Encoder(threads=1, device=device).embed_material(material) for device in ("cpu:0", "cpu"))
    assert 0 < ((exact - rough) ** 2).sum() < 0.1 * (exact**2).sum()


@pytest.mark.parametrize(("device", "cause"), [("cuda", "no CUDA device"), ("tpu", "cpu or cuda")])
def test_a_device_that_cannot_be_had_is_refused_before_anything_is_written(
    tmp_path, monkeypatch, device, cause
):
    monkeypatch.setattr(devices, "_has_driver", lambda: False)
    outcome = run("index", tmp_path, "--library", tmp_path / "library", "--device", device)
    assert (outcome.status, cause in outcome.err) == (1, True)
    assert not (tmp_path / "library").exists()


def test_a_driver_without_pytorch_names_the_extra(monkeypatch):
    monkeypatch.setattr(devices, "_has_driver", lambda: True)
    monkeypatch.setitem(sys.modules, "torch", None)
    assert devices.choose_device() == "cpu"
    with pytest.raises(MatseekError, match=r"\[torch\]"):
        devices.choose_device("cuda")


def test_a_run_without_a_driver_shows_its_device_and_imports_neither_pytorch_nor_ray(tmp_path):
    script = """
import atexit, sys
from matseek.workers import devices
from matseek.cli import main
from matseek.index import updating
devices._DRIVER, updating._WORTH_A_GPU = "no-such-driver", 1
atexit.register(lambda: print({"torch", "ray"} & sys.modules.keys()))
main()
"""
    command = ["index", write_root(tmp_path / "textures", ["red"]), "--library", tmp_path / "library"]
    done = subprocess.run(
        [sys.executable, "-c", script, *command], capture_output=True, text=True, check=True
    )
    assert "Embedded 1 material on cpu." in done.stderr
    assert done.stdout.endswith("set()\n")
