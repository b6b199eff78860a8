"""What a frozen network made of each picture, kept on disk and found again by the picture's bytes."""

import hashlib
import os
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import torch

from matseek.encoder.towers import square_picture
from matseek.research.datasets.pairs import Picture
from matseek.research.networks.pictures import Network

_KEY_BYTES = 16
_BATCH = 32


class PictureCache:
    """Rows are only ever added, and a row counts once its key is written, so a run can stop anywhere.

    `open_network` is called when a picture is first found missing.
    """

    def __init__(self, folder: Path, side: int, open_network: Callable[[], Network]) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._keys, self._values, self._sample = (folder / name for name in ("keys", "values", "sample.npy"))
        self._keys.open("ab").close()
        self._values.open("ab").close()
        self._side, self._open_network = side, open_network
        self._network: Network | None = None
        self._mapped: np.ndarray | None = None
        self._waiting: dict[bytes, np.ndarray] = {}
        self._rows = {key: row for row, key in enumerate(_whole_keys(self._keys.read_bytes()))}

    def row(self, picture: Picture) -> int:
        key = hashlib.sha256(picture.image + picture.mask).digest()[:_KEY_BYTES]
        if key not in self._rows:
            self._waiting[key] = square_picture(picture.region(), self._side)
            self._rows[key] = len(self._rows)
            if len(self._waiting) == _BATCH:
                self.flush()
        return self._rows[key]

    def take(self, rows: torch.Tensor) -> torch.Tensor:
        self.flush()
        # The file's own count, as under torchrun it is the leader's cache that adds rows.
        if self._mapped is None or rows.max() >= len(self._mapped):
            sample, stored = np.load(self._sample), self._keys.stat().st_size // _KEY_BYTES
            self._mapped = np.memmap(self._values, sample.dtype, "r", shape=(stored, *sample.shape))
        return torch.from_numpy(np.asarray(self._mapped[rows.numpy()]))

    def flush(self) -> None:
        if not self._waiting:
            return
        self._network = self._network or self._open_network()
        values = self._network(np.stack(list(self._waiting.values())))
        stored = len(self._rows) - len(self._waiting)
        if not stored:
            np.save(self._sample, values[0])
        self._mapped = None
        _write_at(self._values, stored * values[0].nbytes, values.tobytes())
        _write_at(self._keys, stored * _KEY_BYTES, b"".join(self._waiting))
        self._waiting.clear()


def _whole_keys(stored: bytes) -> Iterator[bytes]:
    return (stored[end - _KEY_BYTES : end] for end in range(_KEY_BYTES, len(stored) + 1, _KEY_BYTES))


def _write_at(path: Path, offset: int, content: bytes) -> None:
    with path.open("r+b") as file:
        file.seek(offset)
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
