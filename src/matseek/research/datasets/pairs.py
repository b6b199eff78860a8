"""A pair, and the Parquet shards that hold them."""

import io
import json
import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np
import pyarrow as pa
from PIL import Image
from pyarrow import parquet

from matseek.errors import MatseekError
from matseek.photos.region import Region, crop_to_mask

_SCHEMA = pa.schema(
    [(name, pa.string()) for name in ("id", "material", "family", "class")]
    + [(name, pa.binary()) for name in ("image", "mask", "sphere", "sphere_mask")]
    + [("record", pa.string())]
)


@dataclass(frozen=True)
class Picture:
    """The bytes of an image file and of its mask's."""

    image: bytes
    mask: bytes

    @classmethod
    def of(cls, pixels: np.ndarray, mask: np.ndarray, *, exact: bool = False) -> Self:
        image = _saved(pixels, "PNG", compress_level=1) if exact else _saved(pixels, "JPEG", quality=95)
        return cls(image, _saved(mask, "PNG", compress_level=1))

    @classmethod
    def of_region(cls, region: Region) -> Self:
        return cls.of(region.pixels, region.mask, exact=True)

    def arrays(self) -> tuple[np.ndarray, np.ndarray]:
        return np.asarray(Image.open(io.BytesIO(self.image))), np.asarray(Image.open(io.BytesIO(self.mask)))

    def region(self) -> Region:
        return crop_to_mask(*self.arrays())


@dataclass(frozen=True)
class Pair:
    id: str
    material: str  # a texture set's name, or the photo that the sphere was made from
    family: str  # shared by near-duplicates
    material_class: str | None
    picture: Picture
    sphere: Picture
    record: dict[str, Any]  # how it was made


@dataclass
class Shard:
    pairs: list[Pair] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)  # a source, and why it gave no pair


def write_shard(path: Path, shard: Shard) -> None:
    rows = [
        {"id": pair.id, "material": pair.material, "family": pair.family, "class": pair.material_class}
        | {"image": pair.picture.image, "mask": pair.picture.mask}
        | {"sphere": pair.sphere.image, "sphere_mask": pair.sphere.mask, "record": json.dumps(pair.record)}
        for pair in shard.pairs
    ]
    table = pa.Table.from_pylist(rows, _SCHEMA.with_metadata({"skipped": json.dumps(shard.skipped)}))
    partial = path.with_name(f".{path.name}.partial")
    with partial.open("wb") as file:
        # A dictionary this large stores a material's sphere once for all its views.
        parquet.write_table(table, file, compression="none", dictionary_pagesize_limit=1 << 27)
        file.flush()
        os.fsync(file.fileno())
    partial.replace(path)


def shard_files(folder: Path) -> list[Path]:
    return sorted(folder.glob("shard-*.parquet"))


def read_pairs(folder: Path) -> Iterator[Pair]:
    for path in shard_files(folder):
        for row in _opened(path).read().to_pylist():
            picture, sphere = Picture(row["image"], row["mask"]), Picture(row["sphere"], row["sphere_mask"])
            record = json.loads(row["record"])
            yield Pair(row["id"], row["material"], row["family"], row["class"], picture, sphere, record)


def read_families(folder: Path) -> dict[str, str]:
    """Each pair's family by its id, without reading any picture."""
    tables = (_opened(path).read(["id", "family"]) for path in shard_files(folder))
    return {row["id"]: row["family"] for table in tables for row in table.to_pylist()}


def read_outcome(path: Path) -> tuple[int, dict[str, str]]:
    """How many pairs a shard has, and what it skipped."""
    file = _opened(path)
    return file.metadata.num_rows, json.loads(file.schema_arrow.metadata[b"skipped"])


def _opened(path: Path) -> parquet.ParquetFile:
    try:
        return parquet.ParquetFile(path)
    except pa.ArrowException as error:
        raise MatseekError(f"{path} is damaged. Delete it and run again, to have it made anew.") from error


def _saved(array: np.ndarray, kind: str, **options: int) -> bytes:
    file = io.BytesIO()
    Image.fromarray(array).save(file, kind, **options)
    return file.getvalue()
