"""Exact Shapley and Owen values, as weighted sums over lattices of subsets.

Player i's value is Σ w(|S|) [v(S ∪ i) − v(S)]. Gathered by subset, that is the sum over the subsets
that hold i of [w(|S| − 1) + w(|S|)] v(S), less a term that is the same for every player. So a game
only has to add up weighted values; the shared term follows from what the players must sum to.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from drivers_lib.core.games import joining_weights


@dataclass(frozen=True)
class Lattice:
    """Every subset of some players. Its weight is `weights[sum of its players' steps]`."""

    players: list[np.ndarray]  # each one's drivers; together they are all the drivers
    steps: np.ndarray
    weights: np.ndarray


class Game(Protocol):
    """The fit of any set of drivers. A value is a vector (m,), whose first entry is the sample's.

    Costs are nominal seconds, counted from the sizes, so that every machine chooses alike.
    """

    total: np.ndarray  # the value of all the drivers; that of none is zero
    r2: float  # the sample's fit with all of them, controls included
    tolerance: float  # the default standard error of a sampled share
    exact_seconds: float  # the most that an exact answer may cost by default
    order_seconds: float

    def lattice_seconds(self, players: Sequence[np.ndarray]) -> float: ...

    def lattice_sums(self, lattice: Lattice) -> np.ndarray:
        """(players, m): the weighted values of the subsets that hold each player, added up."""
        ...

    def gains(self, orders: np.ndarray) -> np.ndarray:
        """(orders, drivers, m): what each driver adds when they enter in each order."""
        ...


def exact_seconds(game: Game, groups: list[np.ndarray]) -> float:
    opened = [_opened(groups, g) for g, members in enumerate(groups) if len(members) > 1]
    return sum(map(game.lattice_seconds, [groups, *opened]))


def exact_values(game: Game, groups: list[np.ndarray]) -> np.ndarray:
    """(drivers, m): the groups share the total, and each group's members share its part (Owen)."""
    count = len(groups)
    top = Lattice(groups, np.ones(count, dtype=int), _subset_weights(count))
    parts = _summing_to(game.total, game.lattice_sums(top))
    values = np.empty((sum(map(len, groups)), len(game.total)))
    for g, members in enumerate(groups):
        values[members] = parts[g]
        if (size := len(members)) > 1:
            steps = np.repeat([count, 1], [size, count - 1])
            weights = np.outer(_subset_weights(size), joining_weights(count)[:-1]).ravel()
            sums = game.lattice_sums(Lattice(_opened(groups, g), steps, weights))
            values[members] = _summing_to(parts[g], sums[:size])
    return values


def exact_gains_by_size(game: Game, drivers: int) -> np.ndarray:
    """(drivers, drivers): each driver's mean gain on joining 0, 1, ... others."""
    players, steps = list(np.arange(drivers)[:, None]), np.ones(drivers, dtype=int)
    holding = np.zeros((drivers, drivers + 1))  # the mean value of the subsets that hold a driver
    for size in range(1, drivers + 1):
        weights = np.eye(drivers + 1)[size] * drivers * joining_weights(drivers)[size - 1]
        holding[:, size] = game.lattice_sums(Lattice(players, steps, weights))[:, 0]
    sizes, smaller = np.arange(drivers), holding[:, :-1]
    lacking = (smaller.sum(axis=0) - sizes * smaller) / (drivers - sizes)
    return holding[:, 1:] - lacking


def _opened(groups: list[np.ndarray], g: int) -> list[np.ndarray]:
    """One group's members play singly, beside the other groups."""
    return [*groups[g][:, None], *groups[:g], *groups[g + 1 :]]


def _subset_weights(players: int) -> np.ndarray:
    joining = joining_weights(players)
    return joining + np.roll(joining, 1)


def _summing_to(total: np.ndarray, sums: np.ndarray) -> np.ndarray:
    return sums - sums.mean(axis=0) + total / len(sums)
