"""MaterialX 1.39 documents, for standard_surface and OpenPBR.

They are plain XML, so users need no MaterialX library. The tests validate and compile them with it.
"""

from collections.abc import Mapping
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from matseek.export.options import Size
from matseek.export.subject import RELIEF, Subject
from matseek.materials.material import DEFAULT_ROUGHNESS

# The shader's input for each role, and those that are not a role's.
_STANDARD_SURFACE = {
    "color": "base_color",
    "roughness": "specular_roughness",
    "metalness": "metalness",
    "normal": "normal",
    "opacity": "opacity",
    "emission": "emission_color",
}
_OPEN_PBR = _STANDARD_SURFACE | {
    "metalness": "base_metalness",
    "normal": "geometry_normal",
    "opacity": "geometry_opacity",
}
_TYPES = {"color": "color3", "emission": "color3", "normal": "vector3"}
_GLOW_NITS = 1000  # the top of the input's usual range


def materialx_files(subject: Subject, images: Mapping[str, str], surface: Size) -> dict[str, bytes]:
    return {
        f"{subject.stem}.mtlx": _document(subject, images, surface, open_pbr=False),
        f"{subject.stem}_OpenPBR.mtlx": _document(subject, images, surface, open_pbr=True),
    }


def _document(subject: Subject, images: Mapping[str, str], surface: Size, *, open_pbr: bool) -> bytes:
    root = Element("materialx", version="1.39", colorspace="lin_rec709", doc=subject.notice)
    # A document shares one scope with the standard library, so no name may be the user's alone.
    name = subject.identifier
    feeds = {
        role: _image(root, f"{name}_{role}", role, file, subject.size, surface)
        for role, file in images.items()
    }
    if "normal" in feeds:
        feeds["normal"] = _node(root, "normalmap", f"{name}_normalmap", "vector3", {"in": feeds["normal"]})
    if "opacity" in feeds and not open_pbr:
        feeds["opacity"] = _node(root, "convert", f"{name}_opacity_rgb", "color3", {"in": feeds["opacity"]})

    ports = _OPEN_PBR if open_pbr else _STANDARD_SURFACE
    inputs: dict[str, Element | float] = {"base_weight" if open_pbr else "base": 1}
    inputs["specular_roughness"] = DEFAULT_ROUGHNESS
    inputs |= {ports[role]: feed for role, feed in feeds.items() if role in ports}
    if "emission" in feeds:
        inputs |= {"emission_luminance": _GLOW_NITS} if open_pbr else {"emission": 1}
    kind = "open_pbr_surface" if open_pbr else "standard_surface"
    shaders = {"surfaceshader": _node(root, kind, f"{name}_shader", "surfaceshader", inputs)}
    if "height" in feeds:
        centred = _node(root, "subtract", f"{name}_centred", "float", {"in1": feeds["height"], "in2": 0.5})
        relief: dict[str, Element | float] = {"displacement": centred, "scale": RELIEF * subject.size[0]}
        shaders["displacementshader"] = _node(
            root, "displacement", f"{name}_relief", "displacementshader", relief
        )
    _node(root, "surfacematerial", f"{name}_material", "material", shaders)
    indent(root)
    return tostring(root, "utf-8", xml_declaration=True) + b"\n"


def _image(root: Element, name: str, role: str, file: str, tile: Size, surface: Size) -> Element:
    node = _node(root, "tiledimage", name, _TYPES.get(role, "float"), {})
    source = SubElement(node, "input", name="file", type="filename", value=file)
    if node.get("type") == "color3":
        source.set("colorspace", "srgb_texture")
    for port, (width, height) in (("realworldimagesize", tile), ("realworldtilesize", surface)):
        value = f"{width:g}, {height:g}"
        SubElement(node, "input", name=port, type="vector2", value=value, unittype="distance", unit="meter")
    return node


def _node(root: Element, kind: str, name: str, output: str, inputs: Mapping[str, Element | float]) -> Element:
    node = SubElement(root, kind, name=name, type=output)
    for port, source in inputs.items():
        if isinstance(source, Element):
            SubElement(node, "input", name=port, type=source.attrib["type"], nodename=source.attrib["name"])
        else:
            SubElement(node, "input", name=port, type="float", value=f"{source:g}")
    return node
