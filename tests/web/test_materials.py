import io
import shutil
import threading
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

import numpy as np
import pytest
from cli.commands import texture
from library.textures import picture, snapshot, write_root, write_set
from web.server import decoded, encoded, finished, names, run_job, serving

from matseek import Library
from matseek.index.database import INDEX_FILE, Database


def test_browsing_words_and_likeness(client):
    page = client.get("/api/materials?offset=1&limit=1").json()
    assert (page["total"], [entry["name"] for entry in page["materials"]]) == (3, ["moss"])
    assert client.get("/api/materials?min_resolution=1024").json()["total"] == 0
    assert names(client.get("/api/search?text=tiles"))[0] == "tiles"
    assert sorted(names(client.get("/api/search?like=tiles"))) == ["bricks", "moss"]
    assert names(client.get("/api/search?like=tiles&source=polyhaven")) == []
    assert "Choose from" in client.get("/api/materials?class=cheese").json()["error"]
    assert "either text or like" in client.get("/api/search").json()["error"]


def test_maps_and_a_preview_that_turns(client):
    def pixels(path):
        return np.asarray(decoded(client.get(f"/api/materials/bricks/{path}")), float)

    assert set(client.get("/api/materials/bricks").json()["maps"]) == {"color", "normal", "roughness"}
    assert np.abs(pixels("maps/color") - texture("bricks")).mean() < 4
    assert pixels("maps/normal").mean(axis=(0, 1)) == pytest.approx([128, 128, 255], abs=2)
    assert pixels("maps/roughness").mean() == pytest.approx(180, abs=1)
    assert client.get("/api/materials/bricks/maps/height").status_code == 404

    still = pixels("preview?draft=true")
    assert still[0, 0, 3] == 0 and still[144, 144, 3] == 255
    for change, differs in (("turn=20", True), ("roll=9", True), ("light=90", True), ("turn=180", False)):
        moved = np.abs(pixels(f"preview?draft=true&{change}") - still)[still[..., 3] > 0].mean()
        assert (moved > 3) == differs, change


def test_a_tinted_preview_looks_like_the_tinted_export(client, library, tmp_path):
    library.export("bricks", format="maps", out=tmp_path / "blue", tint="#3060c0")
    exported = Library(tmp_path / "library")
    (name,) = exported.add(tmp_path / "blue").added
    with serving(exported) as other:
        wanted = np.asarray(decoded(other.get(f"/api/materials/{name}/preview?draft=true")), float)
    for query, alike in (("tint=%233060c0", True), ("", False)):
        shown = np.asarray(decoded(client.get(f"/api/materials/bricks/preview?draft=true&{query}")))
        assert (np.abs(shown - wanted)[wanted[..., 3] > 0].mean() < 2) == alike


def test_a_pasted_folder_is_indexed_and_its_materials_outlast_the_drive(tmp_path):
    root = tmp_path / "my textures"
    write_set(root / "50% café #1", "red")
    (root / "broken").mkdir()
    (root / "broken" / "color.png").write_text("not a picture")
    before, address = snapshot(root), f"/api/materials/{quote('50% café #1')}"
    with serving(Library(tmp_path / "library")) as client:
        outcome = run_job(client, "index", folder=f' "{root}" ')["outcome"]
        assert outcome["summary"] == "1 added, 1 skipped." and "broken" in outcome["notes"][0]
        assert "1 unchanged" in run_job(client, "index", folder=root.as_uri())["outcome"]["summary"]
        assert "does not exist" in run_job(client, "index", folder=str(root / "typo"))["error"]
        for folder in ("", "textures", '""'):
            assert "full path" in client.post("/api/jobs/index", json={"folder": folder}).json()["error"]
        assert snapshot(root) == before
        assert client.get(f"{address}/maps/color").status_code == 200

        shutil.rmtree(root)
        assert (
            client.get(address).json()["offline"] and client.get("/api/library").json()["roots"][0]["offline"]
        )
        assert decoded(client.get(f"{address}/thumbnail")).mode == "RGBA"
        assert "cannot be reached" in client.get(f"{address}/preview").json()["error"]


def test_a_waiting_job_says_so_and_can_be_stopped(tmp_path):
    library = Library(tmp_path / "library")
    with serving(library) as client, Database(library.folder / INDEX_FILE).locked():
        job = client.post("/api/jobs/index", json={"folder": str(write_root(tmp_path / "sets"))}).json()
        while job["state"] == "running" and "another index run" not in job["stage"]:
            time.sleep(0.1)
            job = client.get(f"/api/jobs/{job['id']}").json()
        client.delete(f"/api/jobs/{job['id']}")
        assert finished(client, job)["state"] == "stopped"
    assert library.materials() == []


def test_a_catalogue_entry_gains_maps_when_downloaded(with_catalogue, service):
    client, address = with_catalogue, "/api/materials/Bricks001"
    assert client.get(address).json()["maps"] == {}
    assert "until it is downloaded" in client.get(f"{address}/preview").json()["error"]
    assert not service.requests
    assert "not at 8k" in run_job(client, "download", name="Bricks001", resolution="8k")["error"]
    assert "ambientCG" in run_job(client, "download", name="Bricks001", resolution="1k")["outcome"]["summary"]
    assert client.get(address).json()["physical_size"] == [2, 1]
    assert client.get("/api/materials").json()["total"] == 1


def test_an_export_holds_what_the_library_writes(client, library, tmp_path):
    options = {"format": "unreal", "surface": "4x2", "tint": "#c08040"}
    job = run_job(client, "export", name="bricks", **options)
    response = client.get(f"/api/jobs/{job['id']}/file")
    assert "bricks_c08040_unreal.zip" in response.headers["content-disposition"]
    archive = zipfile.ZipFile(io.BytesIO(response.content))
    written = library.export("bricks", out=tmp_path, **options).files
    assert {name: archive.read(name) for name in archive.namelist()} == {
        file.name: file.read_bytes() for file in written
    }

    failed = run_job(client, "export", name="bricks", format="fbx")
    assert "must be one of" in failed["error"]
    assert client.get(f"/api/jobs/{failed['id']}/file").status_code == 404


def test_twenty_clients_get_right_answers_during_an_index_run(tmp_path, monkeypatch):
    colors, library = ("red", "green", "blue"), Library(tmp_path / "library")
    library.add(write_root(tmp_path / "first", colors))
    for number in range(20):
        write_set(tmp_path / "second" / f"black{number:02}", "black", seed=number)
    answers, add = threading.Semaphore(0), library.add

    def add_in_step(folder, progress):
        """The real run, which takes a step for each answer given, and so overlaps them all."""

        def paced(stage, done, total):
            if stage == "Indexing" and done:
                assert answers.acquire(timeout=120)
            progress(stage, done, total)

        return add(folder, progress=paced)

    def ask(number):
        color = colors[number % 3]
        try:
            best = names(client.post("/api/search", content=encoded(picture(color, seed=50 + number))))[0]
            listed = client.get("/api/materials").json()["materials"]
            return best == color and set(colors) <= {entry["name"] for entry in listed}
        finally:
            answers.release()

    monkeypatch.setattr(library, "add", add_in_step)
    with serving(library) as client, ThreadPoolExecutor(20) as clients:
        job = client.post("/api/jobs/index", json={"folder": str(tmp_path / "second")}).json()
        assert list(clients.map(ask, range(20))) == [True] * 20
        assert finished(client, job)["outcome"]["summary"] == "20 added."
        assert client.get("/api/library").json()["materials"] == 23
