"""A trained model's folder: a head's graph or two towers' graphs, and the facts that go with them."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from matseek.encoder.trunk_spec import GRAPH_VERSION, WEIGHTS_SHA256
from matseek.errors import MatseekError

SHIPPED_MODEL = Path(__file__).with_name("model")
HEAD_FILE = "head.onnx"
FACTS_FILE = "model.json"
SIDES = ("region", "material")
# Raise this when index views, patches or colour statistics change: heads and stored vectors depend on them.
MODEL_FORMAT = 1


@dataclass(frozen=True)
class TrainedModel:
    head: Path
    towers: dict[str, dict[Path, str]]  # in place of a head: each side's files, with their digests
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
        towers = {}
        if "towers" in facts:
            # Their files are large, so each is checked only when it is opened.
            digest = hashlib.sha256(json.dumps(facts["towers"]).encode())
            for side in SIDES:
                towers[side] = {folder / name: sha256 for name, sha256 in dict(facts["towers"][side]).items()}
        else:
            digest = hashlib.sha256((folder / HEAD_FILE).read_bytes())
            if digest.hexdigest() != facts["head_sha256"]:
                raise MatseekError(f"{folder / HEAD_FILE} is damaged, or belongs to another {FACTS_FILE}.")
        digest.update(f"{WEIGHTS_SHA256} {GRAPH_VERSION} {MODEL_FORMAT}".encode())
        return TrainedModel(
            head=folder / HEAD_FILE,
            towers=towers,
            # A tuned model keeps the material vectors of the one that it began from.
            fingerprint=facts.get("vectors_of") or digest.hexdigest()[:16],
            dimensions=facts["dimensions"],
            classes=tuple(facts["classes"]),
            confidence_slope=facts["confidence_slope"],
            confidence_midpoint=facts["confidence_midpoint"],
        )
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise MatseekError(f"Cannot read the model in {folder}: {error}") from error


def write_model(
    folder: Path,
    head: bytes,
    *,
    dimensions: int,
    classes: tuple[str, ...],
    confidence: tuple[float, float],
    vectors_of: str | None = None,
) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / HEAD_FILE).write_bytes(head)
    graphs = {"head_sha256": hashlib.sha256(head).hexdigest()}
    if vectors_of:
        graphs["vectors_of"] = vectors_of
    write_facts(folder, graphs, dimensions=dimensions, classes=classes, confidence=confidence)


def write_facts(
    folder: Path,
    graphs: Mapping[str, object],
    *,
    dimensions: int,
    classes: tuple[str, ...],
    confidence: tuple[float, float],
) -> None:
    facts = {
        "format": MODEL_FORMAT,
        **graphs,
        "dimensions": dimensions,
        "classes": classes,
        "confidence_slope": confidence[0],
        "confidence_midpoint": confidence[1],
    }
    (folder / FACTS_FILE).write_text(json.dumps(facts, indent=2) + "\n", encoding="utf-8")
