import os
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import trimesh
from cli.commands import run
from pyarrow import parquet
from research.datasets.inputs import HUES, write_sources

from matseek.materials.material import Material
from matseek.rendering.render import Placement
from matseek.rendering.studio import studio_light
from matseek.rendering.texture import pack_texture
from matseek.research.datasets.comparison import mean_error
from matseek.research.datasets.cycles import CyclesBackend
from matseek.research.datasets.pairs import read_pairs, shard_files
from matseek.research.datasets.shots import FastBackend, Shot, View
from matseek.research.outputs import sole_use
from matseek.research.scenes.meshes import Camera
from matseek.research.scenes.noise import smooth_noise

needs_blender = pytest.mark.skipif(
    not os.environ.get("BLENDER_PYTHON"), reason="set BLENDER_PYTHON to a Python with bpy"
)


@pytest.fixture
def make(tmp_path):
    sources = write_sources(tmp_path)

    def make(*options, out="pairs", views=2, command="synthetic"):
        settings = tmp_path / "settings.toml"
        settings.write_text(f"[synthetic]\nside = 48\nviews = {views}\nsamples = 8\nplain_share = 0.1")
        return run("dataset", command, *sources, "--settings", settings, "--out", tmp_path / out, *options)

    return make


def test_each_material_gets_its_views_masks_sphere_and_records(make, tmp_path):
    assert "24 pairs" in make(views=8).out
    pairs = list(read_pairs(tmp_path / "pairs"))
    assert sorted(pair.material for pair in pairs) == [f"Surface{n}" for n in range(3) for _ in range(8)]
    assert len({pair.id for pair in pairs}) == len({pair.picture for pair in pairs}) == 24
    assert {"glbs/000-000/ring.glb", "crate.obj"} < {pair.record["shape"] for pair in pairs}
    for pair in pairs:
        assert 0 <= pair.record["camera"]["elevation"] <= np.pi / 2
        assert pair.picture.arrays()[1].mean() > 0.03  # whatever the mesh's own size and place
        assert pair.sphere.arrays()[1].mean() == pytest.approx(np.pi / 4, abs=0.01)
        for region in (pair.picture.region(), pair.sphere.region()):
            assert region.pixels[region.mask].mean(axis=0).argmax() == np.argmax(HUES[int(pair.material[-1])])
    assert parquet.read_table(shard_files(tmp_path / "pairs")).num_rows == 24
    assert (tmp_path / "pairs" / "contact-sheet.png").exists()


def test_a_run_is_seeded_and_makes_only_what_is_missing(make, tmp_path):
    make("--passes=2", "--workers=1")
    first, second = shard_files(tmp_path / "pairs")
    stamp, content = first.stat().st_mtime_ns, second.read_bytes()
    second.unlink()
    assert make("--passes=2").status == 0
    assert (first.stat().st_mtime_ns, second.read_bytes()) == (stamp, content)
    make("--seed=1", out="other")
    assert not {pair.picture for pair in read_pairs(tmp_path / "other")} & {
        pair.picture for pair in read_pairs(tmp_path / "pairs")
    }


def test_broken_sources_are_skipped_with_a_reason(make, tmp_path):
    (tmp_path / "meshes" / "cut.glb").write_bytes(b"glTF")
    (tmp_path / "meshes" / "points.obj").write_text("v 0 0 0\nv 1 1 1\n")
    (tmp_path / "meshes" / "nan.obj").write_text("v 0 0 0\nv nan 1 1\nv 1 0 0\nf 1 2 3\n")
    trimesh.creation.box([1, 0.001, 0.001]).export(tmp_path / "meshes" / "needle.glb")
    (tmp_path / "lights" / "cut.hdr").write_bytes(b"#?RADIANCE")
    (tmp_path / "materials" / "Surface2" / "color.png").write_bytes(b"not a picture")
    outcome = make()
    assert "4 pairs" in outcome.out
    for words in (
        "cut.glb: Cannot read",
        "points.obj",
        "nan.obj",
        "needle.glb is too thin",
        "cut.hdr",
        "Surface2",
    ):
        assert words in outcome.err


def test_nothing_is_written_over_other_work_or_into_the_sources(make, tmp_path):
    make()
    assert "other settings or sources" in make("--seed=1").err
    assert "only to be read" in make(out="materials/pairs").err
    assert "holds other files" in make(out=".").err
    assert "backend cannot be 'eevee'" in make("--backend=eevee").err
    with sole_use(tmp_path / "pairs"):
        assert "Another run" in make().err
    shard_files(tmp_path / "pairs")[0].write_bytes(b"cut")
    assert "is damaged" in make().err


def test_a_python_without_bpy_is_named(make):
    assert "must be a Python with bpy" in make("--backend=cycles", "--blender-python", sys.executable).err
    assert make().status == 0  # the failed run claimed nothing


@needs_blender
def test_cycles_makes_the_same_pairs(make, tmp_path):
    make(views=1)
    assert make("--backend=cycles", out="cycles", views=1).status == 0
    for ours, theirs in zip(read_pairs(tmp_path / "pairs"), read_pairs(tmp_path / "cycles"), strict=True):
        assert theirs.record == ours.record | {"backend": "cycles"}
        (pixels, mask), (reference, other) = ours.picture.arrays(), theirs.picture.arrays()
        assert (mask == other).mean() > 0.97
        assert 0 < np.abs(pixels.astype(float) - reference)[mask & other].mean() < 20
    assert "Mean error" in make("--shots=2", command="compare", out="both.png").out
    assert "new .png file" in make(command="compare", out="both.png").err


@needs_blender
def test_both_back_ends_place_the_texture_and_turn_the_light_alike():
    random = np.random.default_rng(0)
    color = np.clip(0.4 + 0.25 * np.dstack([smooth_noise(random, (32, 64), 5) for _ in range(3)]), 0, 1)
    view = View(trimesh.creation.box([0.8, 0.8, 0.8]), Camera(0.7, 0.5, 2.5, 0.6), 64)
    shot = Shot(view, pack_texture(Material(color)), studio_light(), Placement(1.4, 0.6, (0.3, 0.1)), 1.3)
    with closing(CyclesBackend(Path(os.environ["BLENDER_PYTHON"]), samples=64)) as cycles:
        reference = cycles.render(shot)
    error = mean_error(FastBackend().render(shot), reference)
    assert error < 6
    for wrong in (replace(shot, light_turn=-1.3), replace(shot, placement=Placement(1.4, -0.6, (0.3, 0.1)))):
        assert mean_error(FastBackend().render(wrong), reference) > 2 * error
