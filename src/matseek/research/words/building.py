"""Learn the looks of words from an index of described materials."""

import io
from pathlib import Path

import numpy as np
from PIL import Image

from matseek.errors import MatseekError
from matseek.index.reader import Index
from matseek.research.words.colours import COLOURS, colour_labels
from matseek.research.words.learning import learn_looks, read_descriptions
from matseek.research.words.meanings import embed_vocabulary
from matseek.words.looks import Looks


def build_looks(manifest: Path, labels: Path, index: Path, fingerprint: str) -> Looks:
    source, described = Index(index), read_descriptions(manifest, labels, "train")
    found = {
        each: vector for each in described if (vector := source.vector(each.name, fingerprint)) is not None
    }
    if not found:
        raise MatseekError(f"{index} has no training material that this model embedded.")
    colours = [colour_labels(Image.open(io.BytesIO(source.thumbnail(each.name) or b""))) for each in found]
    meanings = embed_vocabulary([*COLOURS, *(word for each in found for word in each.words)])
    return learn_looks(fingerprint, list(found), np.stack(list(found.values())), np.stack(colours), *meanings)
