import pytest
from library.textures import write_root

from matseek import Library


@pytest.fixture
def root(tmp_path):
    return write_root(tmp_path / "drive" / "textures")


@pytest.fixture
def library(tmp_path, root):
    """A library of the sets red, green and blue."""
    library = Library(tmp_path / "library")
    library.add(root)
    return library
