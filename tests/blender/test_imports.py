from applying.models import QUAD, Model
from blender.comparing import assert_shows_hills, in_blender, needs_blender

from matseek.applying import apply_materials


@needs_blender
def test_blender_renders_what_we_do_from_each_file(studio, tmp_path):
    files = [studio.export("Hills", format=format, out=tmp_path, surface=4).path for format in ("glb", "usd")]
    model = Model()
    floor = {"attributes": {"POSITION": model.accessor(QUAD - QUAD.mean(axis=0))}, "mode": 6}
    model.place("floor", floor, scale=[4, 4, 4], rotation=[-(0.5**0.5), 0, 0, 0.5**0.5])
    bare = model.save(tmp_path / "bare.gltf")
    files.append(apply_materials(studio, bare, out=tmp_path / "applied.gltf", choices={"1": "Hills"}).path)
    in_blender("import_files.py", tmp_path, *files)
    for file in files:
        assert_shows_hills(tmp_path / f"{file.name}.exr")
