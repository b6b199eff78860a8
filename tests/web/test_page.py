"""The main flows, in Chromium."""

import base64
import re
import sys

import pytest
from cli.commands import texture, write_set
from PIL import Image
from playwright.sync_api import expect
from web.server import LEFT, MARKUP, RIGHT, encoded, serving, two_surfaces

from matseek import Library
from matseek.index.database import INDEX_FILE, Database

HAND_OVER = """([type, data]) => {
    const carried = new DataTransfer();
    carried.items.add(new File([Uint8Array.from(atob(data), (letter) => letter.charCodeAt())], "given.png"));
    const options = { bubbles: true, cancelable: true, clipboardData: carried, dataTransfer: carried };
    document.body.dispatchEvent(new (type === "paste" ? ClipboardEvent : DragEvent)(type, options));
}"""
DIMMED = """([x, y]) => {
    const overlay = document.querySelector("#overlay");
    const scale = overlay.width / 512;
    return overlay.getContext("2d").getImageData(x * scale, y * scale, 1, 1).data[3] > 0;
}"""


def pick(page, data, name="photo.png"):
    page.set_input_files("#file", {"name": name, "mimeType": "image/png", "buffer": data})


def on_screen(page, point):
    frame = page.locator("#frame").bounding_box()
    return frame["x"] + point[0] * frame["width"] / 512, frame["y"] + point[1] * frame["height"] / 256


def drag(page, start, end):
    page.mouse.move(*on_screen(page, start))
    page.mouse.down()
    page.mouse.move(*on_screen(page, end), steps=4)
    page.mouse.up()


def expect_best(page, name, subject="Selection"):
    expect(page.locator("#subject")).to_contain_text(subject)
    expect(page.locator("#results")).to_have_attribute("aria-busy", "false")
    expect(page.locator("#matches .name").first).to_have_text(name)


def test_click_box_brush_and_parts(visit, client):
    page = visit(client)
    pick(page, encoded(two_surfaces()))
    expect(page.locator("#subject")).to_have_text("Whole photo")
    page.mouse.click(*on_screen(page, RIGHT))
    expect_best(page, "moss")
    assert [page.evaluate(DIMMED, point) for point in (LEFT, RIGHT)] == [True, False]
    page.keyboard.down("Shift")
    page.mouse.click(*on_screen(page, LEFT))
    page.keyboard.up("Shift")
    expect(page.locator("#subject")).to_contain_text(re.compile(r"([7-9]\d|100)%"))

    drag(page, (0, 0), (131, 300))
    expect_best(page, "bricks", "25%")
    page.keyboard.press("b")
    page.locator("#brush-size").fill("80")
    drag(page, (330, 128), (440, 128))
    expect_best(page, "moss")
    page.keyboard.press("Control+z")
    expect_best(page, "bricks", "25%")

    page.get_by_role("button", name="Find all parts").click()
    for name in ("bricks", "moss"):
        expect(page.locator(".part .card:first-child", has_text=name).first).to_be_visible()
    page.locator(".part", has=page.locator(".card:first-child", has_text="moss")).first.locator(
        "button"
    ).first.click()
    expect_best(page, "moss")


def test_the_colour_slider_and_an_export_with_the_photos_tint(visit, client, color_weights):
    page = visit(client)
    pick(page, encoded(texture("moss")))
    expect_best(page, "moss", "Whole photo")
    with page.expect_response(re.compile("search.*color=0.3")) as searched:
        page.get_by_label("How much colour counts").fill("0.3")
    assert color_weights == [1, 0.3]
    tint = searched.value.json()["matches"][0]["tint"]
    expect(page.locator("#photo-tint")).to_have_text(tint)
    page.locator("#matches .card", has_text="bricks").click()
    for wanted in (None, tint):
        page.locator("#use-tint").set_checked(bool(wanted))
        with page.expect_download(), page.expect_request("**/jobs/export") as order:
            page.get_by_role("button", name="Export").click()
        assert order.value.post_data_json.get("tint") == wanted
    with page.expect_request(f"**/preview?*tint=%23{tint[1:]}*"):
        page.get_by_label("Previous material").click()
    with page.expect_request("**/preview?*tint=%23112233*"):
        page.locator("#tint").fill("#112233")


def test_every_list_of_matches_gives_its_verdict(visit, client, good):
    page = visit(client)
    warnings = page.get_by_text("No good match").locator("visible=true")
    pick(page, encoded(two_surfaces()))
    expect(page.locator("#photo-tint .swatch")).to_be_visible()
    expect(warnings).to_have_count(0 if good else 1)
    page.get_by_role("button", name="Find all parts").click()
    expect(page.locator(".part:last-child .swatch")).to_be_visible()
    expect(warnings).to_have_count(0 if good else page.locator(".part").count())
    page.get_by_label("Search by words").fill("tiles")
    expect(page.locator("#listing")).to_have_text("Best for “tiles”")
    expect(warnings).to_have_count(0 if good else 1)


def test_drop_paste_and_a_photo_that_the_server_has_dropped(visit, client):
    page = visit(client)
    pick(page, b"not a picture", "notes.png")
    expect(page.locator(".message.failed")).to_contain_text("Could not open notes.png")
    for event, kind in (("drop", "tiles"), ("paste", "moss")):
        with page.expect_response("**/api/photos") as upload:
            page.evaluate(HAND_OVER, [event, base64.b64encode(encoded(texture(kind))).decode()])
        expect_best(page, kind, "Whole photo")
    client.delete(f"/api/photos/{upload.value.json()['id']}")
    page.locator("#stage").click()
    expect_best(page, "moss")
    page.locator("#photos img").first.click()
    expect_best(page, "tiles", "Whole photo")


def test_from_photo_to_preview_and_neighbours_by_keyboard_in_a_narrow_window(visit, client):
    page = visit(client)
    page.set_viewport_size({"width": 390, "height": 760})
    pick(page, encoded(two_surfaces()))
    expect(page.locator("#subject")).to_have_text("Whole photo")
    for key in ("Shift+ArrowLeft", "Shift+ArrowLeft", "Enter"):
        page.keyboard.press(key)
    expect_best(page, "bricks")
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    page.locator("#matches .card").first.press("Enter")
    expect(page.locator("#turntable")).to_have_attribute("data-shows", "sphere")
    expect(page.locator("#beside")).to_be_visible()
    expect(page.locator("#maps button")).to_have_text(["Colour", "Normal", "Roughness"])
    with page.expect_response(re.compile("preview.*turn=10")) as turned:
        page.locator("#turntable").press("ArrowRight")
    assert turned.value.ok
    page.get_by_role("button", name="More like this").press("Enter")
    expect(page.locator("#listing")).to_have_text("Like bricks")
    expect(page.locator("#grid .card")).to_have_count(2)
    page.keyboard.press("/")
    page.keyboard.type("tiles")
    expect(page.locator("#listing")).to_have_text("Best for “tiles”")
    page.keyboard.press("ArrowDown")
    expect(page.locator(".card:focus .name")).to_have_text("tiles")


def test_download_then_export(visit, with_catalogue, service):
    page = visit(with_catalogue, "/#library")
    page.get_by_role("button", name="Bricks001").click()
    expect(page.locator("#preview-caption")).to_contain_text("Not downloaded yet")
    service.faults["/ambientcg/full_json"] = [(403, {})]
    page.get_by_role("button", name="Download").click()
    expect(page.locator(".message.failed")).to_contain_text("Could not download Bricks001")
    page.get_by_role("button", name="Dismiss").click()
    page.get_by_role("button", name="Download").click()
    expect(page.locator("#facts")).to_contain_text("2 × 1 m")  # noqa: RUF001
    expect(page.locator("#turntable")).to_have_attribute("data-shows", "sphere")
    expect(page.locator("#download")).to_be_hidden()
    with page.expect_download() as saved:
        page.get_by_role("button", name="Export").click()
    assert saved.value.suggested_filename == "Bricks001.glb"
    assert saved.value.path().read_bytes()[:4] == b"glTF"


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such file names")
def test_adding_a_folder_to_an_empty_library_whose_names_stay_text(visit, tmp_path):
    write_set(tmp_path / MARKUP / MARKUP, "tiles")
    with serving(Library(tmp_path / "library")) as client:
        page = visit(client, "/#library")
        expect(page.locator("#grid-state")).to_contain_text("The library is empty")
        page.get_by_label("Path of a texture folder").fill(str(tmp_path / MARKUP))
        page.keyboard.press("Enter")
        expect(page.locator(".message")).to_contain_text(f"Indexed {MARKUP}")
        expect(page.locator("#roots .name")).to_have_text(MARKUP)
        expect(page.locator("#grid .name")).to_have_text(MARKUP)
        page.locator("#grid .card").click()
        expect(page.locator("#detail-name")).to_have_text(MARKUP)
        expect(page.locator("#turntable")).to_have_attribute("data-shows", "sphere")
        expect(page.locator("img[src=x]")).to_have_count(0)
    page.keyboard.press("Escape")
    page.get_by_label("Search by words").fill("tiles")
    expect(page.locator("#grid-state")).to_contain_text("matseek does not answer")


def test_a_hundred_thousand_materials_are_a_screenful_of_cards(visit, tmp_path):
    with Database(tmp_path / INDEX_FILE).writing() as connection:
        connection.execute(
            """WITH RECURSIVE numbers(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM numbers WHERE n < 99999),
            rows AS (SELECT format('scan_%05d', n) AS name, iif(n % 4, 'stone', 'wood') AS class FROM numbers)
            INSERT INTO materials (name, folded_name, stem, model, class, reading, listing)
            SELECT name, name, name, '', class, '{}', '{"source": "ambientCG", "link": "", "tags": []}'
            FROM rows"""
        )
        webp = encoded(Image.new("RGB", (1, 1)), "WEBP")
        connection.execute("INSERT INTO thumbnails SELECT id, ? FROM materials", [webp])
    with serving(Library(tmp_path)) as client:
        page = visit(client, "/#library")
        expect(page.locator("#listing")).to_have_text("100,000 materials")
        page.get_by_role("button", name="scan_00000").press("End")
        expect(page.locator(".card:focus .name")).to_have_text("scan_99999")
        expect(page.locator(".card:focus")).to_be_in_viewport()
        assert page.locator("#grid .card").count() < 60
        page.locator("#library-filters [name=class]").select_option("wood")
        expect(page.locator("#listing")).to_have_text("25,000 materials")
        expect(page.get_by_role("button", name="scan_00004")).to_be_in_viewport()
