"""Shapley values of a cooperative game (Shapley, 1951)."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import combinations
from math import comb
from typing import Any

import numpy as np
import pandas as pd

from drivers_lib.core.errors import DriversError, listing

Game = Mapping[frozenset[Any], float]  # Any, since a mapping's keys cannot be a wider type


def shapley_values(game: Game) -> pd.Series:
    """Each player's gain on joining, averaged over all orders in which the players could arrive.

    `game` maps every frozenset of players, the empty one too, to its value.

    >>> from drivers_lib import shapley_values
    >>> game = {frozenset(): 0, frozenset("a"): 1, frozenset("b"): 3, frozenset("ab"): 6}
    >>> shapley_values(game).to_dict()
    {'a': 2.0, 'b': 4.0}
    """
    players = players_of(game)
    bit = {player: 1 << place for place, player in enumerate(players)}
    table = np.empty(len(game))
    table[[sum(map(bit.__getitem__, coalition)) for coalition in game]] = list(game.values())
    if not np.isfinite(table).all():
        raise DriversError("Every coalition's value must be a finite number.")
    index = pd.Index(players, tupleize_cols=False)
    return pd.Series(solve_tables(table), index=index, name="shapley")


def players_of(game: Game) -> list[Hashable]:
    """The players of a complete game, in the order in which it lists them alone."""
    if not all(isinstance(coalition, frozenset) for coalition in game):
        raise DriversError("A game's keys must be frozensets of players.")
    players = [player for coalition in game if len(coalition) == 1 for player in coalition]
    players += sorted(frozenset().union(*game).difference(players), key=str)
    if len(game) < 2 ** len(players):
        absent = next(coalition for coalition in coalitions(players) if coalition not in game)
        who = listing(repr(player) for player in players if player in absent) or "no players"
        raise DriversError(f"The game lacks a value for the coalition of {who}.")
    return players


def coalitions(players: Sequence[Hashable]) -> Iterator[frozenset[Hashable]]:
    """Every subset of the players, smallest first: the keys of a game.

    >>> from drivers_lib import coalitions
    >>> [sorted(coalition) for coalition in coalitions(["a", "b"])]
    [[], ['a'], ['b'], ['a', 'b']]
    """
    for size in range(len(players) + 1):
        yield from map(frozenset, combinations(players, size))


def joining_weights(players: int) -> np.ndarray:
    """The weight of a gain on joining 0, 1, ... others. A last 0 serves both sizes p and −1."""
    return np.array([*(1 / (players * comb(players - 1, size)) for size in range(players)), 0])


def solve_tables(tables: np.ndarray) -> np.ndarray:
    """Shapley values (..., p) of games (..., 2^p), in which bit j of an index is player j.

    A coalition's value counts for its members and against the rest. So charge it to everyone,
    and credit the members with both weights; folding the table in half sums those in 2^p steps.
    """
    players = tables.shape[-1].bit_length() - 1
    weights, size = joining_weights(players), np.bitwise_count(np.arange(2**players)).astype(int)
    gains = tables - tables[..., :1]
    charge = gains @ weights[size]
    credit = gains * (weights[size] + weights[size - 1])
    values = np.empty((*tables.shape[:-1], players))
    for player in reversed(range(players)):
        without, within = np.split(credit, 2, axis=-1)
        values[..., player] = within.sum(axis=-1) - charge
        credit = without + within
    return values
