"""A study's results as Markdown, beside the paper's figures."""

from collections.abc import Iterable, Mapping, Sequence

from matseek.research.evaluation.scoring import Score
from matseek.research.paper import published
from matseek.research.paper.exams import Exam
from matseek.research.paper.results import Results

_METHODS = (*published.MAIN, published.PRODUCT)
_TRAINED_METRICS = ("top1", "top5", "same_class", "class_iou", "category_iou")


def markdown(results: Results) -> str:
    sections = {
        **{
            f"Main table: {pair[0].gallery}, {pair[1].gallery}": _main(results, *pair)
            for pair in results.galleries
        },
        "Against all materials": _whole(results),
        "Ablations": _ablations(results, published.ABLATIONS),
        "Last block or all parameters": _ablations(results, published.PARAMETERS),
        "The paper's findings": _findings(results),
        "matseek less the paper's recipe": _margin(results),
        "Learning rates": _rates(results),
    }
    counts = ", ".join(f"{count:,} {kind} pairs" for kind, count in results.pairs.items())
    opening = f"# Results\n\n{counts}. Per cent, with 95% bootstrap intervals in brackets.\n"
    return "\n".join([opening, *(f"## {title}\n\n{body}" for title, body in sections.items() if body)])


def _main(results: Results, trained: Exam, unseen: Exam) -> str:
    rows = []
    for method in _METHODS:
        if trained in (scores := results.scores.get(method, {})):
            figures = [scores[trained].text(metric, interval=True) for metric in _TRAINED_METRICS]
            figures += [scores[unseen].text(metric, interval=True) for metric in ("top1", "top5")]
            rows.append([results.label(method), *figures, _slashed(published.MAIN.get(method, ()))])
    header = (
        "Method",
        "Trained T1I",
        "T5I",
        "T1C",
        "T3IoU",
        "T3IoU by category",
        "Unseen T1I",
        "T5I",
        "Paper",
    )
    return _sizes(results, trained, unseen) + _table(header, rows)


def _whole(results: Results) -> str:
    def cell(score: Score) -> str:
        return (
            score.text("same_class") if score.top1 is None else f"{score.text('top1')} / {score.text('top5')}"
        )

    rows = [
        [results.label(method), *(cell(scores[exam]) for exam in results.whole)]
        for method, scores in results.scores.items()
        if results.whole[0] in scores
    ]
    return _table(("Top-1 / top-5, or class", *(exam.set_name for exam in results.whole)), rows)


def _ablations(results: Results, paper: Mapping[str, Sequence[float]]) -> str:
    if not (methods := [method for method in paper if method in results.scores]):
        return ""
    trained, unseen = results.shared_galleries(*methods)
    cells = [(exam, metric) for exam in (trained, unseen) for metric in ("top1", "top5")]
    rows = [
        [
            results.label(method),
            *(results.scores[method][exam].text(metric, interval=True) for exam, metric in cells),
            _slashed(paper[method]),
        ]
        for method in methods
    ]
    header = ("Run", "Trained T1I", "T5I", "Unseen T1I", "T5I", "Paper's T5I")
    return _sizes(results, trained, unseen) + _table(header, rows)


def _findings(results: Results) -> str:
    rows = []
    for better, worse in published.FINDINGS:
        if better in results.scores and worse in results.scores:
            exams = results.shared_galleries(better, worse)
            pairs = [(results.scores[better][exam], results.scores[worse][exam]) for exam in exams]
            paper = " / ".join(
                f"{a - b:+.1f}" for a, b in zip(published.TOP5[better], published.TOP5[worse], strict=True)
            )
            leads = [_lead(*pair, "top5") for pair in pairs]
            rows.append(
                [f"{better} > {worse}", paper, *leads, verdict([a.lead(b, "top5") for a, b in pairs])]
            )
    return _table(("Finding", "Paper's lead in T5I", "Ours, trained", "Ours, unseen", "Verdict"), rows)


def verdict(intervals: Sequence[tuple[float, float] | None]) -> str:
    """A lead counts on a gallery only where its paired interval leaves out zero."""
    signs = {(bounds[0] > 0) - (bounds[1] < 0) if bounds else 0 for bounds in intervals}
    if -1 in signs:
        return "mixed" if 1 in signs else "reversed" if 0 not in signs else "reversed on one"
    return "not shown" if 1 not in signs else "held" if 0 not in signs else "held on one"


def _margin(results: Results) -> str:
    rows = []
    for exam, ours in results.scores.get(published.PRODUCT, {}).items():
        metric = "same_class" if ours.top1 is None else "top1"
        rivals = [results.scores[method][exam] for method in (published.MARI, published.SYNTHETIC)]
        rows.append([str(exam), *(_lead(ours, rival, metric) for rival in rivals)])
    return _table(("Top-1, or class", f"Less {published.MARI}", f"Less {published.SYNTHETIC.lower()}"), rows)


def _rates(results: Results) -> str:
    rows = [
        [f"{rate:g}", str(fit.step), "-" if fit.reciprocal_rank is None else f"{fit.reciprocal_rank:.3f}"]
        for rate, fit in results.rates.items()
    ]
    return _table(("Learning rate", "Best step", "Mean reciprocal rank on validation"), rows)


def _lead(first: Score, second: Score, metric: str) -> str:
    if not (bounds := first.lead(second, metric)):
        return "-"
    return f"{getattr(first, metric) - getattr(second, metric):+.1f} ({bounds[0]:+.1f} to {bounds[1]:+.1f})"


def _sizes(results: Results, trained: Exam, unseen: Exam) -> str:
    scores = results.scores[published.MARI]
    sizes = [
        f"{scores[exam].queries:,} queries against {scores[exam].materials:,} materials"
        for exam in (trained, unseen)
    ]
    return f"Trained: {sizes[0]}. Unseen: {sizes[1]}.\n\n"


def _slashed(figures: Iterable[float]) -> str:
    return " / ".join(f"{figure:g}" for figure in figures) or "-"


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows] if rows else []
    return "".join(f"| {' | '.join(cell.replace('|', '&#124;') for cell in line)} |\n" for line in lines)
