"""The scorecard period by period, with green, amber and red."""

import pandas as pd

from drivers_lib import show
from drivers_lib.core.errors import listing
from drivers_lib.scorecard.alarms import GINI_FALLS, RATE_RATIOS, Check, Light, worst
from drivers_lib.scorecard.reasons import in_words
from drivers_lib.scorecard.result import Fitness, Validation
from drivers_lib.scorecard.sections.performance import baseline
from drivers_lib.scorecard.sections.wording import base_of, bin_names, capital, span, terms
from drivers_lib.scorecard.stability import LARGE, MODERATE

LIGHTS = {"light": "Light", "why": "Why"}


@show.section
def over_time(result: Validation) -> show.Exhibits:
    """Volume, rate, Gini and PSI by period, and whether bins keep their order. Empty without dates.

    >>> from drivers_lib import scorecard
    >>> len(scorecard.over_time(scorecard.example()).exhibits)
    0
    """
    if not result.timeline:
        return
    table, words = result.periods.set_index("period", drop=False), terms(result)
    base = base_of(result, show.count(table["rows"].sum(), "case"))
    ranked = table[table["gini"].notna()]
    status = alarm_finding(result, always=True)
    answer = alarm_count(result) or _falls_away(result) or status
    yield show.Heading(answer.removesuffix("."), name="periods")
    lights = _table(result, table, status, base)
    if result.monitoring:  # they are its answer
        yield lights
    if table["target_rate"].count() > 1:
        extremes = span(table["target_rate"].min(), table["target_rate"].max(), ".1%")
        rates = table[["predicted", "target_rate"]].set_axis(["Predicted", "Observed"], axis=1)
        yield show.Figure(
            show.Chart("line", rates, "", capital(words.rate), ".1%"),
            f"The {words.rate} by period",
            finding=_falls_away(result) or f"The {words.rate} runs from {extremes}.",
            note=_not_judged(result),
            base=base,
            slide=True,
        )
    if len(ranked) > 1:
        ginis, lowest = ranked["gini"].to_frame("Gini"), ranked["gini"].idxmin()
        low, high = ranked["gini_low"], ranked["gini_high"]
        trained = ranked.index[~ranked["held_out"]]
        yield show.Figure(
            show.Chart("line", ginis, "", "Gini", ".2f", low=low, high=high),
            "Gini by period, with its 95% interval",
            finding=f"Gini is lowest in {lowest}, at {show.number(ranked['gini'].min(), '.2f')}.",
            note=f"Up to {trained[-1]}, the periods hold training cases, which flatter it."
            if len(trained)
            else "",
            base=base,
        )
    if not result.monitoring:
        yield lights
    if len(ranked):
        yield from _order(result, base)


def _table(result: Validation, table: pd.DataFrame, finding: str, base: str) -> show.Table:
    assert result.timeline
    checks, words = result.timeline.checks.values(), terms(result)
    whys = pd.Series([capital(_why(result, check)) for check in checks], table.index)
    table = table.assign(why=whys.where(table["held_out"], "In training"))
    columns = words.fields.pick({"period": "Period", "rows": ("Cases", ",.0f")})
    if table["target_rate"].count():
        rates = {"target_rate": words.fields["rate"], "predicted": ("Predicted", ".1%")}
        columns |= words.fields.pick(rates, "gini")
    return show.Table(
        "periods",
        table,
        "Each period, against what the scorecard was built and tested on",
        columns | words.fields.pick("psi", LIGHTS),
        marks={"light": table["light"]},
        finding=finding,
        note=f"Amber and red mean a PSI of {MODERATE} and {LARGE}; a Gini {GINI_FALLS[0]:.0%} and "
        f"{GINI_FALLS[1]:.0%} below the {baseline(result)}; or a rate off by a factor of "
        f"{RATE_RATIOS[0]} and {RATE_RATIOS[1]}. A variable that shifts is amber, or red if most "
        "of it is newly unseen or missing. Each must also be beyond chance, allowing for the "
        "number of periods.",
        base=base,
        slide=True,
    )


def _why(result: Validation, check: Check) -> str:
    rate, reasons = terms(result).rate, []
    if check.shifts.broken:
        reasons.append("the data feed looks broken")
    elif check.stability is not Light.GREEN:
        reasons.append("the cases have changed")
    if worst(check.ranking) is not Light.GREEN:
        reasons.append("it ranks less well")
    if check.ratio and worst(check.forecast) is not Light.GREEN:
        reasons.append(f"the {rate} is {'above' if check.ratio.value > 1 else 'below'} prediction")
    words = listing(reasons)
    if check.behind:
        words += f" ({', '.join(map(result.label, check.behind))})"
    return "; ".join(filter(None, [words, "too young to judge the rate" if check.is_young else ""]))


def broken_feed(result: Validation) -> str:
    checks = result.timeline.checks if result.timeline else {"the new data": result.check}
    broken = {period: c.shifts.broken for period, c in checks.items() if c.shifts.broken}
    names = dict.fromkeys(result.label(name) for each in broken.values() for name in each)
    if not names:
        return ""
    feed, when = listing(names, most=3), listing(broken, most=3)
    return f"The feed of {feed} looks broken in {when}, so those scores cannot be trusted."


def alarms(result: Validation) -> pd.DataFrame:
    table = result.periods
    return table[table["light"].isin([Light.AMBER, Light.RED])] if len(table) else table


def alarm_count(result: Validation) -> str:
    if (raised := alarms(result)).empty:
        return ""
    held = show.count(result.periods["held_out"].sum(), "period")
    return f"{len(raised)} of {held} raised an alarm."


def alarm_finding(result: Validation, *, always: bool = False) -> str:
    """Only if there is an alarm, unless `always`."""
    if len(raised := alarms(result)):
        assert result.timeline
        last, others = raised.iloc[-1], listing(raised["period"][:-1], most=3)
        why = _why(result, result.timeline.checks[last["period"]])
        finding = f"{last['period']} is {last['light']}: {why}."
        return show.sentences(finding, others and f"Other alarms: {others}.")
    if not always:
        return ""
    is_quiet = result.timeline or result.check.light is Light.GREEN
    if is_quiet and result.fitness in (Fitness.CHANCE, Fitness.BACKWARDS):
        return "No alarm was raised, but alarms only look for change since the first test."
    if not result.timeline:
        why = _why(result, result.check)
        return f"The status is {result.check.light}{why and ': '}{why}."
    if not (held := result.periods["held_out"].sum()):
        return "It was built on every period, so none is a fair test."
    if held == 1:
        return "The later period is green."
    every = "Both" if held == 2 else f"All {held}"
    return f"{every} {'periods' if result.monitoring else 'held-out periods'} are green."


def young_finding(result: Validation) -> str:
    if fall := _falls_away(result):
        return f"{fall.removesuffix('.')}, probably because those cases are young."
    return _not_judged(result)


def _falls_away(result: Validation) -> str:
    if not (result.timeline and (fallen := result.timeline.fallen)):
        return ""
    rates, last = result.periods.set_index("period")["target_rate"], fallen[-1]
    before = rates.iloc[: list(rates.index).index(fallen[0])].median()
    fall = f"from {before:.1%} to {rates[last]:.1%} in {last}"
    return f"The {terms(result).rate} falls away {fall}."


def _not_judged(result: Validation) -> str:
    if not (result.timeline and result.young):
        return ""
    cause = "The likely cause is that young cases have had less time to go wrong"
    if not result.timeline.fallen:
        last = result.young[-1]
        cause = f"In {last}, {result.timeline.undecided[last]:.0%} of the cases are still undecided"
    return f"{cause}, so predicted rates are not judged from {result.young[0]} on."


def _order(result: Validation, base: str) -> show.Exhibits:
    assert result.timeline
    reversals, rows = result.timeline.reversals, []
    for variable in result.model.variables:
        own, words = reversals[reversals["variable"] == variable.name], "Kept in every period"
        if len(own):
            names = bin_names(result, variable.with_missing_apart().bins)
            worse, better = (
                in_words(names[own[k].iloc[own["z"].argmin()]]) for k in ("worse", "better")
            )
            words = f"In {listing(own['period'], most=3)}, “{worse}” and “{better}” swap places"
        rows.append((variable.name, variable.label, len(own), words))
    table = pd.DataFrame(rows, columns=["variable", "label", "periods_reversed", "order"])
    swapped = listing(table["label"][table["periods_reversed"] > 0], most=3)
    yield show.Table(
        "bin_order",
        table,
        "Whether each variable's bins keep their order of risk",
        {"label": "Variable", "order": "Order"},
        marks={"order": table["periods_reversed"] > 0},
        finding=f"Bins of {swapped} swap places."
        if swapped
        else "All bins keep their order over time.",
        note="A swap counts if it is beyond chance, allowing for the number of pairs and periods.",
        base=base,
        folded=not swapped,
    )
