"""The sections on how well the score ranks outcomes, and whether its probabilities come true."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from drivers_lib import show
from drivers_lib.core.errors import listing
from drivers_lib.scorecard.result import GRID, LEVEL, Forecast, Validation
from drivers_lib.scorecard.sections.wording import FIELDS, where, with_intervals
from drivers_lib.show import charts, number, theme


@show.section
def performance(result: Validation) -> show.Exhibits:
    """AUC, Gini, KS, gains, cut-offs and calibration, as far as there are variables and outcomes.

    >>> from drivers_lib import scorecard
    >>> list(scorecard.performance(scorecard.example()).tables)
    ['performance', 'gains', 'cutoffs', 'calibration']
    """
    if result.can_rank:
        yield from _discrimination(result)
    if result.model.variables and len(result.main.known.values):
        yield from _calibration(result)


def _discrimination(result: Validation) -> show.Exhibits:
    yield show.Heading("How well it ranks")
    yield show.Text(
        "AUC is the chance that a non-target outscores a target: 0.5 is a coin toss, and 1 is",
        "perfect. Gini rescales it to run from 0 to 1. KS is the widest gap between the shares",
        "of targets and of non-targets that fall below any one score.",
    )
    yield from measures(result)
    yield _distributions(result)
    yield from _gains(result)
    yield show.Heading("Choosing a cut-off")
    if result.cutoffs.empty:
        yield show.Text("Every training row has the same whole score, so no cut-off divides them.")
    else:
        yield _cutoffs(result)


@theme.plotting()
def plot_roc(result: Validation, ax: Axes | None = None) -> Axes:
    """The ROC curves of the training sample and of the main one.

    >>> from drivers_lib import scorecard
    >>> scorecard.plot_roc(scorecard.example()).get_ylabel()
    'Targets below the cut-off'
    """
    return charts.draw(_roc(result), ax)


def ranking_finding(result: Validation) -> str:
    before, after = result.training.gini, result.main.gini
    if not result.others:
        return f"Gini is {before.value:.2f} on the training rows, which flatter it."
    finding = f"Gini is {number(after.value, '.2f')} in {where(result)}"
    if not result.narrowed:  # the training sample's Gini also ranks by those variables
        finding += f", against {before.value:.2f} in training"
        by_chance = np.hypot(before.value - before.low, after.high - after.value)
        if before.value - after.value > by_chance:
            finding += ": more of a fall than chance explains"
    return f"{finding}."


def measures(result: Validation) -> show.Exhibits:
    yield show.Table(
        "performance",
        with_intervals(result.performance, auc=".3f", gini=".3f", ks=".3f"),
        "Power to rank, by sample",
        FIELDS.pick("sample", "auc", "auc_interval", "gini", "gini_interval", "ks", "ks_interval"),
        finding=ranking_finding(result),
        note="Training figures are optimistic, since the bins and points were fitted to those "
        "rows. The intervals are DeLong's for AUC and Gini, and normal for KS.",
        slide=True,
    )
    caught = np.interp(0.2, GRID, result.roc[result.main.name])
    finding = (
        f"In {where(result)}, rejecting 20% of non-targets would stop {caught:.0%} of targets."
    )
    yield show.Figure(_roc(result), "ROC curve", finding=finding, slide=True)


def _roc(result: Validation) -> show.Chart:
    return _beside_chance(result.roc, "Non-targets below the cut-off", "Targets below the cut-off")


def _beside_chance(curves: pd.DataFrame, x_label: str, y_label: str) -> show.Chart:
    return show.Chart("line", curves.assign(Chance=GRID), x_label, y_label, ".0%", ".0%")


def _distributions(result: Validation) -> show.Figure:
    scores = result.main.known
    locator = MaxNLocator(14, integer=True)
    edges = list(locator.tick_values(scores.values.min(), scores.values.max() + 1))
    others, targets = (scores.part(scores.events == outcome) for outcome in (0, 1))
    shares = {
        name: part.in_bands(edges[1:-1], part.weights) / part.weights.sum()
        for name, part in {"Non-targets": others, "Targets": targets}.items()
    }
    bands = pd.DataFrame(shares, [number(edge, ".0f") for edge in edges[:-1]])
    axis = f"Score at the start of each band of {edges[1] - edges[0]:g}"
    return show.Figure(
        show.Chart("column", bands, axis, "Share of the class", format=".0%"),
        f"Scores by outcome in {where(result)}",
        finding=f"Targets score {number(targets.mean, '.0f')} on average, "
        f"and non-targets {number(others.mean, '.0f')}.",
        slide=True,
    )


def gains_finding(result: Validation) -> str:
    found = np.interp(0.2, GRID, result.gains_curve)
    return f"The lowest-scoring fifth of {where(result)} holds {found:.0%} of its targets."


def _gains(result: Validation) -> show.Exhibits:
    curve = result.gains_curve.to_frame("Scorecard")
    spec = _beside_chance(curve, "Cases, from the lowest score up", "Targets found")
    yield show.Figure(spec, "Cumulative gains", finding=gains_finding(result))
    columns = FIELDS.pick("band", "count", "targets", "rate", {"lift": ("Lift", ".2f")})
    columns["cumulative_share"] = ("Cases so far", ".1%")
    columns["cumulative_targets"] = ("Targets so far", ".1%")
    note = "The bands hold about equal shares of the training sample. Lift is the band's "
    note += "target rate over the whole sample's."
    caption = f"Gains by score band in {where(result)}"
    yield show.Table("gains", result.gains, caption, columns, note=note)


def _cutoffs(result: Validation) -> show.Table:
    table = result.cutoffs
    row = table.iloc[(table["accepted"] - 0.7).abs().argmin()]
    columns = {
        "cutoff": ("Score", "g"),
        "probability": ("Probability at cut-off", ".1%"),
        "accepted": ("Accepted", ".1%"),
        "accepted_rate": ("Target rate, accepted", ".1%"),
        "rejected_rate": ("Target rate, rejected", ".1%"),
        "targets_rejected": ("Targets stopped", ".1%"),
        "non_targets_rejected": ("Non-targets lost", ".1%"),
    }
    finding = (
        f"A cut-off of {number(row['cutoff'], 'g')} accepts {row['accepted']:.0%} of cases, and "
        f"takes the target rate from {result.main.known.rate:.1%} to {row['accepted_rate']:.1%}."
    )
    return show.Table(
        "cutoffs",
        table,
        f"Accepting every score from the cut-off upwards, in {where(result)}",
        columns,
        finding=finding if row["accepted"] else "",
        note="The best cut-off depends on what an accepted target costs, and on what a rejected "
        "non-target would have earned. This report knows neither.",
        slide=True,
    )


def calibration_finding(result: Validation) -> str:
    grades, overall = result.calibration[:-1], result.calibration.iloc[-1]
    verdict = "" if overall["verdict"] == Forecast.IN_LINE else f", which is {overall['verdict']}"
    misses = [
        f"{way} in {'grades' if len(missed) > 1 else 'grade'} {listing(missed['grade'], most=8)}"
        for way in (Forecast.TOO_LOW, Forecast.TOO_HIGH)
        if len(missed := grades[grades["verdict"] == way])
    ]
    return show.sentences(
        f"The scorecard predicts a target rate of {overall['predicted']:.1%}{verdict};",
        f"{overall['rate']:.1%} is observed.",
        f"The prediction is {', and '.join(misses)}." if misses else "Every grade is in line.",
    )


def _calibration(result: Validation) -> show.Exhibits:
    yield show.Heading("Calibration")
    yield show.Text(
        "Each score stands for a probability. The Jeffreys test asks whether that prediction is",
        f"too low for the targets that a grade really had: a p-value under {LEVEL} says that it",
        f"is, and one over {1 - LEVEL} that it is too high. Even with true probabilities, about",
        "one grade in twenty would fail each way.",
    )
    table = result.calibration
    rates = table[:-1].astype({"grade": int}).set_index("grade")[["predicted", "rate"]]
    rates = rates.set_axis(["Predicted", "Observed"], axis=1)
    spec = show.Chart("line", rates, "Grade, from the highest scores", "Target rate", ".1%")
    caption = f"Predicted and observed rates in {where(result)}"
    yield show.Figure(spec, caption, finding=calibration_finding(result), slide=True)
    columns = FIELDS.pick({"grade": "Grade"}, "band", "count", "targets")
    columns |= {"predicted": ("Predicted", ".1%"), "rate": ("Observed", ".1%")}
    columns |= {"p_value": ("Jeffreys p", ".3f"), "verdict": "Prediction is"}
    marks = {"verdict": table["verdict"] == Forecast.TOO_LOW}
    yield show.Table("calibration", table, "The Jeffreys test by grade", columns, marks=marks)
