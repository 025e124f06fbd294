import numpy as np
import pytest

from drivers_lib import DriversError, load_study


def with_codes(frame, codes, columns="abcd", share=0.08):
    random = np.random.default_rng(1)
    for name in columns:
        chosen = random.random(len(frame)) < share
        frame.loc[chosen, name] = random.choice(codes, chosen.sum())
    return frame


@pytest.mark.parametrize(
    ("low", "high", "codes"),
    [
        (1, 10, [98, 99]),
        (1, 5, [0, 6]),
        (1, 5, [8, 9]),
        (1, 7, [9]),
        (1, 7, [8]),
        (1, 5, [-1]),
        (0, 10, [11]),
        (0, 10, [-9]),
        (0, 100, [999]),
    ],
)
def test_undeclared_codes_are_refused_until_declared(saved, ratings, low, high, codes):
    frame = with_codes(ratings(low, high, rows=800), codes)
    path = saved(frame)
    with pytest.raises(DriversError, match=r"column 'a', row \d+ holds .*real_codes") as caught:
        load_study(path, "overall", ["*"])
    assert f"add {codes} to missing_codes" in str(caught.value)
    study = load_study(path, "overall", ["*"], missing_codes=codes)
    np.testing.assert_array_equal(study.X, frame[[*"abcd"]].mask(frame.isin(codes)))
    for options in ({"real_codes": codes}, {"ratings": False}):
        assert load_study(path, "overall", ["*"], **options).X.notna().all(axis=None)


def test_codes_in_the_target_alone(saved, ratings):
    with pytest.raises(DriversError, match=r"column 'overall', row \d+ holds 6"):
        load_study(saved(with_codes(ratings(), [6], ["overall"], 0.15)), "overall", ["*"])


@pytest.mark.parametrize(("low", "high"), [(0, 10), (1, 7), (1, 6), (0, 6), (1, 11), (-3, 3)])
def test_honest_scales_pass(saved, ratings, low, high):
    for seed, (rows, lean) in enumerate([(40, 0.6), (150, 0.85), (600, 0.5), (3000, 0.7)]):
        frame = ratings(low, high, rows, seed, lean)
        frame["d"] = low + high - frame.d
        frame["top"] = frame.overall >= high - 1
        for target in ("overall", "top"):
            assert len(load_study(saved(frame), target, [*"abcd"]).X) == rows


@pytest.mark.parametrize("seed", range(8))
def test_honest_counts_ages_and_percentages_pass(saved, ratings, seed):
    random, frame = np.random.default_rng(seed), ratings(seed=seed)
    frame["calls"] = random.geometric(0.55, 400) - 1
    frame["visits"] = np.minimum(random.poisson(6 - frame.overall), 8)
    frame["household"] = [*random.choice([1, 2, 3, 4, 5], 399, p=[0.3, 0.3, 0.2, 0.17, 0.03]), 9]
    frame["purchases"] = [*random.geometric(0.15, 399), 99]
    frame["age"] = [*random.integers(18, 80, 398), 98, 99]
    frame["percent"] = random.integers(0, 101, 400)
    frame["price"] = random.choice([199, 499, 999], 400)
    assert load_study(saved(frame), "overall", ["*"]).X.shape == (400, 11)


def test_one_list_never_erases_answers(saved, ratings):
    frame = with_codes(ratings(), [0, 6]).assign(nps=ratings(0, 10, lean=0.5).a)
    path = saved(frame)
    for codes in ([0, 6], {"[a-d]": [6]}):
        with pytest.raises(DriversError, match="missing_codes"):
            load_study(path, "overall", ["*"], missing_codes=codes)
    with pytest.raises(DriversError, match=r"column 'nps', row .* per column"):
        load_study(path, "overall", ["*"], missing_codes=[0, 6])
    for options in (
        {"missing_codes": {"[a-d]": [0, 6]}},
        {"missing_codes": [0, 6], "real_codes": {"nps": [0, 6]}},
    ):
        assert load_study(path, "overall", ["*"], **options).X.nps.tolist() == frame.nps.tolist()


@pytest.mark.parametrize(("values", "code"), [([20, 60, 95, 99], 99), ([0, 1, 1, 1], 0)])
def test_one_list_spares_ages_and_flags(saved, ratings, values, code):
    path = saved(ratings().assign(other=values * 100))
    with pytest.raises(DriversError, match=r"column 'other'.* per column"):
        load_study(path, "overall", ["*"], missing_codes=[code])


def test_codes_spare_columns_with_other_roles(saved, ratings):
    path = saved(with_codes(ratings(), [99]).assign(w=99, fold=99, kind=["x", "Refused"] * 200))
    for codes in ([99, "refused"], {"*": [99, "refused"]}):
        study = load_study(path, "overall", ["*"], weight="w", keep=["fold"], missing_codes=codes)
        assert set(study.weights) == set(study.kept.fold) == {99}
        assert list(study.X.kind.cat.categories) == ["x"]
