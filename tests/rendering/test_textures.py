import numpy as np
import pytest

from matseek.materials.material import Material
from matseek.rendering.geometry import swatch
from matseek.rendering.light import COLUMNS, ROWS, prefilter
from matseek.rendering.render import Placement, render
from matseek.rendering.studio import index_views, render_thumbnail
from matseek.rendering.texture import pack_texture

FURNACE = prefilter(np.ones((ROWS, COLUMNS, 3)))


def shown(color, size, placement=None):
    """A mirror in a furnace shows its own colour."""
    mirror = Material(color, roughness=np.zeros((1, 1), np.float32), metalness=np.ones((1, 1), np.float32))
    return render(pack_texture(mirror), swatch(size), FURNACE, placement).radiance


def speckles(height, width):
    return np.random.default_rng(0).random((height, width, 3), np.float32)


def test_a_swatch_shows_the_map_upright():
    np.testing.assert_allclose(shown(speckles(32, 32), 32), speckles(32, 32), atol=0.01)


def test_a_wide_map_keeps_square_texels():
    np.testing.assert_allclose(shown(speckles(32, 64), 32), speckles(32, 64)[:, :32], atol=0.01)


def test_repeats_tile_the_map():
    tiled = np.tile(speckles(16, 16), (2, 2, 1))
    np.testing.assert_allclose(shown(speckles(16, 16), 32, Placement(repeats=2)), tiled, atol=0.01)


def test_detail_finer_than_a_pixel_averages_out():
    radiance = shown(speckles(256, 256), 12)
    assert radiance.mean() == pytest.approx(0.5, abs=0.02)
    assert radiance.std() < 0.03


def test_cut_outs_leave_the_mask_but_glass_does_not():
    half = np.ones((16, 16), np.float32)
    half[:, 8:] = 0
    assert index_views(Material(speckles(16, 16), opacity=half))[0].mask.shape == (224, 112)
    assert index_views(Material(speckles(16, 16), opacity=half * 0.2))[0].mask.shape == (224, 224)


def test_a_thumbnail_is_a_ball_of_the_colour_on_a_clear_ground():
    thumbnail = render_thumbnail(Material(np.full((4, 4, 3), (0.05, 0.1, 0.6), np.float32)), 64)
    red, green, blue, alpha = thumbnail.getpixel((32, 40))
    assert thumbnail.size == (64, 64)
    assert red < green < blue < alpha == 255
    assert thumbnail.getpixel((0, 0))[3] == 0
