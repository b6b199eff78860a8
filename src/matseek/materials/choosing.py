"""Pick the one file that serves each role of a look."""

from dataclasses import dataclass, field

from matseek.materials import rules
from matseek.materials.file_names import as_text
from matseek.materials.files import File
from matseek.materials.folder_names import resolution_of
from matseek.materials.grouping import Look
from matseek.materials.interpreting import Image
from matseek.materials.texture_set import MapSource, NormalConvention

_ENOUGH_PIXELS = 1024
_MOST_FILES_IN_A_NOTE = 8
_BEST_FORMAT_FIRST = ("png", "tif", "tiff", "exr", "tga", "bmp", "jpg", "jpeg", "webp")


@dataclass
class Draft:
    """A texture set in the making: side-cars may still add to it."""

    name: str
    stem: str  # the name less any variant
    key: str
    home: tuple[str, ...]
    maps: dict[str, MapSource] = field(default_factory=dict)
    finer: dict[str, MapSource] = field(default_factory=dict)
    finer_side: int = 0
    files: dict[str, File] = field(default_factory=dict)  # by role
    colors: list[File] = field(default_factory=list)  # its colour map in every resolution and format
    named_by_word: bool = True  # False when only the lack of a map word made an image its colour map
    specular_workflow: bool = False
    usual_convention: NormalConvention = "opengl"
    tags: tuple[str, ...] = ()
    physical_size: tuple[float, float] | None = None
    notes: list[str] = field(default_factory=list)


def choose_maps(look: Look, draft: Draft) -> None:
    colors = [image for image in look.images if image.is_color]
    color = min(colors, key=lambda image: _preference(image, "color", image))
    scheme = next(s for s in rules.SCHEMES for image in look.images if s.file_name.match(image.file.name))
    offers: dict[str, list[Image]] = {"color": [color]}
    for image in look.images:
        image.kind = scheme.words.get(image.word, image.kind)
        # A colour map means something else in the other workflow.
        if image.kind and (image.workflow == color.workflow or not image.workflow or not color.workflow):
            for role in image.kind.roles.keys() - {"color"}:
                offers.setdefault(role, []).append(image)
    for role in sorted(offers, key=lambda role: (role != "color", role)):
        images = offers[role]
        best = min(images, key=lambda image: _preference(image, role, color)) if images[1:] else images[0]
        draft.maps[role] = _source(best, role, scheme)
        draft.files[role] = best.file
        if images[1:] and (finest := _finest(images, best)) is not best:
            draft.finer[role] = _source(finest, role, scheme)
    if colors[1:] and (finest := _finest(colors, color)) is not color:
        draft.finer["color"] = _source(finest, "color", scheme)
        draft.finer_side = _pixels(finest) if _pixels(finest) > _pixels(color) else 0
    gloss_only = "roughness" not in draft.maps or draft.maps["roughness"].inverted
    # Beside a roughness map, a specular map is the level of a non-metal's highlight, and shows no metal.
    draft.specular_workflow = color.workflow == "specular" or (
        gloss_only and not any(image.kind is rules.ROUGHNESS for image in look.images)
    )
    draft.colors = [image.file for image in colors]
    draft.named_by_word = bool(color.word)
    draft.usual_convention = scheme.usual_convention
    draft.notes = _notes(look, color, draft)


def _preference(image: Image, role: str, color: Image) -> tuple[object, ...]:
    """Lower is better. Of several resolutions the smallest from 1K up is best: matching needs no more."""
    assert image.kind
    pixels = _pixels(image)
    format_rank = rules.IMAGE_SUFFIXES.index(image.file.suffix)
    return (
        not image.file.size,
        image.workflow == "specular",
        image.name.tile != color.name.tile,
        image.name.tile or 0,
        image is not color and image.tail != color.tail and bool(image.tail),
        image.kind.rank,
        (image.name.copy != color.name.copy, image.name.copy),
        image.name.convention == "directx",
        "lod" in image.file.name[len(image.stem) :].lower(),
        image.file.member is not None,
        image.file.folder != color.file.folder,
        (pixels < _ENOUGH_PIXELS, abs(pixels - _ENOUGH_PIXELS)),
        -format_rank if role == "height" else format_rank,  # eight bits make terraces of a height map
        image.file.shown,
    )


def _finest(images: list[Image], chosen: Image) -> Image:
    """The chosen map in its largest resolution, and of those in the format that loses least."""

    def identity(image: Image) -> tuple[object, ...]:
        name = image.name
        return (
            image.kind,
            image.tail,
            image.workflow,
            name.tile,
            name.convention,
            name.copy,
            not image.file.size,
        )

    return min(
        (image for image in images if identity(image) == identity(chosen)),
        key=lambda image: (-_pixels(image), _BEST_FORMAT_FIRST.index(image.file.suffix), image is not chosen),
    )


def _pixels(image: Image) -> int:
    return image.name.resolution or _folder_resolution(image.file) or _ENOUGH_PIXELS


def _folder_resolution(file: File) -> int | None:
    return next((pixels for name in reversed(file.folder) if (pixels := resolution_of(name))), None)


def _source(image: Image, role: str, scheme: rules.Scheme) -> MapSource:
    assert image.kind
    return MapSource(
        image.file.path,
        image.file.member,
        channel=image.kind.roles[role],
        inverted=image.kind.gloss and role == "roughness",
        convention=image.kind.convention or image.name.convention if role == "normal" else None,
        color_space=image.name.color_space or scheme.color_space if role == "color" else None,
    )


def _notes(look: Look, color: Image, draft: Draft) -> list[str]:
    notes = []
    tiles = {image.name.tile for image in look.images if image.is_color}
    if color.name.tile and len(tiles) > 1:
        notes.append(f"{len(tiles)} UDIM tiles; tile {color.name.tile} stands for them")
    if not color.word:
        notes.append("its colour map's name has no map word")
    used = set(draft.files.values())
    spare = [i.file.name for i in look.images if i.file not in used and i.name.tile == color.name.tile]
    if spare:
        more = len(spare) - _MOST_FILES_IN_A_NOTE
        listed = ", ".join(as_text(name) for name in spare[:_MOST_FILES_IN_A_NOTE])
        notes.append(f"not used: {listed}" + (f" and {more} more" if more > 0 else ""))
    return notes
