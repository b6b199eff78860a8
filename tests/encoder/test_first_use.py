"""Getting the pretrained weights, each time in a new process with empty caches."""

import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from matseek.encoder import Encoder
from matseek.encoder.pretrained import pretrained_weights
from matseek.encoder.trained import HEAD_FILE, SHIPPED_MODEL
from matseek.errors import MatseekError

PHOTO = Path(__file__).parents[2] / "examples" / "jug.jpg"


@pytest.fixture
def search_offline(tmp_path):
    # A port that we hold and do not listen on refuses connections, as a missing network does.
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        environment = os.environ | {
            "HF_ENDPOINT": f"http://127.0.0.1:{closed.getsockname()[1]}",
            "HF_HUB_CACHE": str(tmp_path / "hub"),
            "MATSEEK_CACHE": str(tmp_path / "cache"),
        }

        def search(*options):
            command = [sys.executable, "-m", "matseek", "search", PHOTO, PHOTO, *options]
            return subprocess.run(command, env=environment, capture_output=True, text=True)

        yield search


def test_no_network_on_first_use_gives_one_message(search_offline):
    result = search_offline()
    assert result.returncode == 1
    (message,) = result.stderr.splitlines()
    assert "huggingface.co" in message
    assert "--model" in message


def test_a_local_folder_stands_in_for_the_hub_and_later_runs_need_neither(search_offline, tmp_path):
    (tmp_path / "model").mkdir()
    shutil.copy(pretrained_weights(), tmp_path / "model" / "model.safetensors")
    first = search_offline("--model", tmp_path / "model")
    assert (first.returncode, first.stderr) == (0, "")
    assert search_offline().stdout == first.stdout


def test_other_weights_are_refused(search_offline, tmp_path):
    (tmp_path / "model.safetensors").write_bytes(b"something else")
    assert "is damaged, or is not" in search_offline("--model", tmp_path).stderr


def test_a_folder_without_a_model_is_refused(tmp_path):
    with pytest.raises(MatseekError, match="not a model folder"):
        Encoder(tmp_path)


def test_a_damaged_head_is_refused(tmp_path):
    shutil.copytree(SHIPPED_MODEL, tmp_path, dirs_exist_ok=True)
    (tmp_path / HEAD_FILE).write_bytes((SHIPPED_MODEL / HEAD_FILE).read_bytes()[:1000])
    with pytest.raises(MatseekError, match="damaged"):
        Encoder(tmp_path)
