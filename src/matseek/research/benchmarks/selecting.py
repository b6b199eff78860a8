"""How well clicks and parts select: `python -m matseek.research.benchmarks.selecting --help`."""

import csv
from pathlib import Path

import numpy as np
import typer
from PIL import Image
from scipy import ndimage

from matseek.library import Library
from matseek.photos.mask import read_mask
from matseek.research.evaluation.bench import read_bench

_LARGE_PART, _RECOVERED = 0.03, 0.5
app = typer.Typer(add_completion=False)


@app.command()
def clicks(bench: Path, library: Path, query_set: str = "unseen") -> None:
    """Click each mask's innermost pixel. LIBRARY holds the benchmark's materials under their own names."""
    searched, results = Library(library), []
    for query in read_bench(bench, [query_set]).sets[0].queries:
        selector = searched.selector(query.image)
        truth = np.asarray(read_mask(query.mask or np.ones(selector.size[::-1]), selector.size)) > 0
        depth = ndimage.distance_transform_edt(np.pad(truth, 1))[1:-1, 1:-1]
        mask = selector.select(np.argwhere(depth == depth.max())[0, ::-1])
        clicked = searched.search_region(selector.region(mask), k=1)[0].name
        masked = searched.search(query.image, mask=query.mask, k=1)[0].name
        results.append((overlap(mask, truth), clicked == query.material, masked == query.material))
    iou, by_click, by_mask = np.mean(results, axis=0)
    typer.echo(f"{len(results)} queries: IoU {iou:.3f}; top-1 {by_click:.1%} by click, {by_mask:.1%} by mask")


@app.command()
def rooms(bench: Path, meshes: Path, lights: Path, blender_python: Path, out: Path) -> None:
    """Render the test rooms, from the benchmark's unseen materials."""
    from matseek.research.benchmarks.rooms import render_rooms

    with (bench / "materials.csv").open(newline="", encoding="utf-8-sig") as file:
        unseen = [
            bench.resolve().parent / row["folder"] for row in csv.DictReader(file) if row["split"] == "unseen"
        ]
    render_rooms(out, unseen, sorted(meshes.glob("*.glb")), sorted(lights.glob("*.hdr")), blender_python)


@app.command()
def parts(rendered: Path) -> None:
    """Count the large parts of the test rooms that are recovered."""
    library, overlaps, found = Library(), [], 0
    for photo in sorted(rendered.glob("*.jpg")):
        masks = library.selector(photo).parts()
        overlaps += best_overlaps(masks, np.asarray(Image.open(photo.with_suffix(".parts.png"))))
        found += sum(mask.mean() >= _LARGE_PART for mask in masks)
    recovered = sum(each >= _RECOVERED for each in overlaps)
    typer.echo(
        f"Recovered {recovered} of {len(overlaps)} parts ({recovered / len(overlaps):.1%}) at a mean IoU of "
        f"{np.mean(overlaps):.3f}; found {found} of that size"
    )


def best_overlaps(masks: list[np.ndarray], labels: np.ndarray) -> list[float]:
    """For each large part, its IoU with the mask that fits it best. Label 0 is no part."""
    truths = [labels == label for label in np.unique(labels[labels > 0])]
    return [max(overlap(mask, truth) for mask in masks) for truth in truths if truth.mean() >= _LARGE_PART]


def overlap(mask: np.ndarray, truth: np.ndarray) -> float:
    mask = np.asarray(Image.fromarray(mask).resize(truth.shape[::-1]))
    return float((mask & truth).sum() / (mask | truth).sum())


if __name__ == "__main__":
    app()
