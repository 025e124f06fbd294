"""What the report cannot tell."""

import pandas as pd

from drivers_lib import show
from drivers_lib.core.errors import listing
from drivers_lib.data.lending import known_after_lending, protected_among
from drivers_lib.scorecard.result import Validation
from drivers_lib.scorecard.sections.wording import terms, who

FEW_CASES = 100  # of the rarer outcome


@show.section
def limits(result: Validation) -> show.Exhibits:
    """What the report cannot tell. It is a table, so that the deck has it too.

    >>> from drivers_lib import scorecard
    >>> scorecard.limits(scorecard.example()).tables["limits"].frame["limit"].iloc[-1]
    'Fairness'
    """
    words, model, samples = terms(result), result.model, result.samples
    ages, screened = result.main.random or not result.others, bool(samples and samples.protected)
    rows = {
        "Rejected applicants": f"Their odds of being {words.bads} are assumed to be "
        f"{model.reject_factor:g} times those of like cases that were accepted. No data here can "
        "test that, and it raises the predicted rates."
        if model.reject_factor
        else "Only cases with a known outcome are modelled. In lending, rejected "
        "ones are not modelled, so scores are least sure for those whom past policy turned away.",
        "Time": "No test on a later period was made, so nothing here says how the scorecard will "
        "age. Monitor it on new cases."
        if ages
        else "",
        "Hindsight": hindsight(result),
        "Few cases": few_cases(result),
        "Recent cases": f"Some may not have had time to become {words.bads}, which makes observed "
        "rates look low."
        if result.young or (result.monitoring and len(result.main.known.values))
        else "",
        "Repeat customers": "Each row is taken as a different person. If people have several, the "
        "figures look surer than they are, and a test on randomly held-out cases is flattered."
        if all(sample.ids is None for sample in result.rows)
        else "",
        "Predicted rates": f"They reflect the training period's {words.rate}, with no margin of "
        "caution. Outcomes that move together, as in a recession, miss by more than chance."
        if model.scaling.population_rate is None
        else "They rest on the population rate that was given.",
        "Causes": "Points show what goes with the outcome, not what causes it. Each variable "
        "counts the same whatever the others are.",
        "Protected variables": f"The scorecard uses {protected}, which the law may forbid in "
        "decisions about people."
        if (protected := listing(map(result.label, protected_among(_labels(result)))))
        else "",
        "Fairness": "The screens cover the named groups, one column at a time. They are no legal "
        "finding."
        if screened
        else "Fairness is not tested. A variable can stand in for a protected "
        "characteristic even when that is left out.",
    }
    open_ = {"rejected applicants": not model.reject_factor, "a later period": ages}
    lacks = listing((k for k, v in (open_ | {"fairness": not screened}).items() if v), last="or")
    answer = f"This report does not cover {lacks}" if lacks else "These findings have limits"
    table = pd.DataFrame([row for row in rows.items() if row[1]], columns=["limit", "meaning"])
    yield show.Heading(answer, name="limits")
    columns = {"limit": "Limit", "meaning": "What it means"}
    caption = "The limits of these findings"
    yield show.Table("limits", table, caption, columns, finding=f"{answer}.", slide=True)


def hindsight(result: Validation) -> str:
    names = listing(map(result.label, known_after_lending(_labels(result))))
    return names and (
        f"The scorecard uses {names}, which may be known only after lending. If so, it cannot "
        "judge applicants, and every figure here flatters it."
    )


def _labels(result: Validation) -> dict[str, str]:
    return {variable.name: variable.label for variable in result.model.variables}


def few_cases(result: Validation) -> str:
    if not result.can_rank or (known := result.main.known).rarer_size >= FEW_CASES:
        return ""
    words = terms(result)
    rarer = words.bads if known.part(known.events == 1).size == known.rarer_size else words.goods
    size = f"{known.rarer_size:.0f}"
    if (known.squares != known.weights).any():
        size = f"the equivalent of {size}"
    return f"The figures are rough: there are only {size} {rarer} among the {who(result)} cases."
