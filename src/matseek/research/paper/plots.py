"""A study's results as pictures."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from matseek.research.paper import published
from matseek.research.paper.exams import Exam
from matseek.research.paper.results import Results

_BARS = (("top1", "T1I", "#1f5f8b"), ("top5", "T5I", "#8fbbd9"))


def write_plots(results: Results, folder: Path) -> None:
    groups: dict[str, Iterable[str]] = {
        "methods": (*published.MAIN, published.PRODUCT),
        "ablations": published.ABLATIONS,
        "parameters": published.PARAMETERS,
    }
    for name, group in groups.items():
        if methods := [method for method in group if method in results.scores]:
            figure = Figure((9, 1.2 + 0.42 * len(methods)), dpi=100, layout="constrained")
            panels = figure.subplots(1, 2, sharey=True)
            for place, exam in enumerate(results.shared_galleries(*methods)):
                _draw(panels[place], results, methods, exam, place)
            panels[0].set_yticks(range(len(methods)), map(results.label, methods))
            panels[0].invert_yaxis()
            figure.legend(
                *panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=3, frameon=False
            )
            figure.savefig(folder / f"{name}.png")


def _draw(panel: Axes, results: Results, methods: list[str], exam: Exam, column: int) -> None:
    scores, rows = [results.scores[method][exam] for method in methods], np.arange(len(methods))
    for shift, (metric, title, colour) in zip((-0.19, 0.19), _BARS, strict=True):
        shares = np.array([getattr(score, metric) for score in scores])
        errors = np.abs(np.array([score.interval(metric) for score in scores]).T - shares)
        panel.barh(rows + shift, shares, 0.38, xerr=errors, color=colour, label=title, error_kw={"lw": 0.8})
    theirs = [published.TOP5.get(method, (np.nan, np.nan))[column] for method in methods]
    panel.plot(
        theirs, rows + 0.19, "D", color="#d1495b", markersize=4, label="The paper's T5I, on its own queries"
    )
    panel.set(xlim=(0, 100), title=f"{exam.set_name}: {scores[0].materials:,} materials")
    panel.spines[["top", "right"]].set_visible(False)
