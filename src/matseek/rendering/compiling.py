"""Compile a kernel with numba."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from numba import njit


def kernel(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """`njit`, kept between runs wherever there is a folder to keep it in."""

    def decorate(function: Callable[..., Any]) -> Any:
        compiled = njit(nogil=True, error_model="numpy", **options)(function)
        with suppress(RuntimeError):  # a read-only install, and no home folder
            compiled.enable_caching()
        return compiled

    return decorate
