"""Bootstrap intervals."""

from collections.abc import Sequence

import numpy as np

_ROUNDS, _RESAMPLES_A_ROUND = 20, 100


def bootstrap(outcomes: Sequence[float | None], groups: Sequence[str]) -> tuple[float, float] | None:
    """The 95% percentile interval of the mean, in per cent, leaving out what is None.

    Queries of one group, such as photos of one surface, succeed or fail together, so they are drawn together.
    """
    known = [(outcome, group) for outcome, group in zip(outcomes, groups, strict=True) if outcome is not None]
    if not known:
        return None
    values, names = zip(*known, strict=True)
    _, group_of = np.unique(names, return_inverse=True)
    sums, counts = np.bincount(group_of, values), np.bincount(group_of)
    random = np.random.default_rng(0)
    draws = (random.integers(len(sums), size=(_RESAMPLES_A_ROUND, len(sums))) for _ in range(_ROUNDS))
    low, high = np.percentile([100 * sums[draw].sum(1) / counts[draw].sum(1) for draw in draws], [2.5, 97.5])
    return round(float(low), 2), round(float(high), 2)
