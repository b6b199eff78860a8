"""Write trained towers as a model folder that `index` and `search` run without PyTorch."""

from dataclasses import asdict
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from matseek.encoder.towers import file_digest
from matseek.encoder.trained import SIDES, write_facts
from matseek.research.networks.pictures import save_graph
from matseek.research.outputs import write_record
from matseek.research.paper.examples import Examples
from matseek.research.paper.fitting import embed
from matseek.research.paper.towers import Front, load_backbone
from matseek.research.paper.training import Trained
from matseek.research.training.calibration import fit_confidence
from matseek.research.training.trials import Trial

_CALIBRATION_PAIRS = 2048


class _WithClasses(nn.Module):
    """A material's vector ends with its likeness to each class, and a region's with zeros."""

    def __init__(self, centres: torch.Tensor) -> None:
        super().__init__()
        self.centres = nn.Buffer(centres)

    def forward(self, vectors: torch.Tensor) -> torch.Tensor:
        return torch.cat([vectors, vectors @ self.centres.T], dim=1)


def export(trained: Trained, examples: Examples, out: Path) -> None:
    """`examples` give the classes and the scale of confidence."""
    recipe, towers = trained.recipe, trained.towers
    fits = {kind: asdict(fit) for kind, fit in trained.fits.items()}
    write_record(out, examples.trained_on, preset="mari", settings=recipe.model_dump(), validation=fits)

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
    """As for matseek's own model. A material with no class is a class of its own."""
    pairs = examples.validation if len(examples.validation) else examples.training
    pictures, right = pairs[:_CALIBRATION_PAIRS].T
    spheres = embed(trained.towers.material, trained.cache, torch.tensor(list(examples.classes)))
    scores = embed(trained.towers.region, trained.cache, pictures) @ spheres.T
    kinds = {row: name or str(row) for row, name in examples.classes.items()}
    same = np.array([kinds[row] for row in right.tolist()])[:, None] == np.array(list(kinds.values()))
    return fit_confidence([Trial(scores, torch.from_numpy(same), signs=scores[:, :0])])[:2]
