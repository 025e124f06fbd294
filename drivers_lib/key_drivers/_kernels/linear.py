"""The two hot loops of the linear game: the R² of all subsets, and the gains along an order.

The walk over subsets carries the covariance of the undecided columns given the included ones. It is
a packed lower triangle, with the outcome first and the next column to decide last. So leaving a
column out costs nothing (the rest is the triangle's start), and taking it is one rank-one update.
Every entry is a row of LANES numbers, one for each way to decide the top players: the innermost
loops run along those rows, as vector instructions.
"""

import numpy as np
from numba import njit

LANES = 128
NOTHING_LEFT = 1e-11  # a column with less of its variance unexplained adds nothing


@njit(cache=True, nogil=True, fastmath={"reassoc", "contract"}, error_model="numpy")
def walk_subsets(
    triangles: np.ndarray,
    edges: np.ndarray,
    taken: np.ndarray,
    steps: np.ndarray,
    weights: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Add up weight × R² over subsets, for each matrix: by free player held, and by lane.

    Player b has the columns edges[b] to edges[b + 1], and players 0 and 1 have one each.
    `taken` (fixed, LANES) decides the last players; the free ones have `steps`, whose sum picks
    the row of `weights` (states, LANES). A triangle's first entry is 0, and becomes −R².
    """
    players, free = len(edges) - 1, len(steps)
    homes = np.zeros(players + 2, np.int64)  # a triangle for each player, the input and a spare
    for b in range(players + 1):
        homes[b + 1] = homes[b] + _size(edges[min(b + 1, players)])
    given, spare = homes[players], homes[players + 1]
    work = np.empty((spare + triangles.shape[1], LANES))
    scratch, everywhere = np.empty((2, LANES)), np.ones(LANES)
    by_player, by_lane = np.zeros((len(triangles), free)), np.zeros((len(triangles), LANES))
    states = np.zeros(free + 1, np.int64)
    for matrix in range(len(triangles)):
        for entry in range(triangles.shape[1]):
            for lane in range(LANES):
                work[given + entry, lane] = triangles[matrix, entry]
        for b in range(players - 1, free - 1, -1):
            first, end = edges[b], edges[b + 1]
            _take(work, homes[b + 1], homes[b], spare, first, end, taken[b - free], scratch)
        # Count through the subsets of players 2 and up. Each is an earlier one plus its lowest.
        for subset in range(0, 1 << free, 4):
            newest = _lowest(subset, free)
            if subset:
                parent = _lowest(subset & (subset - 1), free)
                first, end = edges[newest], edges[newest + 1]
                _take(work, homes[parent], homes[newest], spare, first, end, everywhere, scratch)
                states[newest] = states[parent] + steps[newest]
            home, state = homes[newest], states[newest]
            with_a, with_b = state + steps[0], state + steps[1]
            with_both = with_a + steps[1]
            total = total_a = total_b = 0.0
            for lane in range(LANES):
                r2 = -work[home, lane]
                ay, aa = work[home + 1, lane], work[home + 2, lane]
                by, ab, bb = work[home + 3, lane], work[home + 4, lane], work[home + 5, lane]
                per_b = _reciprocal(bb)
                r2_b = r2 + by * by * per_b
                rest = ay - ab * by * per_b
                r2_both = r2_b + rest * rest * _reciprocal(aa - ab * ab * per_b)
                a = weights[with_a, lane] * (r2 + ay * ay * _reciprocal(aa))
                b_only = weights[with_b, lane] * r2_b
                both = weights[with_both, lane] * r2_both
                four = weights[state, lane] * r2 + a + b_only + both
                by_lane[matrix, lane] += four
                total += four
                total_a += a + both
                total_b += b_only + both
            by_player[matrix, 0] += total_a
            by_player[matrix, 1] += total_b
            for b in range(2, free):
                by_player[matrix, b] += total * (subset >> b & 1)
    return by_player, by_lane


@njit(inline="always")
def _take(
    work: np.ndarray,
    source: int,
    home: int,
    spare: int,
    first: int,
    end: int,
    where: np.ndarray,
    scratch: np.ndarray,
) -> None:
    """Take one player's columns in, in the lanes `where` is 1. The result lands at `home`."""
    for column in range(end - 1, first - 1, -1):
        # Never in place, which would stop the compiler from using vector instructions.
        target = spare if (column - first) % 2 else home
        pivots = source + _size(column)
        for lane in range(LANES):
            scratch[0, lane] = where[lane] * _reciprocal(work[pivots + column, lane])
        for i in range(column):
            for lane in range(LANES):
                scratch[1, lane] = scratch[0, lane] * work[pivots + i, lane]
            for j in range(i + 1):
                old, new, pivot = source + _size(i) + j, target + _size(i) + j, pivots + j
                for lane in range(LANES):
                    work[new, lane] = work[old, lane] - scratch[1, lane] * work[pivot, lane]
        source = target


@njit(inline="always")
def _size(columns: int) -> int:
    return columns * (columns + 1) >> 1


@njit(inline="always")
def _reciprocal(variance: float) -> float:
    return (variance > NOTHING_LEFT) / max(variance, NOTHING_LEFT)


@njit(inline="always")
def _lowest(subset: int, none: int) -> int:
    player = 2
    while player < none and not subset >> player & 1:
        player += 1
    return player


@njit(cache=True, nogil=True)
def walk_orders(matrices: np.ndarray, orders: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """(orders, drivers, matrices): the gains in R² of the drivers that each order lists.

    With the outcome last, they are the squares in the last row of the Cholesky factor.
    Driver d has the columns edges[d] to edges[d + 1], and the matrices are positive definite.
    """
    outcome = matrices.shape[1] - 1
    gains = np.zeros((len(orders), len(edges) - 1, len(matrices)))
    columns, owners = np.zeros(outcome + 1, np.uint64), np.zeros(outcome, np.uint64)
    for order in range(len(orders)):
        last = 0
        for driver in orders[order]:
            for column in range(edges[driver], edges[driver + 1]):
                columns[last], owners[last] = column, driver
                last += 1
        columns[last] = outcome
        permuted = np.zeros((last + 1, last + 1))
        for matrix in range(len(matrices)):
            for i in range(last + 1):
                for j in range(i + 1):
                    permuted[i, j] = matrices[matrix, columns[i], columns[j]]
            factor = np.linalg.cholesky(permuted)
            for place in range(last):
                gains[order, owners[place], matrix] += factor[last, place] ** 2
    return gains
