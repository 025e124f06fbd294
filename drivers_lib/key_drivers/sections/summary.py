"""The report's first screen: the score, one chart, and what to do."""

from drivers_lib import show
from drivers_lib.data import phrases
from drivers_lib.data.codebook import Kind, Origin
from drivers_lib.key_drivers.metric import Measure
from drivers_lib.key_drivers.result import KeyDrivers
from drivers_lib.key_drivers.sections import (
    actions,
    amounts,
    brands,
    changes,
    overlap,
    ranking,
    scores,
)
from drivers_lib.key_drivers.sections.amounts import Reported
from drivers_lib.show import count

NEAR_PERFECT = 0.99


@show.section
def summary(result: KeyDrivers, title: str = "") -> show.Exhibits:
    """The title, the answer, and what the reader must also know.

    >>> from drivers_lib import key_drivers
    >>> key_drivers.summary(key_drivers.example()).exhibits[1].actions[0].words
    'Raise “Q18a” from 6.46 to 6.82 out of 10'
    """
    usual = f"What drives “{result.outcome.label}”" + (result.focus and f" for {result.focus}")
    base = amounts.base_line(result, result.people)
    yield show.Title(title or usual, _who(result), base, result.study.label(result.study.target))
    standing, waves = brands.standing(result), result.by_wave
    where, why = result.focus and standing, ""
    if waves:
        differences, gaps = changes.headline_change(waves)
        where = changes.from_then_to_now(result, differences)
        why = show.sentences(
            changes.real_or_chance(result, differences, gaps),
            changes.other_change(result, waves),
            changes.other_moves(result, waves),
        )
    points = [
        why,
        show.sentences("" if where == standing else standing, brands.rival_point(result)),
        _importance(result) if result.is_sound else _no_advice(result),
        scores.not_asked(result),
        _segments(result),
        _fit(result),
        scores.turned_note(result),
        _directions(result),
    ]
    yield show.Findings(
        show.sentences(where or _level(result), first_step(result)),
        points,
        level=show.Level(
            amounts.score(result, result.advice.now),
            amounts.out_of(result.metric),
            " · ".join(filter(None, [amounts.definition(result), _subject(result)])),
        ),
        actions=actions.to_do(result),
    )
    if result.analysis.r2 >= NEAR_PERFECT:
        yield show.Caution(
            "So perfect a fit is suspect: a driver may restate the outcome, or there are too few",
            "respondents. Do not rely on these findings until that is ruled out.",
        )
    if copies := overlap.copies_finding(result):
        yield show.Caution(copies)
    if waves:
        yield changes.trend(result, waves)
    elif result.by_brand is not None and standing:
        yield brands.ranking(result, result.by_brand)
    elif len(result.priorities):
        yield actions.gains(result)


def _who(result: KeyDrivers) -> str:
    rows, people, found = len(result.analysis.design.values), result.people, result.by_brand
    waves = result.by_wave.outcome_scores.index.tolist() if result.by_wave else []
    many = f" ({rows:,} rows)" if rows > people and not found else ""
    facts = [
        count(people, "respondent") + many,
        "weighted" if result.study.weights is not None else "",
        count(found.groups.whole, "brand") if found else "",
        f"{waves[0]} to {waves[-1]}" if waves else phrases.span(result.study),
        phrases.filter_words(result.study),
    ]
    return " · ".join(filter(None, facts))


def _level(result: KeyDrivers) -> str:
    name, level = amounts.outcome_name(result), amounts.level(result, result.advice.now)
    if result.metric.measure is Measure.MEAN:
        return f"{name} averages {level}."
    return f"{name} applies to {level}." if result.outcome.two_valued else f"{name} is {level}."


def first_step(result: Reported) -> str:
    if not result.is_sound:
        return "These data do not show what drives it."
    if result.priorities.empty:
        return ""
    return f"{actions.improve_first(result)}."


def _subject(result: KeyDrivers) -> str:
    """Whose score the level is, if not everyone's."""
    subject = scores.subject(result)
    return subject and f"{subject}, {count(result.current.people, 'respondent')}"


def _importance(result: KeyDrivers) -> str:
    """The driver that matters most must not be taken for a second first priority."""
    leader, first = result.importance.head(1), result.priorities.head(1)
    room = 1 - result.advice.performance
    if first.empty or first.index[0] == leader.index[0] or leader.index[0] not in room:
        return ranking.finding(result)
    has_room = room[first.index[0]] > room[leader.index[0]]
    why = "has more room to improve" if has_room else "brings more for the same effort"
    return f"{show.listed(leader['label'])} explains most, but {show.listed(first['label'])} {why}."


def _no_advice(result: KeyDrivers) -> str:
    if result.analysis.beats_chance() and result.held_out is None:
        return "There are too few respondents to test the drivers on, so there are no priorities."
    return (
        "The drivers' predictions are not clearly better than chance, so there are no priorities, "
        "and the ranking in the appendix should not be acted on."
    )


def _segments(result: KeyDrivers) -> str:
    found = result.by_segment
    if found is None or not found.outcome_differences["clear"].any():
        return ""
    return scores.segment_finding(result, found)


def _fit(result: KeyDrivers) -> str:
    """As tested on held-out rows: the fit to the sample itself flatters a small one."""
    if not result.is_sound:
        return ""
    controls = [k for k in result.analysis.layout.controls if k not in result.questions.within]
    beyond = f", beyond {show.listed(map(result.study.label, controls))}" if controls else ""
    share = f"{result.held_out_share:.0%}" if result.held_out_share >= 0.005 else "under 1%"
    return show.sentences(
        f"Together the drivers account for {share} of the differences between people{beyond}.",
        "Those that move together share the credit." if len(result.priorities) else "",
    )


def _directions(result: KeyDrivers) -> str:
    book, outcome = result.study.codebook, result.variables[0]
    drivers = [v for v in result.variables[1:] if v.name in result.advice.standings.index]
    inferred = book[outcome.name].origins.get("direction") is Origin.VALUES
    ratings = (v for v in drivers if book[v.name].kind is Kind.RATING)
    lower = [v.label for v in ratings if v.metric.good < 0]
    unknown = [
        v
        for v in (outcome, *drivers)
        if book[v.name].origins.get("direction") is Origin.ASSUMED
        and book[v.name].kind is not Kind.FLAG
        and not (v is outcome and result.outcome.two_valued)
    ]
    why = ", since it falls as the ratings rise" if inferred else ""
    return show.sentences(
        f"The aim is less of “{outcome.label}”{why}." if result.metric.good < 0 else "",
        f"The answers show that lower is better for {show.listed(lower, 3)}." if lower else "",
        "Where the file does not show a scale's good end, higher was taken as better."
        if unknown
        else "",
    )
