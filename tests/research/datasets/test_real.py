import numpy as np
import pytest
from cli.commands import run
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from research.datasets.inputs import wood

from matseek import srgb
from matseek.photos.region import crop_to_mask
from matseek.research.datasets.pairs import read_pairs
from matseek.research.datasets.quality import PoorPair, check_likeness, flaw, sample_square
from matseek.research.datasets.swatch import delight, make_tileable, swatch_sphere
from matseek.research.scenes.noise import smooth_noise


def test_a_board_is_found_on_its_background_and_poor_photos_are_dropped(tmp_path):
    (tmp_path / "photos").mkdir()
    photo, board = np.full((200, 260, 3), 252, np.uint8), np.zeros((200, 260), bool)
    photo[30:170, 70:210], board[30:170, 70:210] = wood(0, 140), True
    Image.fromarray(photo).save(tmp_path / "photos" / "metal.png")
    Image.new("RGB", (99, 99)).save(tmp_path / "photos" / "night.png")
    (tmp_path / "photos" / "cut.jpg").write_bytes(b"\xff\xd8")
    (tmp_path / "settings.toml").write_text("[real]\nsam_side = 256\nproposals = 1")
    options = [f"--{name}={tmp_path / name}" for name in ("photos", "out")]
    outcome = run(
        "dataset",
        "real",
        *options,
        "--prompt=metal",
        "--prompt=wood",
        "--settings",
        tmp_path / "settings.toml",
    )

    (pair,) = read_pairs(tmp_path / "out")
    mask = pair.picture.arrays()[1]
    assert pair.material_class == "wood"
    assert (mask & board).sum() / (mask | board).sum() > 0.85
    assert "night.png: No region" in outcome.err
    assert "cut.jpg" in outcome.err


@settings(max_examples=30, deadline=None, derandomize=True)
@given(*[st.integers(0, 30)] * 2, *[st.integers(1, 40)] * 2)
def test_the_sample_is_the_largest_square_of_a_box(top, left, height, width):
    mask = np.zeros((80, 80), bool)
    mask[top + 5 :][:height, left + 5 :][:, :width] = True
    square = sample_square(mask, mask)
    assert square.all()
    assert square.shape[0] == square.shape[1] >= min(height, width) - 1


def test_shading_goes_and_the_grain_stays():
    grain = srgb.from_bytes(wood(1))
    shading = np.linspace(0.4, 1.6, 160, dtype=np.float32)[None, :, None]
    delit = delight(grain * shading)
    assert np.abs(delit - grain).mean() < np.abs(grain * shading - grain).mean() / 3


def test_a_swatch_has_no_seam():
    color = 0.4 + 0.1 * np.dstack([smooth_noise(np.random.default_rng(0), (100, 100), 12)] * 3)

    def seam(image):
        return max(
            np.abs(each[0] - each[-1]).mean() / np.abs(np.diff(each, axis=0)).mean()
            for each in (image, image.swapaxes(0, 1))
        )

    assert seam(make_tileable(color)) < 2 < 5 < seam(color)


def test_poor_patches_and_spheres_are_told():
    patch = wood(2)
    assert flaw(patch) is None
    assert "small" in flaw(patch[:20, :20])
    assert "burnt out" in flaw(np.full_like(patch, 255))
    assert "uneven" in flaw(np.hstack([patch[:, :80], patch[:, 80:, ::-1]]))
    check_likeness(crop_to_mask(patch), swatch_sphere(patch, "wood"))
    with pytest.raises(PoorPair, match="colour"):
        check_likeness(crop_to_mask(patch), swatch_sphere(patch[..., ::-1], "wood"))
