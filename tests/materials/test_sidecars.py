"""MaterialX documents and vendors' JSON."""

import json

import pytest
from materials.texture_files import touch

from matseek.materials.scanning import scan
from matseek.materials.texture_set import MapSource

GRAPH = """<materialx version="1.39" fileprefix="maps/">
  <nodegraph name="graph">
    <input name="first" type="filename" value="img1.exr" colorspace="srgb_texture"/>
    <tiledimage name="c" type="color3">
      <input name="file" type="filename" interfacename="first"/>
    </tiledimage>
    <tiledimage name="p" type="vector3">
      <input name="file" type="filename" value="IMG2.png"/>
      <input name="realworldimagesize" type="vector2" value="50, 200" unit="centimeter"/>
    </tiledimage>
    <extract name="g" type="float"><input name="in" nodename="p"/><input name="index" value="1"/></extract>
    <invert name="r" type="float"><input name="in" nodename="g"/></invert>
    <image name="n" type="vector3"><input name="file" type="filename" value="D:\\old\\img3.png"/></image>
    <normalmap name="nm" type="vector3"><input name="in" nodename="n"/></normalmap>
    <add name="loop" type="float"><input name="in1" nodename="loop"/><input name="in2" nodename="loop"/></add>
    <image name="o" type="float"><input name="file" type="filename" value="../../../outside.png"/></image>
    <output name="color" nodename="c"/><output name="rough" nodename="r"/>
    <output name="normal" nodename="nm"/>
    <output name="metal" nodename="loop"/><output name="opacity" nodename="o"/>
  </nodegraph>
  <open_pbr_surface name="shader" type="surfaceshader">
    <input name="base_color" nodegraph="graph" output="color"/>
    <input name="specular_roughness" nodegraph="graph" output="rough"/>
    <input name="geometry_normal" nodegraph="graph" output="normal"/>
    <input name="base_metalness" nodegraph="graph" output="metal"/>
    <input name="geometry_opacity" nodegraph="graph" output="opacity"/>
  </open_pbr_surface>
</materialx>"""

DIRECT = """<materialx version="1.38">
  <image name="c"><input name="file" type="filename" value="Oak_2K_Color.jpg"/></image>
  <image name="r"><input name="file" type="filename" value="Oak_2K_Gone.jpg"/></image>
  <image name="h"><input name="file" type="filename" value="relief.png"/></image>
  <displacement name="d" type="displacementshader"><input name="displacement" nodename="h"/></displacement>
  <standard_surface name="s" type="surfaceshader">
    <input name="base_color" nodename="c"/><input name="specular_roughness" nodename="r"/>
  </standard_surface>
  <surfacematerial name="m" type="material">
    <input name="surfaceshader" nodename="s"/><input name="displacementshader" nodename="d"/>
  </surfacematerial>
</materialx>"""


def test_materialx_gives_roles_to_files_whose_names_do_not(tmp_path):
    root = tmp_path / "root"
    touch(tmp_path, "outside.png", "root/s/maps/img1.exr", "root/s/maps/img2.png", "root/s/img3.png")
    (root / "s" / "Slate_2K.mtlx").write_text(GRAPH)
    (slate,) = scan(root).sets
    assert (slate.name, slate.physical_size) == ("Slate", (0.5, 2.0))
    assert slate.maps == {
        "color": MapSource("s/maps/img1.exr", color_space="srgb"),
        "roughness": MapSource("s/maps/img2.png", channel="G", inverted=True),
        "normal": MapSource("s/img3.png"),
    }


def test_materialx_completes_a_set_found_by_name(tmp_path):
    touch(tmp_path, "Oak_1K_Color.jpg", "Oak_2K_Color.jpg", "Oak_1K_Roughness.jpg", "relief.png")
    (tmp_path / "Oak_2K.mtlx").write_text(DIRECT)
    (oak,) = scan(tmp_path).sets
    assert {role: source.path for role, source in oak.maps.items()} == {
        "color": "Oak_1K_Color.jpg",
        "roughness": "Oak_1K_Roughness.jpg",
        "height": "relief.png",
    }


def test_megascans_json_describes_only_its_own_set(tmp_path):
    touch(tmp_path, "pjEqV_4K_Albedo.jpg", "scan7.jpg", "other_4K_Albedo.jpg")
    record = {
        "id": "pjEqV",
        "name": "Wet Mud",
        "tags": ["soil", "wet"],
        "meta": [{"key": "height", "value": "2cm"}, {"key": "scanArea", "value": "2x1.5 m"}],
        "maps": [{"type": "gloss", "uri": "scan7.jpg"}, {"type": "albedo", "uri": "pjEqV_8K_Albedo.exr"}],
    }
    (tmp_path / "pjEqV.json").write_text(json.dumps(record))
    other, mud = scan(tmp_path).sets
    assert (mud.tags, mud.physical_size) == (("Wet Mud", "soil", "wet"), (2.0, 1.5))
    assert mud.maps["roughness"] == MapSource("scan7.jpg", inverted=True)
    assert (other.tags, other.physical_size) == ((), None)


@pytest.mark.parametrize(
    ("record", "size"),
    [
        ({"dimensions": [2000, 500.0]}, (2.0, 0.5)),
        ({"dimensions": {"width": 200, "height": 50}}, (2.0, 0.5)),
        ({"dimensionX": 200, "dimensionY": 50}, (2.0, 0.5)),
        ({"dimensionX": 0, "dimensionY": 0}, None),
        ({"dimensions": [None, "NaN"], "meta": 3, "maps": ["color"], "name": {}}, None),
    ],
)
def test_json_above_the_textures_folder(tmp_path, record, size):
    touch(tmp_path, "oak/textures/oak_diff_1k.jpg")
    bare = scan(tmp_path).sets[0]
    (tmp_path / "oak" / "info.json").write_text(json.dumps(record | {"tags": ["wood"]}), "utf-8-sig")
    (oak,) = scan(tmp_path).sets
    assert (oak.tags, oak.physical_size) == (("wood",), size)
    assert oak.signature != bare.signature


@pytest.mark.parametrize(
    ("name", "text"),
    [("a.json", "{"), ("a.json", "[" * 100_000), ("a.json", " " * 5_000_000), ("a.mtlx", "<materialx")],
    ids=["cut", "nested", "huge", "xml"],
)
def test_a_bad_sidecar_is_reported_and_costs_no_set(tmp_path, name, text):
    touch(tmp_path, "a_color.jpg")
    (tmp_path / name).write_text(text)
    found = scan(tmp_path)
    assert ([each.name for each in found.sets], [item.path for item in found.skipped]) == (["a"], [name])
