import gc

import numpy as np
import pillow_heif
import pytest
from cli.commands import texture
from PIL import Image
from web.server import LEFT, RIGHT, decoded, encoded, mask_in, names, serving, two_surfaces

from matseek.web import limits, workspace


def select(client, photo, *marks):
    return client.post(f"{photo}/selection", json={"marks": marks})


def sides(response):
    """The selected shares of the photo's left and right halves."""
    mask = mask_in(response.raise_for_status().json())
    return [float(half.mean()) for half in np.array_split(mask, 2, axis=1)]


@pytest.mark.parametrize(
    ("region", "marks", "query"),
    [
        ({}, [], {}),
        ({"box": (300, 20, 500, 240)}, [{"box": [300, 20, 500, 240]}], {"box": "300,20,500,240"}),
        ({"point": LEFT}, [{"point": LEFT}], {"point": "128,128"}),
    ],
)
def test_both_kinds_of_search_answer_as_the_library_does(client, library, photo, region, marks, query):
    expected = library.search(two_surfaces(), k=2, **region)
    for response in (
        client.post(f"{photo}/search?k=2", json={"marks": marks}),
        client.post("/api/search", params={"k": 2, **query}, content=encoded(two_surfaces())),
    ):
        assert names(response) == [match.name for match in expected]
        best = response.json()["matches"][0]
        assert (best["score"], best["confidence"]) == pytest.approx(
            (expected[0].score, expected[0].confidence)
        )
        assert (best["class"], best["tint"]) == (expected[0].material_class, expected[0].tint)


def test_the_colour_weight_arrives_or_is_refused(client, photo, color_weights):
    for color, status in ((0.5, 200), (2, 422), ("nan", 422)):
        assert client.post(f"{photo}/search?color={color}", json={}).status_code == status
        assert (
            client.post(f"/api/search?color={color}", content=encoded(two_surfaces())).status_code == status
        )
    assert color_weights == [0.5, 0.5]


def test_clicks_add_and_subtract(client, photo):
    left, right, all_of_it = {"point": LEFT}, {"point": RIGHT}, {"box": [0, 0, 512, 256]}
    assert sides(select(client, photo, left)) == pytest.approx([1, 0], abs=0.25)
    assert sides(select(client, photo, left, right)) == pytest.approx([1, 1], abs=0.25)
    assert sides(select(client, photo, all_of_it, left | {"remove": True})) == pytest.approx([0, 1], abs=0.25)


def test_boxes_and_strokes_are_painted_in_order(client, photo):
    stroke = {"stroke": [[300, 100], [400, 100]], "radius": 20}
    assert select(client, photo, stroke).json()["box"] == pytest.approx([280, 80, 420, 120], abs=2)
    box, eraser = {"box": [256, 0, 512, 256]}, {"box": [256, 0, 512, 128], "remove": True}
    assert select(client, photo, box, eraser).json()["box"] == [256, 128, 512, 256]
    assert select(client, photo, eraser, box).json()["share"] == 0.5
    assert names(client.post(f"{photo}/search", json={"marks": [box, eraser]}))[0] == "moss"


def test_parts_do_not_overlap_and_each_can_be_searched(client, photo):
    parts = client.get(f"{photo}/parts").json()
    assert sum(mask_in(part).astype(int) for part in parts).max() == 1
    found = {
        part["point"][0] < 256: names(
            client.post(f"{photo}/search", json={"marks": [{"part": part["part"]}]})
        )[0]
        for part in parts[:2]
    }
    assert found == {True: "bricks", False: "moss"}


@pytest.mark.parametrize(
    ("mark", "status", "message"),
    [
        ({"point": [512, 0]}, 400, "outside the photo, which is 512 x 256"),
        ({"part": 99}, 400, "no part 99"),
        ({"point": LEFT, "remove": True}, 400, "Nothing is selected"),
        ({"box": [9, 9, 1, 1]}, 422, "X1 must exceed X0"),
        ({"point": LEFT, "part": 1}, 422, "one of point, box"),
        ({"point": ["nan", 1]}, 422, "point"),
        ({"pont": LEFT}, 422, "pont"),
    ],
)
def test_a_bad_mark_is_named(client, photo, mark, status, message):
    response = select(client, photo, mark)
    assert response.status_code == status and message in response.json()["error"]


def test_heic_and_turned_photos_come_back_upright_as_jpeg(client, tmp_path):
    pillow_heif.from_pillow(two_surfaces()).save(tmp_path / "photo.heic", enc_params={"preset": "ultrafast"})
    exif = Image.Exif()
    exif[274] = 6
    on_its_side = encoded(two_surfaces().rotate(90, expand=True), "JPEG", exif=exif)
    for file in ((tmp_path / "photo.heic").read_bytes(), on_its_side):
        held = client.post("/api/photos", content=file).json()
        picture = decoded(client.get(f"/api/photos/{held['id']}/picture"))
        assert (held["size"], picture.format) == ([512, 256], "JPEG")
        assert np.abs(np.asarray(picture, float) - two_surfaces()).mean() < 12


def test_what_is_not_a_photo_is_refused_without_the_servers_paths(client):
    for content in (b"", b"%PDF-1.4", encoded(two_surfaces())[:2000]):
        response = client.post("/api/photos", content=content)
        assert response.status_code == 400 and response.json()["error"].startswith("Cannot read the photo: ")
    assert "not as a form" in client.post("/api/photos", files={"photo": b"data"}).json()["error"]


def test_only_so_many_photos_are_held_and_none_outlasts_the_server(library, monkeypatch, tmp_path):
    monkeypatch.setattr(limits, "PHOTOS_HELD", 2)
    monkeypatch.setattr(workspace.tempfile, "tempdir", str(tmp_path))
    with serving(library) as client:

        def upload():
            return f"/api/photos/{client.post('/api/photos', content=encoded(texture('moss'))).json()['id']}"

        def is_held(address):
            return client.get(f"{address}/picture").status_code == 200

        first, second = upload(), upload()
        assert is_held(first)
        third = upload()
        assert [is_held(each) for each in (first, second, third)] == [True, False, True]
        client.delete(first)
        assert not is_held(first)
        gc.collect()
        assert [file.name for file in tmp_path.glob("*/*")] == [third.rpartition("/")[2]]
    assert not list(tmp_path.iterdir())
