"""The table of naming rules. A new vendor or tool needs entries here, and nothing else.

Words are written in lower case without separators: "basecolor" also stands for `Base_Color`, `baseColor`,
`Base Color` and `BaseColorMap`.
"""

import re
from dataclasses import dataclass, field
from itertools import permutations, product

from matseek.materials.texture_set import ColorSpace, NormalConvention


@dataclass(frozen=True, eq=False)
class Kind:
    """What a file holds."""

    roles: dict[str, str | None]  # role -> its channel, or None for the whole image
    rank: int = 0  # where several files offer a role, the lowest serves it
    gloss: bool = False  # its roughness is upside down
    convention: NormalConvention | None = None


PACKED_RANK = 5
BASE_COLOR = Kind({"color": None})
DIFFUSE = Kind({"color": None}, rank=1)
NORMAL = Kind({"normal": None}, rank=1)
NORMAL_OPENGL = Kind({"normal": None}, convention="opengl")
NORMAL_DIRECTX = Kind({"normal": None}, rank=2, convention="directx")
ROUGHNESS = Kind({"roughness": None})
GLOSS = Kind({"roughness": None}, rank=PACKED_RANK - 1, gloss=True)
METALNESS = Kind({"metalness": None})
HEIGHT = Kind({"height": None})
BUMP = Kind({"height": None}, rank=PACKED_RANK + 1)
OCCLUSION = Kind({"occlusion": None})
OPACITY = Kind({"opacity": None})
EMISSION = Kind({"emission": None})
SPECULAR = Kind({"specular": None})
UNUSED = Kind({})  # a map, but none that a Material has
PREVIEW = Kind({})


def _packed(*roles: str | None, gloss: bool = False) -> Kind:
    """A file with a role in each of R, G, B and A."""
    channels: dict[str, str | None] = {role: c for role, c in zip(roles, "RGBA", strict=False) if role}
    return Kind(channels, PACKED_RANK, gloss)


def _joined(*word_lists: str) -> str:
    """Every way to take one word of each list, in order."""
    return " ".join("".join(words) for words in product(*(words.split() for words in word_lists)))


_NORMAL = "normal normals nor nrm nrml norm nmap nrm16"
_OPENGL = "gl ogl opengl"
_DIRECTX = "dx directx"
_ROUGHNESS = "roughness rough rgh rougness"
_GLOSS = "gloss glossy glossiness smoothness gls"
_METALNESS = "metallic metalness metal mtl met metalic"
_OCCLUSION = "ao occlusion ambientocclusion occ"
_SPECULAR = "specular specularity spec spc refl reflection reflectivity"
_COLOR = "color colour"

_KINDS: list[tuple[Kind, str]] = [
    (BASE_COLOR, "basecolor basecolour basecol albedo alb base bc"),
    (DIFFUSE, f"{_COLOR} col coll clr diffuse diff dif {_joined('diffuse', _COLOR)}"),
    (
        Kind({"color": None, "opacity": "A"}, rank=2),
        _joined("albedo basecolor", "transparency opacity alpha"),
    ),
    (Kind({"opacity": "A"}, rank=2), "alphamasked"),
    (Kind({"color": None, "roughness": "A"}, rank=PACKED_RANK, gloss=True), "albedosmoothness"),
    (NORMAL, _NORMAL),
    (NORMAL_OPENGL, f"{_joined(_NORMAL, _OPENGL)} {_joined(_OPENGL, _NORMAL)}"),
    (NORMAL_DIRECTX, f"{_joined(_NORMAL, _DIRECTX)} {_joined(_DIRECTX, _NORMAL)}"),
    (ROUGHNESS, f"{_ROUGHNESS} specularroughness"),
    (GLOSS, _GLOSS),
    (METALNESS, f"{_METALNESS} basemetalness"),
    (HEIGHT, "height hgt displacement displace disp dsp disp16 depth"),
    (BUMP, "bump bmp bump16"),
    (OCCLUSION, f"{_OCCLUSION} ambient mixedao"),
    (OPACITY, "opacity alpha opacitymask alphamask cutout"),
    (EMISSION, f"emission emissive emit {_joined('emission emissive', _COLOR)}"),
    (SPECULAR, f"{_SPECULAR} {_joined('specular', _COLOR)}"),
    # Packed files. glTF keeps roughness in G and metalness in B, whichever the name puts first.
    (_packed(None, "roughness", "metalness"), _joined(_METALNESS, _ROUGHNESS)),
    (_packed(None, "roughness", "metalness"), _joined(_ROUGHNESS, _METALNESS)),
    (_packed("occlusion", "roughness", "height"), "ord ordp orh ard"),
    (_packed("emission", "roughness", "occlusion"), "ero"),
    (_packed("metalness", "occlusion", None, "roughness", gloss=True), "maskmap"),
    (_packed("metalness", None, None, "roughness", gloss=True), _joined(_METALNESS, _GLOSS)),
    (Kind({"specular": None, "roughness": "A"}, PACKED_RANK, gloss=True), _joined("specular spec", _GLOSS)),
    (UNUSED, "mask cavity curvature thickness fuzz translucency translucent transmission transparency sss"),
    (UNUSED, "subsurface scattering sheen clearcoat iridescence ior specior specularlevel idmap matid"),
    (UNUSED, "anisotropy anisotropyrotation anisotropystrength anisotropyangle anisotropylevel"),
    (UNUSED, "roughao roughdiff mearm bentnormal worldnormal worldspacenormal normalbump detailmask"),
    (UNUSED, _joined("coat clearcoat sheen subsurface scattering transmission detail", f"{_COLOR} albedo")),
    (UNUSED, _joined("coat clearcoat sheen detail", "normal roughness opacity")),
    (PREVIEW, "preview previews thumb thumbnail screenshot sphere cube flat plane cylinder ball render"),
    (PREVIEW, "sample icon"),
]

# Occlusion, roughness and metalness in any order, as letters (ORM, MRAO) or words, fill R, G and B.
_SPELLINGS = {
    "occlusion": ("o a ao", _OCCLUSION),
    "roughness": ("r", _ROUGHNESS),
    "metalness": ("m", _METALNESS),
}
_KINDS += [
    (_packed(*order), _joined(*spellings))
    for order in permutations(_SPELLINGS)
    for spellings in zip(*(_SPELLINGS[role] for role in order), strict=True)
]

WORDS: dict[str, Kind] = {f"{word}map": kind for kind, words in _KINDS for word in words.split()}
WORDS |= {word: kind for kind, words in _KINDS for word in words.split()}

# Also ordinary words (`rusty_metal.jpg`), so they name a map only beside other maps of the same stem.
_EVERYDAY = (
    "metal metallic met base glossy ambient alpha bump depth mask cavity fuzz sheen translucent reflection "
    "cutout arm ram mar amor ero ard alb sphere cube flat plane cylinder ball render sample icon"
)
EVERYDAY_WORDS = frozenset(_EVERYDAY.split())
# Ordinary at the very end of a name (`concrete_rough.jpg`) or inside it, but not before a resolution.
EVERYDAY_WITHOUT_RESOLUTION = frozenset({"rough", "gloss"})

# Unreal's suffixes. Of C, D, B and A the first that a set has is its colour, unless a word names one.
LETTERS = {
    "c": DIFFUSE,
    "d": HEIGHT,
    "b": BUMP,
    "a": OPACITY,
    "n": NORMAL,
    "r": ROUGHNESS,
    "g": GLOSS,
    "m": METALNESS,
    "h": HEIGHT,
    "o": OCCLUSION,
    "e": EMISSION,
    "s": SPECULAR,
}
COLOR_LETTERS = "cdba"
TELLING_LETTERS = "nr"  # too far down the alphabet to be the a, b, c of a series
ENGINE_PREFIX = re.compile(r"TX?_(?=.)")
NUMBERED = re.compile(r"(?:var|v)?\d+")  # a variant or version, after the map word

# What may follow the map word without naming a variant.
CONVENTION_WORDS: dict[str, NormalConvention] = dict.fromkeys(_OPENGL.split(), "opengl")
CONVENTION_WORDS |= dict.fromkeys(_DIRECTX.split(), "directx")
COLOR_SPACE_WORDS: dict[str, ColorSpace] = {
    "srgb": "srgb",
    "lin": "linear",
    "linear": "linear",
    "acescg": "acescg",
}
FORMATS = "jpe?g|png|tiff?|tga|exr|webp"
FILLER = re.compile(
    rf"{FORMATS}|map|tex|texture|tx|seamless|raw|utility|aces|rec709|noncolor|lod\d+|\d+bits?|unity|unreal|ue\d"
)
RESOLUTION = (
    r"[1-9]\d?k|hires|\d{3,5}px|(?:256|512|1024|2048|4096|8192|16384)x(?:256|512|1024|2048|4096|8192|16384)"
)
PIXEL_COUNTS = frozenset(str(2**power) for power in range(8, 15))  # or serial numbers: neighbours tell
CAMERA_PREFIXES = frozenset({"IMG_", "DSC_"})  # what follows is always a serial number
ENGINES = r"unity|unreal|ue\d?|blender|godot"


@dataclass(frozen=True)
class Scheme:
    """A vendor's habits, known by the name of any file in a set. The first scheme that fits applies."""

    file_name: re.Pattern[str]
    usual_convention: NormalConvention = "opengl"
    color_space: ColorSpace | None = None
    words: dict[str, Kind] = field(default_factory=dict)  # those that mean something else to this vendor


_AMBIENTCG_ID = r"[A-Z][A-Za-z]+\d{2,3}[A-Z]?"
SCHEMES = (
    Scheme(re.compile(rf"{_AMBIENTCG_ID}_col\."), "directx", words={"mask": OPACITY}),
    Scheme(re.compile(rf"{_AMBIENTCG_ID}_\d+K(-\w+)?_Color\."), "directx"),
    Scheme(re.compile(r"Poliigon_.*_BaseColor"), color_space="srgb"),  # even in EXR
    Scheme(re.compile(r"TX?_"), "directx"),  # Unreal
    Scheme(re.compile(r".*_(Base_Color|Mixed_AO|OcclusionRoughnessMetallic)[._]"), "directx"),  # Substance
    Scheme(re.compile("")),
)

IMAGE_SUFFIXES = ("jpg", "jpeg", "png", "webp", "tga", "bmp", "tif", "tiff", "exr")  # quickest to read first
COMPRESSED_SUFFIXES = ("jpg", "jpeg", "png", "webp")
SIDECAR_SUFFIXES = ("mtlx", "json")
UNREAD_SUFFIXES = ("psd", "dds", "ktx", "ktx2", "avif", "heic", "sbsar", "rar", "7z", "unitypackage")

# What file managers and browsers add to the name of a copy, or of a second download.
COPY_MARK = re.compile(
    r"^(?:copy (?:\(\d+\) )?of |kopie von )"
    r"|(?: ?\(\d\d?\)| (?:- )?(?:copy|kopie|copie|copia|копия|副本|コピー)(?: \d\d?)?)+$",
    re.I,
)
MESH_FILE = re.compile(r"Aset_")  # Megascans
UNRELATED_PREVIEW = re.compile(r"Material_\d+")  # 3dtextures.me
SIZE_LETTER = re.compile(r"(TexturesCom_.*)_(?:S|M|L|X+L)")
SIZE_IN_NAME = re.compile(r"(?<![\d.])(\d+(?:\.\d+)?)x(\d+(?:\.\d+)?) ?(mm|cm|m)?(?![^\W_])")
SIZE_WITHOUT_UNIT = re.compile(r"TexturesCom_")  # metres

# Folder names, in lower case. Names that start with a dot are passed over as well.
SYSTEM_FOLDERS = frozenset(
    {"__macosx", "$recycle.bin", "system volume information", "@eadir", "#recycle", "#snapshot", "lost+found"}
)
PREVIEW_FOLDERS = frozenset({"preview", "previews", "thumbs", "thumbnail", "thumbnails"})
# A lone picture in one of these is no texture.
PICTURE_FOLDER = re.compile(
    r"(?:my )?(?:hdris?|refs?|references?(?:[ _-](?:photos|images|pictures))?|mood ?boards?|screenshots)"
)
GENERIC_FOLDERS = frozenset({"textures", "texture", "tex", "maps", "images", "gltf", "source", "export"})
WORKFLOW_FOLDERS = frozenset({"REGULAR", "METALNESS", "SPECULAR"})  # Poliigon's, always in capitals
