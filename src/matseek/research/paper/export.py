"""Write trained towers as a model folder that `index` and `search` run without PyTorch."""

import json
from dataclasses import asdict
from pathlib import Path

import torch
from torch import nn
from torch.nn import functional

from matseek.encoder.towers import file_digest
from matseek.encoder.trained import FACTS_FILE, SIDES, write_facts
from matseek.errors import MatseekError
from matseek.research.paper.examples import Examples
from matseek.research.paper.fitting import embed
from matseek.research.paper.towers import Front, load_backbone
from matseek.research.paper.training import Trained
from matseek.research.pictures import save_graph

RECORD_FILE = "recipe.json"
_FLAGGED_SHARE, _LOGIT_OF_SURE = 0.1, 3.0
_CALIBRATION_PAIRS = 2048


class _WithClasses(nn.Module):
    """A material's vector ends with its likeness to each class, and a region's with zeros."""

    def __init__(self, centres: torch.Tensor) -> None:
        super().__init__()
        self.centres = nn.Buffer(centres)

    def forward(self, vectors: torch.Tensor) -> torch.Tensor:
        return torch.cat([vectors, vectors @ self.centres.T], dim=1)


def check_free(out: Path) -> None:
    """An earlier export is not replaced: a library may have been indexed with it."""
    if (out / FACTS_FILE).exists() or (not (out / RECORD_FILE).exists() and any(out.glob("[!.]*"))):
        raise MatseekError(f"{out} holds a model or other files already. Name an empty folder.")


def export(trained: Trained, examples: Examples, out: Path) -> None:
    """`examples` give the classes and the scale of confidence."""
    check_free(out)
    out.mkdir(parents=True, exist_ok=True)
    recipe, towers = trained.recipe, trained.towers
    fits = {kind: asdict(fit) for kind, fit in trained.fits.items()}
    record = json.dumps({"recipe": recipe.model_dump(), "stages": fits}, indent=2)
    (out / RECORD_FILE).write_text(record + "\n", encoding="utf-8")

    centres, confidence = _class_centres(trained, examples), _confidence(trained, examples)
    stacked = torch.stack(list(centres.values()))
    front = [Front(load_backbone(recipe), recipe.side)] if recipe.tuned == "last_block" else []
    files = {}
    towers.cpu()
    for side, ending in zip(SIDES, (torch.zeros_like(stacked), stacked), strict=True):
        whole = nn.Sequential(*front, getattr(towers, side), _WithClasses(ending))
        save_graph(whole, recipe.side, out / f"{side}.onnx")
        files[side] = {path.name: file_digest(path) for path in sorted(out.glob(f"{side}.onnx*"))}
    write_facts(
        out, {"towers": files}, dimensions=sum(stacked.shape), classes=tuple(centres), confidence=confidence
    )


def _class_centres(trained: Trained, examples: Examples) -> dict[str, torch.Tensor]:
    spheres = embed(trained.towers.material, trained.cache, torch.tensor(list(examples.classes)))
    names = [name or "other" for name in examples.classes.values()]
    return {
        name: functional.normalize(spheres[[each == name for each in names]].mean(dim=0), dim=0)
        for name in sorted(set(names))
    }


def _confidence(trained: Trained, examples: Examples) -> tuple[float, float]:
    """0.5 at the score that nine in ten right pairs reach, and 0.95 at their median."""
    pictures, spheres = (examples.validation if len(examples.validation) else examples.training)[
        :_CALIBRATION_PAIRS
    ].T
    regions = embed(trained.towers.region, trained.cache, pictures)
    scores = (regions * embed(trained.towers.material, trained.cache, spheres)).sum(dim=1)
    midpoint = float(scores.quantile(_FLAGGED_SHARE))
    return round(_LOGIT_OF_SURE / max(float(scores.median()) - midpoint, 0.05), 3), round(midpoint, 4)
