"""Put library materials on the parts of a document, and change nothing else."""

from copy import deepcopy

from matseek.applying.mapping import metres_covered, project_box
from matseek.applying.parts import Part, Piece
from matseek.export.gltf import TILING, TRANSFORM, add_textures, describe_material
from matseek.export.gltf_document import Document, Json
from matseek.export.subject import Subject
from matseek.progress import Progress


def dress(document: Document, parts: list[Part], subject: Subject, prefix: str, progress: Progress) -> None:
    """`prefix` starts the names of the images. The old materials stay, since variants may use them."""
    textures = add_textures(document, subject, f"{prefix}_{subject.stem}", progress)
    added: dict[str, int] = {}
    for part in parts:
        for piece in part.pieces:
            surface = metres_covered(piece)
            uv_set = 0 if surface else project_box(document, piece)
            material = describe_material(document, subject, textures, surface or (1, 1), uv_set)
            material |= _of_the_shape(part.look)
            if repr(material) not in added:
                added[repr(material)] = document.add("materials", material)
            piece.primitive["material"] = added[repr(material)]
            _mute_vertex_colors(piece)


def _of_the_shape(old: Json) -> Json:
    """What a material says of the mesh: that its back shows, and the shadows baked into it."""
    kept: Json = {"doubleSided": True} if old.get("doubleSided") else {}
    if occlusion := old.get("occlusionTexture"):
        transform = occlusion.get("extensions", {}).get(TRANSFORM, {})
        # Occlusion that is tiled, or came with an earlier library material, belongs to that material.
        if list(transform.get("scale", (1, 1))) == [1, 1] and occlusion.get("extras") != TILING:
            kept["occlusionTexture"] = deepcopy(occlusion)
    return kept


def _mute_vertex_colors(piece: Piece) -> None:
    """They would multiply the new colour. Under a name with an underscore they are kept, but not drawn."""
    for attributes in (piece.primitive["attributes"], *piece.primitive.get("targets", ())):
        for name in [name for name in attributes if name.startswith("COLOR_")]:
            attributes[f"_{name}"] = attributes.pop(name)
