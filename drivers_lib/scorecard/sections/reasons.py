"""The section on the reasons that a low score is given."""

import numpy as np
import pandas as pd

from drivers_lib import show
from drivers_lib.scorecard.reasons import baseline_words, lookups
from drivers_lib.scorecard.result import Validation
from drivers_lib.scorecard.sections.wording import base_line


@show.section
def reason_table(result: Validation) -> show.Exhibits:
    """Each variable's reason and baseline, and how often it comes first for a low score.

    >>> from drivers_lib import scorecard
    >>> scorecard.reason_table(scorecard.example()).tables["reasons"].frame.columns.tolist()
    ['variable', 'code', 'baseline', 'wording', 'first']
    """
    model, scores = result.model, result.main.everyone
    if not model.variables:
        return
    cutoff = model.reasons
    if isinstance(cutoff, str):  # about the lowest fifth
        cutoff = min(result.training.everyone.cuts(5), default=0)
    low, tables = scores.values < cutoff, lookups(model)
    points, weights = model.points_by_variable(result.main.X[low]), scores.weights[low]
    shortfalls = np.array([each.reason.baseline for each in tables]) - points.to_numpy()
    given = weights * (shortfalls.max(axis=1) > 0)
    firsts = np.bincount(shortfalls.argmax(axis=1), given, len(tables))
    table = pd.DataFrame(
        {"variable": t.bins.name, "code": t.code, **t.reason.model_dump(exclude={"bins", "code"})}
        for t in tables
    ).assign(first=firsts / (weights.sum() or np.nan))
    coded = {"code": "Code"} if any(each.reason.code for each in tables) else {}
    yield show.Heading("Reasons for a low score", name="reasons")
    yield show.Text(
        "A case gets up to four reasons: the variables whose points fall furthest short of their",
        f"baselines, each with the case's own bin. The baselines are {baseline_words(model)}.",
    )
    yield show.Table(
        "reasons",
        table.sort_values("first", ascending=False, kind="stable"),
        f"Each reason, and how often it comes first for scores under {cutoff:g}",
        {**coded, "wording": "Reason", "baseline": ("Baseline", ".1f"), "first": ("First", ".0%")},
        base=base_line(result, known=False),
    )
