import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from matseek.encoder.color_statistics import COLOR_FEATURES, color_statistics
from matseek.encoder.patches import PATCH_BUDGET, POSITION_GRID, cut_patches
from matseek.photos.region import crop_to_mask


def speckles(seed, height, width):
    return np.random.default_rng(seed).integers(0, 256, (height, width, 3), np.uint8)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.integers(1, 700), st.integers(1, 700), st.sampled_from([0, 0.0002, 0.05, 0.5, 1]))
def test_any_region_fits_the_budget_and_has_finite_statistics(height, width, density):
    mask = np.random.default_rng(0).random((height, width)) < density
    mask[0, 0] = mask[-1, -1] = True
    patches = cut_patches(crop_to_mask(speckles(0, height, width), mask))
    assert 1 <= len(patches.pixels) <= PATCH_BUDGET
    assert 0 <= patches.positions.min() <= patches.positions.max() < POSITION_GRID**2
    assert abs(patches.weights.sum() - 1) < 1e-5
    assert np.isfinite(color_statistics(patches)).sum() == COLOR_FEATURES


def test_the_background_has_no_effect_and_costs_no_patches():
    mask = np.tri(300, dtype=bool)
    first = speckles(0, 300, 300)
    second = np.where(mask[..., None], first, speckles(1, 300, 300))
    patches = [cut_patches(crop_to_mask(pixels, mask)) for pixels in (first, second)]
    np.testing.assert_array_equal(patches[0].pixels, patches[1].pixels)
    assert len(patches[0].pixels) == 16 * 17 // 2


def test_a_long_region_is_not_squashed():
    positions = cut_patches(crop_to_mask(speckles(0, 200, 800))).positions
    assert (len(set(positions // POSITION_GRID)), len(set(positions % POSITION_GRID))) == (8, 32)
