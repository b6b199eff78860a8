"""Which triangle each pixel sees. The plain install has no ray tracer."""

import numpy as np

from matseek.rendering.compiling import kernel


@kernel()
def rasterise(corners: np.ndarray, side: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each pixel's triangle (or -1), its corners' weights there, and its nearness.

    `corners` is triangles x 3 x (column, row, nearness).
    """
    triangles = np.full((side, side), -1, np.int64)
    weights = np.zeros((side, side, 3))
    nearness = np.full((side, side), -np.inf)
    for index in range(len(corners)):
        x0, y0, z0 = corners[index, 0]
        x1, y1, z1 = corners[index, 1]
        x2, y2, z2 = corners[index, 2]
        area = (x1 - x0) * (y2 - y0) - (x2 - x0) * (y1 - y0)
        if not 0 < abs(area) < np.inf:
            continue
        for row in range(*_span(y0, y1, y2, side)):
            for column in range(*_span(x0, x1, x2, side)):
                x, y = column + 0.5 - x0, row + 0.5 - y0
                second, third = (x * (y2 - y0) - y * (x2 - x0)) / area, (y * (x1 - x0) - x * (y1 - y0)) / area
                first = 1 - second - third
                near = first * z0 + second * z1 + third * z2
                if min(first, second, third) > -1e-9 and near > nearness[row, column]:
                    triangles[row, column], nearness[row, column] = index, near
                    weights[row, column] = first, second, third
    return triangles, weights, nearness


@kernel()
def _span(a: float, b: float, c: float, side: int) -> tuple[int, int]:
    return int(min(max(min(a, b, c), 0), side)), int(min(max(max(a, b, c) + 1, 0), side))
