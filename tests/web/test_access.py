import os
import re
import signal
import socket
import subprocess
import sys
from pathlib import Path

import httpx2
import pytest
from cli.commands import COMMAND, run
from web.server import serving

from matseek.web import limits, peers
from matseek.web.serving import WebServer

TOKEN = "a-long-random-word"
# Started by root, since another account may be unable to read this Python. It prints each reply's status.
STRANGER = """
import encodings.idna, http.client, os, sys
os.setuid(54321)
connection = http.client.HTTPConnection("127.0.0.1", int(sys.argv[1]))
for line in sys.stdin:
    method, path, token = line.split()
    connection.request(method, path, headers={"Authorization": f"Bearer {token}"})
    reply = connection.getresponse()
    print(reply.status, b"bricks" in reply.read(), flush=True)
"""
as_root = pytest.mark.skipif(sys.platform != "linux" or os.geteuid(), reason="needs to act as another user")


@pytest.fixture(params=["linux", "other"] if sys.platform == "linux" else ["other"])
def system(request, monkeypatch):
    """Windows and macOS are asked in a way that works on Linux too."""
    if request.param == "other":
        monkeypatch.setattr(peers, "_ask_socket_table", peers._ask_processes)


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


@as_root
def test_another_account_needs_the_token_and_this_one_does_not(library, system):
    server = WebServer(library)
    with server.in_background() as url:
        assert httpx2.get(f"{url}/api/materials", trust_env=False, timeout=120).json()["total"] == 3
        refused = ["GET /", "GET /api/materials", "GET /api/materials/bricks/maps/color", "GET /api/jobs"]
        asked = [*(f"{each} none" for each in refused), f"GET /api/materials {server.token}"]
        asked += ["GET /api/materials none", "POST /api/jobs/index none"]
        command = [sys.executable, "-c", STRANGER, url.rpartition(":")[2]]
        replies = subprocess.check_output(command, input="\n".join(asked), text=True).splitlines()
    assert replies == ["401 False"] * 4 + ["200 True"] + ["401 False"] * 2
    assert server.token != WebServer(library).token


@as_root
def test_a_socket_that_another_account_has_closed_does_not_pass_for_roots(system):
    script = "import os, socket; os.setuid(54321); socket.socket().connect((b'127.0.0.1', {}))"
    with socket.create_server(("127.0.0.1", 0)) as listener:
        subprocess.check_call([sys.executable, "-c", script.format(listener.getsockname()[1])])
        with listener.accept()[0] as connection:
            assert not peers.is_own(connection)


@as_root
def test_an_ordinary_account_knows_its_own_connections():
    script = """
import encodings.idna, os, socket
from matseek.web.peers import is_own
os.setuid(54321)
listener = socket.create_server(("127.0.0.1", 0))
client = socket.create_connection(listener.getsockname())
print(is_own(listener.accept()[0]))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "True\n"


@pytest.mark.parametrize(
    ("served", "called"), [("127.0.0.1", "127.0.0.1"), ("::1", "::1"), ("127.0.0.1", "::ffff:127.0.0.1")]
)
def test_a_connection_is_its_owners_until_it_is_closed(system, served, called):
    try:
        listener = socket.create_server(
            (served, 0), family=socket.AF_INET6 if ":" in served else socket.AF_INET
        )
        client = socket.create_connection((called, listener.getsockname()[1]))
    except OSError:
        pytest.skip("needs IPv6")
    with listener, client, listener.accept()[0] as connection:
        assert peers.is_own(connection)
        client.close()
        assert not peers.is_own(connection)


def test_a_token_that_was_chosen_is_needed_by_its_own_account_too(library):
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


def test_openapi_describes_the_routes_of_the_manual(client):
    paths = client.get("/openapi.json").json()["paths"]
    manual = (Path(__file__).parents[2] / "docs" / "web.md").read_text("utf-8")
    assert set(re.findall(r"^\| `([A-Z]+) (/\S+)`", manual, re.M)) == {
        (method.upper(), path.removeprefix("/api")) for path in paths for method in paths[path]
    }
    for operation in (operation for methods in paths.values() for operation in methods.values()):
        assert operation["description"] and "4XX" in operation["responses"]


def test_the_command_refuses_before_it_listens(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        for host, token, message in (
            ("0.0.0.0", "", "needs a token"),
            ("127.0.0.1", "short", "16 to 256"),
            ("127.0.0.1", "", f"Cannot listen on 127.0.0.1, port {port}"),
        ):
            monkeypatch.setenv("MATSEEK_TOKEN", token)
            outcome = run("serve", "--port", port, "--host", host)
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
        assert "token" not in server.stdout.read()  # it is not a terminal, and may be a log
        assert server.communicate(timeout=120)[1] == ""
        assert server.returncode == 0 or sys.platform == "win32"
