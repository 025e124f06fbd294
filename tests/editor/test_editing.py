from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from drivers_lib import DriversError, Scorecard, WoEBinner, scorecard
from drivers_lib.data.labels import Labels
from drivers_lib.edit import open_project
from drivers_lib.edit.page.drawing import shown_bins
from drivers_lib.edit.project import read_values
from drivers_lib.edit.sample import BinReview, prepare
from drivers_lib.scorecard.bins import Bins
from drivers_lib.scorecard.editing import edits

AGE = Bins(name="age", cuts=(30, 40, 50), missing_bin=2, special=[{"code": -1, "bin": 3}])
HOME = Bins(name="home", holds="text", groups=[["a"], ["b", "c"], ["d"]], missing_bin=0)


def counted_by_row(part, bins):
    places = 2 * bins.assign(part.frame[bins.name]) + part.outcomes.events
    return np.bincount(places, part.outcomes.weights, 2 * bins.unseen + 2).reshape(-1, 2)


def test_the_editor_sees_the_reports_training_rows_and_no_others(project):
    sample = project.session.state.sample
    rows = [*sample.training.frame.index, *sample.validation.frame.index]
    assert sorted(rows) == prepare(project.values)[0].training.X.index.tolist()


@pytest.mark.parametrize("weight", [None, "people"])
def test_a_typed_cut_is_counted_exactly(session, weight):
    session.choose(weight=weight)
    part = session.state.sample.training
    income = part.frame["income"]
    cut = float(income.dropna().iloc[7])
    session.put(edits.add_cut(Bins(name="income"), str(cut)))
    targets = part.outcomes.frequencies * part.outcomes.events
    expected = [targets[rows].sum() for rows in (income < cut, income >= cut, income.isna())]
    assert session.review("income").training.counts[:3, 1] == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize("name", ["income", "home", "grade"])
def test_random_edits_count_rightly_and_undo_to_the_start(session, name):
    rng, start = np.random.default_rng(1), session.state
    values = [None, -1.0] if name == "income" else [None, *session.counts(name).levels()[0]]
    session.set(name, *{"income": ("special_codes", "-1")}.get(name, ("treatment", "nominal")))
    for _ in range(60):
        bins, counts = session.bins(name), session.counts(name)
        bin, to = rng.integers(bins.regular, size=2).tolist()
        options = [
            (edits.split, counts, bin),
            (edits.move, values[rng.integers(len(values))], to if rng.random() < 0.7 else None),
            (edits.override, bin, rng.normal()),
            *[(edits.merge, bin)] * (bin < bins.regular - 1),
        ]
        edit, *arguments = options[rng.integers(len(options))]
        with suppress(DriversError):
            session.put(edit(bins, *arguments))
        bins, review = session.bins(name), session.review(name)
        assert (review.training.counts == counted_by_row(start.sample.training, bins)).all()
        assert (review.validation.counts == counted_by_row(start.sample.validation, bins)).all()
        assert not review.training.counts[bins.unseen].any()
        assert sum("WoE" in note.action for note in bins.notes) == len(bins.overrides)
    end = session.state
    assert len(session.past) > 20
    while session.past:
        session.undo()
    assert session.state == start and not session.unsaved
    while session.future:
        session.redo()
    assert session.state == end


@pytest.mark.parametrize(
    ("edited", "missing", "special"),
    [
        (edits.add_cut(AGE, "20"), 3, 4),
        (edits.add_cut(AGE, "45"), 2, 4),
        (edits.merge(AGE, 0), 1, 2),
        (edits.merge(AGE, 2), 2, 2),
        (edits.move(AGE, None, None), None, 3),
        (edits.move(AGE, -1.0, 0), 2, 0),
    ],
)
def test_merged_values_follow_their_bin(edited, missing, special):
    assert (edited.missing_bin, edited.special[0].bin) == (missing, special)


def test_moving_a_category():
    assert edits.move(HOME, "c", None).groups == (("a",), ("b",), ("d",), ("c",))
    assert edits.move(HOME, "new", 0).groups == (("a", "new"), ("b", "c"), ("d",))
    assert edits.move(HOME, "a", 2).labels()[:2] == ["b, c", "d, a, or missing"]


def test_a_split_is_the_best_that_the_least_size_allows(session):
    whole = Bins(name="age")
    part = session.state.sample.training
    allowed = [c for c in range(19, 75) if 0.05 <= (part.frame["age"] < c).mean() <= 0.95]
    best = max(part.weigh(edits.add_cut(whole, cut)).iv for cut in allowed)
    assert part.weigh(edits.split(whole, session.counts("age"), 0)).iv == pytest.approx(best)


def test_nudges_of_one_cut_are_one_edit(session):
    bins = edits.give_reason(edits.move_cut(Bins(name="age", cuts=(30,)), 0, "40"), 0, "Policy")
    for up in (True, True, False):
        bins = edits.nudge_cut(bins, session.counts("age"), 0, up=up)
    assert [dict(note) for note in bins.notes] == [
        {"action": "Moved the cut at 30 to 41", "reason": "Policy"}
    ]


def test_an_override_has_its_reason_and_can_be_cleared():
    bins = edits.give_reason(edits.override(AGE, 1, "−0.5"), 0, "Policy")
    assert dict(bins.overrides[0]) == {"bin": 1, "woe": -0.5, "reason": "Policy"}
    assert edits.add_cut(bins, 20).overrides[0].bin == 2
    assert edits.override(bins, 1, "") == AGE


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda: edits.add_cut(AGE, "1,5"), "not a number"),
        (lambda: edits.add_cut(AGE, "nan"), "not a number"),
        (lambda: edits.add_cut(AGE, "40"), "already"),
        (lambda: edits.move_cut(AGE, 1, "50"), "below its neighbour, 50"),
        (lambda: edits.merge(HOME, 2), "no next bin"),
        (lambda: edits.override(AGE, 0, "1e9"), "between"),
        (lambda: edits.move(HOME, "a", None), "already"),
    ],
)
def test_a_bad_edit_is_refused(edit, message):
    with pytest.raises(DriversError, match=message):
        edit()


@pytest.mark.parametrize(
    ("name", "key", "typed", "message"),
    [
        ("age", "max_bins", "2.5", "whole number from 1 to 50"),
        ("age", "max_bins", "", "whole number from 1 to 50"),
        ("age", "min_bin_share", "80", "percentage from 0 to 50"),
        ("age", "special_codes", "none", "not a number"),
        ("home", "method", "equal_width", "needs numbers"),
        ("home", "treatment", "interval", "holds text"),
    ],
)
def test_a_bad_setting_changes_nothing(session, name, key, typed, message):
    with pytest.raises(DriversError, match=message):
        session.set(name, key, typed)
    assert not session.past and not session.unsaved


@pytest.mark.parametrize(
    ("key", "typed", "value"),
    [
        *(("method", m, m) for m in ("equal_width", "equal_height", "winsorized")),
        ("measure", "entropy", "entropy"),
        ("treatment", "ordinal", "ordinal"),
        ("trend", "peak", "peak"),
        ("missing", "nearest", "nearest"),
        ("missing", "exclude", "exclude"),
        ("fine_bins", "8", 8),
        ("min_bin_share", "20%", 0.2),
        ("min_bin_count", "300", 300),
        ("neighbour_p_value", "0.01", 0.01),
        ("special_codes", "-1; 0", [-1, 0]),
    ],
)
def test_a_setting_gives_the_binners_bins(session, key, typed, value):
    session.set("income", key, typed)
    part = session.state.sample.training
    settings = {"min_bin_share": 0.01, "min_bin_count": 20, key: value}  # the joint fit's floor
    binner = WoEBinner(**settings).fit(part.frame[["income"]], part.outcomes.events)
    assert session.review("income").training.rows == binner.evidence_["income"].rows


def test_manual_bins_are_checked_against_settings_and_not_replaced(session):
    session.put(edits.merge(session.bins("income"), 0))
    cuts = session.bins("income").cuts
    session.set("income", "max_bins", "1")
    session.set("income", "missing", "nearest")
    assert session.bins("income").cuts == cuts and session.bins("income").missing_bin is not None
    assert "the limit is 1" in session.review("income").broken[0]


HELD = {
    "locked": lambda bins: bins.changed(locked=True),
    "overridden": lambda bins: edits.give_reason(edits.override(bins, 0, 0.5), 0, "Policy"),
    "explained": lambda bins: edits.give_reason(edits.merge(bins, 0), 0, "Policy"),
}


@pytest.mark.parametrize("hold", HELD.values(), ids=HELD)
@pytest.mark.parametrize("name", ["income", "home"])
def test_no_setting_replaces_bins_that_hold_work(session, name, hold):
    session.put(held := hold(session.bins(name)))
    for key, typed in [("max_bins", "1"), ("min_bin_share", "40"), ("missing", "nearest")]:
        session.set(name, key, typed)
    with pytest.raises(DriversError, match="first"):
        session.set(name, "treatment", "ordinal")
    bins = session.bins(name)
    assert (bins.cuts, bins.groups, bins.overrides) == (held.cuts, held.groups, held.overrides)
    assert {note.reason for note in held.notes} <= {note.reason for note in bins.notes}
    assert bins.settings.max_bins == 1


def test_a_special_code_with_an_override_is_not_dropped(session):
    session.set("income", "special_codes", "-1")
    session.put(edits.override(session.bins("income"), session.bins("income").regular, 0.5))
    with pytest.raises(DriversError, match="Clear the WoE first"):
        session.set("income", "special_codes", "")


def test_optimise_all_keeps_what_is_locked(session):
    start = session.state.variables
    optimum = session.review("age").optimum
    locked = edits.merge(start["age"], 0).changed(locked=True)
    session.put(locked, edits.merge(start["income"], 0))
    assert session.review("age").training.iv < session.review("age").optimum == optimum
    assert session.optimise_all() == ["income", "home", "grade"]
    assert session.state.variables == start | {"age": locked}
    session.reset("age")
    assert session.state.variables == start


def test_the_gini_is_that_of_a_scorecard_with_these_bins(session):
    session.put(edits.override(session.bins("age"), 0, 0.5))
    session.use("home", False)
    state = session.state
    training, validation = state.sample.training, state.sample.validation
    binner = WoEBinner(bins=[state.variables["age"]])
    card = Scorecard(binner, exclude=["home"])
    card.fit(training.frame, pd.Series(training.outcomes.events))
    area = roc_auc_score(validation.outcomes.events, -card.points(validation.frame).round(9))
    assert state.assess().gini == pytest.approx(2 * area - 1)


def test_the_editor_opens_on_the_cards_bins_and_shows_its_points(project):
    def reported():
        samples, design = prepare(read_values(project.path))
        return scorecard.fit(design, samples).model_.variables

    session = project.session
    for variable in reported():
        assert session.bins(variable.name) == variable.bins
        assert not session.broken(variable.name)
    session.put(edits.merge(session.bins("age"), 0))
    project.save()
    session = open_project(project.path).session
    points = session.state.assess().points
    for variable in reported():
        assert session.bins(variable.name).labels() == variable.bins.labels()
        assert (
            points[variable.name][variable.seen].tolist() == variable.points[variable.seen].tolist()
        )


def test_opening_a_reason_and_undo_fit_no_card_again(params, monkeypatch):
    fits, fit = [], Scorecard.fit
    monkeypatch.setattr(Scorecard, "fit", lambda *a, **k: fits.append(1) or fit(*a, **k))
    session = open_project(params).session
    first = session.state.assess()
    assert len(fits) == 2  # on all the rows for the points, and on a part for Gini
    session.put(edits.merge(session.bins("age"), 0))
    session.state.assess()
    session.put(edits.give_reason(session.bins("age"), 0, "Policy"))
    session.state.assess()
    session.undo()
    session.undo()
    assert session.state.assess().gini == first.gini and len(fits) == 4


def test_a_category_called_missing_is_told_from_the_missing_values():
    X = pd.DataFrame({"home": ["Missing", "Missing", "own", "own", None, None]})
    evidence = WoEBinner(method="manual").fit(X, [0, 1] * 3).evidence_["home"]
    shown = shown_bins(BinReview(evidence, evidence, 0, [], []), Labels({}, {}))
    assert [each.label for each in shown] == ["'Missing'", "own", "Missing"]
