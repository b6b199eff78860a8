from pathlib import Path

import numpy as np
import pytest
import torch
from transformers import Dinov2Model

from matseek.encoder.features import Int8Trunk
from matseek.encoder.patches import cut_patches
from matseek.encoder.pretrained import prepared_trunk
from matseek.encoder.torch_trunk import TorchTrunk
from matseek.encoder.trunk_spec import PIXEL_MEAN, PIXEL_STD, REPOSITORY, WIDTH
from matseek.photos.photo import read_photo
from matseek.photos.query import read_region
from matseek.photos.region import crop_to_mask

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture(scope="module")
def reference():
    return TorchTrunk("cpu")


def cosines(first, second):
    return np.vecdot(first, second) / np.linalg.norm(first, axis=-1) / np.linalg.norm(second, axis=-1)


def test_the_reference_trunk_is_dinov2(reference):
    pixels = read_photo(EXAMPLES / "jug.jpg")[100:324, 100:324]
    batch = torch.tensor((pixels - PIXEL_MEAN) / PIXEL_STD).permute(2, 0, 1)[None]
    published = Dinov2Model.from_pretrained(REPOSITORY)(batch).pooler_output[0].detach().numpy()
    np.testing.assert_allclose(reference(cut_patches(crop_to_mask(pixels)))[:WIDTH], published, atol=1e-2)


@pytest.mark.parametrize("region", [{}, {"box": (0, 300, 500, 420)}, {"mask": EXAMPLES / "jug.mask.png"}])
def test_each_int8_feature_block_follows_the_reference(reference, region):
    patches = cut_patches(read_region(EXAMPLES / "jug.jpg", **region))
    ours = Int8Trunk(prepared_trunk())(patches)
    assert cosines(ours.reshape(-1, WIDTH), reference(patches).reshape(-1, WIDTH)).min() > 0.98
