"""Kills, full disks, missing rights, and several users at once."""

import json
import os
import subprocess
import sys
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from library.textures import best, names, snapshot, write_copies, write_root

from matseek import Library, MatseekError
from matseek.index import updating

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs fork, resource limits and modes")


def endure(hardship, work):
    script = Path(__file__).with_name("hardships.py")
    environment = os.environ | {"PYTHONPATH": str(script.parent.parent), "OMP_NUM_THREADS": "1"}  # it forks
    run = subprocess.run(
        [sys.executable, script, hardship, work], env=environment, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr
    return json.loads(run.stdout)


@posix_only
def test_kills_at_random_moments_lose_and_mix_up_nothing(tmp_path):
    assert endure("kills", tmp_path)["interrupted_writes"] > 0


@posix_only
def test_kills_leave_a_large_librarys_cells_whole_and_in_use(tmp_path):
    counts = endure("kills_while_filing", tmp_path)
    assert counts["interrupted_writes"] > 3
    assert counts["makings"] > 1


@posix_only
def test_a_full_disk_is_named_and_what_was_done_stays(tmp_path):
    write_copies(tmp_path / "textures", 50)
    *refused, finished = endure("full_disk", tmp_path)
    assert all("full" in error and listed == ranked for error, listed, ranked in refused)
    assert 0 < refused[-1][1] < 50
    assert finished == [None, 50, 50]


@posix_only
def test_a_read_only_share_is_searched_and_an_unreadable_folder_loses_nothing():
    # Not pytest's folder, which only its owner may enter.
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        work.chmod(0o755)
        write_root(write_root(work / "textures", ["red", "green"]) / "private", ["blue"])
        Library(work / "share").add(work / "textures")
        for path in (*(work / "share").iterdir(), work / "share"):
            path.chmod(0o555)
        before = snapshot(work / "share")
        outcome = endure("without_rights", work)
        assert snapshot(work / "share") == before
    assert "read-only" in outcome.pop("refusal")
    assert outcome == {"match": "red", "offline": ["blue"], "removed": [], "skipped": ["private"]}


def test_searches_are_right_all_through_an_index_run(tmp_path, monkeypatch):
    monkeypatch.setattr(updating, "COMMIT_SECONDS", 0)
    library = Library(tmp_path / "library")
    library.add(write_root(tmp_path / "first", ["red"]))
    searched, sizes = threading.Semaphore(0), set()

    def keep_pace(stage, done, total):
        if done % 5 == 0:
            searched.acquire(timeout=30)

    with ThreadPoolExecutor(1) as pool:
        run = pool.submit(
            Library(library.folder).add, write_copies(tmp_path / "more", 40), progress=keep_pace
        )
        while not run.done():
            assert best(library, "red").name == "red"
            sizes.add(len(names(library)))
            searched.release()
    assert len(run.result().added) == 40
    assert sizes - {1, 41}


def test_a_second_indexer_waits_for_the_first(tmp_path):
    root, library = write_root(tmp_path / "textures"), Library(tmp_path / "library")
    script = """
import sys, matseek
def pause(stage, done, total):
    if (stage, done) == ("Indexing", 1):
        print(flush=True)
        sys.stdin.read()
matseek.Library(sys.argv[1]).add(sys.argv[2], progress=pause)
"""
    command = [sys.executable, "-c", script, library.folder, root]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as first:
        first.stdout.readline()
        assert best(library, "blue").name == "blue"
        with pytest.raises(MatseekError, match="is being indexed"):
            library.remove_root(root)

        def let_the_first_finish(stage, done, total):
            if stage.startswith("Waiting"):
                first.stdin.close()

        report = library.add(root, progress=let_the_first_finish)
    assert (first.returncode, report.reused, report.embedded) == (0, ["blue", "green", "red"], 0)
