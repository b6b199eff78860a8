"""What a study has found so far."""

from dataclasses import dataclass, field

from matseek.research.evaluation.scoring import Score
from matseek.research.paper.exams import Exam
from matseek.research.paper.fitting import Fit


@dataclass
class Results:
    galleries: list[tuple[Exam, Exam]]  # trained and unseen: the paper's, then small ones for costly methods
    whole: list[Exam]  # each set against all materials
    labels: dict[str, str]  # where a method is not quite the paper's
    pairs: dict[str, int] = field(default_factory=dict)
    rates: dict[float, Fit] = field(default_factory=dict)
    scores: dict[str, dict[Exam, Score]] = field(default_factory=dict)

    def label(self, method: str) -> str:
        return self.labels.get(method, method)

    def shared_galleries(self, *methods: str) -> tuple[Exam, Exam]:
        """The largest that all these methods sat."""
        return next(pair for pair in self.galleries if all(pair[0] in self.scores[each] for each in methods))
