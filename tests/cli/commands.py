"""Running the command, and texture sets that no model could confuse."""

import io
import json
import sys
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from unittest.mock import patch

import numpy as np
import pytest
from PIL import Image

from matseek.cli import main

COMMAND = (sys.executable, "-m", "matseek")


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def records(self):
        return [json.loads(line) for line in self.out.splitlines()]


def run(*arguments):
    """`matseek ARGUMENTS` in this process, which saves a start-up a call."""
    out, err = io.StringIO(), io.StringIO()
    with (
        patch.object(sys, "argv", ["matseek", *map(str, arguments)]),
        redirect_stdout(out),
        redirect_stderr(err),
        pytest.raises(SystemExit) as stop,
    ):
        main()
    return Outcome(stop.value.code or 0, out.getvalue(), err.getvalue())


def texture(kind):
    rows, columns = np.mgrid[:256, :256]
    grain = np.random.default_rng(0).normal(0, 6, (256, 256, 1))
    pattern, dark, light = {
        "bricks": ((rows % 32 < 4) | ((columns + rows // 32 * 32) % 64 < 4), (160, 55, 35), (205, 195, 180)),
        "tiles": ((rows // 32 + columns // 32) % 2 == 0, (25, 55, 170), (230, 230, 240)),
        "moss": (grain[..., 0] > 0, (25, 70, 20), (85, 150, 45)),
        "stripes": (columns % 24 < 12, (30, 25, 10), (235, 205, 40)),
    }[kind]
    return Image.fromarray(
        np.clip(np.where(pattern[..., None], light, dark) + grain, 0, 255).astype(np.uint8)
    )


def write_set(folder, kind):
    folder.mkdir(parents=True)
    texture(kind).save(folder / "color.png")
    Image.new("RGB", (64, 64), (128, 128, 255)).save(folder / "normal.png")
    Image.new("L", (64, 64), 180).save(folder / "roughness.png")
    return folder
