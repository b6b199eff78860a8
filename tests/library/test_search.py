import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from library.textures import best, names, picture, snapshot, write_root, write_set
from PIL import Image

from matseek import Library, MatseekError


def test_a_path_an_image_and_an_array_find_the_same_material(library, root, tmp_path):
    photo = picture("green", seed=5)
    photo.save(tmp_path / "photo.png")
    matches = library.search(photo)
    assert library.search(tmp_path / "photo.png") == library.search(np.asarray(photo)) == matches
    first = matches[0]
    assert (first.name, first.source, first.folder, first.offline) == (
        "green",
        "library",
        root / "green",
        False,
    )
    assert 0 <= matches[-1].confidence <= first.confidence <= 1


def test_a_box_or_a_mask_picks_the_surface(library):
    photo = np.hstack([picture("red"), picture("blue")])
    left = np.zeros(photo.shape[:2], bool)
    left[:, :64] = True
    assert library.search(photo, box=(64, 0, 128, 64))[0].name == "blue"
    assert library.search(photo, mask=left)[0].name == "red"


def test_k_above_the_size_gives_everything_in_order(library):
    matches = library.search(picture("red"), k=10**30)
    assert sorted(match.name for match in matches) == ["blue", "green", "red"]
    assert matches[0].score > matches[1].score >= matches[2].score
    assert library.search(picture("red"), k=2) == matches[:2]


@pytest.mark.parametrize("k", [0, -1, 2.5, None])
def test_a_senseless_k_is_refused(tmp_path, k):
    with pytest.raises(MatseekError, match="k must be"):
        Library(tmp_path).search(picture("red"), k=k)


def test_a_library_that_does_not_exist_is_never_made_by_mistake(tmp_path):
    library = Library(tmp_path / "deep" / "typo")
    (tmp_path / "photo.png").touch()
    assert library.materials() == library.roots() == []
    for call, message in [
        (lambda: library.search(picture("red")), "no library at"),
        (lambda: library.info("red"), "No material"),
        (lambda: library.thumbnail("red"), "No material"),
        (lambda: library.set_normal_convention("red", "opengl"), "No material"),
        (lambda: library.remove_root(tmp_path), "not a root"),
        (lambda: library.relink_root(tmp_path, tmp_path), "not a root"),
        (lambda: library.add(), "no folders yet"),
        (lambda: library.add(""), "name is empty"),
        (lambda: library.add(tmp_path / "absent"), "does not exist"),
        (lambda: library.add(tmp_path / "photo.png"), "is a file"),
    ]:
        with pytest.raises(MatseekError, match=message):
            call()
    assert [path.name for path in tmp_path.iterdir()] == ["photo.png"]


def test_an_empty_library_says_so(tmp_path):
    (tmp_path / "nothing").mkdir()
    library = Library(tmp_path / "library")
    assert "No texture sets" in library.add(tmp_path / "nothing").notes[0]
    with pytest.raises(MatseekError, match="is empty"):
        library.search(picture("red"))


def test_a_file_cannot_be_a_library(tmp_path, root):
    (tmp_path / "file").touch()
    with pytest.raises(MatseekError, match="Cannot make the library"):
        Library(tmp_path / "file").add(root)


def test_a_library_inside_its_root_writes_only_its_own_folder(tmp_path):
    root = write_root(tmp_path / "textures", ["red"])
    before = snapshot(root)
    library = Library(root / "library")
    library.add(root)
    report = library.add(root)
    assert (report.reused, report.skipped) == (["red"], [])
    assert {path: data for path, data in snapshot(root).items() if root / "library" not in path.parents} == (
        before | {root / "library": False}
    )


def test_an_open_library_sees_what_another_adds(library, root):
    assert best(library, "red").name == "red"
    write_set(root / "yellow", "yellow")
    Library(library.folder).add(root)
    assert best(library, "yellow").name == "yellow"


def test_threads_can_share_a_library(library):
    colors = ["red", "green", "blue"] * 3
    with ThreadPoolExecutor(4) as pool:
        assert [match.name for match in pool.map(lambda color: best(library, color), colors)] == colors


def test_thumbnails_show_the_right_material(library):
    for channel, name in enumerate(["red", "green", "blue"]):
        thumbnail = library.thumbnail(name)
        assert (thumbnail.mode, thumbnail.size, thumbnail.getpixel((0, 0))[3]) == ("RGBA", (128, 128), 0)
        assert np.argmax(thumbnail.getpixel((64, 64))[:3]) == channel


def test_info_says_how_a_set_was_read(tmp_path):
    root = tmp_path / "textures"
    root.mkdir()
    picture("red").resize((96, 48)).save(root / "m_basecolor.png")
    Image.new("RGB", (8, 8), (255, 90, 0)).save(root / "m_orm.png")
    Image.new("RGB", (8, 8), (128, 128, 255)).save(root / "m_nor_dx.png")
    library = Library(tmp_path / "library")
    library.add(root)
    assert names(library) == ["m"]
    info = library.info("m")
    assert info.maps["roughness"] == info.maps["metalness"] == root / "m_orm.png"
    assert info.map_details["roughness"] == "green channel"
    assert (info.resolution, info.normal_convention, info.normal_origin) == ((96, 48), "directx", "named")


def test_importing_and_searching_load_nothing_heavy(library):
    script = """
import sys, matseek
assert "numpy" not in sys.modules
import numpy
matseek.Library(sys.argv[1]).search(numpy.zeros((32, 32, 3), "uint8"))
print(*sorted({"numba", "onnx", "torch", "huggingface_hub", "OpenImageIO"} & set(sys.modules)))
"""
    run = subprocess.run([sys.executable, "-c", script, library.folder], capture_output=True, text=True)
    assert (run.returncode, run.stdout.strip()) == (0, ""), run.stderr


def test_a_match_in_place_of_its_name_is_explained(tmp_path):
    library = Library()
    match = best(library, "red")
    for call in (
        library.info,
        library.thumbnail,
        lambda name: library.export(name, format="glb", out=tmp_path),
    ):
        with pytest.raises(MatseekError, match="not a Match"):
            call(match)


def test_the_number_of_threads_does_not_change_a_result():
    assert best(Library(threads=1), "red") == best(Library(), "red")
    with pytest.raises(MatseekError, match="threads must be"):
        Library(threads=0)
