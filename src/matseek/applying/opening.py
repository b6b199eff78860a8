"""Read a glTF or GLB file, with all that it refers to, into one document."""

import base64
import json
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from urllib.parse import unquote, urlsplit

import numpy as np

from matseek.errors import MatseekError
from matseek.export.gltf_document import COMPONENTS, WIDTHS, Document, Json
from matseek.index.roots import absolute

MAX_FILE_BYTES = 2 * 2**30
MAX_ELEMENTS = 30_000_000  # of one accessor

_COMPRESSIONS = ("KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_meshopt_compression")
_BUFFER_SUFFIXES = (".bin", ".glbin", ".glbuf")
_IMAGES = {
    b"\x89PNG": "png",
    b"\xff\xd8\xff": "jpeg",
    b"RIFF": "webp",
    b"\xabKTX": "ktx2",
    b"ftypavi": "avif",
}


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    """Wrap code that takes a model's JSON at its word."""
    try:
        yield
    except (LookupError, TypeError, ValueError, AttributeError, RecursionError, struct.error) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise MatseekError(f"{path} is damaged, or is not a glTF 2.0 model: {cause}.") from error


def open_model(path: Path) -> tuple[Document, list[Path]]:
    """The document, and the files that it was read from."""
    sources: list[Path] = []

    def read(file: Path) -> bytes:
        if not file.is_file():
            raise MatseekError(
                f"There is no file {file}" + (f", which {path.name} needs." if sources else ".")
            )
        if file.stat().st_size > MAX_FILE_BYTES:
            raise MatseekError(f"{file} is over the limit of {MAX_FILE_BYTES >> 30} GB.")
        sources.append(file)
        try:
            return file.read_bytes()
        except OSError as error:
            raise MatseekError(f"Cannot read {file}: {error.strerror}.") from error

    def follow(uri: str) -> bytes:
        return (
            base64.b64decode(uri.partition(",")[2]) if uri.startswith("data:") else read(_beside(path, uri))
        )

    def follow_buffer(uri: str) -> bytes:
        # Unlike a picture, a buffer cannot be told from any other file by what it holds.
        if not uri.startswith("data:") and _beside(path, uri).suffix.lower() not in _BUFFER_SUFFIXES:
            raise MatseekError(f"{path} names {uri} as its geometry, which must be in a .bin file.")
        return follow(uri)

    with blaming(path):
        tree, embedded = _split(read(path), path)
        if compressions := [name for name in tree.get("extensionsUsed", ()) if name in _COMPRESSIONS]:
            raise MatseekError(f"{path} is compressed with {compressions[0]}. Save it without compression.")
        document = Document(tree)
        buffers = [
            follow_buffer(each["uri"]) if "uri" in each else embedded for each in tree.get("buffers", ())
        ]
        starts = [document.store(data) for data in buffers]
        for view in tree.get("bufferViews", ()):
            buffer, offset = view["buffer"], view.get("byteOffset", 0)
            if offset + view["byteLength"] > len(buffers[buffer]):
                raise ValueError("its binary data is cut short")
            view |= {"buffer": 0, "byteOffset": starts[buffer] + offset}
        for number, image in enumerate(tree.get("images", ())):
            if uri := image.pop("uri", None):
                _adopt(document, number, uri, follow(uri))
    return document, sources


def read_accessor(document: Document, index: int) -> np.ndarray:
    """A row for each element, in the type that it is stored in."""
    accessor = document.tree["accessors"][index]
    width = WIDTHS[accessor["type"]]
    if accessor["count"] > MAX_ELEMENTS:
        raise MatseekError(f"A mesh is over the limit of {MAX_ELEMENTS:,} vertices or indices.")
    values = _rows(document, accessor, accessor["count"], width)
    if sparse := accessor.get("sparse"):
        places = _rows(document, sparse["indices"], sparse["count"], 1)[:, 0]
        values[places] = _rows(document, accessor | {"byteOffset": 0} | sparse["values"], len(places), width)
    return values


def read_floats(document: Document, index: int) -> np.ndarray:
    values = read_accessor(document, index)
    if document.tree["accessors"][index].get("normalized"):
        return np.maximum(values / np.iinfo(values.dtype).max, -1)
    return values.astype(np.float64)


def image_bytes(document: Document, image: int) -> bytes:
    if image in document.pictures:
        return document.pictures[image][1]
    view = document.tree["bufferViews"][document.tree["images"][image]["bufferView"]]
    return bytes(document.binary[view["byteOffset"] : view["byteOffset"] + view["byteLength"]])


def _beside(model: Path, uri: str) -> Path:
    """What a model names is copied into the result, so a stranger's must not reach the user's other files."""
    relative = unquote(uri).replace("\\", "/")
    if not urlsplit(relative).scheme and not relative.startswith("/"):
        file = absolute(model.parent / relative)
        for folder in file.parents:
            if folder == model.parent or (
                folder.parent == model.parent.parent and folder.name.lower() == "textures"
            ):
                return file
    raise MatseekError(
        f"{model} refers to {uri}, which is in neither its folder nor ../textures. "
        "If you trust the model, save it as one GLB file."
    )


def _rows(document: Document, place: Json, count: int, width: int) -> np.ndarray:
    kind = np.dtype(COMPONENTS[place["componentType"]])
    if "bufferView" not in place:
        return np.zeros((count, width), kind)
    view = document.tree["bufferViews"][place["bufferView"]]
    start, strides = view["byteOffset"], (view.get("byteStride", width * kind.itemsize), kind.itemsize)
    data = document.binary[start : start + view["byteLength"]]
    return np.ndarray((count, width), kind, data, place.get("byteOffset", 0), strides).copy()


def _split(data: bytes, path: Path) -> tuple[Json, bytes]:
    embedded = b""
    if data.startswith(b"glTF"):
        end = 20 + struct.unpack_from("<I", data, 12)[0]
        if data[end + 4 : end + 8] == b"BIN\0":
            embedded = data[end + 8 : end + 8 + struct.unpack_from("<I", data, end)[0]]
        data = data[20:end]
    elif not data[:99].lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{"):
        raise MatseekError(f"{path} is not a glTF or GLB file. Export the model as one first.")
    tree = json.loads(data)
    if not tree["asset"]["version"].startswith("2."):
        raise ValueError(f"its version is {tree['asset']['version']}")
    return tree, embedded


def _adopt(document: Document, image: int, uri: str, data: bytes) -> None:
    embedded = uri.startswith("data:")
    kind = next((kind for signature, kind in _IMAGES.items() if signature in data[:12]), None)
    if kind is None:
        raise ValueError(f"{f'image {image}' if embedded else uri} is not a picture that glTF allows")
    name = f"image.{kind}" if embedded else PurePosixPath(unquote(uri).replace("\\", "/")).name
    document.tree["images"][image]["mimeType"] = f"image/{kind}"
    document.keep_picture(image, name, data)
