"""Choose between the CPU and CUDA, without importing PyTorch where the answer is plain."""

import ctypes
import sys
from importlib.util import find_spec

from matseek.errors import MatseekError
from matseek.extras import needs_extra

_DRIVER = "nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1"


def choose_device(asked: str | None = None) -> str:
    """CUDA when present, unless one is asked for."""
    if asked is None:
        installed = find_spec("torch") and find_spec("transformers")
        return "cuda" if installed and _has_driver() and _torch_finds_cuda() else "cpu"
    check_device_name(asked)
    if asked == "cuda" and not (_has_driver() and _torch_finds_cuda()):
        cause = "PyTorch finds" if _has_driver() else "there is no NVIDIA driver, and so"
        raise MatseekError(f"CUDA was asked for, but {cause} no CUDA device.")
    return asked


def check_device_name(device: str) -> None:
    if device not in ("cpu", "cuda"):
        raise MatseekError(f"The device must be cpu or cuda, not {device}.")


def _has_driver() -> bool:
    try:
        ctypes.CDLL(_DRIVER)
    except OSError:
        return False
    return True


def _torch_finds_cuda() -> bool:
    with needs_extra("torch"):
        import torch

    return torch.cuda.is_available()
