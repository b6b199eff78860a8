"""ambientCG and Poly Haven on the loopback interface, in the shapes of their recorded replies."""

import hashlib
import io
import json
import threading
import zipfile
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import numpy as np
import pytest
from library.textures import picture
from PIL import Image

from matseek import catalogue
from matseek.vendors import web

POLY_HAVEN_MAPS = ("Diffuse", "nor_gl", "nor_dx", "Rough", "Displacement", "AO", "arm", "rough_ao")


def map_file(word, color, suffix="jpg", side=64):
    """Normals lean up the picture, in either convention."""
    word = word.lower()
    if word.startswith(("col", "diff")):
        image = picture(color, side=side)
    elif word.startswith("nor"):
        image = Image.new("RGB", (side, side), (128, 190 if word.endswith("gl") else 65, 238))
    else:
        image = Image.fromarray(np.random.default_rng(len(word)).integers(90, 160, (side, side), np.uint8))
    encoded = io.BytesIO()
    image.save(encoded, "JPEG" if suffix == "jpg" else "PNG")
    return encoded.getvalue()


def archive(members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as file:
        for name, data in members.items():
            file.writestr(name, data)
    return packed.getvalue()


class Service(ThreadingHTTPServer):
    """`faults[path]` lists what befalls the next requests: "cut", "whole", or a status and headers."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.ambientcg, self.polyhaven, self.files = {}, {}, {}
        self.faults, self.requests = defaultdict(list), []
        self.page_size = 100

    def asked(self, start):
        return [(path, headers) for path, headers in self.requests if path.startswith(start)]

    def add_ambientcg(self, name, color="red", *, content=None, previews=True):
        downloads = []
        for size in (1, 2):
            stem = f"{name}_{size}K-JPG"
            words = ("Color", "NormalGL", "NormalDX", "Roughness", "Displacement")
            members = {f"{stem}_{word}.jpg": map_file(word, color, side=64 * size) for word in words}
            members |= {f"{name}.png": map_file("color", color, "png"), f"{stem}.usdc": b"PXR-USDC"}
            data = self.files[f"/get/{stem}.zip"] = content or archive(members)
            link = f"{self.url}/redirect/get/{stem}.zip"
            downloads.append({"attribute": f"{size}K-JPG", "size": len(data), "downloadLink": link})
        preview = "https://viewer.invalid/#normal_type=directx"
        for role, word in (("color", "Color"), ("normal", "NormalDX"), ("displacement", "Displacement")):
            self.files[f"/media/{name}_SQ_{word}.jpg"] = map_file(word, color)
            preview += f"&{role}_url={self.url}/media/{name}_SQ_{word}.jpg?36772"
        self.ambientcg[name] = {
            "assetId": name,
            "displayName": name,
            "tags": [color],
            "dimensionX": 200,
            "dimensionY": 100,
            "previewLinks": [{"url": preview}] if previews else [],
            "downloadFolders": {"default": {"downloadFiletypeCategories": {"zip": {"downloads": downloads}}}},
        }
        return self.ambientcg[name]

    def add_polyhaven(self, name, color="green", maps=POLY_HAVEN_MAPS):
        listing = {key: {"1k": {}, "2k": {}} for key in maps}
        for key, sizes in listing.items():
            for size, formats in sizes.items():
                for suffix in ("jpg", "png"):
                    path = f"/dl/{name}_{key}_{size}.{suffix}"
                    data = self.files[path] = map_file(key, color, suffix, 64 * int(size[0]))
                    md5 = hashlib.md5(data).hexdigest()
                    formats[suffix] = {"url": self.url + path, "size": len(data), "md5": md5}
        listing["gltf"] = {"1k": {"gltf": {"url": f"{self.url}/dl/bundle", "include": {"../x.bin": {}}}}}
        self.files[f"/polyhaven/files/{name}"] = json.dumps(listing).encode()
        record = {"type": 1, "name": name, "tags": [color], "dimensions": [1500, 1500.0]}
        self.polyhaven[name] = record | {"authors": {"An Author": "All"}}

    def content(self, path, query):
        if path == "/ambientcg/full_json":
            names = [name for name in sorted(self.ambientcg) if query.get("id", name).lower() == name.lower()]
            end = int(query.get("offset", 0)) + self.page_size
            hidden = {} if "downloadData" in query["include"] else {"downloadFolders": None}
            page = [self.ambientcg[name] | hidden for name in names[end - self.page_size : end]]
            more = f"{self.url}{path}?offset={end}" if end < len(names) else None
            reply = {"foundAssets": page, "numberOfResults": len(names), "nextPageHttp": more}
        elif path == "/polyhaven/assets":
            reply = self.polyhaven
        elif not (reply := self.polyhaven.get(path.removeprefix("/polyhaven/info/"))):
            return self.files.get(path)
        return json.dumps(reply).encode()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        service, (_, _, path, query, _) = self.server, urlsplit(self.path)
        service.requests.append((path, self.headers))
        fault = service.faults[path].pop(0) if service.faults[path] else None
        data = service.content(path, {key: values[0] for key, values in parse_qs(query).items()})
        if isinstance(fault, tuple):
            self.answer(*fault, b"Go away")
        elif path.startswith("/redirect"):
            self.answer(302, {"Location": path.removeprefix("/redirect")}, b"")
        elif data is None:
            self.answer(404, {}, b"No such thing")
        elif "Range" in self.headers and fault != "whole":
            start = int(self.headers["Range"][6:-1])
            self.answer(
                206, {"Content-Range": f"bytes {start}-{len(data) - 1}/{len(data)}"}, data[start:], fault
            )
        else:
            self.answer(200, {}, data, fault)

    def answer(self, status, headers, data, fault=None):
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(data)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data[: len(data) // 2] if fault == "cut" else data)

    def log_message(self, *arguments):
        pass


@pytest.fixture(autouse=True)
def service(monkeypatch):
    """Stands in for both vendors, for child processes too."""
    with Service() as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        for vendor in ("ambientcg", "polyhaven"):
            monkeypatch.setenv(f"MATSEEK_{vendor.upper()}_API", f"{server.url}/{vendor}")
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.setattr(web, "PAUSES", (0, 0, 0))
        yield server
        server.shutdown()


@pytest.fixture
def new_user(tmp_path, monkeypatch):
    """An empty default library, with no built-in catalogue."""
    monkeypatch.setenv("MATSEEK_LIBRARY", str(tmp_path / "library"))
    monkeypatch.setattr(catalogue, "CATALOGUE_FILE", tmp_path / "shipped.sqlite")
    return tmp_path / "library"
