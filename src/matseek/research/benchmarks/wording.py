"""Words on materials whose names are hidden, beside SigLIP."""

import shutil
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from transformers import AutoTokenizer, SiglipModel

from matseek.encoder import MATERIAL_SIDE
from matseek.index.database import INDEX_FILE, Database
from matseek.library import Library
from matseek.rendering.studio import index_views
from matseek.research.sources import find_materials
from matseek.research.words.learning import Described, read_descriptions

SIGLIP = "google/siglip-base-patch16-224"
PROMPTS = ("{}", "a photo of a {} texture.")
_DEPTH = 10
_MIN_RELEVANT = 3


def compare(manifest: Path, labels: Path, library: Path) -> Iterator[str]:
    materials = read_descriptions(manifest, labels, "unseen")
    queries = common_phrases(materials)
    yield f"{len(queries)} queries on {len(materials)} materials"
    yield f"matseek: {mean_precision(our_rankings(library, materials, queries), materials):.3f}"
    opened = Library(library)
    folders = [opened.info(each.name).maps["color"].parent for each in materials]
    model = SiglipModel.from_pretrained(SIGLIP).eval()
    vectors = torch.stack([siglip_vector(model, folder) for folder in folders])
    for prompt, rankings in siglip_rankings(model, vectors, materials, queries).items():
        yield f'SigLIP, "{prompt}": {mean_precision(rankings, materials):.3f}'


def common_phrases(materials: Sequence[Described]) -> list[str]:
    counts = Counter(phrase for material in materials for phrase in material.phrases)
    return sorted(phrase for phrase, count in counts.items() if count >= _MIN_RELEVANT)


def mean_precision(rankings: dict[str, list[str]], materials: Sequence[Described]) -> float:
    precisions = []
    for query, names in rankings.items():
        relevant = {material.name for material in materials if query in material.phrases}
        hits = np.array([name in relevant for name in names[:_DEPTH]])
        precisions.append(
            (hits * hits.cumsum() / (1 + np.arange(len(hits)))).sum() / min(len(relevant), _DEPTH)
        )
    return float(np.mean(precisions))


def our_rankings(library: Path, materials: Sequence[Described], queries: list[str]) -> dict[str, list[str]]:
    """From a copy of the library that has only these materials, and none of their words."""
    wanted = {material.name for material in materials}
    with tempfile.TemporaryDirectory() as copy:
        with Database(Path(shutil.copy(library / INDEX_FILE, copy))).writing() as connection:
            rows = connection.execute("SELECT id, name FROM materials").fetchall()
            others = [[material] for material, name in rows if name not in wanted]
            connection.executemany("DELETE FROM materials WHERE id = ?", others)
            connection.execute("DELETE FROM words")
        hidden = Library(copy)
        return {query: [match.name for match in hidden.search_text(query, k=_DEPTH)] for query in queries}


@torch.inference_mode()
def siglip_vector(model: SiglipModel, folder: Path) -> torch.Tensor:
    """Of the flat swatch that our own index sees."""
    swatch = torch.tensor(index_views(find_materials(folder)[0].read(MATERIAL_SIDE))[0].pixels).permute(
        2, 0, 1
    )
    return torch.nn.functional.normalize(model.vision_model(swatch[None] / 127.5 - 1).pooler_output)[0]


@torch.inference_mode()
def siglip_rankings(
    model: SiglipModel, vectors: torch.Tensor, materials: Sequence[Described], queries: list[str]
) -> dict[str, dict[str, list[str]]]:
    """For each prompt."""
    tokenizer = AutoTokenizer.from_pretrained(SIGLIP)
    rankings = {}
    for prompt in PROMPTS:
        texts = [prompt.format(query) for query in queries]
        tokens = tokenizer(texts, padding="max_length", max_length=64, return_tensors="pt")["input_ids"]
        best = (model.text_model(tokens).pooler_output @ vectors.T).topk(_DEPTH).indices.tolist()
        rankings[prompt] = {
            query: [materials[row].name for row in rows] for query, rows in zip(queries, best, strict=True)
        }
    return rankings
