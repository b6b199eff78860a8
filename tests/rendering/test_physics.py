"""The renderer against what physics says, not against itself."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from matseek.materials.material import Material
from matseek.rendering.geometry import sphere, swatch, unit
from matseek.rendering.light import COLUMNS, ROWS, panorama_directions, prefilter
from matseek.rendering.render import Placement, render
from matseek.rendering.texture import pack_texture

FURNACE = prefilter(np.ones((ROWS, COLUMNS, 3)))
DARKNESS = prefilter(np.zeros((ROWS, COLUMNS, 3)))
RIGHT, LEFT, ABOVE, BELOW = (1, -0.5, 0), (-1, -0.5, 0), (0, -0.5, 1), (0, -0.5, -1)
shares = st.floats(0, 1, width=32)


def plain(color=(1, 1, 1), roughness=1.0, metalness=0.0, normal=(0, 0, 1)):
    def texel(value):
        return np.array([[value]], np.float32)

    return pack_texture(Material(texel(color), unit(texel(normal)), texel(roughness), texel(metalness)))


def lamp(direction):
    lit = panorama_directions() @ unit(np.array(direction, float)) > np.cos(0.15)
    return prefilter(np.repeat(lit[..., None] * 50.0, 3, axis=2))


def surface(view):
    return view.radiance[view.mask]


@pytest.mark.parametrize("metalness", [0, 0.5, 1])
@pytest.mark.parametrize("roughness", [0, 0.3, 0.7, 1])
def test_white_vanishes_in_a_white_furnace(roughness, metalness):
    view = render(plain(roughness=roughness, metalness=metalness), sphere(64), FURNACE)
    np.testing.assert_allclose(surface(view), 1, atol=0.005)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.tuples(shares, shares, shares), shares, shares, st.floats(-2, 2), st.floats(-2, 2))
def test_no_material_gains_energy(color, roughness, metalness, tilt_x, tilt_y):
    radiance = surface(render(plain(color, roughness, metalness, (tilt_x, tilt_y, 1)), sphere(24), FURNACE))
    assert radiance.min() >= 0
    assert radiance.max() <= 1.002


def test_black_glass_follows_fresnel():
    radiance = render(plain((0, 0, 0), roughness=0), sphere(201), FURNACE).radiance[100, :, 0]
    assert radiance[100] == pytest.approx(0.04, abs=0.002)
    assert radiance[0] > 0.4


def test_only_metal_tints_its_reflection():
    def highlight(metalness):
        view = render(plain((0.8, 0, 0), roughness=0.1, metalness=metalness), sphere(65), lamp((0, -1, 0)))
        return view.radiance[32, 32]

    assert highlight(0)[1] > 1
    assert highlight(1)[1] < 0.01 * highlight(1)[0]


def test_diffuse_light_follows_the_cosine_law():
    def brightness(angle):
        return render(plain(), swatch(9), lamp((0, -1, 0)), light_turn=angle).radiance[4, 4, 0]

    # A cone of half-angle a and radiance L lights a white surface to L sin^2 a.
    assert brightness(0) == pytest.approx(50 * np.sin(0.15) ** 2, rel=0.1)
    assert brightness(np.pi / 3) / brightness(0) == pytest.approx(0.5, abs=0.04)


@pytest.mark.parametrize("shape", [swatch(33), sphere(33)], ids=["swatch", "sphere"])
@pytest.mark.parametrize(
    ("normal", "turn", "towards", "away"),
    [((1, 0, 1), 0, RIGHT, LEFT), ((0, 1, 1), 0, ABOVE, BELOW), ((1, 0, 1), np.pi / 2, ABOVE, BELOW)],
)
def test_a_tilted_normal_is_lit_from_the_side_it_faces(shape, normal, turn, towards, away):
    def brightness(direction):
        return render(plain(normal=normal), shape, lamp(direction), Placement(turn=turn)).radiance[16, 16, 0]

    assert brightness(towards) > 0.8
    assert brightness(away) < 0.05


def test_a_mirror_ball_shows_a_lamp_at_the_half_vector():
    radiance = render(plain(roughness=0, metalness=1), sphere(200), lamp((1, 0, 0))).radiance[..., 0]
    rows, columns = np.nonzero(radiance > 25)
    assert (columns.mean(), rows.mean()) == pytest.approx((100 + 100 * np.sin(np.pi / 4), 100), abs=2)


def test_turning_the_light_moves_it_anticlockwise():
    turned = render(plain(), sphere(32), lamp((0, -1, 0)), light_turn=np.pi / 2)
    np.testing.assert_allclose(
        turned.radiance, render(plain(), sphere(32), lamp((1, 0, 0))).radiance, atol=0.02
    )


def test_a_flash_falls_off_and_glints_on_smooth_surfaces():
    matte = render(plain(), swatch(65, 2.0), DARKNESS, flash=1).radiance[..., 0]
    glossy = render(plain(roughness=0.2), swatch(65, 2.0), DARKNESS, flash=1).radiance[..., 0]
    assert matte[32, 32] == pytest.approx(1, abs=0.05)
    assert matte[32, 0] / matte[32, 32] == pytest.approx((1 + 0.5**2) ** -1.5, abs=0.02)
    assert glossy[32, 32] > 5
