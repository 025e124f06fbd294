"""The report's title and findings."""

import numpy as np

from drivers_lib import show
from drivers_lib.shapley.uncertainty import beats_chance
from drivers_lib.show.key_drivers import actions, models, overlap, prediction, ranking, segments
from drivers_lib.show.key_drivers.results import Results, quoted
from drivers_lib.show.numbers import count

MOST_NAMED = 3


def opening(results: Results, title: str) -> None:
    design = results.analysis.design
    rows, people = len(design.values), design.people
    facts = [
        count(people, "respondent") + (f" ({rows:,} rows)" if rows > people else ""),
        count(len(results.drivers), "driver"),
        "weighted" if results.study.weights is not None else "",
        f"{results.model.family_} Shapley value regression",
    ]
    show.title(title or f"What drives “{results.outcome}”", " · ".join(filter(None, facts)))
    if not beats_chance(results.analysis):
        show.findings(
            f"These data do not show what drives “{results.outcome}”.",
            [
                _fit(results),
                "Drivers of pure noise could explain as much in a sample of this size, so the "
                "ranking below should not be acted on.",
                overlap.copies_finding(results),
            ],
        )
        return
    points = [
        _fit(results),
        ranking.group_finding(results),
        actions.priority_finding(results),
        _negatives(results),
        segments.finding(results),
        ranking.noise_finding(results),
        overlap.copies_finding(results),
        models.sign_finding(results),
        prediction.finding(results),
    ]
    show.findings(_headline(results), points)


def _headline(results: Results) -> str:
    drivers, outcome = results.drivers, f"“{results.outcome}”"
    if len(drivers) == 1:
        return f"{quoted(drivers['label'])} is the only driver of {outcome} in this study."
    leaders = ranking.leaders(drivers)
    together = 1 < len(leaders) <= min(MOST_NAMED, len(drivers) - 1)
    named = leaders if together else leaders.head(1)
    names, share = quoted(named["label"]), f"{named['share'].sum():.0%} of what the drivers explain"
    if together:
        return f"{names} matter most for {outcome}: together, {share}."
    if len(leaders) == 1:
        return f"{names} matters most for {outcome}, with {share}."
    return f"{names} comes first for {outcome}, with {share}, though its lead is not certain."


def _fit(results: Results) -> str:
    analysis = results.analysis
    total, controls = analysis.shapley.sum(), analysis.layout.controls
    rate = np.average(analysis.design.outcome, weights=analysis.design.weights)
    opening = f"Of all answers, {rate:.0%} are “{results.outcome}”. " if results.yes_no else ""
    if results.logistic:
        fit = f"The drivers account for {total:.0%} of the uncertainty about who gives that answer"
        measure = "McFadden's R² of a logistic model"
    else:
        fit = f"Together the drivers explain {total:.0%} of the variation in the outcome"
        measure = "R² of a linear model"
    if controls:
        names = quoted(map(results.study.label, controls))
        fit += f", beyond the {max(0, analysis.r2 - total):.1%} due to {names}"
    return f"{opening}{fit} ({measure})."


def _negatives(results: Results) -> str:
    drivers = results.standings
    against = drivers["label"][(drivers["correlation"] < 0) & (drivers["share"] > results.noise)]
    if against.empty:
        return ""
    verb = "is" if len(against) == 1 else "are"
    return f"The outcome is lower where {quoted(against)} {verb} higher."
