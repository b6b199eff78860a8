"""Name the install command when an optional part is missing."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from matseek.errors import MatseekError

Extra = Literal["torch", "ray", "train"]


@contextmanager
def needs_extra(extra: Extra) -> Iterator[None]:
    """Wrap the imports of a feature that the plain install lacks."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MatseekError(f"This needs {error.name}. Run: {_install_command(extra)}") from error


def _install_command(extra: Extra) -> str:
    """It names this Python, where the installed copy answers to "matseek", wherever that came from."""
    from importlib.metadata import distribution

    python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    if (distribution("matseek").read_text("INSTALLER") or "").strip() == "uv":  # its environments lack pip
        return f'uv pip install --python {python} "matseek[{extra}]"'
    return f'{python} -m pip install "matseek[{extra}]"'
