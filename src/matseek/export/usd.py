"""A USD layer with a UsdPreviewSurface material, bound to a plane.

It is written as text, which spares users OpenUSD's 150 MB. The tests read it back with OpenUSD.
"""

import json
from collections.abc import Mapping

from matseek.export.options import Size
from matseek.export.subject import RELIEF, Subject
from matseek.materials.material import DEFAULT_ROUGHNESS

_INPUTS = {
    "color": "color3f inputs:diffuseColor",
    "normal": "normal3f inputs:normal",
    "roughness": "float inputs:roughness",
    "metalness": "float inputs:metallic",
    "height": "float inputs:displacement",
    "occlusion": "float inputs:occlusion",
    "opacity": "float inputs:opacity",
    "emission": "color3f inputs:emissiveColor",
}


def usd_files(subject: Subject, images: Mapping[str, str], surface: Size) -> dict[str, bytes]:
    name = subject.identifier
    material = f"/{name}/Materials/{name}"
    nodes = _material(subject, images, surface, material)
    scope = _prim('Scope "Materials"', _prim(f'Material "{name}"', nodes))
    layer = [
        "#usda 1.0",
        "(",
        f'    defaultPrim = "{name}"',
        # The notice has no control characters, so JSON's quoting is also USD's.
        f"    doc = {json.dumps(subject.notice, ensure_ascii=False)}",
        "    metersPerUnit = 1",
        '    upAxis = "Y"',
        ")",
        "",
        *_prim(f'Xform "{name}" (kind = "component")', scope + _plane(surface, material)),
    ]
    return {f"{subject.stem}.usda": "\n".join([*layer, ""]).encode()}


def _material(subject: Subject, images: Mapping[str, str], surface: Size, path: str) -> list[str]:
    shader = [] if "roughness" in images else [f"float inputs:roughness = {DEFAULT_ROUGHNESS}"]
    textures = []
    for role, file in images.items():
        is_grey = _INPUTS[role].startswith("float")
        shader.append(f"{_INPUTS[role]}.connect = <{path}/{role}.outputs:{'r' if is_grey else 'rgb'}>")
        textures += _shader(role, "UsdUVTexture", _texture(subject, role, file, path, is_grey))
    if "opacity" in images and subject.maps.is_cutout():
        shader.append("float inputs:opacityThreshold = 0.5")
    outputs = ["surface", "displacement"] if "height" in images else ["surface"]
    tiling = [
        f"float2 inputs:in.connect = <{path}/uv.outputs:result>",
        f"float2 inputs:scale = ({surface[0] / subject.size[0]:g}, {surface[1] / subject.size[1]:g})",
        "float2 outputs:result",
    ]
    return [
        *(f"token outputs:{output}.connect = <{path}/shader.outputs:{output}>" for output in outputs),
        *_shader("shader", "UsdPreviewSurface", shader + [f"token outputs:{output}" for output in outputs]),
        *_shader("uv", "UsdPrimvarReader_float2", ['string inputs:varname = "st"', "float2 outputs:result"]),
        *_shader("tiling", "UsdTransform2d", tiling),
        *textures,
    ]


def _texture(subject: Subject, role: str, file: str, material: str, is_grey: bool) -> list[str]:
    lines = [
        f"asset inputs:file = @./{file}@",
        f'token inputs:sourceColorSpace = "{"sRGB" if _INPUTS[role].startswith("color") else "raw"}"',
        f"float2 inputs:st.connect = <{material}/tiling.outputs:result>",
        'token inputs:wrapS = "repeat"',
        'token inputs:wrapT = "repeat"',
        "float outputs:r" if is_grey else "float3 outputs:rgb",
    ]
    if reach := {"normal": 1, "height": RELIEF * subject.size[0] / 2}.get(role):
        lines.append(f"float4 inputs:scale = ({f'{2 * reach:g}, ' * 3}1)")
        lines.append(f"float4 inputs:bias = ({f'{-reach:g}, ' * 3}0)")
    return lines


def _plane(surface: Size, material: str) -> list[str]:
    x, z = surface[0] / 2, surface[1] / 2
    return _prim(
        'Mesh "Plane" (prepend apiSchemas = ["MaterialBindingAPI"])',
        [
            f"float3[] extent = {[(-x, 0, -z), (x, 0, z)]}",
            "int[] faceVertexCounts = [4]",
            "int[] faceVertexIndices = [0, 1, 2, 3]",
            f"point3f[] points = {[(-x, 0, z), (x, 0, z), (x, 0, -z), (-x, 0, -z)]}",
            f'normal3f[] normals = {[(0, 1, 0)] * 4} (interpolation = "vertex")',
            'texCoord2f[] primvars:st = [(0, 0), (1, 0), (1, 1), (0, 1)] (interpolation = "vertex")',
            'uniform token subdivisionScheme = "none"',
            f"rel material:binding = <{material}>",
        ],
    )


def _shader(name: str, kind: str, lines: list[str]) -> list[str]:
    return _prim(f'Shader "{name}"', [f'uniform token info:id = "{kind}"', *lines])


def _prim(heading: str, lines: list[str]) -> list[str]:
    return [f"def {heading}", "{", *(f"    {line}" for line in lines), "}"]
