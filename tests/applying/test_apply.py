import json
from contextlib import nullcontext

import numpy as np
import pytest
import trimesh
from applying.models import QUAD, QUAD_UV, Model
from cli.commands import run, texture, write_set
from export.studio import gltf_complaints, needs_validator
from library.textures import picture, snapshot
from PIL import Image

from matseek import Library, MatseekError
from matseek.applying import apply_materials
from matseek.applying.matching import class_words
from matseek.applying.opening import open_model
from matseek.applying.parts import find_parts

TRANSFORM = "KHR_texture_transform"


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    folder = tmp_path_factory.mktemp("applying")
    for kind in ("bricks", "tiles", "moss"):
        (write_set(folder / "textures" / kind, kind) / "info.json").write_text('{"dimensions": [2000, 2000]}')
    Library(folder / "library").add(folder / "textures")
    return Library(folder / "library")


@pytest.fixture
def room(tmp_path):
    model = Model()
    wall = model.painted(texture("bricks"), name="old wall", doubleSided=True, occlusionTexture={"index": 0})
    model.quad("wall", wall, scale=[4, 3, 1], extras={"id": 7})
    model.quad(
        "lawn", model.painted(texture("moss"), alphaMode="BLEND"), translation=[4, 0, 0], scale=[2, 2, 2]
    )
    model.quad("small wall", wall, translation=[0, 3, 0])
    glass = model.add(
        "materials", alphaMode="BLEND", pbrMetallicRoughness={"baseColorFactor": [1, 1, 1, 0.2]}
    )
    model.quad("pane", glass, translation=[2, 3, 0])
    return model.save(tmp_path / "room.gltf")


def apply(library, model, *arguments):
    return run("apply", model, *arguments, "--library", library.folder)


def materials_of(applied):
    return [each.material for each in applied.assignments]


def worn(tree, mesh):
    return tree["materials"][tree["meshes"][mesh]["primitives"][0]["material"]]


def triangles(path):
    scene = trimesh.load_scene(path, process=False)
    return {
        node: scene.geometry[scene.graph[node][1]].triangles.tolist() for node in scene.graph.nodes_geometry
    }


def test_parts_without_a_good_match_are_named(library, room, good):
    (record,) = apply(library, room, "--set", "2=keep", "--json").records
    assert [each["good_match"] for each in record["assignments"]] == [good, None, good, None]
    assert ("no good match for parts 1, 3," in apply(library, room, "--set", "2=keep").out) != good


def test_parts_get_their_likes_at_true_scale_and_the_rest_survives(library, room, tmp_path):
    before = json.loads(room.read_text())
    applied = apply_materials(library, room, out=tmp_path / "out" / "new room.gltf")
    assert materials_of(applied) == ["bricks", "moss", "bricks", None]
    after = json.loads(applied.path.read_text())
    scales = [worn(after, mesh)["normalTexture"]["extensions"][TRANSFORM]["scale"] for mesh in (0, 2)]
    assert scales == [[2, 1.5], [0.5, 0.5]] and "extensions" not in worn(after, 1)["normalTexture"]
    assert (worn(after, 0)["doubleSided"], worn(after, 0)["occlusionTexture"]) == (True, {"index": 0})
    assert all(after[key] == before[key] for key in ("asset", "scenes", "nodes", "accessors"))
    assert after["materials"][:3] == before["materials"] and after["meshes"][3] == before["meshes"][3]
    assert len(after["images"]) == 2 + 2 * 3
    assert triangles(applied.path) == triangles(room) and json.loads(room.read_text()) == before


def test_choices_by_number_name_material_and_pattern_show_in_the_picture(library, room, tmp_path):
    choices = ("3=moss", "*=moss", "OLD WALL=Tiles", "3=keep", "lawn mesh=bricks")
    outcome = apply(library, room, "--out", tmp_path / "new.glb", *(f"--set={choice}" for choice in choices))
    assert outcome.status == 0
    rows = outcome.out.splitlines()[1:5]
    assert all(word in row for word, row in zip(("tiles", "bricks", "(kept)", "moss"), rows, strict=True))
    pixels = np.asarray(Image.open(tmp_path / "new_before_after.png")).astype(int)
    blue = [(half[..., 2] > half[..., 0] + 60).mean() for half in np.split(pixels, 2, axis=1)]
    assert blue[0] == 0 and blue[1] > 0.05


def test_only_the_words_that_set_a_part_apart_name_its_class(tmp_path):
    model = Model()
    for name in ("VelvetSofa_oak_legs", "VelvetSofa_feet"):
        model.cube(name)
    words = class_words(find_parts(open_model(model.save(tmp_path / "m.gltf"))[0]), ["fabric", "wood"])
    assert words["oak"] == "wood" and "velvet" not in words


def test_without_out_nothing_is_written(library, room, tmp_path):
    (record,) = apply(library, room, "--json").records
    assert set(record["assignments"][0]["alternatives"]) == {"tiles", "moss"}
    assert list(tmp_path.iterdir()) == [room]


def test_a_photo_decides_and_its_backdrop_is_passed_over(library, tmp_path):
    photo = texture("moss").resize((768, 640))
    for corner in ((100, 60), (356, 60), (100, 316)):
        photo.paste(texture("tiles"), corner)
    photo.paste(texture("bricks"), (356, 316))
    model = Model()
    model.cube("knob", scale=[0.5, 0.5, 0.5], translation=[2, 0, 0])
    model.cube("body")
    assert materials_of(apply_materials(library, model.save(tmp_path / "m.gltf"), photo)) == [
        "bricks",
        "tiles",
    ]


def test_a_part_matched_from_a_photo_gets_its_colour_and_a_chosen_one_does_not(library, tmp_path):
    photo = np.asarray(texture("moss"))[..., [1, 0, 2]]
    model = Model()
    model.quad("matched")
    model.quad("chosen", translation=[2, 0, 0])
    file, out = model.save(tmp_path / "m.gltf"), tmp_path / "new.gltf"
    (name, _) = materials_of(apply_materials(library, file, photo))
    matched, chosen = apply_materials(library, file, photo, out=out, choices={"2": name}).assignments
    tree = json.loads(out.read_text())

    def color(mesh):
        image = tree["textures"][worn(tree, mesh)["pbrMetallicRoughness"]["baseColorTexture"]["index"]][
            "source"
        ]
        return np.asarray(Image.open(tmp_path / tree["images"][image]["uri"])).mean(axis=(0, 1))

    assert (matched.tint, chosen.tint) == (library.search(photo)[0].tint, None)
    assert color(0) == pytest.approx(photo.mean(axis=(0, 1)), abs=15)
    assert color(1) == pytest.approx(np.asarray(texture(name)).mean(axis=(0, 1)), abs=1)


@pytest.mark.parametrize(
    ("kind", "uri", "cause"),
    [
        ("buffers", "../private.bin", "neither its folder"),
        ("buffers", "..%5Cprivate.bin", "neither its folder"),
        ("buffers", "private.txt", "must be in a .bin file"),
        ("images", "../Pictures/private.png", "neither its folder"),
        ("images", "../textures/../private.png", "neither its folder"),
        ("images", "../Textures/wood.png", None),
        ("images", "maps/wood.png", None),
    ],
)
def test_a_model_cannot_take_the_users_other_files_along(tmp_path, kind, uri, cause):
    for folder in ("model/maps", "Pictures", "Textures"):
        (tmp_path / folder).mkdir(parents=True)
    named = (tmp_path / "model" / uri.replace("%5C", "/")).resolve()
    picture("red").save(named, "PNG")
    model = Model()
    model.add(kind, uri=uri, byteLength=named.stat().st_size)
    file = model.save(tmp_path / "model" / "m.gltf")
    with pytest.raises(MatseekError, match=cause) if cause else nullcontext():
        assert open_model(file)[1] == [file, named]


@pytest.fixture
def awkward(tmp_path):
    model = Model()
    cube = model.cube("cube", scale=[-3, 1, 0.5], rotation=[0, 0.5**0.5, 0, 0.5**0.5])
    cube["attributes"]["COLOR_0"] = model.accessor(np.full((8, 4), 200, np.uint8), normalized=True)
    cube["targets"] = [{"POSITION": model.accessor(np.arange(24, dtype=np.float32).reshape(8, 3))}]
    model.quad("palette", uv=0 * QUAD_UV + 0.3)
    model.quad("stretched", uv=QUAD_UV + np.float32([[0, 0]] * 3 + [[-1, 0]]))
    model.place("strip", {"attributes": {"POSITION": model.accessor(QUAD[[0, 1, 3, 2]])}, "mode": 5})
    model.place("wire", {"attributes": {"POSITION": model.accessor(QUAD)}, "mode": 1})
    return model.save(tmp_path / "awkward.gltf")


def test_parts_without_usable_uvs_are_box_projected_in_metres(library, awkward, tmp_path):
    applied = apply_materials(library, awkward, out=tmp_path / "new.gltf", choices={"*": "tiles"})
    assert [each.box_projected for each in applied.assignments] == [True] * 4
    tree = json.loads(applied.path.read_text())
    assert [worn(tree, mesh)["normalTexture"].get("texCoord", 0) for mesh in range(4)] == [0, 1, 1, 0]
    assert worn(tree, 0)["normalTexture"]["extensions"][TRANSFORM]["scale"] == [0.5, 0.5]
    assert set(tree["meshes"][0]["primitives"][0]["attributes"]) == {"POSITION", "_COLOR_0", "TEXCOORD_0"}
    assert tree["meshes"][4] == json.loads(awkward.read_text())["meshes"][4]

    scene = trimesh.load_scene(applied.path, process=False)
    matrix, name = scene.graph["cube"]
    cube = scene.geometry[name]
    assert cube.triangles.tolist() == trimesh.creation.box().triangles.tolist()
    points, uv = trimesh.transform_points(cube.vertices, matrix)[cube.edges], cube.visual.uv[cube.edges]
    assert np.linalg.norm(np.diff(uv, axis=1), axis=2) == pytest.approx(
        np.linalg.norm(np.diff(points, axis=1), axis=2)
    )
    first, second = np.diff(cube.visual.uv[cube.faces], axis=1).transpose(1, 0, 2)
    # The node mirrors the cube, which turns its triangles round: unmirrored UVs then run clockwise.
    assert (first[:, 0] * second[:, 1] < first[:, 1] * second[:, 0]).all()


@needs_validator
def test_the_results_are_valid(library, room, awkward, tmp_path):
    files = [
        apply_materials(library, model, out=tmp_path / name, choices={"*": "tiles"}).path
        for model, name in ((room, "a.glb"), (awkward, "b.gltf"), (tmp_path / "a.glb", "c.gltf"))
    ]
    # glTF lets a viewer work out the tangents, and the validator remarks on it.
    assert [each for found in gltf_complaints(*files) for each in found if "TANGENT_SPACE" not in each] == []


def test_a_match_from_the_catalogue_is_downloaded(service, new_user, tmp_path):
    service.add_polyhaven("felt", "green")
    service.add_polyhaven("denim", "blue")
    Library().sync(vendors=["polyhaven"])
    model = Model()
    model.quad("seat", model.painted(picture("blue", side=256)))
    outcome = run("apply", model.save(tmp_path / "m.gltf"), "--out", tmp_path / "new.glb")
    assert "Poly Haven" in outcome.out and [info.name for info in Library().materials()] == ["denim"]


def test_nothing_is_overwritten_unasked_and_the_original_never(library, room, tmp_path):
    (tmp_path / "taken.glb").write_text("mine")
    before = snapshot(tmp_path)
    assert "exists already" in apply(library, room, "--out", tmp_path / "taken.glb").err
    assert "never changed" in apply(library, room, "--out", room, "--overwrite").err
    assert ".glb or .gltf" in apply(library, room, "--out", tmp_path / "new.fbx").err
    assert "1 wall, 2 lawn" in apply(library, room, "--set", "roof=moss").err
    assert "slate" in apply(library, room, "--set", "1=slate").err
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda tree: tree.pop("accessors"), "lacks 'accessors'"),
        (lambda tree: tree["accessors"][0].update(count=900), "damaged"),
        (lambda tree: tree["accessors"][0].update(count=10**12), "over the limit"),
        (lambda tree: tree["bufferViews"][0].update(byteLength=999), "cut short"),
        (lambda tree: tree["nodes"][0].update(children=[0]), "several parents"),
        (lambda tree: tree["nodes"][0].update(scale=[float("nan")] * 3), "not a number"),
        (lambda tree: tree["scenes"][0].update(nodes=[]), "no surfaces"),
        (lambda tree: tree["images"][0].update(uri="lost%20file.png"), "lost file.png"),
        (lambda tree: tree["images"][0].update(uri="room.gltf"), "not a picture"),
        (lambda tree: tree["buffers"][0].update(uri="https://host.invalid/a.bin"), "neither its folder"),
        (lambda tree: tree.update(extensionsUsed=["KHR_draco_mesh_compression"]), "without compression"),
    ],
)
def test_a_bad_model_gets_one_message(library, room, spoil, cause):
    spoil(tree := json.loads(room.read_text()))
    room.write_text(json.dumps(tree))
    with pytest.raises(MatseekError, match=cause):
        apply_materials(library, room)


@pytest.mark.parametrize("content", [b"", b"v 0 0 0\n", b"glTF\2\0\0\0", b"{"])
def test_a_file_that_is_no_model(library, tmp_path, content):
    (tmp_path / "m.glb").write_bytes(content)
    with pytest.raises(MatseekError, match="not a glTF"):
        apply_materials(library, tmp_path / "m.glb")
