import pytest
from cli.commands import run
from library.textures import COLORS, best, write_other_model
from PIL import Image, ImageStat

from matseek import Filter, Library, MatseekError, catalogue
from matseek.index.database import Database


@pytest.fixture
def shipped(service, new_user):
    """A built-in catalogue that has Poly Haven's moss."""
    service.add_polyhaven("moss", "green")
    Library().sync(vendors=["polyhaven"])
    (new_user / catalogue.SYNCED_FILE).replace(catalogue.CATALOGUE_FILE)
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


def run_sql(file, statement):
    with Database(file).writing() as connection:
        connection.execute(statement)


def test_an_open_library_sees_a_sync_and_a_new_catalogue_loses_none_of_it(service, shipped):
    service.add_polyhaven("denim", "blue")
    service.add_ambientcg("Leather001", "red")
    library = Library()
    assert best(library, "blue").name == "moss"
    Library().sync()
    assert best(library, "blue").name == "denim"

    run_sql(shipped, "UPDATE materials SET name = 'DENIM', folded_name = 'denim'")
    assert listed() == ["DENIM", "Leather001"]
    assert (best(Library(), "red").name, Library().notices()) == ("Leather001", [])
    assert Library().sync().added == ["moss"]


def test_what_an_earlier_model_synced_stays_listed_and_is_told_of_until_it_is_back(
    service, shipped, new_user
):
    service.add_polyhaven("denim", "blue")
    service.add_polyhaven("withdrawn", "black")
    service.add_ambientcg("Leather001", "red")
    Library().sync()
    run_sql(new_user / catalogue.SYNCED_FILE, "UPDATE materials SET model = 'earlier'")
    assert listed() == ["denim", "Leather001", "moss", "withdrawn"]
    assert best(Library(), "blue").name == "moss"
    assert "`matseek sync`" in run("search", "--like", "moss").err

    del service.polyhaven["withdrawn"]
    service.faults["/ambientcg/full_json"] = [(403, {})]
    assert Library().sync().added == ["denim"]
    assert listed() == ["denim", "Leather001", "moss"] and Library().notices()
    assert Library().sync().added == ["Leather001"]
    assert (best(Library(), "red").name, Library().notices()) == ("Leather001", [])


def test_a_download_is_still_found_among_its_vendors_materials(shipped):
    library = Library()
    library.get("moss")
    for only, source in [
        (None, "library"),
        (Filter(min_resolution=64), "library"),
        (Filter(min_resolution=4096), "Poly Haven"),
        (Filter(source="polyhaven"), "Poly Haven"),
    ]:
        assert [match.source for match in library.search_text("moss", only=only)] == [source]
        assert [info.source for info in library.browse(only=only)[1]] == [source]


def test_refusals_come_before_any_request(service, shipped, tmp_path):
    with pytest.raises(MatseekError, match="Only the default library"):
        Library(tmp_path / "studio").sync()
    with pytest.raises(MatseekError, match="another model"):
        Library(model=write_other_model(tmp_path / "model")).sync()
    assert "not megascans" in run("sync", "megascans").err
    assert not service.requests
