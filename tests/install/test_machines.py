"""What differs from one machine to the next."""

import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from library.textures import write_root

from matseek import Library
from matseek.folders import cache_folder, default_library
from matseek.index.database import INDEX_FILE
from matseek.index.schema import pack


def test_a_tilde_in_a_variable_is_the_home_folder(monkeypatch):
    monkeypatch.setenv("MATSEEK_CACHE", "~/cache")
    monkeypatch.setenv("MATSEEK_LIBRARY", "~/library")
    assert (cache_folder(), default_library()) == (Path.home() / "cache", Path.home() / "library")


@pytest.mark.parametrize(
    ("recorded", "typed", "found"),
    [
        (r"T:\Assets\Textures", "t:/assets", True),
        (r"\\NAS\Assets\Textures", r"\\nas\assets", True),
        ("/Assets/Textures", "/assets", False),
    ],
)
def test_a_mount_takes_a_windows_path_in_any_case(tmp_path, recorded, typed, found):
    Library(tmp_path / "library").add(write_root(tmp_path / "Textures", ["red"]))
    with closing(sqlite3.connect(tmp_path / "library" / INDEX_FILE)) as index, index:
        index.execute("UPDATE roots SET path = ?, from_library = NULL", [pack(recorded)])
    (root,) = Library(tmp_path / "library", mounts={typed: tmp_path}).roots()
    assert root.path == (tmp_path / "Textures" if found else Path(recorded))


@pytest.mark.skipif(sys.platform != "linux", reason="Python tells a process's cores only on Linux")
def test_only_the_cores_that_a_job_was_given_are_used():
    confine = f"import os; os.sched_setaffinity(0, [{min(os.sched_getaffinity(0))}])"
    script = f"{confine}; from matseek.workers.pool import CORES; print(CORES)"
    assert subprocess.check_output([sys.executable, "-c", script]).strip() == b"1"


def test_kernels_load_where_numba_has_no_folder_to_keep_them_in():
    """As in a read-only install that is run without a home folder."""
    nowhere = {"NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator", "NUMBA_CACHE_DIR": ""}
    script = "import matseek.rendering.shader, matseek.applying.raster"
    subprocess.run([sys.executable, "-c", script], env=os.environ | nowhere, check=True)
