import pytest
from cli.commands import run, texture, write_set
from PIL import Image


@pytest.fixture(scope="session")
def studio(tmp_path_factory):
    """A folder with three texture sets, their library, and photos. Tests only read it."""
    folder = tmp_path_factory.mktemp("studio")
    for kind in ("bricks", "tiles", "moss"):
        write_set(folder / "textures" / kind, kind)
        texture(kind).save(folder / f"{kind}.jpg", quality=95)
    both = Image.new("RGB", (512, 256))
    both.paste(texture("bricks"))
    both.paste(texture("moss"), (256, 0))
    both.save(folder / "both.png")
    assert run("index", folder / "textures", "--library", folder / "library").status == 0
    return folder


@pytest.fixture
def search(studio, monkeypatch):
    """`matseek search` of the studio's library, from its folder."""
    monkeypatch.chdir(studio)
    return lambda *arguments: run("search", *arguments, "--library", "library")
