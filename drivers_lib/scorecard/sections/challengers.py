"""The section on how other models fare against the scorecard."""

import pandas as pd

from drivers_lib import show
from drivers_lib.scorecard.contest import MOST_VARIABLES, NETWORKS, Contest
from drivers_lib.scorecard.sections.wording import FIELDS, base_line, where, with_intervals


@show.section
def challengers(contest: Contest | None) -> show.Exhibits:
    """What `challenge` found, if anything.

    >>> from drivers_lib import scorecard
    >>> list(scorecard.challengers(scorecard.challenge(scorecard.example())).tables)
    ['challengers']
    """
    if contest is None:
        return
    result, given = contest.result, min(contest.usable, MOST_VARIABLES)
    which = "those with the highest IV" if given < contest.usable else "all that were allowed"
    has_networks = contest.table["model"].isin(NETWORKS).any()
    taught = f"To bound the cost, they learn from a random {contest.taught:,} of the training rows."
    judged = f"All the models are judged here on a random {contest.judged:,} held-out rows."
    yield show.Heading("Challengers", name="challengers")
    yield show.Text(
        "A scorecard adds up one step function per variable, which makes it easy to check and to",
        "explain. Other models show what that costs. None is tuned. A classic scorecard bins each",
        "variable alone, and a joint one shapes them together; the boosted trees stop early.",
        "A network has two layers of 25 units." if has_networks else "",
        f"The models that are no scorecards get {show.count(given, 'variable')}: {which}.",
        taught if contest.taught < len(result.training.X) else "",
        judged if contest.judged < len(result.main.X) else "",
    )
    gain = {"gain": ("AUC less the scorecard's", "+.3f")}
    yield show.Table(
        "challengers",
        with_intervals(contest.table, auc=".3f", gain="+.3f"),
        f"The scorecard and its challengers in {where(result)}",
        FIELDS.pick({"model": "Model"}, "auc", "auc_interval", "gini", gain, "gain_interval"),
        marks={"gain": contest.table["gain_low"] > 0},
        finding=_finding(contest),
        note="Each difference is judged on the same rows, by DeLong's paired test.",
        base=base_line(result),
        slide=True,
    )


def winner(contest: Contest) -> pd.Series | None:
    """The best of the challengers that are significantly ahead."""
    ahead = contest.table[contest.table["gain_low"] > 0]
    return None if ahead.empty else ahead.iloc[ahead["auc"].argmax()]


def _finding(contest: Contest) -> str:
    table, best = contest.table, winner(contest)
    if best is None:
        return f"None of {len(table) - 1} challenger models ranks significantly better."
    areas = f"{best['auc']:.3f} against {table['auc'][0]:.3f}"
    return f"“{best['model']}” ranks better than the scorecard: its AUC is {areas}."


@show.section
def overview(contest: Contest) -> show.Exhibits:
    table = contest.table.set_index("model")
    low, high = table["auc_low"], table["auc_high"]
    spec = show.Chart("bar", table[["auc"]], "AUC", format=".3f", low=low, high=high)
    yield show.Figure(spec, "Each model's AUC, with its 95% interval")
    yield challengers(contest).tables["challengers"]
