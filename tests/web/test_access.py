import signal
import socket
import subprocess
import sys

import httpx2
import pytest
from cli.commands import COMMAND, run
from web.server import serving

from matseek.web import limits

TOKEN = "a-long-random-word"


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:9000", "Origin": "http://localhost:9000"}, 200),
        ({"Host": "[::1]:9000"}, 200),
        ({"Host": "example.invalid"}, 403),
        ({"Host": "localhost.example.invalid", "Origin": "http://localhost.example.invalid"}, 403),
        ({"Host": "example.invalid@localhost"}, 403),
        ({"Origin": "http://example.invalid"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
    ],
)
def test_only_its_own_host_and_origin_are_answered(client, headers, status):
    response = client.get("/api/materials", headers=headers)
    assert response.status_code == status
    assert ("bricks" in response.text) == (status == 200)


def test_a_token_is_needed_everywhere_once_there_is_one(library):
    with serving(library, TOKEN) as client:
        for path in ("/", "/api/materials", "/openapi.json", "/static/js/main.js", "/?token=wrong%C3%A9"):
            assert client.get(path).status_code == 401
        assert client.get("/api/materials", headers={"Authorization": "Bearer wrong"}).status_code == 401
        bearer = {"Authorization": f"Bearer {TOKEN}", "Host": "workstation.invalid"}
        assert client.get("/api/materials", headers=bearer).status_code == 200

        assert client.get(f"/?token={TOKEN}").headers["location"] == "/"
        assert client.get("/api/materials").status_code == 200  # by its cookie
        assert client.get("/api/materials", headers={"Origin": "http://example.invalid"}).status_code == 403


def test_a_path_is_never_taken_for_a_name(client):
    for path in (
        "/api/materials/..%2F..%2Findex.sqlite/thumbnail",
        "/api/materials/bricks/maps/color.png",
        "/api/materials/bricks/maps/..%2Fcolor.png",
        "/api/jobs/%2E%2E/file",
        "/static/..%2Fapp.py",
    ):
        assert client.get(path).status_code == 404, path


def test_a_body_past_its_limit_is_refused_with_or_without_a_stated_length(client, monkeypatch):
    monkeypatch.setattr(limits, "PHOTO_BYTES", 10_000)
    monkeypatch.setattr(limits, "JSON_BYTES", 100)
    for response in (
        client.post("/api/photos", content=bytes(10_001)),
        client.post("/api/search", content=iter([bytes(6000)] * 2)),
        client.post("/api/jobs/download", json={"name": "x" * 100}),
    ):
        assert response.status_code == 413 and "the limit is" in response.json()["error"]


def test_openapi_describes_every_route(client):
    paths = client.get("/openapi.json").json()["paths"]
    assert {"/api/search", "/api/photos/{id}/search", "/api/jobs/export"} <= set(paths)
    for operation in (operation for methods in paths.values() for operation in methods.values()):
        assert operation["description"] and "4XX" in operation["responses"]


def test_the_command_refuses_before_it_listens(monkeypatch):
    monkeypatch.delenv("MATSEEK_TOKEN", raising=False)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        for arguments, message in (
            (["--host", "0.0.0.0"], "needs a token"),
            (["--token", "short"], "16 to 256"),
            ([], f"Cannot listen on 127.0.0.1, port {port}"),
        ):
            outcome = run("serve", "--port", port, *arguments)
            assert outcome.status == 1 and message in outcome.err


def test_the_command_serves_on_loopback_until_it_is_interrupted(library):
    command = [*COMMAND, "serve", "--port", "0", "--library", library.folder]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as server:
        try:
            url = server.stdout.readline().split()[-1]
            assert url.startswith("http://127.0.0.1:")
            assert httpx2.get(f"{url}api/library", trust_env=False, timeout=120).json()["materials"] == 3
        finally:
            server.send_signal(signal.SIGTERM if sys.platform == "win32" else signal.SIGINT)
        assert server.communicate(timeout=120)[1] == ""
        assert server.returncode == 0 or sys.platform == "win32"
