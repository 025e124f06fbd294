"""The report's title and findings."""

from drivers_lib import show
from drivers_lib.shapley.uncertainty import beats_chance
from drivers_lib.show.key_drivers import actions, models, overlap, prediction, ranking, segments
from drivers_lib.show.key_drivers.results import Results, quoted
from drivers_lib.show.numbers import count

MOST_NAMED, LONGEST_NAMES = 3, 70
NEAR_PERFECT = 0.99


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
        _too_good(results),
        ranking.group_finding(results),
        actions.priority_finding(results),
        _negatives(results),
        segments.finding(results),
        ranking.noise_finding(results),
        overlap.copies_finding(results),
        models.sign_finding(results, only_large=True),
        prediction.finding(results, figures=False),
    ]
    show.findings(_headline(results), points)


def _headline(results: Results) -> str:
    drivers = results.drivers
    if len(drivers) == 1:
        return f"{quoted(drivers['label'])} is the only driver in this study."
    leaders = ranking.leaders(drivers)
    together = 1 < len(leaders) <= min(MOST_NAMED, len(drivers) - 1)
    together = together and len(quoted(leaders["label"])) <= LONGEST_NAMES
    named = leaders if together else leaders.head(1)
    names, share = quoted(named["label"]), f"{named['share'].sum():.0%} of what the drivers explain"
    if together:
        return f"{names} matter most: together, {share}."
    if len(leaders) == 1:
        return f"{names} matters most, with {share}."
    return f"{names} ranks first, with {share}, but has no clear lead."


def _fit(results: Results) -> str:
    analysis, outcome = results.analysis, f"“{results.outcome}”"
    total, controls = analysis.shapley.sum(), analysis.layout.controls
    opening = ""
    if results.yes_no:
        opening, outcome = f"{outcome} applies to {analysis.design.mean_outcome:.0%}. ", "it"
    measure = "McFadden's R²" if results.logistic else "R²"
    fit = f"The drivers explain {total:.0%} of the variation in {outcome} ({measure})"
    if controls:
        names = quoted(map(results.study.label, controls))
        fit += f", beyond the {max(0, analysis.r2 - total):.1%} due to {names}"
    return f"{opening}{fit}."


def _too_good(results: Results) -> str:
    if results.analysis.r2 < NEAR_PERFECT:
        return ""
    return (
        "So perfect a fit is suspect: a driver may restate the outcome, or there are too few "
        "respondents. Do not rely on the shares or their intervals until that is ruled out."
    )


def _negatives(results: Results) -> str:
    drivers = results.standings
    against = results.direction * drivers["correlation"] < 0
    if (names := drivers["label"][against & (drivers["share"] > results.noise)]).empty:
        return ""
    return (
        f"The outcome is better where {quoted(names)} {'is' if len(names) == 1 else 'are'} lower."
    )
