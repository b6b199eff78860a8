import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from matseek.research.scenes.invented import INVENTORS


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.sampled_from(list(INVENTORS)), st.integers(0, 2**32))
def test_an_invented_material_is_physical_and_only_metal_is_metallic(name, seed):
    material = INVENTORS[name](np.random.default_rng(seed))
    for values in (material.color, material.roughness):
        assert 0 <= values.min() <= values.max() <= 1
    np.testing.assert_allclose(np.linalg.norm(material.normal, axis=2), 1, atol=1e-4)
    assert material.normal[..., 2].min() > 0
    assert material.metalness.mean() == (name == "metal")
