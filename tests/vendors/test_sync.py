import pytest
from cli.commands import run
from library.textures import COLORS, best, write_other_model
from PIL import Image, ImageStat

from matseek import Library, MatseekError, catalogue
from matseek.index.database import Database


@pytest.fixture
def shipped(service, new_user):
    """A built-in catalogue that has Poly Haven's moss."""
    service.add_polyhaven("moss", "green")
    Library().sync(vendors=["polyhaven"])
    catalogue.current_catalogue(new_user).replace(catalogue.CATALOGUE_FILE)
    service.requests.clear()
    return catalogue.CATALOGUE_FILE


def listed():
    return [info.name for info in Library().materials(catalogue=True)]


def test_new_materials_become_searchable_from_small_samples_and_export_downloads(service, shipped, tmp_path):
    service.page_size = 2
    service.add_ambientcg("Leather001", "red")
    service.add_ambientcg("Leather002", "black")
    service.add_ambientcg("Leather003", "yellow", previews=False)
    service.add_polyhaven("denim", "blue")
    before, library = shipped.read_bytes(), Library()
    report = library.sync()
    assert (report.added, report.known) == (["Leather001", "Leather002", "Leather003", "denim"], 1)
    assert [path for path, _ in service.asked("/get")] == ["/get/Leather003_1K-JPG.zip"]
    assert {path[10:] for path, _ in service.asked("/dl")} == {
        "Diffuse_1k.jpg",
        "nor_gl_1k.jpg",
        "Rough_1k.jpg",
    }
    assert shipped.read_bytes() == before and library.materials() == []

    match = best(library, "red")
    assert (match.name, match.source, match.link) == (
        "Leather001",
        "ambientCG",
        "https://ambientcg.com/a/Leather001",
    )
    assert best(Library(), "green").name == "moss"
    assert library.export(match.name, format="glb", out=tmp_path / "out").size == (2, 1)
    assert best(library, "red").source == "library"

    service.requests.clear()
    outcome = run("sync")
    assert "0 materials added, 5 known" in outcome.out and "Poly Haven" in outcome.out
    assert not service.asked("/dl") + service.asked("/media")


def test_a_catalogue_match_is_exported_in_the_photos_colour(shipped, tmp_path):
    match = best(Library(), "yellow")
    color = Library().export(match.name, format="maps", out=tmp_path / "out", tint=match.tint).maps["color"]
    assert match.source == "Poly Haven"
    assert ImageStat.Stat(Image.open(color)).median == pytest.approx(COLORS["yellow"], abs=4)


def test_a_failure_spares_the_rest_and_is_made_up_for(service, shipped):
    service.add_polyhaven("a_slate", "black")
    service.add_polyhaven("denim", "blue")
    service.faults["/dl/a_slate_Rough_1k.jpg"] = [(404, {})]
    service.faults["/ambientcg/full_json"] = [(200, {})]
    outcome = run("sync")
    assert outcome.status == 1 and "a_slate" in outcome.err and "other than JSON" in outcome.err
    assert listed() == ["denim", "moss"]
    assert run("sync", "--json").records[0]["added"] == ["a_slate"]


def test_a_service_that_is_down_is_left_alone(service, shipped):
    for number in range(6):
        service.polyhaven[f"new{number}"] = {"type": 1}
        service.faults[f"/polyhaven/files/new{number}"] = [(503, {})] * 4
    assert list(Library().sync(vendors=["polyhaven"]).failed) == ["new0", "new1", "new2"]


def upgrade(shipped):
    with Database(shipped).writing() as connection:
        connection.execute("UPDATE materials SET name = 'MOSS'")


def test_what_an_upgrade_leaves_behind_is_told_of_until_it_is_back(service, shipped, new_user):
    service.add_polyhaven("denim", "blue")
    service.add_ambientcg("Leather001", "red")
    Library().sync()
    assert not Library().notices()
    upgrade(shipped)
    assert listed() == ["MOSS"]
    assert "2 of the materials that were synced" in run("search", "--like", "moss").err

    assert Library().sync(vendors=["polyhaven"]).added == ["denim"]
    service.faults["/ambientcg/full_json"] = [(403, {})]
    assert Library().sync().failed
    assert "1 of the materials that were synced" in Library().notices()[0]

    assert Library().sync().added == ["Leather001"]
    assert listed() == ["denim", "Leather001", "MOSS"] and not Library().notices()
    assert len(list(new_user.glob("catalogue/*.sqlite"))) == 1


def test_neither_a_withdrawn_material_nor_a_damaged_copy_is_waited_for(service, shipped, new_user):
    service.add_polyhaven("denim", "blue")
    Library().sync()
    upgrade(shipped)
    del service.polyhaven["denim"]
    (new_user / "catalogue" / "damaged.sqlite").write_text(
        "not a database, but long enough to be taken for one"
    )
    assert len(Library().notices()) == 1
    Library().sync()
    assert not Library().notices()


def test_refusals_come_before_any_request(service, shipped, tmp_path):
    with pytest.raises(MatseekError, match="Only the default library"):
        Library(tmp_path / "studio").sync()
    with pytest.raises(MatseekError, match="another model"):
        Library(model=write_other_model(tmp_path / "model")).sync()
    assert "not megascans" in run("sync", "megascans").err
    assert not service.requests
