from itertools import permutations

import numpy as np
import pytest

from drivers_lib import DriversError, coalitions, shapley_values


def test_the_lattice_of_eight_models():
    values = {"": 100, "1": 50, "2": 90, "3": 150, "12": 20, "13": 130, "23": 120, "123": 70}
    result = shapley_values({frozenset(key): value for key, value in values.items()})
    assert result.to_dict() == pytest.approx({"1": -145 / 3, "2": -100 / 3, "3": 155 / 3})


@pytest.mark.parametrize("size", range(1, 7))
def test_the_mean_gain_over_all_orders(size):
    rng = np.random.default_rng(size)
    players = ["z", 3, ("a", 1), "b", 0.5, "a"][:size]
    game = {coalition: rng.normal() for coalition in coalitions(players)}
    gains = {player: [] for player in players}
    for order in permutations(players):
        for place, player in enumerate(order):
            before = frozenset(order[:place])
            gains[player].append(game[before | {player}] - game[before])
    result = shapley_values(game)
    assert list(result.index) == players
    assert list(result) == pytest.approx([np.mean(gains[player]) for player in players])


def test_a_large_offset_costs_no_digits():
    game = {coalition: 1e15 + len(coalition) for coalition in coalitions("abc")}
    assert list(shapley_values(game)) == pytest.approx([1, 1, 1], abs=1e-12)


@pytest.mark.parametrize(
    ("game", "message"),
    [
        ({frozenset("a"): 1}, "coalition of no players"),
        ({frozenset(): 0, frozenset("a"): 1, frozenset("ab"): 2}, "coalition of 'b'"),
        ({frozenset(): 0, frozenset(range(200)): 1}, "coalition of 0"),
        ({(): 0, ("a",): 1}, "frozensets"),
        ({frozenset(): 0, frozenset("a"): np.nan}, "finite"),
    ],
)
def test_a_faulty_game_is_named(game, message):
    with pytest.raises(DriversError, match=message):
        shapley_values(game)
