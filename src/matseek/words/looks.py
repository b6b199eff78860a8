"""What words look like: a logistic regression on material vectors for each of a few hundred of them."""

import zipfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from matseek.encoder.trained import TrainedModel
from matseek.errors import MatseekError

LOOKS_FILE = "words.npz"  # in a trained model's folder


@dataclass(frozen=True, eq=False)
class Looks:
    model: str  # the fingerprint of the model whose vectors were learnt from
    classifiers: np.ndarray  # a row for each learnt word: its weights, then its bias
    vocabulary: np.ndarray  # sorted ASCII words, the learnt ones and many more
    neighbours: np.ndarray  # for each of those, the classifiers that stand in for it
    shares: np.ndarray  # and how much each counts

    def chances(self, word: str, vectors: np.ndarray) -> np.ndarray | None:
        """How likely a word is to describe each material; None if its look is not known."""
        key = word.encode()
        row = int(np.searchsorted(self.vocabulary, key))
        if row == len(self.vocabulary) or self.vocabulary[row] != key:
            return None
        blend = self.shares[row].astype(np.float32) @ self.classifiers[self.neighbours[row]]
        return 0.5 + 0.5 * np.tanh((np.vecdot(vectors, blend[:-1]) + blend[-1]) / 2)

    def save(self, folder: Path) -> None:
        np.savez_compressed(folder / LOOKS_FILE, **vars(self))


def read_looks(model: TrainedModel) -> Looks | None:
    """None unless the model's folder has looks that were learnt for that model."""
    file = model.head.with_name(LOOKS_FILE)
    if not file.is_file():
        return None
    try:
        with np.load(file) as stored:
            looks = Looks(**dict(stored) | {"model": str(stored["model"])})
    except (OSError, ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile) as error:
        raise MatseekError(f"{file} is damaged: {error}") from error
    return looks if looks.model == model.fingerprint else None
