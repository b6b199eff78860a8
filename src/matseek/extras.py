"""Name the install command when an optional part is missing."""

from collections.abc import Iterator
from contextlib import contextmanager

from matseek.errors import MatseekError


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Wrap the imports of a feature that the plain install lacks."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MatseekError(
            f'This needs {error.name}. In a clone of matseek, run: pip install ".[{extra}]"'
        ) from error
