"""A benchmark for any folder of materials: made-up photos of them, which no training has seen."""

from collections.abc import Collection, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

from matseek.encoder import MATERIAL_SIDE
from matseek.progress import Progress
from matseek.rendering.texture import pack_texture
from matseek.research.evaluation.bench import Bench, Entry, Query, QuerySet
from matseek.research.scenes.photographer import Photographer
from matseek.research.scenes.shapes import random_shape
from matseek.research.sources import UNLABELLED, SourceMaterial, SourcePhoto, class_of

_QUERIES_A_SET, _QUERIES_A_MATERIAL = 200, 8
_SEED = 9_090


def make_up_bench(
    materials: Sequence[SourceMaterial],
    trained_on: Collection[str],
    photos: Sequence[SourcePhoto],
    folder: Path,
    progress: Progress,
) -> Bench:
    """The queries are written to `folder`. Real `photos` are scored by class, where both sides have one."""
    random = np.random.default_rng(_SEED)
    photographer = Photographer(random, partial(random_shape, random, ()), ())
    entries = [
        Entry(_id(each), each.texture_set.paths(each.root)["color"], class_of(each.label))
        for each in materials
    ]
    groups: dict[str, list[SourceMaterial]] = {"left out": [], "trained": [], "renders": []}
    for place in random.permutation(len(materials)):
        seen = materials[place].texture_set.name in trained_on
        groups["trained" if seen else "left out" if trained_on else "renders"].append(materials[place])

    sets = []
    for name, group in groups.items():
        chosen, queries = group[:_QUERIES_A_SET], list[Query]()
        for done, material in enumerate(chosen, 1):
            texture = pack_texture(material.read(2 * MATERIAL_SIDE))
            for _ in range(min(_QUERIES_A_MATERIAL, -(-_QUERIES_A_SET // len(chosen)))):
                region = photographer.on_object(texture)
                image, mask = (folder / f"{name} {len(queries)} {part}.png" for part in ("image", "mask"))
                Image.fromarray(region.pixels).save(image, compress_level=1)
                Image.fromarray(region.mask).save(mask)
                queries.append(Query(image, mask, _id(material), class_of(material.label)))
            progress(f"Making up photos: {name}", done, len(chosen))
        sets.append(QuerySet(name, queries, []))

    known = {each.label for each in materials} - {UNLABELLED}
    classed = [Query(each.path, None, None, class_of(each.label)) for each in photos if each.label in known]
    sets.append(QuerySet("real photos", classed[:: 1 + len(classed) // _QUERIES_A_SET], []))
    return Bench(entries, [each for each in sets if each.queries], [materials[0].root.resolve()])


def _id(material: SourceMaterial) -> str:
    """Two sets may share a name, but not a folder as well."""
    return f"{material.texture_set.folder}/{material.texture_set.name}"
