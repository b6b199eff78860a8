"""docs/commands.md names the commands, options and JSON keys that there are, and no others."""

import re
from pathlib import Path

import pytest
import typer
from cli.commands import run, write_set
from vendors.service import new_user, service  # noqa: F401

from matseek.cli import app

PAGE = (Path(__file__).parents[2] / "docs" / "commands.md").read_text("utf-8")
SECTIONS = {section.partition("\n")[0]: section for section in re.split("^#+ ", PAGE, flags=re.M)}


def rows(heading):
    """For each row of a section's tables, what each cell has in backticks."""
    lines = [line for line in SECTIONS.get(heading, "").splitlines() if re.match(r"\| \[?`", line)]
    return [[re.findall("`(.+?)`", cell) for cell in line.split("|")[1:-1]] for line in lines]


def options(heading):
    return {code.split()[0] for row in rows(heading) for code in row[0] if code.startswith("-")}


def leaves(group, start=""):
    for name, command in group.commands.items():
        if hasattr(command, "commands") and f"[`{name}`]" not in SECTIONS["Commands"]:
            yield from leaves(command, f"{name} ")
        else:
            yield start + name, command


def test_commands_arguments_and_options():
    research = re.findall("`(.+?)`", re.search("^For research: (.+?)\n\n", PAGE, re.M | re.S)[1])
    real = dict(leaves(typer.main.get_command(app)))
    synopses = {re.match("[a-z ]+", row[0][0])[0].strip(): row[0][0] for row in rows("Commands")}
    assert {*synopses, *research} == set(real)
    for name, synopsis in synopses.items():
        arguments = [each.metavar for each in real[name].params if each.param_type_name == "argument"]
        flags = {
            (each.secondary_opts or each.opts)[0]
            for each in real[name].params
            if not each.opts[0].isidentifier()
        }
        assert re.findall("[A-Z]+", synopsis) == arguments
        assert flags - options("Shared options") == options(name), name


def test_help_writes_arguments_as_the_manual_does():
    assert run("roots", "relink", "-h").out.startswith("Usage: matseek roots relink [OPTIONS] OLD NEW\n")
    assert "\n  PHOTO  Photos, or folders of them.\n" in run("search", "-h").out


@pytest.mark.parametrize(
    ("typed", "offered"), [("export --format gl", ["gltf", "glb"]), ("list --source p", ["polyhaven"])]
)
def test_tab_offers_values(monkeypatch, typed, offered):
    monkeypatch.setenv("_MATSEEK_COMPLETE", "complete_bash")
    monkeypatch.setenv("COMP_WORDS", f"matseek {typed}")
    monkeypatch.setenv("COMP_CWORD", "3")
    assert run().out.split() == offered


@pytest.mark.usefixtures("new_user")
def test_json_keys(service, studio, tmp_path, monkeypatch):  # noqa: F811
    monkeypatch.chdir(tmp_path)
    write_set(tmp_path / "drive" / "moss", "moss")
    (write_set(tmp_path / "drive" / "broken", "tiles") / "color.png").write_bytes(b"")
    service.add_ambientcg("Bricks001")
    service.faults["/polyhaven/assets"] = [(403, {})]
    photo = studio / "moss.jpg"
    further = {
        "index": ["drive"],
        "search": [photo],
        "search --text": ["moss"],
        "search --like": ["moss"],
        "export": ["moss", "--format=glb", "--out=out"],
        "list": [],
        "info": ["moss"],
        "normals": ["moss", "auto"],
        "sync": [],
        "get": ["Bricks001"],
        "roots list": [],
        "roots relink": ["drive", write_set(tmp_path / "copy" / "moss", "moss").parent],
        "roots remove": ["copy"],
    }
    found = {name: run(*name.split(), *rest, "--json").records[0] for name, rest in further.items()}
    for command, inner in (("search", "matches"), ("index", "skipped"), ("sync", "failed")):
        found[inner] = found[command][inner][0]
    for way in ([], ["--box=0,0,9,9"], ["--mask", photo], ["--point=9,9"], ["--parts"]):
        region = run("search", photo, *way, "--json").records[0]["region"]
        found[region.pop("kind")] = region
    promised = {name: {key for cell in row[1:] for key in cell} for row in rows("JSON") for name in row[0]}
    assert {name: set(record) for name, record in found.items()} == promised
