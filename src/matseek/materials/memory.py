"""One allowance of memory for all the threads that decode images."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from matseek.materials import limits

_SHARED_BYTES = 768 * 2**20
_changed = threading.Condition()
_in_use = 0


@contextmanager
def reserve(size: int) -> Iterator[None]:
    """Wait until `size` bytes fit beside what other threads hold. What never fits runs alone."""
    global _in_use
    if size > limits.MAX_DECODING_BYTES:
        raise OSError(
            f"the way it is stored needs {size >> 20} MB to decode, over the limit of "
            f"{limits.MAX_DECODING_BYTES >> 20} MB; save it as plain PNG, JPEG or TIFF"
        )
    with _changed:
        _changed.wait_for(lambda: not _in_use or _in_use + size <= _SHARED_BYTES)
        _in_use += size
    try:
        yield
    finally:
        with _changed:
            _in_use -= size
            _changed.notify_all()
