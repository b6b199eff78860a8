"""Load a published PyTorch model. Needs an extra that brings transformers."""

from collections.abc import Iterator
from contextlib import contextmanager

from huggingface_hub import constants
from transformers.utils import logging

from matseek.errors import MatseekError


@contextmanager
def loading(name: str) -> Iterator[None]:
    """Wrap `from_pretrained`: no telemetry, no list of unused weights, and one message if it fails."""
    constants.HF_HUB_DISABLE_TELEMETRY = True  # its variable was read on import, so that comes too late
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    except (OSError, ValueError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise MatseekError(f"Cannot load {name}, from a folder or from huggingface.co: {cause}") from error
