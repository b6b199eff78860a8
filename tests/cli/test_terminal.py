"""The command as a process: its streams, its signals and what it imports."""

import io
import json
import os
import signal
import subprocess
import sys
import time
from importlib.metadata import version

import pytest
from cli.commands import COMMAND, run, texture, write_set
from PIL import Image

from matseek.cli.output import print_table
from matseek.cli.progress import ProgressBars


def test_a_search_imports_nothing_heavy(studio):
    arguments = ["search", studio / "moss.jpg", "--library", studio / "library"]
    result = subprocess.run(
        [sys.executable, "-X", "importtime", *COMMAND[1:], *arguments],
        capture_output=True,
        text=True,
        check=True,
    )
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "onnxruntime" in imported
    heavy = {"numba", "onnx", "torch", "huggingface_hub", "OpenImageIO", "pillow_heif", "rich.console"}
    assert not imported & heavy


def test_the_version_and_completions_come_without_numpy():
    def ask(*arguments, **variables):
        command = [sys.executable, "-X", "importtime", *COMMAND[1:], *arguments]
        result = subprocess.run(
            command, capture_output=True, text=True, check=True, env=os.environ | variables
        )
        assert "typer" in result.stderr and "numpy" not in result.stderr
        return result.stdout.split()

    assert ask("--version") == ["matseek", version("matseek")]
    typed = {"COMP_WORDS": "matseek search --col", "COMP_CWORD": "2"}
    assert ask(_MATSEEK_COMPLETE="complete_bash", **typed) == ["--color-weight"]


def test_windows_gets_wildcards_and_keeps_brackets(tmp_path, monkeypatch):
    monkeypatch.setattr("matseek.cli._ON_WINDOWS", True)
    monkeypatch.chdir(tmp_path)
    for name in ("room [1].jpg", "room 1.jpg", "$$.jpg"):
        texture("moss").save(name)

    def photos(*typed):
        return [record["photo"] for record in run("search", *typed, "--json").records]

    assert photos("room [1].jpg", "$$.jpg", "*[1].jp?") == ["room [1].jpg", "$$.jpg", "room [1].jpg"]
    assert photos("room*", "none*") == ["room 1.jpg", "room [1].jpg", "none*"]


@pytest.mark.parametrize("windows", [False, True])
def test_completion_is_not_installed_where_that_would_lower_powershells_guard(monkeypatch, windows):
    monkeypatch.setattr("matseek.cli._ON_WINDOWS", windows)
    shown = run("--help").out
    assert ("--install-completion" in shown, "--show-completion" in shown) == (not windows, True)


def test_names_survive_a_console_that_lacks_their_letters(tmp_path):
    write_set(tmp_path / "textures" / "煉瓦 é [bold]", "bricks")
    run("index", tmp_path / "textures", "--library", tmp_path / "library")

    def listing(*options):
        command = [*COMMAND, "list", "--library", tmp_path / "library", *options]
        return subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"}).decode(
            "cp1252"
        )

    assert r"\u7149\u74e6 é [bold]" in listing()
    assert json.loads(listing("--json"))["name"] == "煉瓦 é [bold]"
    texture("bricks").save(tmp_path / "壁.png")
    sheet = tmp_path / "sheet.png"
    assert run("search", tmp_path / "壁.png", "--library", tmp_path / "library", "--sheet", sheet).status == 0


def test_a_closed_pipe_is_quiet(studio):
    reader, writer = os.pipe()
    os.close(reader)
    result = subprocess.run(
        [*COMMAND, "list", "--library", studio / "library"], stdout=writer, stderr=subprocess.PIPE
    )
    os.close(writer)
    assert result.stderr == b""


def test_tables_align_wide_letters_and_defuse_escapes(capsys):
    print_table(("Name", "N"), [("木材", "1"), ("a\x1b[2J\n", "22")], right=("N",))
    assert capsys.readouterr().out.splitlines() == ["Name         N", "木材         1", r"a\x1b[2J\n  22"]


def test_a_terminal_gets_a_bar_for_each_stage(monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys, "stderr", terminal := Terminal())
    with ProgressBars() as progress:
        progress("Scanning [red]", 0, 0)
        progress("Embedding", 1200, 2400)
    assert "Scanning [red]" in terminal.getvalue()
    assert "1,200 of 2,400" in terminal.getvalue()


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot send Ctrl-C to one process")
def test_ctrl_c_keeps_what_was_indexed(tmp_path):
    for number in range(40):
        (tmp_path / "textures" / f"set{number}").mkdir(parents=True)
        Image.new("RGB", (32, 32), (4 * number, 90, 40)).save(
            tmp_path / "textures" / f"set{number}" / "color.png"
        )
    arguments = ["index", tmp_path / "textures", "--library", tmp_path / "library"]
    with subprocess.Popen(
        [*COMMAND, *arguments],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job ignores it
    ) as process:
        while process.poll() is None and not run("list", "--json", "--library", tmp_path / "library").out:
            time.sleep(0.02)
        process.send_signal(signal.SIGINT)
        message = process.communicate()[1].splitlines()[-1]
    assert process.returncode == 130
    assert "carry on" in message
    (report,) = run(*arguments, "--json").records
    assert report["reused"]
    assert len(report["added"]) + len(report["reused"]) == 40
