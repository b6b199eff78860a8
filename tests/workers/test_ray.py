"""Indexing and data sets on a real Ray cluster."""

import os
import socket
import sqlite3
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest
from cli.commands import COMMAND, run
from library.textures import COLORS, names, offline_names, snapshot, write_other_model, write_set
from PIL import Image
from research.datasets.inputs import wood, write_sources

from matseek import Library
from matseek.errors import MatseekError
from matseek.research.datasets.pairs import read_pairs
from matseek.workers.pool import cluster

ON_LOOPBACK_ONLY = {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_AUTH_MODE": "disabled",
    "ORT_DISABLE_TELEMETRY": "1",
}
needs_proc = pytest.mark.skipif(sys.platform != "linux", reason="hides files from the nodes through /proc")


@pytest.fixture(scope="module")
def nodes():
    """The cluster, joined once for all tests: each new connection would start new workers."""
    # Not tmp_path, which is too long for the name of a socket.
    with tempfile.TemporaryDirectory() as scratch, pytest.MonkeyPatch.context() as patch:
        for name, value in (ON_LOOPBACK_ONLY | {"RAY_TMPDIR": scratch}).items():
            patch.setenv(name, value)
        script = [sys.executable, Path(__file__).with_name("nodes.py")]
        with subprocess.Popen(
            script, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, cwd=scratch
        ) as child:
            address, second = child.stdout.readline().split()
            with cluster(address) as workers:
                assert workers.count == 2
                yield SimpleNamespace(address=address, second=second, child=child)


def busy_worker(nodes, node=""):
    """Waits for a worker that is in the middle of a task."""
    for _ in range(3000):
        for process in psutil.Process(nodes.child.pid).children(recursive=True):
            with suppress(psutil.Error):
                busy = "ray::_run_on_node" in " ".join(process.cmdline())
                if busy and node in " ".join(process.parent().cmdline()):
                    return process
        time.sleep(0.03)
    pytest.fail("No task came to the cluster.")


def write_textures(root):
    for seed in range(2):
        for color in COLORS:
            write_set(root / f"{color}{seed}", color, seed, normal=True)
    (write_set(root / "cut", "red") / "color.png").write_bytes(b"\x89PNG")
    return root


def rows(library):
    with closing(sqlite3.connect(next(library.folder.glob("*.sqlite")))) as connection:
        return connection.execute(
            "SELECT id, name, digest, class, reading, vector, webp"
            " FROM materials JOIN vectors USING (id) JOIN thumbnails USING (id) ORDER BY id"
        ).fetchall()


def hide_from_nodes(file, monkeypatch):
    """Leave a link that only a process in this working directory can follow."""
    monkeypatch.chdir(file.parent)
    file.rename(".hidden")
    file.symlink_to("/proc/self/cwd/.hidden")


def test_an_index_equals_the_local_one_though_a_worker_is_killed(nodes, tmp_path):
    root = write_textures(tmp_path / "textures")
    local, remote = Library(tmp_path / "local"), Library(tmp_path / "remote")
    expected = local.add(root)
    killed = []

    def kill_a_worker(stage, done, total):
        if (stage, done) == ("Indexing", 3):
            killed.append(busy_worker(nodes))
            killed[0].kill()

    assert remote.add(root, ray=nodes.address, progress=kill_a_worker) == expected
    assert (len(killed), expected.embedded, len(expected.skipped)) == (1, 10, 1)
    assert rows(remote) == rows(local)


@needs_proc
def test_a_node_that_cannot_see_a_map_stops_the_run_and_harms_nothing(nodes, tmp_path, monkeypatch):
    library, root = Library(tmp_path / "library"), tmp_path / "textures"
    write_set(root / "red", "red", normal=True)
    library.add(root)
    before = rows(library)
    hide_from_nodes(write_set(root / "red", "green", normal=True) / "normal.png", monkeypatch)

    outcome = run("index", "--library", library.folder, "--ray", nodes.address)
    assert (outcome.status, outcome.out, outcome.err.count("\n")) == (1, "", 1)
    assert f"cannot read {root / 'red' / 'normal.png'}" in outcome.err
    assert (rows(library), offline_names(library)) == (before, [])
    assert library.add().updated == ["red"]


@needs_proc
def test_a_node_that_cannot_see_a_mesh_leaves_no_shard_without_it(nodes, tmp_path, monkeypatch):
    sources = write_sources(tmp_path)
    hide_from_nodes(tmp_path / "meshes" / "crate.obj", monkeypatch)
    outcome = run("dataset", "synthetic", *sources, "--out", tmp_path / "out", "--ray", nodes.address)
    assert outcome.status == 1
    assert "cannot read" in outcome.err and "crate.obj" in outcome.err
    assert not list((tmp_path / "out").glob("[!.]*"))


def test_nodes_use_the_callers_model_and_refuse_another(nodes, tmp_path):
    model, root = write_other_model(tmp_path / "model"), write_set(tmp_path / "red", "red")
    library = Library(tmp_path / "library", model=model)
    library.add(root, ray=nodes.address)
    assert not library.info("red").outdated

    (model / "model.json").rename(model / "model.safetensors")  # now it stands for the shipped head
    with pytest.raises(MatseekError, match="another model"):
        library.add(write_set(tmp_path / "blue", "blue"), ray=nodes.address)
    assert names(library) == ["red"]


def test_cuda_needs_a_gpu_in_the_cluster(nodes, tmp_path):
    with pytest.raises(MatseekError, match="no GPU"):
        Library(tmp_path / "library").add(tmp_path, ray=nodes.address, device="cuda")


def test_real_pairs_equal_the_local_ones(nodes, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("photos").mkdir()
    Image.fromarray(wood(0)).save("photos/board.png")
    Path("photos/cut.jpg").write_bytes(b"\xff\xd8")
    Path("settings.toml").write_text("[real]\nsam_side = 128\nprompts = ['wood']")
    command = ["dataset", "real", "--photos=photos", "--settings=settings.toml", "--device=cpu"]
    local, remote = run(*command, "--out=local"), run(*command, "--out=remote", "--ray", nodes.address)
    assert (local.status, remote.status) == (0, 0)
    assert "cut.jpg" in remote.err
    (pair,) = read_pairs(Path("remote"))
    assert [pair] == list(read_pairs(Path("local")))


# The last of those that use the cluster, as it takes a node away.
def test_synthetic_shards_equal_the_local_ones_though_a_node_is_killed(nodes, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_sources(tmp_path)
    Path("meshes/broken.glb").write_bytes(b"glTF")
    Path("settings.toml").write_text("[synthetic]\nside = 48\nviews = 2\npasses = 3")
    command = ["dataset", "synthetic", "--settings=settings.toml"]
    command += [f"--{name}={name}" for name in ("materials", "meshes", "lights")]

    def kill_the_second_node():
        busy_worker(nodes, nodes.second).kill()
        print(file=nodes.child.stdin, flush=True)

    with ThreadPoolExecutor(1) as background:
        killing = background.submit(kill_the_second_node)
        assert (outcome := run(*command, "--out=remote", "--ray", nodes.address)).status == 0, outcome.err
        killing.result()
    assert run(*command, "--out=local", "--workers=1").status == 0
    local, remote = (
        {path.name: content for path, content in snapshot(Path(out)).items()} for out in ("local", "remote")
    )
    assert remote == local
    assert len({pair.id for pair in read_pairs(Path("remote"))}) == 18


def test_an_unreachable_cluster_gives_one_message_and_no_library(tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        command = [*COMMAND, "index", tmp_path, "--library", tmp_path / "library", "--ray", address]
        done = subprocess.run(command, capture_output=True, text=True, env=os.environ | ON_LOOPBACK_ONLY)
    (message,) = done.stderr.splitlines()
    assert message.startswith(f"Error: Cannot join the Ray cluster at {address}.")
    assert done.returncode == 1
    assert not (tmp_path / "library").exists()


@pytest.mark.parametrize("address", ["", "local", "head-node", "ray://127.0.0.1:10001"])
def test_only_an_address_is_taken(address):
    with pytest.raises(MatseekError, match="HOST:PORT or auto"), cluster(address):
        pass
