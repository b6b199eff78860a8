"""Run as a script: index under conditions that need a process of their own. POSIX only."""

import json
import os
import random
import resource
import shutil
import signal
import sqlite3
import sys
import time
from contextlib import closing
from pathlib import Path

import numpy as np
from index.crowds import add, assert_exact, crowd, random_change
from library.textures import COLORS, picture, write_set

from matseek import Library, MatseekError
from matseek.encoder import Encoder
from matseek.index import editing, filing, shortlisting, updating
from matseek.index.database import INDEX_FILE
from matseek.index.reader import Index
from matseek.progress import silent

KILLS = 60


def kills(work):
    """Kill index runs at random moments while the textures keep changing; check the index after each.

    Runs are forked from this process, whose model is loaded, and most sets have the same few contents.
    So nearly all their time goes to the index's own writes, which is where a kill could do harm.
    """
    chance, encoder = random.Random(0), Encoder(threads=1)
    updating.COMMIT_SECONDS = 0
    root, index = work / "textures 0", Index(work / "library" / INDEX_FILE)

    def run(target, folder):
        return editing.add_folders(target, encoder, [folder], prune=False, progress=silent)

    reference = Index(work / "reference" / INDEX_FILE)
    for color in COLORS:
        write_set(work / "samples" / color, color)
    run(reference, work / "samples")
    expected = {rest: name for name, rest in contents(reference.database.path).items()}

    on_disk, history, serial = {}, {}, 0
    killed = interrupted_writes = 0
    longest = 0.4  # seconds until the kill; follows the time that a run takes on this machine
    while killed < KILLS:
        for name in chance.sample(sorted(on_disk), min(2, len(on_disk) // 8)):
            shutil.rmtree(root / name)
            del on_disk[name]
        fresh = [f"Sample{(serial := serial + 1):04}" for _ in range(5)]
        for name in fresh + chance.sample(sorted(on_disk), min(2, len(on_disk))):
            on_disk[name] = chance.choice(list(COLORS))
            history.setdefault(name, set()).add(on_disk[name])
            write_set(root / name, on_disk[name])

        before = contents(index.database.path)
        if not (child := os.fork()):
            try:
                run(index, root)
                os._exit(0)
            finally:
                os._exit(1)
        time.sleep(chance.uniform(0, longest))
        os.kill(child, signal.SIGKILL)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        assert status in (0, -signal.SIGKILL), "a run failed by itself"
        killed += status != 0
        longest *= 1.1 if status else 0.7
        interrupted_writes += (index.folder / f"{INDEX_FILE}-journal").exists()

        ranked = index.nearest(np.ones(encoder.dimensions), encoder.fingerprint, 10**6)
        after = contents(index.database.path)
        assert sorted(info.name for info, _ in ranked) == sorted(after)
        assert before.keys() & on_disk.keys() <= after.keys(), "a material was lost"
        assert all(expected[rest] in history[name] for name, rest in after.items()), "materials were mixed up"
        if status == 0 and chance.random() < 0.3:
            root = root.rename(work / f"textures {serial}")

    run(index, root)
    final = {name: expected[rest] for name, rest in contents(index.database.path).items()}
    online = {info.name for info in index.materials(encoder.fingerprint) if not info.offline}
    assert {name: final[name] for name in online} == on_disk
    return {"interrupted_writes": interrupted_writes}


def kills_while_filing(work):
    """Kill a process that keeps changing a large library and making its cells anew; search after each."""
    filing.LARGE, filing.MOST_CHANGES = 500, 0
    shortlisting._DEVIATIONS = 20  # so that no estimate is too far off
    index, makings, interrupted_writes = Index(work / INDEX_FILE), set(), 0
    add(index, crowd(700))
    filing.refile(index.database, "m", silent)
    for statements in range(5, 200, 14):
        if not (child := os.fork()):
            try:
                random_change(index, np.random.default_rng(statements))
                die_after(statements)
                filing.refile(index.database, "m", silent)
                os.kill(os.getpid(), signal.SIGKILL)
            finally:
                os._exit(1)
        assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == -signal.SIGKILL, "a run failed by itself"
        interrupted_writes += (index.folder / f"{INDEX_FILE}-journal").exists()
        for reader in (index, Index(index.database.path)):
            assert_exact(reader, crowd(3, statements))
        with index.database.reading() as connection:
            makings.add(filing.filed(connection)["token"])
    return {"makings": len(makings), "interrupted_writes": interrupted_writes}


def die_after(statements):
    """Of SQL. The cache is made tiny, so that half-done writes reach the file."""
    connect, left = sqlite3.connect, iter(range(statements))

    def traced(*arguments, **keywords):
        connection = connect(*arguments, **keywords)
        connection.execute("PRAGMA cache_size = 1")
        connection.set_trace_callback(
            lambda _: next(left, None) is None and os.kill(os.getpid(), signal.SIGKILL)
        )
        return connection

    sqlite3.connect = traced


def contents(file):
    """Each material's digest, vector and thumbnail, from a file that SQLite finds sound."""
    if not file.exists():
        return {}
    with closing(sqlite3.connect(file)) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert connection.execute("PRAGMA foreign_key_check").fetchall() == []
        if not connection.execute("SELECT 1 FROM sqlite_schema").fetchone():
            return {}
        rows = connection.execute(
            "SELECT name, digest, vector, webp FROM materials"
            " LEFT JOIN vectors USING (id) LEFT JOIN thumbnails USING (id)"
        )
        return {name: tuple(rest) for name, *rest in rows}


def full_disk(work):
    """Index with less and less lack of room. A limit on file size refuses writes as a full disk does."""
    library, steps = Library(work / "library"), []
    Library(work / "warm-up").add(write_set(work / "warm-up set", "red"))
    updating.COMMIT_SECONDS = 0
    one_set = (work / "warm-up" / "index.sqlite").stat().st_size
    for limit in (0, 30_000, one_set, one_set + 40_000, resource.RLIM_INFINITY):
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, resource.RLIM_INFINITY))
        error = message_of(lambda: library.add(work / "textures"))
        count = len(library.materials())
        steps.append([error, count, len(library.search(picture("black"), k=1000)) if count else 0])
    return steps


def without_rights(work):
    """Search one library and index with another, as a user who is subject to file permissions."""
    share, own = Library(work / "share"), Library(work / "own")
    # Loaded first, since the model's cache may be closed to that user.
    share.search(picture("red"))
    own.add(work / "textures")
    (work / "textures" / "private").chmod(0)
    if os.geteuid() == 0:
        for path in (work / "own", *(work / "own").iterdir()):
            os.chown(path, 65534, -1)
        os.seteuid(65534)
    report = own.add(work / "textures")
    return {
        "match": share.search(picture("red"))[0].name,
        "refusal": message_of(lambda: share.add(work / "textures")),
        "offline": report.offline,
        "removed": report.removed,
        "skipped": [skipped.path.name for skipped in report.skipped],
    }


def message_of(call):
    try:
        call()
    except MatseekError as error:
        return str(error)
    return None


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](Path(sys.argv[2]))))
