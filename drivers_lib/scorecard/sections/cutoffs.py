"""Where to cut: what accepting every score from a cut-off upwards would do."""

import pandas as pd

from drivers_lib import show
from drivers_lib.scorecard.result import OFFERED, Validation
from drivers_lib.scorecard.sections.wording import capital, settled_base, settled_cases, terms
from drivers_lib.show import number

ECONOMICS = (
    "The best cut-off depends on what a wrong acceptance costs, and on what a wrong rejection "
    "would have earned. This report knows neither."
)


@show.section
def cutoffs(result: Validation) -> show.Exhibits:
    """What each cut-off would do. Empty where the data support none: `performance` has the table.

    >>> from drivers_lib import scorecard
    >>> scorecard.cutoffs(scorecard.example()).exhibits[0].words[:9]
    'Accepting'
    """
    if result.choices.empty:
        return
    row = result.choices.iloc[(result.choices["accepted"] - OFFERED[0]).abs().argmin()]
    words, score = terms(result), number(row["cutoff"], "g")
    answer = (
        f"Accepting the top {_share(row['accepted'])} takes the {words.rate} {_fall(result, row)}"
    )
    yield show.Heading(answer, name="cutoffs")
    table = result.cutoffs.query("accepted > 0")
    names = [
        f"{number(cutoff, 'g')} or more: accepts {_share(share)}"
        for cutoff, share in table[["cutoff", "accepted"]].to_numpy()
    ]
    rates = {capital(words.rate): [result.settled.known.rate, *table["accepted_rate"]]}
    bars = pd.DataFrame(rates, ["No cut-off: accepts all", *names])
    muted = [True, *~table.index.isin(result.choices.index)]
    yield show.Figure(
        show.Chart("bar", bars, format=".1%", muted=muted),
        f"The {words.rate} among those accepted, at each cut-off",
        finding=f"{answer}.",
        note=ECONOMICS,
        base=settled_base(result),
        slide=True,
    )
    yield _table(result, f"A cut-off of {score} {_trade(result, row)}.")


def without_advice(result: Validation) -> show.Exhibits:
    yield show.Heading("Cut-offs", name="cutoffs")
    if result.cutoffs.empty:
        yield show.Text("Every training row has the same whole score, so no cut-off divides them.")
    else:
        yield show.Text("These figures are for the record: the data support none of the cut-offs.")
        yield _table(result)


def none_offered(result: Validation) -> str:
    return (
        f"No cut-off is offered: among the {settled_cases(result)}, none clearly stops a larger "
        f"share of {terms(result).bads} than of {terms(result).goods}."
    )


def to_do(result: Validation) -> list[show.Action]:
    """The choices, from the mildest. They are alternatives."""
    actions = []
    for place, (_, row) in enumerate(result.choices.iterrows()):
        words = (
            f"{'Or accept' if place else 'Accept'} the {_share(row['accepted'])} who score "
            f"{number(row['cutoff'], 'g')} or more, which {_trade(result, row)}"
        )
        actions.append(show.Action(words, f"{capital(terms(result).rate)} {_fall(result, row)}"))
    return actions


def _share(share: float) -> str:
    """Never rounded to all or none."""
    return format(share, ".1%" if 0 < min(share, 1 - share) < 0.01 else ".0%")


def _fall(result: Validation, row: pd.Series) -> str:
    return f"from {result.settled.known.rate:.1%} to {row['accepted_rate']:.1%}"


def _trade(result: Validation, row: pd.Series) -> str:
    stopped, lost = map(_share, row[["targets_rejected", "non_targets_rejected"]])
    return f"stops {stopped} of {terms(result).bads} and loses {lost} of {terms(result).goods}"


def _table(result: Validation, finding: str = "") -> show.Table:
    words = terms(result)
    columns = {
        "cutoff": ("Score", "g"),
        "probability": ("Probability at cut-off", ".1%"),
        "accepted": ("Accepted", ".1%"),
        "accepted_rate": (f"{capital(words.rate)}, accepted", ".1%"),
        "rejected_rate": (f"{capital(words.rate)}, rejected", ".1%"),
        "targets_rejected": (f"{capital(words.bads)} stopped", ".1%"),
        "non_targets_rejected": (f"{capital(words.goods)} lost", ".1%"),
    }
    return show.Table(
        "cutoffs",
        result.cutoffs,
        f"Accepting every score from the cut-off upwards, among the {settled_cases(result)}",
        columns,
        finding=finding,
        base=settled_base(result),
        slide=bool(finding),
        folded=bool(finding),
    )
