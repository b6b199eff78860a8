"""One forward pass in ONNX Runtime, in a process without PyTorch."""

from functools import cache
from pathlib import Path

import numpy as np

from matseek.encoder.runtime import open_session

_session = cache(open_session)


def run(pixels: np.ndarray, graph: Path) -> None:
    _session(graph, None).run(None, {"pixels": pixels})
