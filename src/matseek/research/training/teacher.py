"""SigLIP, which has seen far more everyday things than we have photos of, and can name them."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np
import torch

from matseek.encoder.towers import square_picture
from matseek.photos.region import Region
from matseek.research.networks.checkpoints import save_whole
from matseek.research.networks.pictures import int8_network, torch_network
from matseek.research.networks.zero_shot import ZeroShot
from matseek.research.settings import digest
from matseek.research.sources import CLASSES
from matseek.research.training.phrases import PHRASES


@cache
def open_teacher(name: str, device: str) -> Callable[[Region], np.ndarray]:
    """A region to the teacher's unit vector."""
    reader = ZeroShot(name)
    side = reader.side
    network = int8_network(reader, side) if device == "cpu" else torch_network(reader, device)
    return lambda region: network(square_picture(region, side)[None].copy())[0]


def phrase_vectors(name: str, folder: Path) -> torch.Tensor:
    """A row for each phrase, which times the teacher's answer gives its logit. Kept in `folder`."""
    phrases = [phrase for each in CLASSES for phrase in PHRASES[each]]
    file = folder / f"phrases-{digest(phrases)}.pt"
    if not file.exists():
        reader = ZeroShot(name)
        save_whole(reader.describe(phrases) * reader.model.logit_scale.exp().item(), file)
    return torch.load(file, weights_only=True)
