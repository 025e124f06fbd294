"""The section on stability: whether other samples look like the training sample."""

from dataclasses import replace

import numpy as np
import pandas as pd

from drivers_lib import show
from drivers_lib.core.errors import listing
from drivers_lib.scorecard.model import Characteristic
from drivers_lib.scorecard.result import Judged, Review, band_labels, watched
from drivers_lib.scorecard.stability import LARGE, MODERATE, Shift, shift
from drivers_lib.scorecard.validation import Scores
from drivers_lib.show.numbers import count, number
from drivers_lib.show.tables import Columns


def section(review: Review) -> None:
    if not review.others or not review.model.variables:
        return
    show.heading("Stability")
    show.text(
        "The population stability index (PSI) measures how far a distribution has moved from the",
        f"training sample's. By convention, under {MODERATE} is stable and over {LARGE} is a large",
        "shift. Small samples differ by luck, so a shift must also exceed what chance gives 95",
        "times in 100.",
        "A random hold-out is stable by design: only later data can show drift." * review.at_random,
    )
    if review.narrowed:
        show.text(
            f"Choosing these cases narrows {listing(map(review.label, review.narrowed))}. That is",
            "not drift, so it is set aside: scores are compared as if those points were spread as",
            "in training, and Gini is not compared. In other variables too, these cases may always",
            "have differed from the whole training sample.",
        )
    _scores(review)
    if _compared(review):
        _variables(review)
        if not review.at_random:
            _bins(review)


def _compared(review: Review) -> list[Characteristic]:
    return [v for v in watched(review.model) if v.name not in review.narrowed]


def _comparable(review: Review, sample: Judged) -> Scores:
    """The sample's scores, with the points of each narrowed variable spread as in training."""
    scores = sample.everyone
    if not review.narrowed:
        return scores
    narrowed = [v for v in watched(review.model) if v.name in review.narrowed]
    values = scores.values - sum(v.points[v.bins.assign(sample.X[v.name])] for v in narrowed)
    weights = scores.weights
    for variable in narrowed:
        values, places = np.unique(values.round(2), return_inverse=True)
        sizes = review.training.bin_sizes(variable.name)
        weights = np.outer(np.bincount(places, weights), sizes / sizes.sum()).ravel()
        values = np.add.outer(values, variable.points).ravel()
    return Scores.of(values, np.full(len(values), np.nan), weights)


def score_shift(review: Review, sample: Judged) -> tuple[list[float], Shift]:
    """Over ten bands of whole scores, which are what a saved model knows of its training rows."""
    both = [review.training.everyone, _comparable(review, sample)]
    both = [replace(scores, values=scores.values.round()) for scores in both]
    cuts = both[0].cuts(10)
    before, after = (scores.in_bands(cuts, scores.weights) for scores in both)
    return cuts, shift(before, after, (both[0].size, sample.everyone.size))


def score_finding(review: Review) -> str:
    _, moved = score_shift(review, review.main)
    words = {"stable": "are stable", "within chance": "differ no more than chance allows"}
    verdict = words.get(moved.verdict, f"show a {moved.verdict}")
    both = review.training.everyone, _comparable(review, review.main)
    before, after = (number(scores.mean, ".0f") for scores in both)
    aside = listing(map(review.label, review.narrowed))
    opening = f"With {aside} set aside, scores" if aside else "Scores"
    return (
        f"{opening} in {review.where} {verdict}: PSI is {moved.psi:.3f}, "
        f"and the mean is {after} against {before} in training."
    )


def variable_findings(review: Review) -> list[str]:
    """Which variables moved; then any new gaps, and any values that training never saw."""
    if not _compared(review):
        return []
    table = _variable_table(review)
    moved = table[table["shifted"]]
    gaps = table[table["missing"] > 1.5 * table["missing_in_training"] + 0.02]
    unseen = table[table["unseen"] > 0]
    shifts = listing(f"{row.label} (PSI {row.psi:.2f})" for row in moved.itertuples())
    rises = listing(
        f"{row.label} (from {row.missing_in_training:.1%} to {row.missing:.1%})"
        for row in gaps.itertuples()
    )
    news = listing(f"{row.label} ({count(row.unseen, 'case')})" for row in unseen.itertuples())
    return [
        f"{shifts} {'has' if len(moved) == 1 else 'have'} shifted."
        if shifts
        else "No variable has shifted materially.",
        rises and f"Missing values have risen in {rises}.",
        news and f"Values that training never saw occur in {news}.",
    ]


def _scores(review: Review) -> None:
    cuts, moved = score_shift(review, review.main)
    bands = pd.DataFrame(
        {"Training": moved.before, review.main.name: moved.after}, band_labels(cuts)
    )
    spec = show.Chart("column", bands, "Score", "Share of the sample", format=".0%")
    show.chart(spec, "Scores by sample", finding=score_finding(review), slide=True)
    shifts = {sample.name: score_shift(review, sample)[1] for sample in review.others}
    rows = [(name, s.psi, s.chance, s.verdict) for name, s in shifts.items()]
    show.table(
        "score_stability",
        pd.DataFrame(rows, columns=["sample", "psi", "chance", "verdict"]),
        "The score's stability against the training sample",
        {
            "sample": "Sample",
            "psi": ("PSI", ".3f"),
            "chance": ("Chance gives up to", ".3f"),
            "verdict": "Verdict",
        },
        marks={"verdict": [each.matters for each in shifts.values()]},
    )


def _shift(review: Review, variable: Characteristic) -> Shift:
    before, after = review.training, review.main
    sizes = (before.everyone.size, after.everyone.size)
    return shift(before.bin_sizes(variable.name), after.bin_sizes(variable.name), sizes)


def _thin(review: Review, variable: Characteristic) -> np.ndarray:
    """Flags the bins whose figures, in either sample, would be those of a few people."""
    column, people = review.main.X[variable.name], review.main.people
    return variable.thin | variable.bins.thin(column, people)


def _variable_table(review: Review) -> pd.DataFrame:
    rows = []
    for variable in _compared(review):
        moved, missing = _shift(review, variable), variable.bins.missing
        moves = np.abs(moved.after - moved.before).round(12)
        top = int(np.where(_thin(review, variable), -1, moves).argmax())
        rows.append(
            {
                "variable": variable.name,
                "label": variable.label,
                "psi": moved.psi,
                "chance": moved.chance,
                "verdict": moved.verdict,
                "shifted": moved.matters,
                "points": (moved.after - moved.before) @ variable.points,
                "largest_move": f"{review.naming.bins(variable.bins)[top]}: "
                f"{moved.before[top]:.1%} to {moved.after[top]:.1%}",
                "missing_in_training": moved.before[missing],
                "missing": moved.after[missing],
                "unseen": review.main.counts[variable.name][~variable.seen].sum(),
            }
        )
    return pd.DataFrame(rows).sort_values("psi", ascending=False, kind="stable")


def _variables(review: Review) -> None:
    table = _variable_table(review)
    columns: Columns = {
        "label": "Variable",
        "psi": ("PSI", ".3f"),
        "verdict": "Verdict",
        "points": ("Effect on mean score", "+.1f"),
        "unseen": ("Unseen", ",.0f"),
        "largest_move": "Largest move",
    }
    show.table(
        "variable_stability",
        table,
        f"Each variable's stability, from training to {review.where}",
        columns,
        marks={"verdict": table["shifted"]},
        finding=variable_findings(review)[0],
        note="The effects add up to the change in the mean score. Unseen counts the cases with a "
        "category, or a gap, that no training row had.",
        slide=True,
    )


def _bins(review: Review) -> None:
    tables = []
    for variable in _compared(review):
        moved = _shift(review, variable)
        table = pd.DataFrame({"bin": review.naming.bins(variable.bins)})
        table = table.assign(variable=variable.name, label=variable.label, psi=moved.parts)
        for prefix, sample in (("training_", review.training), ("", review.main)):
            others, targets = (sample.counts[variable.name][:, :2] * sample.factors).T
            table[f"{prefix}rate"] = pd.Series(targets) / (others + targets)
        table = table.assign(training_share=moved.before, share=moved.after)
        tables.append(table[(moved.before + moved.after > 0) & ~_thin(review, variable)])
    columns: dict[str, str | tuple[str, str]] = {
        "label": "Variable",
        "bin": "Bin",
        "training_share": ("Share, training", ".1%"),
        "share": ("Share, now", ".1%"),
        "psi": ("PSI", ".3f"),
    }
    if len(review.main.known.values):
        columns["training_rate"] = ("Target rate, training", ".1%")
        columns["rate"] = ("Target rate, now", ".1%")
    show.table("bin_stability", pd.concat(tables), f"Every bin, in {review.where}", columns)
