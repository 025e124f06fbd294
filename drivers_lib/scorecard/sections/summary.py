"""The report's opening, its samples, and its limits."""

import numpy as np
import pandas as pd

from drivers_lib import show
from drivers_lib.core.errors import listing
from drivers_lib.scorecard import validation
from drivers_lib.scorecard.result import Judged, Review
from drivers_lib.scorecard.sections import card, drift, edits, performance
from drivers_lib.scorecard.sections.challengers import Contest
from drivers_lib.show.numbers import count, number
from drivers_lib.show.tables import Columns

FEW_CASES = 100  # of the rarer outcome


def opening(review: Review, contest: Contest | None, title: str, note: str) -> None:
    if review.setup:
        show.title(title or f"A scorecard for {review.target}", "Development and validation")
        headline, points = _built(review) if review.model.variables else _empty(review)
        points += [contest.finding if contest else "", _edits(review)]
    else:
        show.title(
            title or f"Monitoring the scorecard for {review.target}", "A saved model on new data"
        )
        headline, points = _monitored(review)
    show.findings(headline, [_leaks(review), *points])
    if note:
        show.caution(note)


def _leaks(review: Review) -> str:
    names = listing(
        review.label(decision.variable) + " (in the scorecard)" * decision.selected
        for decision in review.model.selection
        if decision.leak
    )
    return names and (
        f"Possible leakage: the outcome is all but given away by {names}. If that is only known "
        "after the outcome, take it out of the predictors before trusting any figure here."
    )


def _built(review: Review) -> tuple[str, list[str]]:
    gini = validation.gini(review.main.known)
    subject = f"A scorecard of {count(len(review.model.variables), 'variable')}"
    interval = f"in {review.where} (95% interval {performance.span(gini, '.2f')})"
    figure = f"{number(gini.value, '.2f')} {interval}"
    if gini.low <= 0:
        headline = f"{subject} for {review.target} {_against_chance(gini)}: its Gini is {figure}."
        return headline, ["Do not use it for decisions on this evidence."]
    headline = f"{subject} predicts {review.target} with a Gini of {figure}."
    elsewhere = listing(
        f"{number(validation.gini(sample.known).value, '.2f')} in “{sample.name}”"
        for sample in review.others
        if sample is not review.main
    )
    widest = card.points_ranges(review).index[:3]
    points = [
        f"{listing(widest)} can move a score most." * (len(review.model.variables) > len(widest)),
        performance.gains_finding(review),
        performance.ranking_finding(review) + (elsewhere and f" It is {elsewhere}."),
    ]
    if not review.others:
        return headline, [*points, "No rows were held out, so the scorecard is not validated."]
    points.append(performance.calibration_finding(review))
    if not review.at_random:
        points += [drift.score_finding(review), *drift.variable_findings(review)]
    return headline, points


def _against_chance(gini: validation.Estimate) -> str:
    return "ranks worse than chance" if gini.high < 0 else "ranks no better than chance could"


def _empty(review: Review) -> tuple[str, list[str]]:
    candidates = count(len(review.model.columns), "candidate")
    return f"No variable earns a place in a scorecard for {review.target}.", [
        f"Of {candidates}, none passed selection; the log below gives the reasons.",
        f"Every case gets the same score, {number(review.model.base_points, 'g')}.",
    ]


def _edits(review: Review) -> str:
    edited = edits.edit_log(review)["label"].unique()
    broken = edits.breach_log(review).query("selected")["label"].unique()
    sentences = [
        f"The bins of {listing(edited)} were set or edited manually." * bool(len(edited)),
        f"In the scorecard, the bins of {listing(broken)} break a constraint." * bool(len(broken)),
    ]
    return " ".join(filter(None, sentences))


def _monitored(review: Review) -> tuple[str, list[str]]:
    known, headline = review.main.known, drift.score_finding(review)
    points = drift.variable_findings(review)
    if not len(known.values):
        return headline, [
            *points,
            "There are no outcomes, so ranking and calibration are not judged.",
        ]
    points.insert(0, performance.calibration_finding(review))
    if not known.has_both_outcomes:
        return headline, [*points, "Only one outcome occurs, so ranking cannot be judged."]
    if (gini := validation.gini(known)).low <= 0:
        headline = f"On the new data, the scorecard {_against_chance(gini)}. {headline}"
    return f"{headline} {performance.ranking_finding(review)}", points


def samples(review: Review) -> None:
    rate = review.model.scaling.population_rate
    weighted = (review.main.sampled.weights != 1).any()
    sampling = (review.main.sampled.squares != review.main.sampled.weights).any()
    show.text(
        f"A target is a case of {review.target}; a high score says that it is unlikely.",
        review.origin,
        "Bins, selection and points use the training sample alone." * bool(review.setup),
        "Weights are sampling weights: counts are scaled to the effective sample size."
        if sampling
        else "Weights are frequencies: a row of weight 3 counts as three cases." * bool(weighted),
        f"Targets are {100 * rate:.3g}% of the population. The points allow for that, and so does "
        "validation, which reweights the development file's samples. Other files count as they are."
        if rate
        else "",
    )
    table = pd.DataFrame([_sample(each) for each in (review.training, *review.others)])
    columns: Columns = {
        "sample": "Sample",
        "count": ("Count", ",.0f"),
        **({"no_outcome": ("No outcome", ",.0f")} if table["no_outcome"].any() else {}),
        "targets": ("Targets", ",.0f"),
        "rate": ("Target rate", ".1%"),
        "mean_score": ("Mean score", ".0f"),
    }
    show.table("samples", table, "The samples", columns)


def _sample(sample: Judged) -> dict[str, object]:
    scores = sample.sampled
    others, targets = (scores.weights[scores.events == value].sum() for value in (0, 1))
    return {
        "sample": sample.name,
        "count": scores.weights.sum(),
        "no_outcome": scores.weights[np.isnan(scores.events)].sum(),
        "targets": targets if others + targets else np.nan,
        "rate": targets / (others + targets) if others + targets else np.nan,
        "mean_score": scores.mean,
    }


def limits(review: Review) -> None:
    known = review.main.known
    rarer = known.rarer_size if known.has_both_outcomes else FEW_CASES
    show.bullets(
        [
            "Only cases with a known outcome are modelled. In lending, those are the accepted "
            "applicants: rejected ones are not modelled, and no reject inference is made, so "
            "scores are least sure for the people whom past policy turned away.",
            "The hold-out comes from the same period as the training rows, and says nothing of how "
            "the scorecard will age." * review.at_random,
            "Rows are taken to be independent. If a person has several, intervals are too narrow"
            + ", and a random hold-out is flattered" * review.at_random
            + ". Outcomes that move together, as in a recession, make the Jeffreys test harsh.",
            f"The rarer outcome has only {count(rarer, 'case')} in {review.where}, so its figures "
            "are rough." * (rarer < FEW_CASES),
            "Recent cases may not have had time to become targets, which makes observed rates "
            "look low." * (not review.setup and len(known.values) > 0),
            "Probabilities reflect the training period's target rate, with no margin of caution."
            if review.model.scaling.population_rate is None
            else "Probabilities rest on the population rate that was given.",
            "Points describe associations, not causes, and ignore interactions between variables.",
            "Fairness is not tested. A variable can stand in for a protected characteristic even "
            "when that is left out.",
        ]
    )
