"""Sampled Shapley and Owen values, from orders of entry that are drawn as Latin squares."""

from collections.abc import Iterator
from functools import reduce
from math import ceil

import numpy as np

from drivers_lib.key_drivers.lattices import Game

MOST_GAINS_AT_ONCE = 2_000_000


def square_values(game: Game, groups: list[np.ndarray], seed: int, square: int) -> np.ndarray:
    """(drivers, m): the mean gains over one square's orders, an unbiased estimate by itself."""
    orders = draw_orders(groups, seed, square)
    sums = (game.gains(some).sum(axis=0) for some in _batches(game, orders))
    return reduce(np.add, sums) / len(orders)


def square_gains_by_size(game: Game, drivers: int, seed: int, square: int) -> np.ndarray:
    """(drivers, drivers): one square gives each driver's gain on joining 0, 1, ... others."""
    by_size = np.empty((drivers, drivers))
    for some in _batches(game, draw_orders(list(np.arange(drivers)[:, None]), seed, square)):
        by_size[some, np.arange(drivers)] = np.take_along_axis(game.gains(some)[..., 0], some, 1)
    return by_size


def orders_per_square(groups: list[np.ndarray]) -> int:
    """Enough for every member of a group to lead it, unless the groups are very uneven."""
    sizes = list(map(len, groups))
    return len(groups) * min(max(sizes), ceil(2 * sum(sizes) / len(groups)))


def draw_orders(groups: list[np.ndarray], seed: int, square: int) -> np.ndarray:
    """(orders, drivers). Each group takes each place equally often, and enters as a whole."""
    rng = np.random.default_rng([seed, square])
    rounds, drivers = orders_per_square(groups) // len(groups), sum(map(len, groups))
    places = np.vstack([_latin_square(len(groups), rng) for _ in range(rounds)])
    keys = np.empty((len(places), drivers), dtype=int)
    keys[:, np.concatenate(groups)] = drivers * np.repeat(places, list(map(len, groups)), axis=1)
    for members in groups:
        if len(members) > 1:
            turns = np.repeat(np.arange(rounds) % len(members), len(groups))
            keys[:, members] += _latin_square(len(members), rng)[turns]
    return keys.argsort(axis=1)


def _latin_square(size: int, rng: np.random.Generator) -> np.ndarray:
    rows, columns, symbols = (rng.permutation(size) for _ in range(3))
    return symbols[(rows[:, None] + columns) % size]


def _batches(game: Game, orders: np.ndarray) -> Iterator[np.ndarray]:
    size = max(1, MOST_GAINS_AT_ONCE // (orders.shape[1] * len(game.total)))
    return (orders[start : start + size] for start in range(0, len(orders), size))
