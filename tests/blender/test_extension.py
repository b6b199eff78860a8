import ast
import json
import sys
import zipfile

import numpy as np
import pytest
from blender.comparing import assert_shows_hills, in_blender, needs_blender
from cli.commands import texture
from export.studio import ODD_NAME
from library.textures import COLORS, picture
from PIL import Image

from matseek import Library, MatseekError, srgb
from matseek.blender import bridge
from matseek.blender.building import build_extension


def test_the_zip_needs_only_blender_and_the_standard_library(tmp_path):
    with zipfile.ZipFile(build_extension(build_extension(tmp_path / "matseek.zip"))) as archive:
        sources = [archive.read(name) for name in archive.namelist() if name.endswith(".py")]
    imported = set()
    for node in (node for source in sources for node in ast.walk(ast.parse(source))):
        if isinstance(node, ast.Import):
            imported |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and not node.level:
            imported.add(node.module)
    assert {name.partition(".")[0] for name in imported} - sys.stdlib_module_names == {"bpy", "mathutils"}
    (tmp_path / "mine.zip").write_text("mine")
    with pytest.raises(MatseekError, match="exists already"):
        build_extension(tmp_path / "mine.zip")


def test_the_bridge_passes_on_the_colour_weight_and_the_verdict(studio, tmp_path, color_weights, good):
    picture("blue").save(tmp_path / "blue.png")
    assert bridge.search(studio, tmp_path, tmp_path / "blue.png", None, 0.5)["good_match"] == good
    assert color_weights == [0.5]


@needs_blender
def test_from_a_photo_to_a_saved_scene(studio, service, tmp_path, monkeypatch):
    monkeypatch.setenv("MATSEEK_LIBRARY", str(tmp_path / "library"))
    service.add_polyhaven("felt")
    Library().sync(vendors=["polyhaven"])
    # Upright, it has bricks above and something blue below. It is stored on its side.
    photo = texture("bricks").resize((320, 480))
    photo.paste(picture("blue", side=320), (0, 320))
    exif = Image.Exif()
    exif[0x0112] = 6
    photo.transpose(Image.Transpose.ROTATE_90).save(tmp_path / "photo.jpg", exif=exif)
    build_extension(tmp_path / "matseek.zip")
    in_blender("use_extension.py", tmp_path, studio.folder, ODD_NAME)
    seen = json.loads((tmp_path / "seen.json").read_text())

    assert seen["installed"]
    assert "matseek was not found" in seen["no python"] == seen["no matseek"]
    assert any("not found" in (text or "") for _, text in seen["panel with error"])
    assert seen["returns at once"] and seen["whole photo"] == seen["use"] == ""
    assert (seen["picture"], seen["spot"]) == ([320, 480], "Bare")
    assert seen["thumbnails"] == [[256, 256]] + [[128, 128]] * 5 and ["operator", "Hills"] in seen["panel"]
    assert seen["search is due"] and seen["asked again"]["color"] == 0.5
    assert seen["asked again"]["spot"] == pytest.approx([0.5, 0.85])
    assert (seen["warned if True"], seen["warned if False"]) == (False, True)
    assert seen["tinted"] == pytest.approx(seen["tint"], abs=0.01)
    assert seen["tint"] == pytest.approx([level / 255 for level in COLORS["blue"]], abs=0.03)
    assert seen["cube"]["viewport"][:3] == pytest.approx(srgb.to_linear(np.array(seen["tint"])), abs=0.01)
    assert ["label", "Assigned Hills"] in seen["panel after use"]
    assert seen["sofa's sides"] == pytest.approx([0.8] * 4 + [0.9] * 4 + [2.4] * 4, abs=0.001)
    assert seen["undone"] == [{"uv_maps": ["UVMap"]}, {"uv_maps": []}, 0]

    unwrapped, bare = seen["reopened"]
    assert (unwrapped["uv_maps"], unwrapped["scale"]) == (["UVMap"], [2, 2, 1])
    assert (bare["uv_map"], bare["credit"]["license"]) == ("matseek box", "CC-BY-4.0")
    for name in ("unwrapped", "bare"):
        assert_shows_hills(tmp_path / f"{name}.exr")
    assert len(set(seen["images"])) == len(seen["images"]) and all(
        path.startswith("//") for path in seen["images"]
    )
    assert not list(tmp_path.glob("temporary/matseek-*"))

    # A cube's UVs span four of its faces, which are 2 units of half a metre.
    assert seen["cube"]["scale"] == pytest.approx([4, 4, 1])
    assert (seen["cube"]["fed"], seen["cube"]["displaced"]) == (
        ["Alpha", "Base Color", "Emission Color"],
        [True],
    )
    assert "Allow Online Access" in seen["offline"]
    assert (seen["online"]["credit"]["source"], seen["online"]["displaced"]) == ("Poly Haven", [False])
