import numpy as np
import pytest
from cli.commands import texture
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from photos import pictures
from PIL import Image

from matseek import Library, MatseekError
from matseek.photos.mask import read_mask
from matseek.selection.canvas import Canvas
from matseek.selection.parts import place_of

quick = settings(max_examples=30, derandomize=True, deadline=None)

ROWS, COLUMNS = np.mgrid[:256, :384]
LEFT = np.hypot(ROWS - 90, COLUMNS - 80) < 58
RIGHT = np.hypot(ROWS - 80, COLUMNS - 300) < 52
SLAB = (abs(ROWS - 205) < 33) & (abs(COLUMNS - 190) < 100)
GROUND = ~(LEFT | RIGHT | SLAB)
ON_LEFT, ON_RIGHT, ON_SLAB, ON_GROUND = (80, 90), (300, 80), (190, 205), (190, 80)


def still_life():
    """Two discs of one stuff and a slab of another, on moss."""
    pixels = np.tile(texture("moss"), (1, 2, 1))[:, :384]
    bricks = np.tile(texture("bricks").reduce(2), (2, 3, 1))
    pixels[LEFT | RIGHT], pixels[SLAB] = bricks[LEFT | RIGHT], (60, 80, 200)
    return pixels


def iou(mask, truth):
    return (mask & truth).sum() / (mask | truth).sum()


@pytest.fixture(scope="module")
def selector():
    return Library().selector(still_life())


def test_a_click_selects_its_material_on_every_object(selector):
    assert iou(selector.select(ON_LEFT), LEFT | RIGHT) > 0.9
    assert iou(selector.select(ON_SLAB), SLAB) > 0.9
    assert iou(selector.select(ON_GROUND), GROUND) > 0.9


def test_further_clicks_add_and_subtract(selector):
    assert iou(selector.select([ON_LEFT, ON_SLAB]), LEFT | RIGHT | SLAB) > 0.9
    assert iou(selector.select([ON_LEFT], exclude=[ON_SLAB]), LEFT | RIGHT) > 0.9
    assert iou(selector.select(ON_LEFT, exclude=ON_RIGHT), LEFT) > 0.85


points = st.tuples(st.integers(0, 383), st.integers(0, 255))


@quick
@given(st.lists(points, min_size=1, max_size=4, unique=True), st.integers(1, 4))
def test_a_selection_holds_its_points_and_not_the_excluded(selector, clicks, added):
    mask = selector.select(clicks[:added], clicks[added:])
    assert [mask[y, x] for x, y in clicks] == [place < added for place in range(len(clicks))]


def test_parts_are_the_materials_largest_first(selector):
    masks = selector.parts()
    assert len(masks) == 3
    assert min(map(iou, masks, (GROUND, LEFT | RIGHT, SLAB))) > 0.9
    assert np.sum(masks, axis=0).max() == 1


@pytest.mark.parametrize(
    "photo", [texture("bricks"), np.full((1, 1, 3), 90, np.uint8), np.zeros((3, 900, 3))]
)
def test_a_photo_of_one_material_is_one_part(photo):
    selector = Library().selector(photo)
    (whole,) = selector.parts()
    assert whole.mean() > 0.95
    assert selector.select((0, 0)).mean() > 0.9


def test_points_are_pixels_of_the_large_upright_photo(tmp_path):
    large = np.asarray(Image.fromarray(still_life()).resize((3072, 2048)))
    Image.fromarray(pictures.stored(large, 6)).save(tmp_path / "turned.jpg", exif=pictures.exif(6))
    selector = Library().selector(tmp_path / "turned.jpg")
    mask = selector.select(np.multiply(ON_SLAB, 8))
    assert selector.size == (3072, 2048)
    assert place_of(mask, selector.size).box == pytest.approx(np.multiply((91, 173, 290, 238), 8), abs=32)
    region = selector.region(mask)
    assert np.median(region.pixels[region.mask], axis=0) == pytest.approx((60, 80, 200), abs=4)
    assert selector.picture.width * selector.picture.height < 1.51e6


def test_what_is_transparent_is_never_selected():
    selector = Library().selector(np.dstack([still_life(), ~RIGHT * np.uint8(255)]))
    assert iou(selector.select(ON_LEFT), LEFT) > 0.9
    assert not np.any([mask & RIGHT for mask in selector.parts()])
    with pytest.raises(MatseekError, match="transparent"):
        selector.select(ON_RIGHT)


@pytest.mark.parametrize(
    ("clicks", "exclude", "cause"),
    [
        ((0.5, 0.5), (), "not in fractions"),
        ((384, 0), (), "384,0 is outside the photo, which is 384 x 256"),
        (ON_LEFT, (-0.5, 3), "outside"),
        ((1, 2, 3), (), "two numbers"),
        ("12", (), "two numbers"),
        (7, (), "two numbers"),
        ((float("nan"), 2), (), "two numbers"),
        ([(1, 2), (3,)], (), "two numbers"),
        ([], ON_LEFT, "needs a point"),
        (ON_LEFT, ON_LEFT, "both"),
        ([ON_LEFT] * 65, (), "at most 64"),
    ],
)
def test_senseless_points_are_refused(selector, clicks, exclude, cause):
    with pytest.raises(MatseekError, match=cause):
        selector.select(clicks, exclude)


@quick
@given(st.integers(1, 2200), st.integers(1, 1200))
def test_a_selection_can_be_given_back_as_a_mask(width, height):
    assume(width * height > 1)  # or the last point would pass for a fraction of the photo
    canvas = Canvas(Image.new("L", (width, height)))
    for size in (canvas.size, canvas.picture.size):
        assert read_mask(canvas.opaque, size).size == canvas.mask_size
    assert (canvas.locate((width - 0.01, height - 0.01)) < canvas.mask_size).all()


def test_a_parts_point_is_inside_even_a_ring():
    ring = abs(np.hypot(ROWS - 128, COLUMNS - 192) - 90) < 9
    x, y = place_of(ring, (768, 512)).point
    assert ring[y // 2 - 4 : y // 2 + 5, x // 2 - 4 : x // 2 + 5].all()


def test_sam_selects_the_one_object():
    selector = Library().selector(still_life(), method="sam")
    assert iou(selector.select(ON_SLAB), SLAB) > 0.85
    assert iou(selector.select([ON_LEFT, (60, 70), (100, 120)], exclude=ON_GROUND), LEFT) > 0.85
    with pytest.raises(MatseekError, match="cannot split"):
        selector.parts()


@pytest.mark.parametrize("axis", [0, 1])
@pytest.mark.parametrize("colours", [((230, 200, 40), (30, 60, 200)), ((200, 30, 30), (30, 160, 60))])
def test_flat_samples_edge_to_edge_are_told_apart(colours, axis):
    board = np.concatenate([np.full((256, 256, 3), colour, np.uint8) for colour in colours], axis)
    assert Library().selector(board).select((100, 100)).mean() == pytest.approx(0.5, abs=0.03)
