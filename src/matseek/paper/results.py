"""What a study has found so far."""

from dataclasses import dataclass, field

from matseek.evaluation.scoring import Score
from matseek.paper.exams import Exam
from matseek.paper.fitting import Fit


@dataclass
class Results:
    trained: list[Exam]  # the paper's gallery, and then a small one if some methods sit only that
    unseen: Exam
    whole: list[Exam]  # each set against all materials
    labels: dict[str, str]  # where a method is not quite the paper's
    pairs: dict[str, int] = field(default_factory=dict)
    rates: dict[float, Fit] = field(default_factory=dict)
    scores: dict[str, dict[Exam, Score]] = field(default_factory=dict)

    def label(self, method: str) -> str:
        return self.labels.get(method, method)

    def shared_gallery(self, *methods: str) -> Exam:
        """The largest gallery of training materials that all these methods sat."""
        return next(exam for exam in self.trained if all(exam in self.scores[method] for method in methods))
