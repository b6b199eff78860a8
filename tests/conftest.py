import os

import pytest


@pytest.fixture(autouse=True, scope="session")
def _away_from_the_users_library(tmp_path_factory):
    with pytest.MonkeyPatch.context() as environment:
        environment.setenv("MATSEEK_LIBRARY", os.fspath(tmp_path_factory.mktemp("default") / "library"))
        environment.delenv("MATSEEK_MODEL", raising=False)
        yield
