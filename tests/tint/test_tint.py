import numpy as np
import pytest
from cli.commands import texture, write_set
from hypothesis import given, settings
from hypothesis import strategies as st
from library.textures import picture
from PIL import Image, ImageColor

from matseek import Library, srgb
from matseek.materials.material import Material
from matseek.photos.region import crop_to_mask
from matseek.rendering.geometry import swatch
from matseek.rendering.render import render
from matseek.rendering.studio import studio_light
from matseek.rendering.texture import pack_texture
from matseek.tint import recoloring, suggested_tint

COLORS = st.tuples(*[st.integers(0, 255)] * 3)


def rgb(tint):
    return np.array(ImageColor.getrgb(tint))


def tint_of(pixels, mask=None):
    return rgb(suggested_tint(crop_to_mask(np.asarray(pixels), mask)))


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tinted")
    for kind in ("bricks", "moss"):
        write_set(folder / "textures" / kind, kind)
    leaf = np.zeros((64, 64, 4), np.uint8)
    leaf[:20] = np.asarray(picture("green").convert("RGBA"))[:20]
    (folder / "textures" / "leaf").mkdir()
    Image.fromarray(leaf).save(folder / "textures" / "leaf" / "color.png")
    Library(folder / "library").add(folder / "textures")
    return Library(folder / "library")


def exported(library, name, tint, folder):
    return np.asarray(Image.open(library.export(name, format="maps", out=folder, tint=tint).maps["color"]))


def photographed(color):
    """Flat, in the studio's light, and exposed so that a grey card comes out as it is."""

    def radiance(color):
        return render(pack_texture(Material(color)), swatch(224), studio_light()).radiance

    card = radiance(np.full((4, 4, 3), 0.18, np.float32))
    return srgb.to_bytes(radiance(srgb.from_bytes(color)) * (0.18 / card.mean()))


@pytest.mark.parametrize("tint", ["#c8b48c", "#5a6e96", "#963c3c"])
@pytest.mark.parametrize("name", ["bricks", "moss"])
def test_the_tint_of_a_rendered_export_is_recovered(library, tmp_path, name, tint):
    matches = library.search(photographed(exported(library, name, tint, tmp_path / "first")))
    assert rgb(matches[0].tint) == pytest.approx(rgb(tint), abs=12)  # the surface's sheen is in the photo too
    for match in matches:
        again = exported(library, match.name, match.tint, tmp_path / match.name)
        shown = again[:20] if match.name == "leaf" else again
        assert tint_of(shown) == pytest.approx(rgb(match.tint), abs=3)


def test_a_materials_own_colour_leaves_it_as_it_is(library, tmp_path):
    tint = library.search(texture("bricks"))[0].tint
    assert np.abs(exported(library, "bricks", tint, tmp_path) - np.asarray(texture("bricks"), int)).max() <= 2


def test_lightening_keeps_the_pattern(library, tmp_path):
    before, after = np.asarray(texture("bricks")), exported(library, "bricks", "e6dcd2", tmp_path)
    assert after.max() < 255
    assert np.corrcoef(before[..., 1].ravel(), after[..., 1].ravel())[0, 1] > 0.9


def test_brown_turned_grey_shows_no_blotches():
    brown = np.random.default_rng(0).normal((130, 75, 20), 5, (48, 48, 3))
    color = srgb.from_bytes(brown.clip(0, 255).astype(np.uint8))
    grey = srgb.to_bytes(recoloring(color, np.ones((48, 48), bool), np.full(3, 0.3))(color))
    assert np.ptp(grey, axis=2).mean() < 4


def test_shadows_highlights_and_what_is_outside_the_mask_do_not_count():
    plain = np.asarray(picture("red", side=200))
    spoilt, mask = plain.copy(), np.ones((200, 200), bool)
    spoilt[:40] //= 3
    spoilt[-30:] = 255
    spoilt[:, 40:160], mask[:, 40:160] = (0, 90, 255), False
    assert tint_of(spoilt, mask) == pytest.approx(tint_of(plain), abs=3)
    assert list(tint_of(plain[:1, :1])) == list(plain[0, 0])


def test_only_a_search_of_a_photo_has_a_tint(library):
    others = library.search_text("bricks") + library.search_like("moss")
    assert {match.tint for match in others} == {None}


@settings(max_examples=60, deadline=None, derandomize=True)
@given(COLORS, COLORS, st.sampled_from([0, 5, 30]))
def test_any_colour_can_be_given_to_any_map(own, tint, grain):
    noise = np.random.default_rng(0).normal(0, grain, (48, 48, 1))
    color = srgb.from_bytes((own + noise).clip(0, 255).astype(np.uint8))
    curves = recoloring(color, np.ones((48, 48), bool), srgb.from_bytes(np.array(tint)))
    assert tint_of(srgb.to_bytes(curves(color))) == pytest.approx(tint, abs=2)
    assert (np.diff(curves(np.linspace(0, 1, 256)[:, None]), axis=0) >= -1e-9).all()
