"""The report's title and findings."""

from drivers_lib import show
from drivers_lib.key_drivers.result import KeyDrivers
from drivers_lib.key_drivers.sections import actions, models, overlap, prediction, ranking, segments
from drivers_lib.key_drivers.sections.wording import FAMILIES, quoted
from drivers_lib.show import count

MOST_NAMED, LONGEST_NAMES = 3, 70
NEAR_PERFECT = 0.99


@show.section
def summary(result: KeyDrivers, title: str = "") -> show.Exhibits:
    """The title, the answer in one sentence, and what the reader must also know.

    >>> from drivers_lib import key_drivers
    >>> key_drivers.summary(key_drivers.example()).exhibits[1].headline
    '“Q18a” ranks first, with 19% of what the drivers explain, but has no clear lead.'
    """
    design = result.analysis.design
    rows, people = len(design.values), design.people
    facts = [
        count(people, "respondent") + (f" ({rows:,} rows)" if rows > people else ""),
        count(len(result.importance), "driver"),
        "weighted" if result.study.weights is not None else "",
        f"{result.model.family_} Shapley value regression",
    ]
    outcome = f"“{result.outcome.label}”"
    yield show.Title(title or f"What drives {outcome}", " · ".join(filter(None, facts)))
    if not result.analysis.beats_chance():
        yield show.Findings(
            f"These data do not show what drives {outcome}.",
            [
                _fit(result),
                "Drivers of pure noise could explain as much in a sample of this size, so the "
                "ranking below should not be acted on.",
                overlap.copies_finding(result),
            ],
        )
        return
    points = [
        _fit(result),
        _too_good(result),
        ranking.group_finding(result),
        actions.priority_finding(result),
        _negatives(result),
        segments.finding(result),
        ranking.noise_finding(result),
        overlap.copies_finding(result),
        models.sign_finding(result, only_large=True),
        prediction.finding(result, figures=False),
    ]
    yield show.Findings(_headline(result), points)


def _headline(result: KeyDrivers) -> str:
    drivers = result.importance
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


def _fit(result: KeyDrivers) -> str:
    analysis, outcome = result.analysis, f"“{result.outcome.label}”"
    total, controls = analysis.shapley.sum(), analysis.layout.controls
    opening = ""
    if result.outcome.two_valued:
        opening, outcome = f"{outcome} applies to {analysis.design.mean_outcome:.0%}. ", "it"
    measure = FAMILIES[result.outcome.family].fit
    fit = f"The drivers explain {total:.0%} of the variation in {outcome} ({measure})"
    if controls:
        names = quoted(map(result.study.label, controls))
        fit += f", beyond the {max(0, analysis.r2 - total):.1%} due to {names}"
    return f"{opening}{fit}."


def _too_good(result: KeyDrivers) -> str:
    if result.analysis.r2 < NEAR_PERFECT:
        return ""
    return (
        "So perfect a fit is suspect: a driver may restate the outcome, or there are too few "
        "respondents. Do not rely on the shares or their intervals until that is ruled out."
    )


def _negatives(result: KeyDrivers) -> str:
    drivers = result.advice.standings
    against = result.advice.direction * drivers["correlation"] < 0
    if (names := drivers["label"][against & (drivers["share"] > drivers["noise"])]).empty:
        return ""
    verb = "is" if len(names) == 1 else "are"
    return f"The outcome is better where {quoted(names)} {verb} lower."
