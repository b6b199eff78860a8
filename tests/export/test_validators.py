"""Every material, by each format's own checker, after its folder has been moved."""

import json

import MaterialX
import pytest
from export.studio import ODD_NAME, gltf_complaints, load, needs_validator
from MaterialX import PyMaterialXGenGlsl, PyMaterialXGenShader
from pxr import Usd, UsdShade, UsdValidation

NAMES = ["Hills", ODD_NAME, "Floats", "Bare"]


def moved_export(studio, folder, name, format):
    written = studio.export(name, format=format, out=folder / "first", surface=4)
    return (folder / "first").rename(folder / f"{name} {format}") / written.path.name


@pytest.fixture(scope="module")
def standard_library():
    library = MaterialX.createDocument()
    MaterialX.loadLibraries(
        MaterialX.getDefaultDataLibraryFolders(), MaterialX.getDefaultDataSearchPath(), library
    )
    return library


@pytest.mark.parametrize("name", NAMES)
def test_materialx_validates_and_compiles(studio, tmp_path, standard_library, name):
    folder, shaders = moved_export(studio, tmp_path, name, "mtlx").parent, set()
    for path in folder.glob("*.mtlx"):
        document = MaterialX.createDocument()
        MaterialX.readFromXmlString(document, path.read_text(encoding="utf-8"))
        document.setDataLibrary(standard_library)
        assert document.validate() == (True, "")
        assert all(node.getNodeDef() for node in document.getNodes())
        for image in document.getNodes("tiledimage"):
            file = image.getInput("file")
            assert (folder / file.getValueString()).is_file()
            assert (file.getActiveColorSpace() == "srgb_texture") == (image.getType() == "color3")
            if name == "Hills":
                assert list(
                    image.getInputValue("realworldtilesize") / image.getInputValue("realworldimagesize")
                ) == [2, 2]
                assert "CC-BY-4.0" in document.getDocString()
        (shader,) = (node for node in document.getNodes() if node.getType() == "surfaceshader")
        context = PyMaterialXGenShader.GenContext(
            generator := PyMaterialXGenGlsl.GlslShaderGenerator.create()
        )
        context.registerSourceCodeSearchPath(MaterialX.getDefaultDataSearchPath())
        assert "texture(" in generator.generate("shader", shader, context).getSourceCode("pixel")
        shaders.add(shader.getCategory())
    assert shaders == {"standard_surface", "open_pbr_surface"}


@pytest.mark.parametrize("name", NAMES)
def test_usd_passes_its_validators(studio, tmp_path, name):
    path = moved_export(studio, tmp_path, name, "usd")
    stage = Usd.Stage.Open(str(path))
    context = UsdValidation.ValidationContext(UsdValidation.ValidationRegistry().GetOrLoadAllValidators())
    assert [error.GetMessage() for error in context.Validate(stage)] == []
    plane = UsdShade.MaterialBindingAPI(stage.GetDefaultPrim().GetChild("Plane"))
    shader = plane.ComputeBoundMaterial()[0].ComputeSurfaceSource()[0]
    assert bool(shader.GetInput("opacityThreshold")) == (name == ODD_NAME)
    if name == "Hills":
        assert 'A "quoted" <shop> \\ & co' in stage.GetRootLayer().documentation


@needs_validator
def test_gltf_passes_khronos_validator(studio, tmp_path):
    files = [moved_export(studio, tmp_path, name, format) for name in NAMES for format in ("gltf", "glb")]
    assert gltf_complaints(*files) == [[]] * len(files)
    next(files[0].parent.glob("*.png")).unlink()
    assert gltf_complaints(files[0]) != [[]]


def test_gltf_says_what_its_defaults_would_get_wrong(studio, tmp_path):
    def material(name):
        return json.loads(studio.export(name, format="gltf", out=tmp_path).path.read_bytes())["materials"][0]

    assert material("Bare")["pbrMetallicRoughness"]["metallicFactor"] == 0
    assert (material(ODD_NAME)["alphaMode"], material(ODD_NAME)["emissiveFactor"]) == ("MASK", [1, 1, 1])
    assert material("Hills")["extras"]["matseek"]["license"] == "CC-BY-4.0"
    assert [load(tmp_path / f"Hills_{word}.png")[1] for word in ("BaseColor_8bit", "NormalGL")] == [8, 16]
    assert len(studio.export("Hills", format="glb", out=tmp_path).files) == 1


@pytest.mark.parametrize("name", ["Hills", ODD_NAME])
def test_the_document_formats_can_share_a_folder(studio, tmp_path, name):
    written = [studio.export(name, format=kind, out=tmp_path) for kind in ("mtlx", "gltf", "usd", "glb")]
    assert {file for export in written for file in export.files} == set(tmp_path.iterdir())
