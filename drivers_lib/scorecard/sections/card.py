"""The sections on the scorecard itself: its points, and the code that deploys it."""

import numpy as np
import pandas as pd

from drivers_lib import show
from drivers_lib.data.codes import names_nobody
from drivers_lib.scorecard.model import Characteristic
from drivers_lib.scorecard.result import Review
from drivers_lib.scorecard.sections import variables
from drivers_lib.scorecard.values import as_text
from drivers_lib.show.tables import Columns


def points_ranges(review: Review) -> pd.Series:
    """By label, widest first: the points between each variable's best and worst bins."""
    chosen = review.model.variables
    ranges = [np.ptp(v.points[v.seen]) for v in chosen]
    series = pd.Series(ranges, [v.label for v in chosen], dtype=float, name="Points")
    return series.sort_values(ascending=False, kind="stable")


def points(review: Review) -> None:
    model, scaling = review.model, review.model.scaling
    if not model.variables:
        return
    show.heading("The scorecard")
    show.text(
        "A case gets the points of one bin in each variable, and its score is their sum.",
        f"A score of {scaling.base_score:g} means odds of {scaling.base_odds:g} to 1 against",
        f"{review.target}, and every {scaling.pdo:g} points more double those odds.",
        "The reasons given for a score are the variables that lost most against their best bin.",
    )
    spec = ".0f" if scaling.whole_points else ".2f"
    ranges = points_ranges(review)
    show.chart(
        show.Chart("bar", ranges.head(variables.MOST_BARS).to_frame(), "Points", format=spec),
        "The points between a variable's best bin and its worst",
        finding=f"{ranges.index[0]} can move a score most: by {ranges.iloc[0]:{spec}} points.",
        slide=True,
    )
    table = _points_table(review)
    columns: Columns = {
        "heading": "Variable",
        "bin": "Bin",
        "points": ("Points", spec),
        "count": ("Count", ",.0f"),
        "rate": ("Target rate", ".1%"),
        "woe": ("WoE", ".3f"),
    }
    unseen = "the model lacks" if _filtered(review) else "is not listed"
    note = (
        "Counts and rates are the training sample's. [a, b) includes a but not b. "
        f"An unseen category is any that {unseen}. {_missing_codes(review)}"
    ).strip()
    show.table("points", table, "Points for every bin", columns, note=note)


def _points_table(review: Review) -> pd.DataFrame:
    model = review.model
    table = model.points_table()
    table = pd.concat(
        _shown_rows(review, v, table[table["variable"] == v.name]) for v in model.variables
    )
    table["count"] = table["non_targets"] + table["targets"]
    empty = table[(table["count"] == 0) & table["bin"].isin(["Missing", "Unseen"])]
    for _, alike in empty.groupby(["variable", "woe"]):
        if len(alike) == 2:
            table = table.drop(alike.index[1])
            table.loc[alike.index[0], "bin"] = "Missing or unseen"
    table["heading"] = table["label"].mask(table["variable"].duplicated(), "")
    return table.assign(rate=table["targets"] / table["count"])


def _shown_rows(review: Review, variable: Characteristic, rows: pd.DataFrame) -> pd.DataFrame:
    """Every category is listed, except that one client's monitoring names no other's."""
    bins, numbers = variable.bins, rows["number"]
    if _filtered(review):
        names = review.naming.bins(bins, most=None)
    else:
        names = review.naming.for_scoring(bins)
    rows = rows.assign(bin=np.array(names, dtype=object)[numbers])
    rows.loc[variable.thin[numbers], ["non_targets", "targets"]] = np.nan
    if variable.name in review.narrowed:  # training's figures for it are other clients' too
        own = numbers.isin(bins.assign(review.main.X[variable.name]))
        return rows[own].assign(non_targets=np.nan, targets=np.nan, woe=np.nan)
    return rows


def _filtered(review: Review) -> bool:
    """Whether a saved model is shown for only a part of a file."""
    return review.setup is None and not review.naming.names_all


def _missing_codes(review: Review) -> str:
    """The values that score as missing, since a reader with a raw row could not tell."""
    variables: dict[str, list[str]] = {}
    for variable in review.model.variables:
        codes = variable.bins.missing_codes
        if shown := [as_text(c) for c in codes if names_nobody(c) or not _filtered(review)]:
            variables.setdefault(", ".join(shown), []).append(variable.label)
    parts = [f"{codes} in {', '.join(labels)}" for codes, labels in variables.items()]
    return f"These count as missing: {'; '.join(parts)}." if parts else ""


def deployment(review: Review, dialect: str, table: str) -> None:
    card = review.card
    files = {
        "model.sql": (f"a query for {dialect}", card.to_sql(dialect, table)),
        "model.sas": ("a SAS data step", card.to_sas(table)),
        "model.py": ("a Python function that imports nothing", card.to_python()),
    }
    show.heading("Deployment")
    show.text(
        "model.json holds the whole scorecard, for scoring files and monitoring. The code below",
        "is written from it, and reads raw rows: it applies the same missing codes, and matches",
        "categories whatever their letter case and spacing. Before going live, compare its scores",
        "with those of “drivers score” on your own rows. A rebuild replaces these files, so copy",
        "an approved model elsewhere.",
    )
    show.attachment("model.json", review.model.to_json())
    for name, (what, source) in files.items():
        show.code(source, f"{name}: {what}")
        show.attachment(name, source.rstrip("\n") + "\n")
