"""A glTF document that can be added to, and saved in either container.

It stays plain JSON, and no library's classes, so that `apply` keeps all that it does not know of a model.
"""

import json
import struct
from typing import Any
from urllib.parse import quote

import numpy as np

from matseek.errors import MatseekError
from matseek.export.pictures import Picture
from matseek.export.saving import safe_stem

Json = dict[str, Any]

COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
VERTICES, INDICES = 34962, 34963
MEDIA_TYPES = {"jpg": "image/jpeg", "png": "image/png"}


class Document:
    """`tree` is the JSON. All its buffer views lie in `binary`, and images stay in `pictures` until saved."""

    def __init__(self, tree: Json) -> None:
        self.tree = tree
        self.binary = bytearray()
        self.pictures: dict[int, tuple[str, bytes]] = {}  # a file's name and content, by image

    def add(self, kind: str, item: Json) -> int:
        self.tree.setdefault(kind, []).append(item)
        return len(self.tree[kind]) - 1

    def use_extension(self, name: str) -> None:
        if name not in self.tree.setdefault("extensionsUsed", []):
            self.tree["extensionsUsed"].append(name)

    def store(self, data: bytes) -> int:
        """Append to the binary, and return where."""
        self.binary += bytes(-len(self.binary) % 4)
        self.binary += data
        return len(self.binary) - len(data)

    def add_view(self, data: bytes, **fields: int) -> int:
        place = {"buffer": 0, "byteOffset": self.store(data), "byteLength": len(data)}
        return self.add("bufferViews", place | fields)

    def add_accessor(self, values: np.ndarray, target: int = VERTICES, *, bounded: bool = False) -> int:
        """`values` has a row for each element."""
        rows = np.ascontiguousarray(values).view(np.uint8).reshape(len(values), -1)
        layout = {"target": target}
        if target == VERTICES and (padding := -rows.shape[1] % 4):
            rows = np.pad(rows, ((0, 0), (0, padding)))
            layout["byteStride"] = rows.shape[1]
        accessor = {
            "bufferView": self.add_view(rows.tobytes(), **layout),
            "componentType": next(code for code, kind in COMPONENTS.items() if kind == values.dtype),
            "count": len(values),
            "type": next(name for name, width in WIDTHS.items() if width == values.shape[1]),
        }
        if bounded:
            accessor |= {"min": values.min(axis=0).tolist(), "max": values.max(axis=0).tolist()}
        return self.add("accessors", accessor)

    def add_texture(self, stem: str, picture: Picture) -> int:
        """With no sampler, which means repeating and the viewer's best filter."""
        image = self.add("images", {"name": stem, "mimeType": MEDIA_TYPES[picture.suffix]})
        self.keep_picture(image, f"{stem}.{picture.suffix}", picture.data)
        return self.add("textures", {"source": image})

    def keep_picture(self, image: int, name: str, data: bytes) -> None:
        while any(name.lower() == taken.lower() for taken, _ in self.pictures.values()):
            name = f"{image}_{name}"
        self.pictures[image] = name, data

    def as_files(self, name: str) -> dict[str, bytes]:
        """The `.gltf` file first, then those that lie beside it. This finishes the document."""
        for image, (file, _) in self.pictures.items():
            self.tree["images"][image]["uri"] = quote(file)
        binary = f"{safe_stem(name.rpartition('.')[0])}.bin"
        self._declare_buffer(uri=quote(binary))
        text = json.dumps(self.tree, indent=2).encode() + b"\n"
        return {name: text, binary: bytes(self.binary), **dict(self.pictures.values())}

    def as_glb(self) -> bytes:
        """This finishes the document."""
        for image, (_, data) in self.pictures.items():
            self.tree["images"][image]["bufferView"] = self.add_view(data)
        self._declare_buffer()
        text = json.dumps(self.tree, separators=(",", ":")).encode()
        text += b" " * (-len(text) % 4)
        length = 28 + len(text) + len(self.binary)
        if length >= 2**32:
            raise MatseekError("A GLB file holds at most 4 GB. Use a lower resolution, or write glTF.")
        header = struct.pack("<4sIII4s", b"glTF", 2, length, len(text), b"JSON")
        return b"".join([header, text, struct.pack("<I4s", len(self.binary), b"BIN\0"), self.binary])

    def _declare_buffer(self, **fields: str) -> None:
        self.store(b"")
        self.tree["buffers"] = [{"byteLength": len(self.binary), **fields}]
