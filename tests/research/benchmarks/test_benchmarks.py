"""The benchmarks measure what they say. No time is asserted."""

import subprocess
import sys

import numpy as np
import pytest

from matseek import Library, MatseekError
from matseek.research.benchmarks import ours
from matseek.research.benchmarks.reindexing import rerun
from matseek.research.benchmarks.texture_sets import write_copies, write_set
from matseek.research.benchmarks.timing import Worker, scratch_folder, time_process


def test_the_rerun_embeds_each_generated_set_once():
    embedded = []
    rerun(3, progress=lambda stage, done, _: stage == "Indexing" and embedded.append(done))
    assert embedded == [0, 1, 2, 3]


def test_no_copy_of_a_set_is_reused_and_a_run_that_does_nothing_is_void():
    with scratch_folder() as scratch, Worker() as worker:
        for suffix in ("jpg", "png", "exr"):
            write_copies(write_set(scratch / suffix, 64, suffix), scratch / "sets" / suffix, 2)
            worker.time(ours.index, scratch / "sets" / suffix, 2)
        assert [len(material.maps) for material in Library().materials()] == [6] * 6
        with pytest.raises(MatseekError, match="void"):
            worker.time(ours.index, scratch / "sets" / "jpg", 2)


def test_a_workers_memory_is_its_own():
    held_here = np.ones(300_000_000, np.uint8)
    with Worker() as worker:
        worker.submit(exec, "import sys; sys.held = b'x' * 100_000_000").result()
        assert 100 < worker.time(abs, 0).megabytes < held_here.nbytes / 1e6


def test_a_command_that_fails_has_no_time():
    with pytest.raises(MatseekError, match="no such luck"):
        time_process([sys.executable, "-c", "exit('no such luck')"])


@pytest.mark.parametrize(("group", "cause"), [("export", "--blender-python"), ("speed", "'query'")])
def test_a_group_that_cannot_run_is_refused_before_any_other_runs(group, cause):
    command = [sys.executable, "-m", "matseek", "benchmark", "query", group]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode and not result.stdout and cause in result.stderr
