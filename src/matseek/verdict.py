"""How sure a search is, in the terms that users see."""

import math
from collections.abc import Sequence

from matseek.index.results import Match

GOOD_CONFIDENCE = 0.5


def has_good_match(matches: Sequence[Match]) -> bool:
    return bool(matches) and matches[0].confidence >= GOOD_CONFIDENCE


def confidence_text(match: Match) -> str:
    """Per cent, rounded down so that a match short of good never shows as 50%."""
    return f"{math.floor(100 * match.confidence)}%"
