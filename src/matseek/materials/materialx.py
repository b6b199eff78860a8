"""The maps that a MaterialX document connects to its surface shaders."""

from collections import deque
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from matseek.materials.description import Description, Reference, size_in_metres
from matseek.materials.texture_set import ColorSpace

# The inputs of standard_surface, open_pbr_surface, gltf_pbr and UsdPreviewSurface.
_INPUTS = {
    "color": ("base_color", "diffuseColor"),
    "roughness": ("specular_roughness", "roughness"),
    "metalness": ("metalness", "base_metalness", "metallic"),
    "normal": ("normal", "geometry_normal"),
    "opacity": ("opacity", "geometry_opacity", "alpha"),
    "emission": ("emission_color", "emissive", "emissiveColor"),
    "occlusion": ("occlusion",),
    "height": ("displacement", "displacementshader"),
}
_ROLE_OF_INPUT = {name: role for role, names in _INPUTS.items() for name in names}
_COLOR_SPACES: dict[str | None, ColorSpace] = {
    "srgb_texture": "srgb",
    "lin_rec709": "linear",
    "acescg": "acescg",
    "lin_ap1": "acescg",
}
_CHANNELS = {
    spelling: channel
    for channel, spellings in {"R": "0rx", "G": "1gy", "B": "2bz", "A": "3aw"}.items()
    for letter in spellings
    for spelling in (letter, f"out{letter}")
}
_UNITS = {"meter": "m", "centimeter": "cm", "millimeter": "mm"}
_MOST_STEPS = 200  # from one shader input; real graphs take a handful, and a broken one may loop


def read_materialx(data: bytes) -> list[Description]:
    """One description for each surface shader."""
    document = _Document(ElementTree.fromstring(data))
    materials = {
        document.source(port): material
        for material in document.root.iter("surfacematerial")
        for port in material
        if port.get("name") == "surfaceshader"
    }
    shaders = [node for node in document.root if node.get("type") == "surfaceshader"]
    descriptions = []
    for shader in shaders:
        material = materials.get(shader, shader)
        description = Description(material.get("name", "") if len(shaders) > 1 else "")
        for port in (*shader, *material) if material is not shader else shader:
            if role := _ROLE_OF_INPUT.get(port.get("name", "")):
                document.trace(port, role, description)
        descriptions.append(description)
    return descriptions


class _Document:
    def __init__(self, root: Element) -> None:
        self.root = root
        self.parents = {child: parent for parent in root.iter() for child in parent}
        self.named = {(parent, child.get("name")): child for child, parent in self.parents.items()}

    def source(self, port: Element) -> Element | None:
        """The node, graph output or graph input that feeds an input or output."""
        owner = self.parents[port]
        scope = owner if owner.tag in ("nodegraph", "materialx") else self.parents.get(owner, self.root)
        if (graph := self.named.get((self.root, port.get("nodegraph", "")))) is not None:
            output = port.get("output")
            return self.named.get((graph, output)) if output else graph.find("output")
        name = port.get("nodename") or port.get("interfacename") or port.get("output")
        return self.named.get((scope, name)) if name else None

    def trace(self, start: Element, role: str, description: Description) -> None:
        """Add the image nearest upstream of a shader's input."""
        queue: deque[tuple[Element, str | None, bool]] = deque([(start, None, False)])
        for _ in range(_MOST_STEPS):
            if not queue:
                return
            port, channel, inverted = queue.popleft()
            channel = channel or _CHANNELS.get(port.get("channels") or port.get("output") or "")
            if port.get("type") == "filename" and port.get("value"):
                description.references.append(self._reference(port, role, channel, inverted))
                description.physical_size = description.physical_size or self._size(self.parents[port])
                return
            node = self.source(port)
            if node is None or node.tag == "heighttonormal":  # its image is no normal map
                continue
            if node.tag == "extract":
                index = self.named.get((node, "index"))
                channel = "R" if index is None else _CHANNELS.get(index.get("value", ""))
            ports = [node] if node.tag in ("input", "output") else list(node)
            queue += [(upstream, channel, inverted != (node.tag == "invert")) for upstream in ports]

    def _reference(self, port: Element, role: str, channel: str | None, inverted: bool) -> Reference:
        scope: Element | None = port
        while scope is not None and "fileprefix" not in scope.attrib:
            scope = self.parents.get(scope)
        path = ("" if scope is None else scope.attrib["fileprefix"]) + port.attrib["value"]
        # Only a colour space on the image counts: nearly every document says lin_rec709 at its top.
        stated = port.get("colorspace") or self.parents[port].get("colorspace")
        if role in ("color", "emission", "normal"):
            return Reference(role, path, color_space=_COLOR_SPACES.get(stated) if role != "normal" else None)
        return Reference(role, path, channel, inverted)

    def _size(self, image: Element) -> tuple[float, float] | None:
        size = self.named.get((image, "realworldimagesize"))
        if size is None:
            return None
        width, _, height = size.get("value", "").partition(",")
        return size_in_metres(width, height, _UNITS.get(size.get("unit", ""), ""))
