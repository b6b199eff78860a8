import os

import pytest


@pytest.fixture(autouse=True, scope="session")
def _away_from_the_users_library(tmp_path_factory):
    with pytest.MonkeyPatch.context() as environment:
        environment.setenv("MATSEEK_LIBRARY", os.fspath(tmp_path_factory.mktemp("default") / "library"))
        environment.delenv("MATSEEK_MODEL", raising=False)
        yield


@pytest.fixture
def color_weights(monkeypatch):
    """The colour weight of each region that the real encoder is asked to embed."""
    from matseek.encoder import Encoder

    weights, embed = [], Encoder.embed_region

    def noting(self, region, *, color):
        weights.append(color)
        return embed(self, region, color=color)

    monkeypatch.setattr(Encoder, "embed_region", noting)
    return weights


@pytest.fixture(params=[True, False], ids=["good", "weak"])
def good(request, monkeypatch):
    """Whether matches are good: the bar is moved, so that this holds whatever the model makes of them."""
    monkeypatch.setattr("matseek.verdict._GOOD_CONFIDENCE", 0 if request.param else 1.1)
    return request.param
