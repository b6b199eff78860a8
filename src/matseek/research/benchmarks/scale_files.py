"""What the test of scale searches. Each file is made once for a model and a size, and kept."""

from collections.abc import Callable
from pathlib import Path

import faiss
import numpy as np

from matseek.encoder import Encoder
from matseek.index.database import INDEX_FILE, Database
from matseek.index.filing import refile
from matseek.progress import Progress
from matseek.research.benchmarks.filling import fill_index
from matseek.research.benchmarks.scale_vectors import Seeds, embed_seeds, grow

_HNSW_LINKS = 32  # with FAISS's default breadth of 40 while building


class Files:
    def __init__(self, work: Path, kept: Path, encoder: Encoder, progress: Progress) -> None:
        self._folder, self._encoder, self._progress = kept / encoder.fingerprint, encoder, progress
        file = self._made("seeds.npz", lambda draft: np.savez(draft, **vars(embed_seeds(work, encoder))))
        with np.load(file) as stored:
            self.seeds = Seeds(
                stored["vectors"], stored["changes"], stored["queries"], int(stored["classes"])
            )

    def vectors(self, size: int) -> Path:
        return self._made(f"vectors-{size}.npy", lambda draft: np.save(draft, grow(self.seeds, size)))

    def hnsw(self, size: int) -> Path:
        def build(draft: Path) -> None:
            vectors = np.load(self.vectors(size)).astype(np.float32)
            graph = faiss.IndexHNSWFlat(vectors.shape[1], _HNSW_LINKS, faiss.METRIC_INNER_PRODUCT)
            graph.add(vectors)
            faiss.write_index(graph, str(draft))

        return self._made(f"hnsw-{size}.faiss", build)

    def library(self, size: int) -> Path:
        """Its index file. The material at place 0 has the id 1."""
        file = self._made(
            f"library-{size}/{INDEX_FILE}",
            lambda draft: fill_index(draft, self._encoder, np.load(self.vectors(size))),
        )
        refile(Database(file), self._encoder.fingerprint, self._progress)
        return file

    def _made(self, name: str, make: Callable[[Path], object]) -> Path:
        file = self._folder / name
        if not file.exists():
            self._progress(f"Making {name}", 0, 0)
            file.parent.mkdir(parents=True, exist_ok=True)
            (draft := file.with_stem("draft")).unlink(missing_ok=True)
            make(draft)
            draft.replace(file)
        return file
