"""What the declined applicants do to the scorecard, under each assumption about them."""

from drivers_lib import show
from drivers_lib.data.labels import Labels
from drivers_lib.scorecard.rejects import Inference
from drivers_lib.scorecard.sections.wording import capital, terms_of
from drivers_lib.show.tables import Columns


@show.section
def rejected(inference: Inference | None) -> show.Exhibits:
    """What `infer_rejects` found, if it was used.

    >>> from drivers_lib import scorecard
    >>> len(scorecard.rejected(None).exhibits)
    0
    """
    if inference is None:
        return
    table, words = inference.table, terms_of(inference.card.model_, Labels({}, {}))
    chosen, rates = table["factor"] == inference.factor, table["declined_rate"]
    answer = f"Declined applicants are taken to have a {words.rate} of {rates[chosen].iloc[0]:.0%}"
    yield show.Heading(answer, name="rejects")
    yield show.Text(
        f"{inference.file} has {show.count(inference.rows, 'declined applicant')}, who are",
        f"{inference.share:.0%} of all. Each enters twice, once with each outcome, at",
        f"{inference.factor:g} times the odds that a scorecard of the accepted alone gives them.",
        "That factor is an assumption, so the table shows others. The counts in the points table",
        "include these applicants; the choice of variables and every test use known outcomes only.",
    )
    names = ["Accepted only", *(f"Odds × {factor:g}" for factor in table["factor"][1:])]
    columns: Columns = {
        "assumption": "Assumption",
        "declined_rate": (f"{capital(words.rate)}, declined", ".1%"),
        "declined_score": ("Their mean score", ".0f"),
        "declined_taken": ("Share of them now accepted", ".1%"),
        "taken_rate": (f"Predicted {words.rate}, all accepted", ".1%"),
        "gini": ("Gini, known outcomes", ".3f"),
    }
    yield show.Table(
        "rejects",
        table.assign(assumption=names),
        "The scorecard under each assumption, accepting as many applicants as before",
        columns,
        marks={"assumption": chosen},
        finding=f"{answer}.",
        slide=True,
    )
