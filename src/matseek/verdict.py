"""How sure a search is, in the terms that users see."""

import math
from collections.abc import Sequence

from matseek.index.results import Match

_GOOD_CONFIDENCE = 0.5


def is_good(confidence: float) -> bool:
    return confidence >= _GOOD_CONFIDENCE


def has_good_match(matches: Sequence[Match]) -> bool:
    return bool(matches) and is_good(matches[0].confidence)


def confidence_text(confidence: float) -> str:
    """Per cent, rounded down so that a match short of good never shows as 50%."""
    return f"{math.floor(100 * confidence)}%"
