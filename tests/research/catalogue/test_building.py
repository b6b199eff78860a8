import numpy as np
import pytest
from library.textures import write_set

from matseek import Library, MatseekError, srgb
from matseek.encoder import Encoder
from matseek.index.reader import Index
from matseek.materials.material import Material
from matseek.research.catalogue.building import build_catalogue
from matseek.research.catalogue.finish import guess_finish

STEEL, GOLD, RUST = (150, 152, 156), (245, 215, 140), (110, 55, 25)
BLUE_PAINT, CREAM_PAINT = (0, 130, 220), (250, 235, 220)


@pytest.fixture
def sources(tmp_path):
    rows = [
        ("Tiles001", "ambientcg", "red"),
        ("moss_01", "polyhaven", "green"),
        ("Other", "elsewhere", "blue"),
    ]
    for name, source, color in rows:
        write_set(tmp_path / source / name, color)
    lines = [f"{name},{source},Misc,{color};plain;{color}\n" for name, source, color in rows]
    (tmp_path / "manifest.csv").write_text("id,source,category,tags\n" + "".join(lines))
    (tmp_path / "classes.csv").write_text("id,class\nTiles001,ceramic\nmoss_01,plant\n")
    return tmp_path


def test_a_catalogue_lists_the_two_vendors_and_no_local_path(sources):
    out = sources / "out" / "catalogue.sqlite"
    assert build_catalogue(sources, sources / "classes.csv", out) == 2
    listed = Index(out).materials(Encoder().fingerprint)
    assert [(info.name, info.material_class, info.source, info.link, info.tags) for info in listed] == [
        ("moss_01", "plant", "Poly Haven", "https://polyhaven.com/a/moss_01", ("green", "plain")),
        ("Tiles001", "ceramic", "ambientCG", "https://ambientcg.com/a/Tiles001", ("red", "plain")),
    ]
    assert list(out.parent.iterdir()) == [out]
    assert sources.name.encode() not in out.read_bytes()


@pytest.mark.parametrize(
    ("file", "text", "message"),
    [
        ("polyhaven/moss_01/color.png", "not a picture", "color.png"),
        ("classes.csv", "id,class\nTiles001,ceramic\n", "no class for moss_01"),
        ("manifest.csv", "id,source\n", "columns id, source, category, tags"),
    ],
)
def test_a_failed_build_leaves_the_old_catalogue(sources, file, text, message):
    build_catalogue(sources, sources / "classes.csv", out := sources / "catalogue.sqlite")
    old = out.read_bytes()
    (sources / file).write_text(text)
    with pytest.raises(MatseekError, match=message):
        build_catalogue(sources, sources / "classes.csv", out)
    assert out.read_bytes() == old


def test_nothing_but_a_catalogue_is_replaced(sources):
    Library(sources / "library").add(sources / "polyhaven")
    for out in (sources / "library" / "index.sqlite", sources / "classes.csv"):
        before = out.read_bytes()
        with pytest.raises(MatseekError, match="not a"):
            build_catalogue(sources, sources / "classes.csv", out)
        assert out.read_bytes() == before


def texels(*colors, **maps):
    return Material(srgb.from_bytes(np.array([colors], np.uint8)), **maps)


@pytest.mark.parametrize(
    ("colors", "category", "metalness"),
    [
        ([STEEL, RUST], "Metal", [1, 0]),
        ([GOLD, GOLD], "Metal", [1, 1]),
        ([STEEL, BLUE_PAINT, CREAM_PAINT, GOLD], "DiamondPlate", [1, 0, 0, 0]),
    ],
)
def test_bare_metal_is_told_from_rust_and_paint(colors, category, metalness):
    guessed = guess_finish(texels(*colors), "metal", category, ())
    assert guessed.metalness.tolist() == [metalness]
    assert (guessed.roughness < 0.45).tolist() == [metalness]


def test_coated_metals_other_classes_and_real_maps_are_left_alone():
    assert guess_finish(texels(STEEL), "metal", "metal", ["painted"]).metalness is None
    assert guess_finish(texels(STEEL), "stone", "Concrete", []).metalness is None
    measured = np.full((1, 1), 0.7, np.float32)
    assert guess_finish(texels(STEEL, metalness=measured), "metal", "Metal", []).metalness is measured
    assert guess_finish(texels(STEEL, roughness=measured), "metal", "Metal", []).roughness is measured
