"""The game whose value is the R² of least squares, beyond that of the controls."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from drivers_lib.core.errors import DriversError
from drivers_lib.core.threads import thread_map
from drivers_lib.key_drivers._kernels.linear import LANES, walk_orders, walk_subsets
from drivers_lib.key_drivers.lattices import Lattice
from drivers_lib.key_drivers.least_squares import LeastSquares

LANE_PLAYERS = LANES.bit_length() - 1
CHUNK_PLAYERS, MOST_CHUNKS_LOG2 = 22, 8
UPDATE_SECONDS = 2.5e-10
MOST_EXACT_BYTES = 64e6  # for one thread's triangles
JITTER = 1e-9  # lets a Cholesky factor pass copies and constants


class LinearGame:
    """A value has one entry for each of the fits."""

    tolerance = 5e-4
    exact_seconds = 1.5 * 4 * 2**30 * UPDATE_SECONDS  # 30 drivers take 4 updates per subset

    def __init__(self, fits: list[LeastSquares], blocks: list[np.ndarray]) -> None:
        self.matrices, self.blocks = np.array([fit.partial for fit in fits]), blocks
        self.total = np.array([fit.explained for fit in fits])
        self.r2 = min(1.0, float(1 - self.matrices[0, -1, -1] + self.total[0]))
        self.widths = np.array(list(map(len, blocks)))
        size = self.matrices.shape[1]
        self.order_seconds = 2e-6 + 1.5e-9 * size**2 + 3e-12 * size**3

    def lattice_seconds(self, players: Sequence[np.ndarray]) -> float:
        edges = self._arrange(players)[1].astype(float)
        updates = np.diff(edges**3 - edges) / 6
        visits = np.maximum(2.0 ** np.arange(len(updates))[::-1], LANES)
        seconds = float(visits @ updates * UPDATE_SECONDS)
        return max(seconds, 4 * self.exact_seconds) if _too_wide(edges) else seconds

    def lattice_sums(self, lattice: Lattice) -> np.ndarray:
        order, edges = self._arrange(lattice.players)
        if _too_wide(edges):
            raise DriversError(
                "The drivers take too many columns for an exact answer: set method to 'auto'."
            )
        count = len(edges) - 1
        blanks = count - len(order)
        steps = np.concatenate([np.zeros(blanks, dtype=int), lattice.steps[order]])
        drivers = np.concatenate([lattice.players[player] for player in order])
        triangles = self._pack(np.concatenate([self.blocks[driver] for driver in drivers]), blanks)
        chunk_bits = int(np.clip(count - CHUNK_PLAYERS, 0, MOST_CHUNKS_LOG2))
        free = count - LANE_PLAYERS - chunk_bits

        def walk(chunk: int) -> np.ndarray:
            taken = (chunk * LANES + np.arange(LANES)) >> np.arange(count - free)[:, None] & 1
            states = np.arange(steps[:free].sum() + 1)[:, None] + steps[free:] @ taken
            by_player, by_lane = walk_subsets(
                triangles, edges, taken.astype(float), steps[:free], lattice.weights[states]
            )
            return np.vstack([by_player.T, taken @ by_lane.T])

        sums = np.sum(thread_map(walk, range(2**chunk_bits)), axis=0)
        return sums[blanks:][np.argsort(order)] / 2**blanks

    def gains(self, orders: np.ndarray) -> np.ndarray:
        """Half of each order enters the empty model, and half leaves the full one.

        Two factors of half the size are a quarter of the work.
        """
        half, edges = orders.shape[1] // 2, np.concatenate([[0], np.cumsum(self.widths)])
        entering, leaving = self._both_ends
        gains = walk_orders(entering, orders[:, :half].copy(), edges)
        gains += walk_orders(leaving, orders[:, half:][:, ::-1].copy(), edges)
        return gains * (self.total / np.maximum(gains.sum(axis=1, keepdims=True), 1e-300))

    @cached_property
    def _both_ends(self) -> tuple[np.ndarray, np.ndarray]:
        """Entry gains rᵀC⁻¹r on the entrants' rows, and exit loses βᵀK⁻¹β on the leavers'.

        K is the inverse of C. The outcome's own entry only has to keep the matrices definite.
        """
        entering = self.matrices + np.diag([*[JITTER] * self.widths.sum(), 2])
        sizes, axes = np.linalg.eigh(entering[:, :-1, :-1])
        leaving = entering.copy()
        leaving[:, :-1, :-1] = axes / sizes[:, None] @ axes.swapaxes(1, 2)
        slopes = axes @ (axes.swapaxes(1, 2) @ entering[:, :-1, -1:] / sizes[..., None])
        leaving[:, -1, :-1] = slopes[..., 0]
        return entering, leaving

    def _arrange(self, players: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        """The players from narrow to wide, and their columns' edges.

        Blank players come first where the walk lacks its lanes or its two single columns.
        """
        owners = np.repeat(np.arange(len(players)), list(map(len, players)))
        widths = np.bincount(owners, self.widths[np.concatenate(players)]).astype(int)
        order = np.argsort(widths, kind="stable")
        blanks = max(0, LANE_PLAYERS + 2 - len(players), 2 - int((widths == 1).sum()))
        return order, np.cumsum([1, *[1] * blanks, *widths[order]])

    def _pack(self, columns: np.ndarray, blanks: int) -> np.ndarray:
        """Lower triangles of the outcome, the blanks and `columns`, with a first entry of 0."""
        sources = np.concatenate([np.full(1 + blanks, -1), columns])
        i, j = np.tril_indices(len(sources))
        real = (i > blanks) & ((j == 0) | (j > blanks))
        return np.ascontiguousarray(self.matrices[:, sources[i], sources[j]] * real)


def _too_wide(edges: np.ndarray) -> bool:
    """The walk keeps a triangle of 8-byte lanes for each player."""
    return bool((edges**2 / 2).sum() * 8 * LANES > MOST_EXACT_BYTES)
