import shutil

import pytest
from cli.commands import write_set
from playwright.sync_api import expect, sync_playwright
from vendors.service import new_user, service  # noqa: F401
from web.server import encoded, serving, two_surfaces

from matseek import Library, catalogue
from matseek.research.catalogue.building import build_catalogue

QUIET_CHROMIUM = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="session")
def library(tmp_path_factory):
    """Bricks, tiles and moss. Tests only read it."""
    folder = tmp_path_factory.mktemp("served")
    for kind in ("bricks", "tiles", "moss"):
        write_set(folder / "textures" / kind, kind)
    library = Library(folder / "library")
    library.add(folder / "textures")
    return library


@pytest.fixture(scope="session")
def client(library):
    with serving(library) as client:
        yield client


@pytest.fixture(scope="session")
def photo(client):
    """The address of `two_surfaces`, held by the server."""
    return f"/api/photos/{client.post('/api/photos', content=encoded(two_surfaces())).json()['id']}"


@pytest.fixture
def with_catalogue(new_user, service, tmp_path):  # noqa: F811
    """A new user's server, whose catalogue lists Bricks001, which the stand-in for ambientCG offers."""
    write_set(tmp_path / "ambientcg" / "Bricks001", "bricks")
    (tmp_path / "manifest.csv").write_text("id,source,category,tags\nBricks001,ambientcg,Bricks,red;wall\n")
    (tmp_path / "classes.csv").write_text("id,class\nBricks001,ceramic\n")
    build_catalogue(tmp_path, tmp_path / "classes.csv", catalogue.CATALOGUE_FILE)
    service.add_ambientcg("Bricks001")
    with serving(Library()) as client:
        yield client


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    if not chromium:
        pytest.skip("needs chromium on PATH")
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET_CHROMIUM)


@pytest.fixture
def visit(browser):
    """Opens a server's page. A script error, an alert, or a request to another address fails the test."""
    context, faults = browser.new_context(viewport={"width": 1200, "height": 760}), []
    context.set_default_timeout(60_000)

    def visit(client, path="/"):
        page, home = context.new_page(), (str(client.base_url), "blob:", "data:")
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
        page.on("request", lambda request: request.url.startswith(home) or faults.append(request.url))
        page.goto(str(client.base_url.join(path)))
        return page

    yield visit
    context.close()
    assert not faults
