"""The report's first screen."""

from drivers_lib import show
from drivers_lib.core.errors import listing
from drivers_lib.scorecard.alarms import Light
from drivers_lib.scorecard.contest import Contest
from drivers_lib.scorecard.result import Fitness, Forecast, Validation
from drivers_lib.scorecard.sections import (
    calibration,
    card,
    cutoffs,
    decisions,
    drift,
    edits,
    performance,
    periods,
    wording,
)
from drivers_lib.scorecard.sections.challengers import winner
from drivers_lib.scorecard.sections.limits import few_cases, hindsight
from drivers_lib.scorecard.sections.samples import describe_samples
from drivers_lib.scorecard.sections.wording import LENDING, cases, target, terms, who
from drivers_lib.show import count, number

MOST_ACTIONS = 3
VERDICTS = {
    Fitness.NO_VARIABLES: "No variable earns a place in a scorecard for {target}.",
    Fitness.LEAKY: "Do not use the scorecard yet: a variable may give the outcome away.",
    Fitness.UNJUDGED: "These cases cannot show whether the scorecard still works.",
    Fitness.BACKWARDS: "The scorecard ranks worse than chance on the {who} cases.",
    Fitness.CHANCE: "The scorecard ranks no better than chance could on the {who} cases.",
    Fitness.UNTESTED: "The scorecard is not yet tested.",
    Fitness.WEAKER: "The scorecard {still}tells {bads} from {goods}, but less well than "
    "in its first test.",
    Fitness.SOUND: "The scorecard {still}tells {bads} from {goods}.",
}
UNSAFE = "Do not use it for decisions on this evidence."
CAUTIONS = {
    Fitness.BACKWARDS: f"{UNSAFE} Check that the outcome is coded as it was in training.",
    Fitness.CHANCE: UNSAFE,
    Fitness.UNTESTED: "No cases were held out, so the scorecard is not validated, and every figure "
    "here flatters it. Test it on cases that it was not built on before choosing a cut-off.",
}


@show.section
def summary(
    result: Validation, title: str = "", note: str = "", contest: Contest | None = None
) -> show.Exhibits:
    """The title, the answer, what to do, any warning or `note`, and one chart.

    >>> from drivers_lib import scorecard
    >>> scorecard.summary(scorecard.example()).exhibits[1].level.value
    '30.0%'
    """
    usual = "Monitoring the scorecard" if result.monitoring else "A scorecard"
    yield show.Title(
        title or f"{usual} for {target(result)}",
        _who(result),
        wording.title_base(result),
        result.model.target_label,
    )
    leaks, leaky = card.leak_finding(result.model), result.fitness is Fitness.LEAKY
    points = [*_points(result), "" if leaky else leaks, decisions.unequal_finding(result)]
    if title and terms(result) == LENDING and not target(result).casefold().endswith(": bad”"):
        points.append(f"Bad means {target(result)}.")  # the usual title says so
    if contest and (ahead := winner(contest)) is not None:
        gain = number(2 * ahead["gain"], ".2f")
        points.append(f"Another kind of model, “{ahead['model']}”, has a Gini {gain} higher.")
    if result.developed:
        points.append(_edits(result))
    actions = _upkeep(result) if result.monitoring else cutoffs.to_do(result)
    yield show.Findings(_headline(result), points, level=_level(result), actions=actions)
    for words in (leaks if leaky else hindsight(result), CAUTIONS.get(result.fitness), note):
        if words:
            yield show.Caution(words)
    if result.can_rank:
        yield performance.fifths_chart(result)
    elif result.can_shift:
        yield drift.score_chart(result)


def _who(result: Validation) -> str:
    size, known = cases(result.main), cases(result.main, known=True)
    main = count(size, f"{who(result)} case") + wording.which(result)
    if result.monitoring:
        facts = [main, f"{known:,.0f} with an outcome" if 0 < known < size else ""]
    else:
        built = f"Built on {count(cases(result.training), 'case')}"
        facts = [built, f"tested on {main}" if result.others else ""]
    return " · ".join(
        filter(None, [*facts, wording.weighted(result), wording.filter_words(result)])
    )


def _headline(result: Validation) -> str:
    verdict = VERDICTS[result.fitness].format(
        target=target(result),
        who=who(result),
        still="still " if result.monitoring else "",
        **vars(terms(result)),
    )
    if result.monitoring and (broken := periods.broken_feed(result)):
        return f"{broken} {verdict}" if result.fitness in CAUTIONS else broken
    if result.fitness is Fitness.UNJUDGED:
        return f"{drift.score_answer(result)}. {verdict}"
    if not result.is_usable:
        return verdict
    if result.forecast is not Forecast.IN_LINE:
        return f"{verdict} {calibration.answer(result)}."
    alarms = periods.alarm_count(result) if result.monitoring else ""
    return f"{verdict} {alarms or performance.fifths_finding(result)}"


def _level(result: Validation) -> show.Level:
    whom = f"Among the {wording.settled_cases(result)}"
    if len((known := result.settled.known).values):
        return show.Level(f"{known.rate:.1%}", terms(result).rate, whom)
    return show.Level(number(result.main.everyone.mean, ".0f"), "average score", whom)


def _points(result: Validation) -> list[str]:
    """How well it ranks, and whatever is amiss. The findings have all that is as it should be."""
    model = result.model
    if not model.variables:
        return [
            "No candidate passed selection; the appendix gives the reasons.",
            f"Every case gets the same score, {number(model.base_points, 'g')}.",
        ]
    points = []
    if result.is_usable:
        points += [_gini(result), _failed_test(result), decisions.incumbent_finding(result)]
        if result.choices.empty and not result.monitoring:
            points.append(cutoffs.none_offered(result))
    points += [
        periods.alarm_finding(result, always=result.monitoring),
        periods.young_finding(result),
    ]
    if result.fitness is Fitness.UNJUDGED:
        some = len(result.main.known.values)
        lack = "Only one outcome occurs" if some else "There are no outcomes yet"
        points.append(f"{lack}, so its ranking cannot be judged.")
    is_broken = bool(periods.broken_feed(result))
    in_headline = result.is_usable and result.forecast is not Forecast.IN_LINE and not is_broken
    if result.monitoring and result.forecast is not None and not in_headline:
        points.append(f"{calibration.answer(result)}.")
    if result.can_shift:
        scores = "" if result.fitness is Fitness.UNJUDGED else f"{drift.score_answer(result)}."
        variables = f"{drift.variable_answer(result)}." if result.shifts.compared else ""
        # That all is stable over the whole would seem to deny a period's alarm.
        is_calm = result.monitoring and periods.alarms(result).empty
        if not is_broken and (is_calm or result.check.stability is not Light.GREEN):
            points.append(show.sentences(scores, variables))
        points += drift.data_findings(result)
    if terms(result) != LENDING and len(result.choices):
        points.append(f"The cut-offs take {target(result)} as the outcome to avoid.")
    return [*points, few_cases(result)]


def _gini(result: Validation) -> str:
    """The one statistic that a lender's director expects."""
    gini = result.main.gini
    likely = wording.span(gini.low, gini.high, ".2f")
    words = (
        f"Its Gini is {gini.value:.2f} (likely {likely}), where 0 is a coin toss and 1 is perfect."
    )
    if (result.monitoring or result.fitness is Fitness.WEAKER) and not result.narrowed:
        words += f" {performance.expectation(result)}"
    return words


def _failed_test(result: Validation) -> str:
    """Passing the main test must not hide another."""
    for other in result.others:
        if other.random and other.known.has_both_outcomes and (gini := other.gini).low <= 0:
            return (
                f"On the random hold-out, though, its Gini is {number(gini.value, '.2f')} (likely "
                f"{wording.span(gini.low, gini.high, '.2f')}), which could be chance."
            )
    return ""


def _upkeep(result: Validation) -> list[show.Action]:
    """What monitoring calls for, most pressing first."""
    actions, moved = [], drift.shifted(result)
    unread = moved[moved["unread"] > 0] if len(moved) else moved
    if len(unread):  # a fault in the data may be behind all the rest
        words = f"Check the feed of {listing(unread['label'], most=3)}, and score those cases again"
        row = unread.iloc[0]
        actions.append(show.Action(words, f"{row['label']} {drift.misscored(row)}"))
    if result.fitness is Fitness.WEAKER:
        fall = f"{result.main.gini.value:.2f} now, {result.expected_gini.value:.2f} expected"
        behind = listing(map(result.label, result.check.behind))
        words = f"Review {behind}, and plan to rebuild the scorecard"
        actions.append(show.Action(words, f"Gini {fall}"))
    if result.forecast in (Forecast.TOO_LOW, Forecast.TOO_HIGH):
        words = "Correct the predicted rates before they set a price or a provision"
        if result.forecast is Forecast.TOO_HIGH:
            words = "Check that the outcomes are final; if so, lower the predicted rates"
        actions.append(show.Action(words, "Predicted " + calibration.both_rates(result)))
    if drift.data_findings(result) and unread.empty:
        actions.append(show.Action("Check how the missing or new values came into the data"))
    if len(moved := moved.drop(unread.index)):
        effect = f"{number(moved['points'].sum(), '+.1f')} points on the average score"
        actions.append(show.Action(f"Find out why {drift.have_shifted(moved)}", effect))
    if len(alarms := periods.alarms(result)) and result.check.light is Light.GREEN:
        actions.append(show.Action(f"Find out what changed in {listing(alarms['period'], most=3)}"))
    if result.young:
        words = f"Check that outcomes from {result.young[0]} on are still coming in"
        actions.append(show.Action(f"{words}; if they are final, lower the predicted rates"))
    if not actions and result.chosen_cutoffs:
        actions = cutoffs.to_do(result)
    return actions[:MOST_ACTIONS]


def _edits(result: Validation) -> str:
    edited = listing(edits.edit_log(result)["label"].unique())
    broken = listing(edits.breach_log(result).query("selected")["label"].unique())
    return show.sentences(
        edited and f"The bins of {edited} were set or edited manually.",
        broken and f"In the scorecard, the bins of {broken} break a constraint.",
    )


@show.section
def of_result(result: Validation) -> show.Exhibits:
    if result.monitoring:
        yield drift.score_chart(result)
        if result.shifts.compared:
            yield drift.variable_table(result)
    if result.can_rank:
        yield from performance.measures(result)
    else:
        yield describe_samples(result)
