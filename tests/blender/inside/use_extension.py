"""use_extension.py FOLDER: do what a user would, and write what was seen to seen.json.

Blender as a module has no event loop, so `settle` plays the timer.
"""

import importlib
import json
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import bpy
from stage import FOLDER, photograph

seen = {}


def settle():
    assert bpy.app.timers.is_registered(session.poll)
    while pause := session.poll():
        time.sleep(pause)
    return session.state.error


def drawn():
    """The panel's calls to its layout, which Blender makes only for a window."""
    calls = []

    class Layout:
        def __getattr__(self, name):
            def call(*arguments, **keywords):
                assert keywords.keys() <= set(bpy.types.UILayout.bl_rna.functions[name].parameters.keys())
                calls.append((name, keywords.get("text")))
                return Layout()

            return call

    region = SimpleNamespace(width=300)
    shared = {name: getattr(bpy.context, name) for name in ("scene", "preferences", "window_manager")}
    context = SimpleNamespace(**shared, region=region)
    bpy.types.MATSEEK_PT_search.draw(SimpleNamespace(layout=Layout()), context)
    return calls


def describe(name):
    wearer = bpy.data.objects[name]
    if not (material := wearer.active_material):
        return {"uv_maps": wearer.data.uv_layers.keys()}
    nodes = {node.type: node for node in material.node_tree.nodes}
    return {
        "uv_maps": wearer.data.uv_layers.keys(),
        "uv_map": nodes["UVMAP"].uv_map,
        "scale": list(nodes["MAPPING"].inputs["Scale"].default_value),
        "fed": sorted(
            link.to_socket.name
            for link in material.node_tree.links
            if link.to_node == nodes["BSDF_PRINCIPLED"]
        ),
        "displaced": [not link.is_muted for link in nodes["OUTPUT_MATERIAL"].inputs["Displacement"].links],
        "viewport": list(material.diffuse_color),
        "credit": material["matseek"].to_dict(),
    }


bpy.ops.wm.read_factory_settings(use_empty=True)
archive = str(FOLDER / "matseek.zip")
bpy.ops.extensions.package_install_files(filepath=archive, repo="user_default", enable_on_install=True)
module = "bl_ext.user_default.matseek"
seen["installed"] = module in bpy.context.preferences.addons
bpy.ops.preferences.addon_disable(module=module)
installed = Path(sys.modules[module].__file__).parent
installed.rename(installed.with_name("other_name"))
importlib.invalidate_caches()
module = "bl_ext.user_default.other_name"
bpy.ops.preferences.addon_enable(module=module)
session, preferences = sys.modules[module].session, bpy.context.preferences.addons[module].preferences
preferences.library = sys.argv[2]

for name, python in (("no python", str(FOLDER / "nowhere")), ("no matseek", sys.executable)):
    preferences.python = python
    bpy.context.scene.matseek_photo = str(FOLDER / "photo.jpg")
    seen[name] = settle()
seen["panel with error"] = drawn()
preferences.python = ""
bpy.ops.matseek.search()
seen["returns at once"] = session.state.job.reply() is None and not session.state.found
seen["whole photo"] = settle()
seen["picture"] = list(bpy.data.images.load(session.state.found["photo"]).size)
bpy.ops.matseek.pick(spot=(0.5, 0.85))
seen["spot"] = settle() or session.state.found["matches"][0]["name"]
seen["thumbnails"] = [list(preview.image_size) for preview in session.state.previews.values()]
seen["panel"] = drawn()

options = bpy.context.window_manager.matseek
options.color = 0.5
seen["search is due"] = bpy.app.timers.is_registered(session.search_again)
session.search_again()
seen["asked again"] = json.loads((session.state.job.folder / "request.json").read_text())["arguments"]
settle()
seen["tint"] = list(options.tint)
for good in (True, False):
    session.state.found["good_match"] = good
    seen[f"warned if {good}"] = any("No good match" in (text or "") for _, text in drawn())

for name in ("unwrapped", "bare"):
    bpy.ops.mesh.primitive_plane_add(size=1, calc_uvs=name == "unwrapped")
    bpy.context.object.name, bpy.context.object.scale = name, (4, 4, 4)
bpy.ops.object.select_all(action="SELECT")
bpy.ops.ed.undo_push()
bpy.ops.matseek.use(name="Hills")
bpy.ops.object.select_all(action="DESELECT")
seen["use"] = settle()
seen["panel after use"] = drawn()
bpy.ops.ed.undo()
seen["undone"] = [describe("unwrapped"), describe("bare"), len(bpy.data.materials)]
bpy.ops.ed.redo()

bpy.ops.mesh.primitive_cube_add(location=(50, 0, 0))
bpy.context.scene.unit_settings.scale_length = 0.5
options.use_tint = True
bpy.ops.matseek.use(name=sys.argv[3])
settle()
options.use_tint = False
seen["cube"] = describe("Cube")
seen["tinted"] = list(bpy.data.objects["Cube"].active_material.node_tree.nodes.active.image.pixels[:3])
bpy.data.objects["Cube"].hide_render = True

bpy.ops.mesh.primitive_cube_add(size=1, rotation=(0, 0, 0.7))
sofa = bpy.context.object
sofa.scale = 4.8, 1.8, 1.6
bpy.ops.matseek.use(name="Hills")
settle()
uv = sofa.data.uv_layers[describe(sofa.name)["uv_map"]].uv
sides = [
    (face.loop_indices[start], face.loop_indices[start + 1])
    for face in sofa.data.polygons
    for start in (0, 1)
]
seen["sofa's sides"] = sorted((uv[one].vector - uv[other].vector).length for one, other in sides)
bpy.data.objects.remove(sofa)
bpy.data.objects["Cube"].select_set(True)

preferences.library = ""
for name, online in (("offline", False), ("online", True)):
    bpy.context.preferences.system.use_online_access = online
    bpy.ops.matseek.use(name="felt")
    seen[name] = settle() or describe("Cube")

bpy.ops.wm.save_as_mainfile(filepath=str(FOLDER / "saved.blend"))
bpy.ops.preferences.addon_disable(module=module)
bpy.ops.wm.open_mainfile(filepath=str(FOLDER / "saved.blend"))
seen["reopened"] = [describe("unwrapped"), describe("bare")]
seen["images"] = sorted(image.filepath for image in bpy.data.images)
for name, other in (("unwrapped", "bare"), ("bare", "unwrapped")):
    bpy.data.objects[name].hide_render, bpy.data.objects[other].hide_render = False, True
    photograph(name)
(FOLDER / "seen.json").write_text(json.dumps(seen))
