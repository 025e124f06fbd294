"""Whether the probabilities that the scores stand for come true."""

from drivers_lib import show
from drivers_lib.core.errors import listing
from drivers_lib.scorecard.alarms import RATE_RATIOS
from drivers_lib.scorecard.reasons import in_words
from drivers_lib.scorecard.result import LEVEL, Forecast, Validation
from drivers_lib.scorecard.sections.wording import capital, settled_base, settled_cases, terms

RATES = {"predicted": ("Predicted", ".1%"), "rate": ("Observed", ".1%")}


@show.section
def predicted_rates(result: Validation) -> show.Exhibits:
    """Predicted beside observed rates, by grade. Empty where that would be no fair test.

    >>> from drivers_lib import scorecard
    >>> scorecard.predicted_rates(scorecard.example()).exhibits[0].name
    'predicted_rates'
    """
    if result.forecast is None:
        return
    yield show.Heading(answer(result), name="predicted_rates")
    yield _chart(result, f"{answer(result)}.")
    table = result.calibration[["grade", "band", "count", "targets", *RATES]]
    yield show.Table(
        "predicted_rates",
        table.assign(band=table["band"].map(in_words)),
        "Each grade's scores and rates",
        terms(result).fields.pick({"grade": "Grade"}, "band", "count", "targets", RATES),
        marks={"rate": table["grade"].isin(result.missed_grades)},
        base=settled_base(result),
        folded=True,
    )


def answer(result: Validation) -> str:
    subject = f"The predicted {terms(result).rate}"
    if result.settled is not result.main:
        subject = f"Before {result.young[0]}, the predicted {terms(result).rate}"
    if result.forecast is Forecast.TOO_HIGH and (result.model.reject_factor or 1) > 1:
        return f"{subject} allows for declined applicants, and so is high: {both_rates(result)}"
    if result.forecast is not Forecast.IN_LINE:
        return f"{subject} is {result.forecast}: {both_rates(result)}"
    if missed := result.missed_grades:
        bands = f"{len(missed)} of {len(result.calibration) - 1} score bands"
        return f"{subject} comes true overall, but not in {bands}"
    if result.main.random:  # it was drawn to have the training rate, so the total proves nothing
        return f"{subject} comes true, within chance, in every score band"
    low, high = sorted(result.calibration[list(RATES)].iloc[-1])
    verdict = "comes true" if high <= RATE_RATIOS[0] * low else "is not clearly off"
    return f"{subject} {verdict}: {both_rates(result)}"


def both_rates(result: Validation) -> str:
    overall = result.calibration.iloc[-1]
    return f"{overall['predicted']:.1%}, against {overall['rate']:.1%} observed"


def in_full(result: Validation) -> show.Exhibits:
    table, words = result.calibration, terms(result)
    yield show.Heading("Calibration", name="calibration")
    yield show.Text(
        "Each score stands for a probability. The Jeffreys test asks whether that prediction is",
        f"too low for the {words.bads} that a grade really had: a p-value under {LEVEL} says that",
        f"it is, and one over {1 - LEVEL} that it is too high. Even with true probabilities, about",
        "one grade in twenty would fail each way, so the findings name a grade only if it fails",
        f"at {LEVEL} divided by the number of grades.",
        "Their verdict on the overall rate is slower to fail than this test's, since it also "
        "allows for chance in the training sample."
        if result.can_shift
        else "",
    )
    if result.forecast is None:  # or else the findings have it
        yield _chart(result)
    columns = words.fields.pick({"grade": "Grade"}, "band", "count", "targets", RATES)
    columns |= {"p_value": ("Jeffreys p", ".3f"), "verdict": "Prediction is"}
    marks = {"verdict": table["verdict"] == Forecast.TOO_LOW}
    yield show.Table("calibration", table, "The Jeffreys test by grade", columns, marks=marks)


def _chart(result: Validation, finding: str = "") -> show.Figure:
    rates = result.calibration[:-1].astype({"grade": int}).set_index("grade")[list(RATES)]
    rates = rates.set_axis(["Predicted", "Observed"], axis=1)
    axes = "Grade, from the highest scores to the lowest", capital(terms(result).rate)
    missed = result.missed_grades
    note = "A grade is a band of scores. No single grade is clearly off, allowing for chance."
    if missed:
        grades = f"{'grades' if len(missed) > 1 else 'grade'} {listing(missed, most=8)}"
        note = f"A grade is a band of scores. The prediction is clearly off in {grades}."
    return show.Figure(
        show.Chart("line", rates, *axes, ".1%"),
        f"Predicted and observed rates among the {settled_cases(result)}",
        finding=finding,
        note=note,
        base=settled_base(result),
        slide=bool(finding),
    )
