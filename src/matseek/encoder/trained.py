"""A trained model's folder: the head's graph and the facts that go with it."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path

from matseek.encoder.trunk_spec import GRAPH_VERSION, WEIGHTS_SHA256
from matseek.errors import MatseekError

SHIPPED_MODEL = Path(__file__).parent.parent / "data" / "model"
HEAD_FILE = "head.onnx"
FACTS_FILE = "model.json"
# Raise this when index views, patches or colour statistics change: heads and stored vectors depend on them.
MODEL_FORMAT = 1


@dataclass(frozen=True)
class TrainedModel:
    head: Path
    fingerprint: str
    dimensions: int
    classes: tuple[str, ...]  # a vector ends with one entry for each
    confidence_slope: float
    confidence_midpoint: float


def read_model(folder: Path) -> TrainedModel:
    try:
        facts = json.loads((folder / FACTS_FILE).read_bytes())
        if facts["format"] != MODEL_FORMAT:
            raise MatseekError(
                f"The model in {folder} has format {facts['format']}, and this matseek reads {MODEL_FORMAT}."
            )
        digest = hashlib.sha256((folder / HEAD_FILE).read_bytes())
        if digest.hexdigest() != facts["head_sha256"]:
            raise MatseekError(f"{folder / HEAD_FILE} is damaged, or belongs to another {FACTS_FILE}.")
        digest.update(f"{WEIGHTS_SHA256} {GRAPH_VERSION} {MODEL_FORMAT}".encode())
        return TrainedModel(
            head=folder / HEAD_FILE,
            fingerprint=digest.hexdigest()[:16],
            dimensions=facts["dimensions"],
            classes=tuple(facts["classes"]),
            confidence_slope=facts["confidence_slope"],
            confidence_midpoint=facts["confidence_midpoint"],
        )
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise MatseekError(f"Cannot read the model in {folder}: {error}") from error


def write_model(
    folder: Path, head: bytes, *, dimensions: int, classes: tuple[str, ...], confidence: tuple[float, float]
) -> None:
    facts = {
        "format": MODEL_FORMAT,
        "head_sha256": hashlib.sha256(head).hexdigest(),
        "dimensions": dimensions,
        "classes": classes,
        "confidence_slope": confidence[0],
        "confidence_midpoint": confidence[1],
    }
    folder.mkdir(parents=True, exist_ok=True)
    (folder / HEAD_FILE).write_bytes(head)
    (folder / FACTS_FILE).write_text(json.dumps(facts, indent=2) + "\n", encoding="utf-8")
