"""Load a published model, and give it pictures."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import torch
from transformers.utils import logging

from matseek.errors import MatseekError


@contextmanager
def loading(name: str) -> Iterator[None]:
    """Wrap `from_pretrained`."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    except (OSError, ValueError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise MatseekError(f"Cannot load {name}, from a folder or from huggingface.co: {cause}") from error


def normalised(
    pictures: torch.Tensor, mean: Sequence[float] | np.ndarray, deviation: Sequence[float] | np.ndarray
) -> torch.Tensor:
    """N x 3 x H x W from 8-bit N x H x W x 3, with a mean and deviation on that scale."""
    centre, spread = (
        torch.tensor([float(value) for value in values], device=pictures.device)
        for values in (mean, deviation)
    )
    return ((pictures.float() - centre) / spread).permute(0, 3, 1, 2)
