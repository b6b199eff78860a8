import pytest
from transformers import Dinov2Model

from matseek.encoder.trunk_spec import REPOSITORY


@pytest.fixture(scope="package")
def backbone(tmp_path_factory):
    """The first two blocks of the real DINOv2-S."""
    folder = tmp_path_factory.mktemp("backbone")
    Dinov2Model.from_pretrained(REPOSITORY, num_hidden_layers=2, out_features=["stage2"]).save_pretrained(
        folder
    )
    return folder
