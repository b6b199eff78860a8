"""How well clicks and parts select."""

from pathlib import Path

import numpy as np
from PIL import Image
from scipy import ndimage

from matseek.library import Library
from matseek.photos.mask import read_mask
from matseek.research.evaluation.bench import read_bench

_LARGE_PART, _RECOVERED = 0.03, 0.5


def clicks(bench: Path, library: Path) -> str:
    searched, results = Library(library), []
    for query in read_bench(bench, ["unseen"]).sets[0].queries:
        selector = searched.selector(query.image)
        truth = np.asarray(read_mask(query.mask or np.ones(selector.size[::-1]), selector.size)) > 0
        depth = ndimage.distance_transform_edt(np.pad(truth, 1))[1:-1, 1:-1]
        mask = selector.select(np.argwhere(depth == depth.max())[0, ::-1])
        clicked = searched.search_region(selector.region(mask), k=1)[0].name
        masked = searched.search(query.image, mask=query.mask, k=1)[0].name
        results.append((overlap(mask, truth), clicked == query.material, masked == query.material))
    iou, by_click, by_mask = np.mean(results, axis=0)
    return f"{len(results)} queries: IoU {iou:.3f}; top-1 {by_click:.1%} by click, {by_mask:.1%} by mask"


def parts(rooms: list[Path]) -> str:
    library, overlaps, found = Library(), [], 0
    for photo in rooms:
        masks = library.selector(photo).parts()
        overlaps += best_overlaps(masks, np.asarray(Image.open(photo.with_suffix(".parts.png"))))
        found += sum(mask.mean() >= _LARGE_PART for mask in masks)
    recovered = sum(each >= _RECOVERED for each in overlaps)
    return (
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
