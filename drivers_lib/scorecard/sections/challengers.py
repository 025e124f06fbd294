"""The section on how other models fare against the scorecard."""

from drivers_lib import show
from drivers_lib.scorecard.contest import MOST_VARIABLES, Contest
from drivers_lib.scorecard.sections.wording import FIELDS, where, with_intervals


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
    terms = [f"The challengers get {show.count(given, 'variable')}: {which}."]
    if (taught := contest.taught) < len(result.training.X):
        terms.append(
            f"To bound the cost, they learn from a random {taught:,} of the training rows."
        )
    if contest.judged < len(result.main.X):
        terms.append(
            f"All the models are judged here on a random {contest.judged:,} held-out rows."
        )
    yield show.Heading("Challengers")
    yield show.Text(
        "A scorecard adds up one step function per variable, which makes it easy to check and to",
        "explain. Other models show what that costs. They are untuned: plain logistic regression,",
        "boosted trees, and a network with two layers of 25 units, given raw values or WoE.",
        *terms,
    )
    gain = {"gain": ("AUC less the scorecard's", "+.3f")}
    yield show.Table(
        "challengers",
        with_intervals(contest.table, auc=".3f", gain="+.3f"),
        f"The scorecard and its challengers in {where(result)}",
        FIELDS.pick({"model": "Model"}, "auc", "auc_interval", "gini", gain, "gain_interval"),
        marks={"gain": contest.table["gain_low"] > 0},
        finding=contest_finding(contest),
        note="Each difference is judged on the same rows, by DeLong's paired test.",
        slide=True,
    )


def contest_finding(contest: Contest) -> str:
    table = contest.table
    if (ahead := table[table["gain_low"] > 0]).empty:
        return f"None of {len(table) - 1} challenger models ranks significantly better."
    best = ahead.iloc[ahead["auc"].argmax()]
    return (
        f"The challenger “{best['model']}” ranks better than the scorecard: "
        f"its AUC is {best['auc']:.3f} against {table['auc'][0]:.3f}."
    )


@show.section
def overview(contest: Contest) -> show.Exhibits:
    table = contest.table.set_index("model")
    low, high = table["auc_low"], table["auc_high"]
    spec = show.Chart("bar", table[["auc"]], "AUC", format=".3f", low=low, high=high)
    yield show.Figure(spec, "Each model's AUC, with its 95% interval")
    yield challengers(contest).tables["challengers"]
