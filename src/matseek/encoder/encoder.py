"""Regions and materials in, comparable vectors out."""

import os
import threading
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from matseek.encoder.trained import FACTS_FILE, SHIPPED_MODEL, read_model
from matseek.encoder.trunk_spec import WEIGHTS_FILE
from matseek.errors import MatseekError
from matseek.extras import needs_extra
from matseek.materials.material import Material
from matseek.photos.region import Region

if TYPE_CHECKING:
    from matseek.encoder.features import Int8Trunk

# What a material is read at for embedding and for its thumbnail.
MATERIAL_SIDE = 256
MATERIAL_ROLES = ("color", "normal", "roughness", "metalness", "opacity")


class Encoder:
    """A query's best row times a material's vector is their score. Safe to share between threads.

    `model` is a folder with a trained model, DINOv2-S's weights, or both; what it lacks comes from the
    package and the hub. Nothing heavy loads before the first embedding. On a `device` other than "cpu",
    the trunk runs in PyTorch.
    """

    def __init__(
        self, model: str | Path | None = None, *, threads: int | None = None, device: str = "cpu"
    ) -> None:
        named = model or os.environ.get("MATSEEK_MODEL")
        self._folder = Path(named).expanduser().absolute() if named else None
        trained, self._local_weights = _locate(self._folder)
        self.model = read_model(trained)
        if self.model.towers and device != "cpu":
            raise MatseekError(
                f"The model in {trained} has the paper's two towers, which run only on the CPU."
            )
        self._threads, self.device = threads, device
        self._loading = threading.RLock()
        self._trunk: Int8Trunk | None = None
        self._embed: Callable[[list[Region], str], np.ndarray] | None = None
        self.fingerprint = self.model.fingerprint
        self.dimensions = self.model.dimensions

    def opener(self, device: str) -> Callable[[], "Encoder"]:
        """Opens this model anew on `device`. It can be pickled, for another process to call."""
        return partial(Encoder, self._folder, threads=self._threads, device=device)

    def embed_region(self, region: Region, *, color: float = 1.0) -> np.ndarray:
        """A query. `color` is how much colour counts, from 0 to 1."""
        if self.model.towers:
            if color != 1:
                raise MatseekError("A model with the paper's two towers cannot play colour down.")
            return self._loaded()([region], "region")
        with_color, without = self._loaded()([region], "region")
        return color * with_color + (1 - color) * without

    def like(self, material_vector: np.ndarray) -> np.ndarray:
        """The query for materials with a surface like this one's."""
        classes = len(self.model.classes)
        return np.pad(material_vector[:-classes], (0, classes))

    def embed_material(self, material: Material) -> np.ndarray:
        from matseek.rendering.studio import index_views, sphere_view

        return self._loaded()(
            [sphere_view(material)] if self.model.towers else index_views(material), "material"
        )

    def confidence(self, scores: np.ndarray) -> np.ndarray:
        """From 0 to 1, rising with the score; below 0.5 means no good match."""
        distance = np.asarray(scores, np.float64) - self.model.confidence_midpoint
        return 0.5 + 0.5 * np.tanh(self.model.confidence_slope * distance / 2)

    def classify(self, material_vector: np.ndarray) -> str:
        """The broad class that a material looks like."""
        classes = self.model.classes
        return classes[int(np.argmax(material_vector[-len(classes) :]))]

    def load(self) -> None:
        """Do the first embedding's slow work now, the download included."""
        self._loaded()

    def int8_trunk(self) -> "Int8Trunk":
        from matseek.encoder.features import Int8Trunk
        from matseek.encoder.pretrained import prepared_trunk

        with self._loading:
            self._trunk = self._trunk or Int8Trunk(prepared_trunk(self._local_weights), self._threads)
            return self._trunk

    def _loaded(self) -> Callable[[list[Region], str], np.ndarray]:
        with self._loading:
            self._embed = self._embed or (self._open_towers() if self.model.towers else self._open())
            return self._embed

    def _open_towers(self) -> Callable[[list[Region], str], np.ndarray]:
        from matseek.encoder.towers import Tower

        # A search needs only one of the two, and indexing the other.
        opened = cache(lambda side: Tower(self.model.towers[side], self._threads))

        def embed(views: list[Region], output: str) -> np.ndarray:
            with self._loading:
                tower = opened(output)
            return tower(*views)

        return embed

    def _open(self) -> Callable[[list[Region], str], np.ndarray]:
        from matseek.encoder.features import Trunk, describe
        from matseek.encoder.runtime import open_session

        trunk: Trunk
        if self.device == "cpu":
            trunk = self.int8_trunk()
        else:
            with needs_extra("torch"):
                from matseek.encoder.torch_trunk import TorchTrunk
            trunk = TorchTrunk(self.device, self._local_weights)
        head = open_session(self.model.head, threads=1)

        def embed(views: list[Region], output: str) -> np.ndarray:
            return head.run([output], {"views": np.stack([describe(trunk, view) for view in views])})[0]

        return embed


def _locate(folder: Path | None) -> tuple[Path, Path | None]:
    if folder is None:
        return SHIPPED_MODEL, None
    has_head, has_weights = (folder / FACTS_FILE).is_file(), (folder / WEIGHTS_FILE).is_file()
    if not has_head and not has_weights:
        raise MatseekError(f"{folder} is not a model folder: it has neither {FACTS_FILE} nor {WEIGHTS_FILE}.")
    return folder if has_head else SHIPPED_MODEL, folder / WEIGHTS_FILE if has_weights else None
