"""Sharing a game's total among the drivers: exactly where that is quick, and else by sampling.

Sampled orders of entry are drawn as Latin squares.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial, reduce
from math import ceil

import numpy as np

from drivers_lib.core.errors import DriversError
from drivers_lib.core.threads import thread_map
from drivers_lib.key_drivers.lattices import Game, exact_gains_by_size, exact_seconds, exact_values

METHODS = ("auto", "exact", "sampled")
FEWEST_SQUARES = 4
MOST_GAINS_AT_ONCE = 2_000_000
# Nominal seconds: for one resample, for sampling to the default tolerance, and for anything.
RESAMPLE_SECONDS, USUAL_SECONDS, LONGEST_SECONDS = 0.0016, 5, 1800


@dataclass(frozen=True)
class Split:
    values: np.ndarray  # (drivers, m)
    squares: np.ndarray  # (squares, drivers): the estimates behind a sampled split; none if exact
    orders: int = 0


def split_total(
    game: Game, groups: list[np.ndarray], method: str, tolerance: float | None, seed: int
) -> Split:
    cost = exact_seconds(game, groups)
    if method == "sampled" or (method == "auto" and cost > game.exact_seconds):
        return _sample(game, groups, tolerance, seed)
    _refuse_long(cost, "The exact answer", "set method to 'auto', which samples to a stated error")
    values = exact_values(game, groups)
    return Split(values, np.empty((0, len(values))))


def quick_values(game: Game, groups: list[np.ndarray], seed: int) -> np.ndarray:
    """(drivers, m) at a cost that suits resamples. The same seed gives the same orders."""
    if exact_seconds(game, groups) <= RESAMPLE_SECONDS:
        return exact_values(game, groups)
    squares = range(_affordable(RESAMPLE_SECONDS, game.order_seconds * orders_per_square(groups)))
    return np.mean([square_values(game, groups, seed, square) for square in squares], axis=0)


def gains_by_size(game: Game, drivers: int, seed: int) -> np.ndarray:
    """(drivers, drivers): each driver's mean gain on joining 0, 1, ... others, groups aside."""
    if exact_by_size(game, drivers):
        return exact_gains_by_size(game, drivers)
    squares = range(_affordable(1, game.order_seconds * drivers, most=200))
    return np.mean(thread_map(partial(square_gains_by_size, game, drivers, seed), squares), axis=0)


def exact_by_size(game: Game, drivers: int) -> bool:
    return drivers * game.lattice_seconds(list(np.arange(drivers)[:, None])) <= USUAL_SECONDS


def standard_errors(squares: np.ndarray) -> np.ndarray:
    """Of the mean of (squares, players); zero for an exact split, which has no squares."""
    if not len(squares):
        return np.zeros(squares.shape[1])
    return squares.std(axis=0, ddof=1) / np.sqrt(len(squares))


def _sample(game: Game, groups: list[np.ndarray], tolerance: float | None, seed: int) -> Split:
    """Add squares until every share's standard error is within the tolerance, or time is up."""
    size = orders_per_square(groups)
    cost = size * game.order_seconds
    _refuse_long(FEWEST_SQUARES * cost, "Sampling", "use fewer predictors, or the family 'linear'")
    most = (USUAL_SECONDS if tolerance is None else LONGEST_SECONDS) // cost
    goal = (tolerance or game.tolerance) * game.total[0]
    total: np.ndarray | float = 0.0
    squares: list[np.ndarray] = []
    more = FEWEST_SQUARES
    while more > 0:
        numbers = range(len(squares), len(squares) + more)
        drawn = thread_map(partial(square_values, game, groups, seed), numbers)
        total = total + np.sum(drawn, axis=0)
        squares += [values[:, 0].copy() for values in drawn]
        done, error = len(squares), standard_errors(np.array(squares)).max()
        needed = done * (error / goal) ** 2 if error > goal > 0 else 0
        more = ceil(min(needed, most, 2 * done, done + 16)) - done
    return Split(np.asarray(total) / len(squares), np.array(squares), size * len(squares))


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


def _affordable(seconds: float, each: float, most: int = 16) -> int:
    return int(np.clip(seconds // each, 1, most))


def _refuse_long(seconds: float, job: str, remedy: str) -> None:
    if seconds <= LONGEST_SECONDS:
        return
    units = {"years": 3.15e7, "days": 86400, "hours": 3600, "minutes": 60}
    unit = next(name for name, length in units.items() if seconds >= 2 * length)
    amount = seconds / units[unit]
    estimate = f"about {amount:,.0f} {unit}" if amount < 1e6 else "over a million years"
    raise DriversError(f"{job} would take {estimate} on one core: {remedy}.")
