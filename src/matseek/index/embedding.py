"""What is computed for each material, and how it is stored."""

import io
import json
import sqlite3
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from matseek.encoder import MATERIAL_ROLES, MATERIAL_SIDE, Encoder
from matseek.errors import MatseekError
from matseek.index.content import Digester
from matseek.index.names import fold, words_in
from matseek.index.schema import VECTOR_TYPE
from matseek.materials.reading import Reading, read_material
from matseek.materials.texture_set import NormalConvention, TextureSet

THUMBNAIL_SIDE = 128
_WEBP_QUALITY = 82


@dataclass(frozen=True)
class Embedding:
    model: str
    material_class: str
    reading: str
    override: str | None
    vector: bytes
    webp: bytes


def embed(encoder: Encoder, reading: Reading, override: str | None = None) -> Embedding:
    # Imported here so that a run with nothing new does not wait for numba.
    from matseek.rendering.studio import render_thumbnail

    vector = encoder.embed_material(reading.material)
    webp = io.BytesIO()
    render_thumbnail(reading.material, THUMBNAIL_SIDE).save(webp, "WEBP", quality=_WEBP_QUALITY)
    how = {
        "resolution": reading.pixel_size,
        "normal_convention": reading.normal_convention,
        "normal_origin": reading.convention_origin,
        "notes": reading.notes,
    }
    return Embedding(
        model=encoder.fingerprint,
        material_class=encoder.classify(vector),
        reading=json.dumps(how),
        override=override,
        vector=vector.astype(VECTOR_TYPE).tobytes(),
        webp=webp.getvalue(),
    )


class Job(NamedTuple):
    """A set for a worker to read."""

    root: Path
    texture_set: TextureSet
    override: NormalConvention | None = None

    def files(self) -> set[Path]:
        return {self.root / source.path for source in self.texture_set.maps.values()}


class Embedder:
    """The part of an index run that reads files. A pickled copy opens the model where it is first used."""

    def __init__(self, encoder: Encoder, device: str, digester: Digester) -> None:
        self._open, self._fingerprint = encoder.opener(device), encoder.fingerprint
        self._encoder: Encoder | None = encoder if encoder.device == device else self._open()
        self._digester = digester

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_encoder": None}

    def digest(self, job: Job) -> str:
        return self._digester.digest(job.root, job.texture_set)

    def embed(self, job: Job) -> Embedding | str:
        """Or why the set cannot be read."""
        self._encoder = self._encoder or self._open()
        if self._encoder.fingerprint != self._fingerprint:
            raise MatseekError("A Ray node has another model than this machine. All must have the same.")
        try:
            reading = read_material(
                job.root,
                job.texture_set,
                max_side=MATERIAL_SIDE,
                roles=MATERIAL_ROLES,
                normal_convention=job.override,
            )
        except MatseekError as error:
            return str(error)
        return embed(self._encoder, reading, job.override)


def stored_embedding(
    connection: sqlite3.Connection, digest: str, model: str, override: str | None
) -> Embedding | None:
    """What the same model already made of the same files."""
    row = connection.execute(
        "SELECT model, class, reading, embedded_override, vector, webp"
        " FROM materials INDEXED BY materials_by_digest JOIN vectors USING (id) JOIN thumbnails USING (id)"
        " WHERE digest = ? AND model = ? AND embedded_override IS ? LIMIT 1",
        [digest, model, override],
    ).fetchone()
    return Embedding(*row) if row else None


def insert_material(connection: sqlite3.Connection, name: str, stem: str, embedding: Embedding) -> int:
    material = connection.execute(
        "INSERT INTO materials (name, folded_name, stem, normal_override, model, class, reading)"
        " VALUES (?, ?, ?, ?, '', '', '{}')",
        [name, fold(name), fold(stem), embedding.override],
    ).lastrowid
    assert material is not None
    words = dict.fromkeys(words_in(name) + words_in(name.lower()))  # WoodFloor may be typed woodfloor
    connection.execute("INSERT INTO words (rowid, name) VALUES (?, ?)", [material, " ".join(words)])
    store_embedding(connection, material, embedding)
    return material


def store_embedding(connection: sqlite3.Connection, material: int, embedding: Embedding) -> None:
    connection.execute(
        "UPDATE materials SET model = ?, class = ?, reading = ?, embedded_override = ? WHERE id = ?",
        [embedding.model, embedding.material_class, embedding.reading, embedding.override, material],
    )
    connection.execute("REPLACE INTO vectors VALUES (?, ?)", [material, embedding.vector])
    connection.execute("REPLACE INTO thumbnails VALUES (?, ?)", [material, embedding.webp])
