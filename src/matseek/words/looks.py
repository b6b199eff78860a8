"""What words look like: a logistic regression on material vectors for each of a few hundred of them."""

import zipfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from matseek.encoder.trained import TrainedModel
from matseek.errors import MatseekError
from matseek.words.glossary import GLOSSARY


@dataclass(frozen=True, eq=False)
class Looks:
    model: str  # the fingerprint of the model whose vectors were learnt from
    classifiers: np.ndarray  # a row for each learnt word: its weights, then its bias
    vocabulary: np.ndarray  # sorted ASCII words, the learnt ones and many more
    neighbours: np.ndarray  # for each of those, the classifiers that stand in for it
    shares: np.ndarray  # and how much each counts

    def chances(self, word: str, vectors: np.ndarray) -> np.ndarray | None:
        """How likely a word is to describe each material; None if its look is not known."""
        parts = [
            each for part in GLOSSARY.get(word, [word]) if (each := self._learnt(part, vectors)) is not None
        ]
        return np.prod(parts, axis=0) ** (1 / len(parts)) if parts else None

    def _learnt(self, word: str, vectors: np.ndarray) -> np.ndarray | None:
        key = word.encode()
        row = int(np.searchsorted(self.vocabulary, key))
        if row == len(self.vocabulary) or self.vocabulary[row] != key:
            return None
        blend = self.shares[row].astype(np.float32) @ self.classifiers[self.neighbours[row]]
        return 0.5 + 0.5 * np.tanh((np.vecdot(vectors, blend[:-1]) + blend[-1]) / 2)

    def save(self, file: Path) -> None:
        np.savez_compressed(file, **vars(self))


def looks_file(model: TrainedModel) -> Path:
    return model.head.with_name("words.npz")


def read_looks(model: TrainedModel) -> Looks | None:
    """None unless some were learnt for this very model."""
    file = looks_file(model)
    if not file.is_file():
        return None
    try:
        with np.load(file) as stored:
            looks = Looks(str(stored["model"]), **{key: stored[key] for key in stored if key != "model"})
    except (OSError, ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile) as error:
        raise MatseekError(f"{file} is damaged: {error}") from error
    return looks if looks.model == model.fingerprint else None
