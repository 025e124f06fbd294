"""The sections on how well the score ranks outcomes, and whether its probabilities come true."""

import numpy as np
import pandas as pd
from matplotlib.ticker import MaxNLocator

from drivers_lib import show
from drivers_lib.core.errors import listing
from drivers_lib.scorecard import validation
from drivers_lib.scorecard.result import Review, band_labels
from drivers_lib.scorecard.validation import Estimate
from drivers_lib.show.numbers import number
from drivers_lib.show.tables import Columns

GRID = np.linspace(0, 1, 201)
LEVEL = 0.05  # of the Jeffreys test
MEASURES = {"auc": validation.auc, "gini": validation.gini, "ks": validation.ks}


def span(estimate: Estimate, spec: str = ".3f") -> str:
    return f"{number(estimate.low, spec)} to {number(estimate.high, spec)}"


def discrimination(review: Review, cutoffs: list[float]) -> None:
    """Needs variables, and both outcomes in the main sample."""
    if not review.model.variables or not review.main.known.has_both_outcomes:
        return
    show.heading("How well it ranks")
    show.text(
        "AUC is the chance that a non-target outscores a target: 0.5 is a coin toss, and 1 is",
        "perfect. Gini rescales it to run from 0 to 1. KS is the widest gap between the shares",
        "of targets and of non-targets that fall below any one score.",
    )
    _measures(review)
    _roc(review)
    _distributions(review)
    _gains(review)
    show.heading("Choosing a cut-off")
    _cutoffs(review, sorted(set(cutoffs)) or review.training.everyone.cuts(10))


def ranking_finding(review: Review) -> str:
    before, after = (validation.gini(each.known) for each in (review.training, review.main))
    if not review.others:
        return f"Gini is {before.value:.2f} on the training rows, which flatter it."
    if review.narrowed:  # the training sample's Gini also ranks by those variables
        return f"Gini is {number(after.value, '.2f')} in {review.where}."
    chance = np.hypot(before.value - before.low, after.high - after.value)
    verdict = ": more of a fall than chance explains" * bool(before.value - after.value > chance)
    return (
        f"Gini is {number(after.value, '.2f')} in {review.where}, "
        f"against {before.value:.2f} in training{verdict}."
    )


def _measures(review: Review) -> None:
    rows = []
    for sample in (review.training, *review.others):
        row: dict[str, object] = {"sample": sample.name}
        for name, measure in MEASURES.items():
            found = measure(sample.known)
            row |= {name: found.value, f"{name}_low": found.low, f"{name}_high": found.high}
            row[f"{name}_interval"] = span(found)
        rows.append(row)
    columns: dict[str, str | tuple[str, str]] = {"sample": "Sample"}
    for name, header in zip(MEASURES, ["AUC", "Gini", "KS"], strict=True):
        columns |= {name: (header, ".3f"), f"{name}_interval": "95% interval"}
    show.table(
        "performance",
        pd.DataFrame(rows),
        "Power to rank, by sample",
        columns,
        finding=ranking_finding(review),
        note="Training figures are optimistic, since the bins and points were fitted to those "
        "rows. The intervals are DeLong's for AUC and Gini, and normal for KS.",
        slide=True,
    )


def _on_grid(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.r_[0, np.interp(GRID[1:], x, y)]


def _roc(review: Review) -> None:
    samples = (review.training, review.main)
    curves = {sample.name: _on_grid(*sample.known.curves) for sample in samples}
    caught = np.interp(0.2, GRID, curves[review.main.name])
    spec = show.Chart(
        "line",
        pd.DataFrame(curves | {"Chance": GRID}, GRID),
        "Non-targets below the cut-off",
        "Targets below the cut-off",
        format=".0%",
        x_format=".0%",
    )
    finding = f"In {review.where}, rejecting 20% of non-targets would stop {caught:.0%} of targets."
    show.chart(spec, "ROC curve", finding=finding, slide=True)


def _distributions(review: Review) -> None:
    scores = review.main.known
    edges = MaxNLocator(14, integer=True).tick_values(scores.values.min(), scores.values.max() + 1)
    classes = {"Non-targets": scores.part(scores.events == 0)}
    classes["Targets"] = scores.part(scores.events == 1)
    shares = {
        name: part.in_bands(edges[1:-1], part.weights) / part.weights.sum()
        for name, part in classes.items()
    }
    spec = show.Chart(
        "column",
        pd.DataFrame(shares, [number(edge, ".0f") for edge in edges[:-1]]),
        f"Score at the start of each band of {edges[1] - edges[0]:g}",
        "Share of the class",
        format=".0%",
    )
    others, targets = (number(part.mean, ".0f") for part in classes.values())
    finding = f"Targets score {targets} on average, and non-targets {others}."
    show.chart(spec, f"Scores by outcome in {review.where}", finding=finding, slide=True)


def _gains_curve(review: Review) -> np.ndarray:
    scores = review.main.known
    others, targets = scores.curves
    return _on_grid(scores.rate * targets + (1 - scores.rate) * others, targets)


def gains_finding(review: Review) -> str:
    found = np.interp(0.2, GRID, _gains_curve(review))
    return f"The lowest-scoring fifth of {review.where} holds {found:.0%} of its targets."


def _gains(review: Review) -> None:
    spec = show.Chart(
        "line",
        pd.DataFrame({"Scorecard": _gains_curve(review), "Chance": GRID}, GRID),
        "Cases, from the lowest score up",
        "Targets found",
        format=".0%",
        x_format=".0%",
    )
    show.chart(spec, "Cumulative gains", finding=gains_finding(review))
    cuts = review.training.everyone.cuts(10)
    table = validation.gains(review.main.known, cuts)
    columns: Columns = {
        "band": "Score",
        "count": ("Count", ",.0f"),
        "targets": ("Targets", ",.0f"),
        "rate": ("Target rate", ".1%"),
        "lift": ("Lift", ".2f"),
        "cumulative_share": ("Cases so far", ".1%"),
        "cumulative_targets": ("Targets so far", ".1%"),
    }
    show.table(
        "gains",
        table.assign(band=pd.Series(band_labels(cuts))),
        f"Gains by score band in {review.where}",
        columns,
        note="The bands hold about equal shares of the training sample. Lift is the band's "
        "target rate over the whole sample's.",
    )


def _cutoffs(review: Review, cutoffs: list[float]) -> None:
    if not cutoffs:
        show.text("Every training row has the same whole score, so no cut-off divides them.")
        return
    scores = review.main.known
    table = validation.cutoff_table(scores, cutoffs)
    table["probability"] = review.model.scaling.probability(table["cutoff"].to_numpy())
    row = table.loc[(table["accepted"] - 0.7).abs().idxmin()]
    columns: Columns = {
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
        f"takes the target rate from {scores.rate:.1%} to {row['accepted_rate']:.1%}."
    )
    show.table(
        "cutoffs",
        table,
        f"Accepting every score from the cut-off upwards, in {review.where}",
        columns,
        finding=finding if row["accepted"] else "",
        note="The best cut-off depends on what an accepted target costs, and on what a rejected "
        "non-target would have earned. This report knows neither.",
        slide=True,
    )


def _grade_table(review: Review) -> pd.DataFrame:
    """The best grade first, and all of them together last."""
    scores, scaling, cuts = review.main.known, review.model.scaling, review.grades
    grades = validation.calibration(scores, scaling, cuts)[::-1]
    grades["grade"] = (len(cuts) + 1 - grades.index).astype(str)
    grades["band"] = pd.Series(band_labels(cuts))
    overall = validation.calibration(scores, scaling, []).assign(grade="All", band="")
    table = pd.concat([grades, overall], ignore_index=True)
    cases = [table["p_value"] < LEVEL, table["p_value"] > 1 - LEVEL]
    return table.assign(verdict=np.select(cases, ["too low", "too high"], "in line"))


def calibration_finding(review: Review) -> str:
    table = _grade_table(review)
    grades, overall = table[:-1], table.iloc[-1]
    verdict = "" if overall["verdict"] == "in line" else f", which is {overall['verdict']}"
    misses = [
        f"{word} in grade{'s' * (len(missed) > 1)} {listing(missed['grade'], most=8)}"
        for word in ("too low", "too high")
        if len(missed := grades[grades["verdict"] == word])
    ]
    return (
        f"The scorecard predicts a target rate of {overall['predicted']:.1%}{verdict}; "
        f"{overall['rate']:.1%} is observed. "
        + (f"The prediction is {', and '.join(misses)}." if misses else "Every grade is in line.")
    )


def calibration(review: Review) -> None:
    """Needs variables, and outcomes in the main sample."""
    if not review.model.variables or not len(review.main.known.values):
        return
    show.heading("Calibration")
    show.text(
        "Each score stands for a probability. The Jeffreys test asks whether that prediction is",
        f"too low for the targets that a grade really had: a p-value under {LEVEL} says that it",
        f"is, and one over {1 - LEVEL} that it is too high. Even with true probabilities, about",
        "one grade in twenty would fail each way.",
    )
    table = _grade_table(review)
    rates = table[:-1][["predicted", "rate"]].set_axis(["Predicted", "Observed"], axis=1)
    rates.index = table["grade"][:-1].astype(int)
    spec = show.Chart("line", rates, "Grade, from the highest scores", "Target rate", ".1%")
    caption = f"Predicted and observed rates in {review.where}"
    show.chart(spec, caption, finding=calibration_finding(review), slide=True)
    columns: Columns = {
        "grade": "Grade",
        "band": "Score",
        "count": ("Count", ",.0f"),
        "targets": ("Targets", ",.0f"),
        "predicted": ("Predicted", ".1%"),
        "rate": ("Observed", ".1%"),
        "p_value": ("Jeffreys p", ".3f"),
        "verdict": "Prediction is",
    }
    marks = {"verdict": table["verdict"] == "too low"}
    show.table("calibration", table, "The Jeffreys test by grade", columns, marks=marks)
