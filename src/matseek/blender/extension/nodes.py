"""A Principled node tree from matseek's plain maps."""

import hashlib
from pathlib import Path
from typing import Any

import bpy

# Cycles and EEVEE work out occlusion themselves, so that map has no place.
_INPUTS = {
    "color": "Base Color",
    "metalness": "Metallic",
    "roughness": "Roughness",
    "opacity": "Alpha",
    "normal": "Normal",
    "emission": "Emission Color",
    "height": None,
}
_COLORS = ("color", "emission")
_DEFAULT_ROUGHNESS = 0.6  # matseek's, for a material without that map
_ROW = 290


def material_for(export: dict[str, Any], uv_map: str, covered: tuple[float, float], unit: float) -> Any:
    """A new material: an earlier one may have been edited. `covered` is the metres from UV 0 to 1."""
    material = bpy.data.materials.new(export["name"])
    material.use_nodes = True
    material.diffuse_color = *export["viewport_color"], 1  # all that solid shading shows, as it comes
    material["matseek"] = {"name": export["name"], **export["credit"]}
    tree = material.node_tree
    tree.nodes.clear()  # the default ones are named in the user's language

    def add(kind: str, x: int, y: int, **settings: Any) -> Any:
        node = tree.nodes.new(f"ShaderNode{kind}")
        for name, value in {"location": (x, y), **settings}.items():
            setattr(node, name, value)
        return node

    shader, output = add("BsdfPrincipled", 0, 0), add("OutputMaterial", 320, 0)
    shader.inputs["Roughness"].default_value = _DEFAULT_ROUGHNESS
    shader.inputs["Emission Strength"].default_value = float("emission" in export["maps"])
    tree.links.new(shader.outputs[0], output.inputs["Surface"])
    width, height = export["size"]
    tiling = add("Mapping", -800, 0, vector_type="POINT", label=f"A tile is {width:g} x {height:g} m")
    tiling.inputs["Scale"].default_value = covered[0] / width, covered[1] / height, 1
    tree.links.new(add("UVMap", -1000, 0, uv_map=uv_map).outputs[0], tiling.inputs["Vector"])

    for row, role in enumerate(role for role in _INPUTS if role in export["maps"]):
        y, image = _ROW * (1 - row), _packed_image(Path(export["maps"][role]), role in _COLORS)
        texture = add("TexImage", -560, y, image=image, label=role.capitalize())
        tree.links.new(tiling.outputs[0], texture.inputs["Vector"])
        source = texture.outputs["Color"]
        if role == "color":
            tree.nodes.active = texture  # what solid shading shows, if set to textures
        if role == "normal":
            bend = add("NormalMap", -240, y, uv_map=uv_map)
            tree.links.new(source, bend.inputs["Color"])
            source = bend.outputs[0]
        if role == "height":
            lift = add("Displacement", -240, y, space="WORLD")
            lift.inputs["Scale"].default_value = export["relief"] / unit
            tree.links.new(source, lift.inputs["Height"])
            # Beside a normal map, Blender's default of drawing it as bump would show the relief twice.
            tree.links.new(lift.outputs[0], output.inputs["Displacement"]).is_muted = (
                "normal" in export["maps"]
            )
        else:
            tree.links.new(source, shader.inputs[_INPUTS[role]])
    return material


def _packed_image(path: Path, is_color: bool) -> Any:
    """Packed, so that the .blend file needs nothing beside it; and once, however many materials use it."""
    key = f"{hashlib.sha256(path.read_bytes()).hexdigest()} {is_color}"
    for image in bpy.data.images:
        if image.get("matseek") == key and image.packed_file:
            return image
    image = bpy.data.images.load(str(path))
    image.colorspace_settings.is_data = not is_color
    image.pack()
    image.filepath_raw = image.packed_files[0].filepath = f"//textures/{path.name}"
    image["matseek"] = key
    return image
