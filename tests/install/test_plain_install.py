"""The wheel, installed without extras into an environment of its own, and used from elsewhere."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
import urllib.request
import zipfile
from pathlib import Path

import pytest
from cli.commands import write_set

PROJECT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run(
        [sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", folder, PROJECT], check=True
    )
    (built,) = folder.iterdir()
    return built


@pytest.fixture(scope="module")
def command(wheel, tmp_path_factory):
    """The installed `matseek`. Its wheel is then deleted, as users do."""
    folder = tmp_path_factory.mktemp("plain install")
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    scripts = sysconfig.get_path("scripts", "venv", {"base": folder})
    copy = Path(shutil.copy(wheel, folder))
    pinned = ["-c", PROJECT / "requirements.lock"]
    subprocess.run(
        [shutil.which("pip", path=scripts), "install", "-q", "--no-compile", *pinned, copy], check=True
    )
    copy.unlink()
    return shutil.which("matseek", path=scripts)


@pytest.fixture(autouse=True)
def _elsewhere(tmp_path, monkeypatch):
    shutil.copy(PROJECT / "examples" / "jug.jpg", tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    monkeypatch.setenv("MATSEEK_LIBRARY", os.fspath(tmp_path / "library"))


def records(*arguments):
    return [json.loads(line) for line in subprocess.check_output([*arguments, "--json"]).splitlines()]


def test_the_wheel_is_small_and_has_every_file_of_the_package(wheel):
    source = PROJECT / "src"
    files = [path for path in (source / "matseek").rglob("*.*") if "__pycache__" not in path.parts]
    with zipfile.ZipFile(wheel) as archive:
        assert {path.relative_to(source).as_posix() for path in files} <= set(archive.namelist())
    assert wheel.stat().st_size < 40e6


@pytest.mark.parametrize("question", [["jug.jpg", "--point", "250,340"], ["--text", "worn red brick"]])
def test_it_searches_the_catalogue(command, question):
    (answer,) = records(command, "search", *question)
    assert len(answer["matches"]) == 5


def test_it_indexes_exports_and_serves(command, tmp_path):
    write_set(tmp_path / "textures" / "my_bricks", "bricks")
    assert records(command, "index", "textures")[0]["added"] == ["my_bricks"]
    for kind in ("mtlx", "gltf"):
        subprocess.run([command, "export", "my_bricks", "--format", kind, "--out", "out"], check=True)
        assert "my_bricks" in (tmp_path / "out" / f"my_bricks.{kind}").read_text("utf-8")
    with subprocess.Popen([command, "serve", "--port", "0"], stdout=subprocess.PIPE, text=True) as server:
        try:
            address = re.search(r"http://[\d.:]+", server.stdout.readline())[0]
            for page, text in (("/", b"<title>"), ("/api/materials/my_bricks", b"my_bricks")):
                with urllib.request.urlopen(address + page) as reply:
                    assert text in reply.read()
        finally:
            server.terminate()


@pytest.mark.parametrize(
    ("arguments", "extra"),
    [
        ("search jug.jpg --point 250,340 --selector sam", "torch"),
        ("index . --ray auto", "ray"),
        ("dataset synthetic --materials . --meshes . --lights . --out pairs", "train"),
        ("dataset real --photos . --out pairs", "train"),
        ("train --materials . --meshes . --lights . --photos . --out model", "train"),
        ("benchmark", "train"),
    ],
)
def test_a_missing_extra_is_named(command, arguments, extra):
    done = subprocess.run([command, *arguments.split()], capture_output=True, text=True)
    assert done.returncode == 1
    assert re.fullmatch(rf'Error: This needs \w+\. Run: .* pip install "matseek\[{extra}\]"\n', done.stderr)


def test_the_named_command_adds_the_extra_and_leaves_matseek_alone(command):
    message = subprocess.run([command, "index", ".", "--ray", "auto"], capture_output=True, text=True).stderr
    install = shlex.split(message.partition("Run: ")[2].replace("\\", "/"))
    plan = json.loads(subprocess.check_output([*install, "-q", "--dry-run", "--report", "-"]))
    names = {package["metadata"]["name"] for package in plan["install"]}
    assert "ray" in names and "matseek" not in names
