"""A catalogue's entry: a material that has a vendor's page in place of files."""

import json
import sqlite3
from collections.abc import Sequence

from matseek.index.embedding import Embedding, insert_material


def insert_listed(
    connection: sqlite3.Connection,
    name: str,
    embedding: Embedding,
    *,
    source: str,
    link: str,
    tags: Sequence[str],
) -> None:
    material = insert_material(connection, name, name, embedding)
    listing = json.dumps({"source": source, "link": link, "tags": tags})
    connection.execute("UPDATE materials SET listing = ? WHERE id = ?", [listing, material])
