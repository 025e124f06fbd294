"""The report's opening, its samples, and its limits."""

import pandas as pd

from drivers_lib import show
from drivers_lib.core.errors import listing
from drivers_lib.core.estimate import Estimate
from drivers_lib.scorecard.contest import Contest
from drivers_lib.scorecard.result import Validation
from drivers_lib.scorecard.samples import Samples
from drivers_lib.scorecard.sections import card, drift, edits, performance
from drivers_lib.scorecard.sections.challengers import contest_finding
from drivers_lib.scorecard.sections.wording import FIELDS, span, target, where
from drivers_lib.show import count, number

FEW_CASES = 100  # of the rarer outcome


@show.section
def summary(
    result: Validation, title: str = "", note: str = "", contest: Contest | None = None
) -> show.Exhibits:
    """The report's title and main findings, with any `note` under them.

    >>> from drivers_lib import scorecard
    >>> scorecard.summary(scorecard.example()).exhibits[0].words
    'A scorecard for “risk: bad”'
    """
    if result.monitoring:
        title = title or f"Monitoring the scorecard for {target(result)}"
        yield show.Title(title, "A saved model on new data")
        headline, points = _monitored(result)
    else:
        yield show.Title(title or f"A scorecard for {target(result)}", "Development and validation")
        headline, points = _built(result) if result.model.variables else _empty(result)
    points.append(contest_finding(contest) if contest else "")
    points.append(_edits(result) if result.developed else "")
    yield show.Findings(headline, [card.leak_finding(result.model), *points])
    if note:
        yield show.Caution(note)


def _built(result: Validation) -> tuple[str, list[str]]:
    gini, size = result.main.gini, len(result.model.variables)
    subject = f"A scorecard of {count(size, 'variable')}"
    interval = f"(95% interval {span(gini.low, gini.high, '.2f')})"
    figure = f"{number(gini.value, '.2f')} in {where(result)} {interval}"
    if gini.low <= 0:
        headline = f"{subject} for {target(result)} {_against_chance(gini)}: its Gini is {figure}."
        return headline, ["Do not use it for decisions on this evidence."]
    headline = f"{subject} predicts {target(result)} with a Gini of {figure}."
    rest = (sample for sample in result.others if sample is not result.main)
    elsewhere = listing(f"{number(sample.gini.value, '.2f')} in “{sample.name}”" for sample in rest)
    widest = card.points_ranges(result.model).index[:3]
    points = [
        f"{listing(widest)} can move a score most." if size > len(widest) else "",
        performance.gains_finding(result),
        performance.ranking_finding(result) + (elsewhere and f" It is {elsewhere}."),
    ]
    if not result.others:
        return headline, [*points, "No rows were held out, so the scorecard is not validated."]
    points.append(performance.calibration_finding(result))
    if not result.main.random:
        points += [drift.score_finding(result), *drift.variable_findings(result)]
    return headline, points


def _against_chance(gini: Estimate) -> str:
    return "ranks worse than chance" if gini.high < 0 else "ranks no better than chance could"


def _empty(result: Validation) -> tuple[str, list[str]]:
    candidates = count(len(result.model.columns), "candidate")
    return f"No variable earns a place in a scorecard for {target(result)}.", [
        f"Of {candidates}, none passed selection; the log below gives the reasons.",
        f"Every case gets the same score, {number(result.model.base_points, 'g')}.",
    ]


def _edits(result: Validation) -> str:
    edited = listing(edits.edit_log(result)["label"].unique())
    broken = listing(edits.breach_log(result).query("selected")["label"].unique())
    return show.sentences(
        edited and f"The bins of {edited} were set or edited manually.",
        broken and f"In the scorecard, the bins of {broken} break a constraint.",
    )


def _monitored(result: Validation) -> tuple[str, list[str]]:
    headline, points = drift.score_finding(result), drift.variable_findings(result)
    if not len(result.main.known.values):
        points.append("There are no outcomes, so ranking and calibration are not judged.")
        return headline, points
    points.insert(0, performance.calibration_finding(result))
    if not result.can_rank:
        return headline, [*points, "Only one outcome occurs, so ranking cannot be judged."]
    if (gini := result.main.gini).low <= 0:
        headline = f"On the new data, the scorecard {_against_chance(gini)}. {headline}"
    return f"{headline} {performance.ranking_finding(result)}", points


@show.section
def describe_samples(result: Validation) -> show.Exhibits:
    """Where the samples came from, and how large they are.

    >>> from drivers_lib import scorecard
    >>> scorecard.describe_samples(scorecard.example()).tables["samples"].frame["targets"].tolist()
    [210.0, 90.0]
    """
    scores, table = result.main.sampled, result.sizes
    words = [f"A target is a case of {target(result)}; a high score says that it is unlikely."]
    words.append(result.origin)
    if result.developed:
        words.append("Bins, selection and points use the training sample alone.")
    if (scores.squares != scores.weights).any():
        words.append(
            "Weights are sampling weights: counts are scaled to the effective sample size."
        )
    elif (scores.weights != 1).any():
        words.append("Weights are frequencies: a row of weight 3 counts as three cases.")
    if rate := result.model.scaling.population_rate:
        words += [
            f"Targets are {100 * rate:.3g}% of the population. The points allow for that, and so",
            "does validation, which reweights the development file's samples.",
            "Other files count as they are.",
        ]
    yield show.Text(*words)
    unknown = {"no_outcome": ("No outcome", ",.0f")} if table["no_outcome"].any() else {}
    fields = "sample", "count", unknown, "targets", "rate", {"mean_score": ("Mean score", ".0f")}
    yield show.Table("samples", table, "The samples", FIELDS.pick(*fields))


@show.section
def limits(result: Validation) -> show.Exhibits:
    """What the report cannot tell.

    >>> from drivers_lib import scorecard
    >>> scorecard.limits(scorecard.example()).exhibits[0].points[-1][:23]
    'Fairness is not tested.'
    """
    known, random = result.main.known, result.main.random
    rarer = known.rarer_size if known.has_both_outcomes else FEW_CASES
    ageing = "The hold-out comes from the same period as the training rows, and says nothing of how"
    flattered = ", and a random hold-out is flattered" if random else ""
    few = f"The rarer outcome has only {count(rarer, 'case')} in {where(result)}"
    recent = "Recent cases may not have had time to become targets, which makes observed rates"
    points = [
        "Only cases with a known outcome are modelled. In lending, those are the accepted "
        "applicants: rejected ones are not modelled, and no reject inference is made, so "
        "scores are least sure for the people whom past policy turned away.",
        f"{ageing} the scorecard will age." if random else "",
        "Rows are taken to be independent. If a person has several, intervals are too narrow"
        f"{flattered}. Outcomes that move together, as in a recession, make the Jeffreys test "
        "harsh.",
        f"{few}, so its figures are rough." if rarer < FEW_CASES else "",
        f"{recent} look low." if result.monitoring and len(known.values) else "",
        "Probabilities reflect the training period's target rate, with no margin of caution."
        if result.model.scaling.population_rate is None
        else "Probabilities rest on the population rate that was given.",
        "Points describe associations, not causes, and ignore interactions between variables.",
        "Fairness is not tested. A variable can stand in for a protected characteristic even "
        "when that is left out.",
    ]
    yield show.Bullets(points)


@show.section
def of_samples(samples: Samples) -> show.Exhibits:
    rows = [(s.name, len(s.X), s.events.sum()) for s in (samples.training, *samples.held_out)]
    table = pd.DataFrame(rows, columns=["sample", "rows", "targets"])
    columns = FIELDS.pick("sample", {"rows": ("Rows", ",.0f")}, "targets")
    yield show.Table("samples", table, "The samples, unweighted", columns, note=samples.origin)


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
