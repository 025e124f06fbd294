"""The scorecard beside the score in use, and its screens for unequal treatment."""

import pandas as pd

from drivers_lib import show
from drivers_lib.scorecard.decisions import FOUR_FIFTHS, Incumbent
from drivers_lib.scorecard.reasons import in_words
from drivers_lib.scorecard.result import OFFERED, Validation
from drivers_lib.scorecard.sections.calibration import RATES
from drivers_lib.scorecard.sections.wording import (
    FIELDS,
    base_line,
    capital,
    settled_base,
    settled_cases,
    terms,
    with_intervals,
)
from drivers_lib.show import number

GROUP = {"characteristic": "Characteristic", "group": "Group"}
EVEN = "No group is clearly under four fifths of the highest acceptance."
PROXY = 0.65  # an AUC at which a variable says much about a group


@show.section
def benchmark(result: Validation) -> show.Exhibits:
    """Gini and swap sets against `benchmark_score`. Empty without one.

    >>> from drivers_lib import scorecard
    >>> len(scorecard.benchmark(scorecard.example()).exhibits)
    0
    """
    if not (found := result.incumbent):
        return
    name = _label(result, found.column)
    lacking = len(result.main.known.values) - len(found.ours.values)
    order = f"{'Low' if found.is_turned else 'High'} values of {name} are the safe ones."
    if found.is_reordered:
        order = f"The values of {name} are ranked by their {terms(result).rate} in training."
    left_out = f"The comparison leaves out {show.count(lacking, 'case')} without it."
    yield show.Heading(_ranking(result, found), name="benchmark")
    yield show.Text(order, left_out if lacking else "")
    if len(found.swaps):
        yield from _swaps(result, found.swaps, name)
    gain = {"gain": ("Gain", "+.3f")}
    yield show.Table(
        "benchmark",
        with_intervals(found.ginis, gini=".3f", gain="+.3f"),
        "Both scores, on the same cases",
        FIELDS.pick({"score": "Score"}, "gini", "gini_interval", gain, "gain_interval"),
        note="The gain's interval is DeLong's, for paired scores.",
        base=base_line(result),
        folded=True,
    )


def _swaps(result: Validation, swaps: pd.DataFrame, name: str) -> show.Exhibits:
    words, base = terms(result), settled_base(result)
    shares = swaps["accepted"].map("Accepting {:.0%}".format)
    rates = swaps[["rate_new", "rate_old"]].set_index(shares)
    if not result.chosen_cutoffs:
        rates = rates[::2]
    yield show.Figure(
        show.Chart("bar", rates.set_axis(["The scorecard", name], axis=1), format=".1%"),
        f"The {words.rate} among those accepted, by each score",
        finding=_saving(result, swaps),
        base=base,
        slide=True,
    )
    columns = {
        "accepted": ("Accepted", ".0%"),
        "swapped": ("Swapped each way", ",.0f"),
        "rate_in": (f"{capital(words.rate)}, newly accepted", ".1%"),
        "rate_out": (f"{capital(words.rate)}, newly declined", ".1%"),
        "targets_saved": (f"{capital(words.bads)} saved", "+,.0f"),
    }
    note = "Cases tied at a cut-off are shared out, so that both scores accept equally many."
    caption = "Swap sets: those whom only one of the two scores accepts"
    yield show.Table("swap_sets", swaps, caption, columns, note=note, base=base, folded=True)


def _label(result: Validation, column: str) -> str:
    return result.labels.columns.get(column, column)


def _ranking(result: Validation, found: Incumbent) -> str:
    way = "about as well as"
    if found.gain.low > 0:
        way = "better than"
    elif found.gain.high < 0:
        way = "worse than"
    old, new = (number(gini, ".2f") for gini in found.ginis["gini"])
    return f"It ranks {way} {_label(result, found.column)}: a Gini of {new} against {old}"


def _saving(result: Validation, swaps: pd.DataFrame) -> str:
    row = swaps.iloc[(swaps["accepted"] - OFFERED[0]).abs().argmin()]
    change = f"{abs(row['targets_saved']):,.0f} {'fewer' if row['targets_saved'] >= 0 else 'more'}"
    rates = f"{row['rate_new']:.1%} against {row['rate_old']:.1%}"
    return f"Accepting {row['accepted']:.0%}, it takes on {change} {terms(result).bads} ({rates})."


def incumbent_finding(result: Validation) -> str:
    if not ((found := result.incumbent) and result.is_usable):
        return ""
    is_clear = found.gain.low > 0 or found.gain.high < 0
    saving = _saving(result, found.swaps) if is_clear and len(found.swaps) else ""
    return show.sentences(f"{_ranking(result, found)}.", saving)


@show.section
def fairness(result: Validation) -> show.Exhibits:
    """Acceptance, calibration, Gini and proxies for the `protected` groups. Empty without any.

    >>> from drivers_lib import scorecard
    >>> len(scorecard.fairness(scorecard.example()).exhibits)
    0
    """
    if not (found := result.fairness) or found.acceptance.empty:
        return
    words, base = terms(result), base_line(result)
    acceptance, groups, proxies = (
        _named(result, table) for table in (found.acceptance, found.groups, found.proxies)
    )
    answer = unequal_finding(result) or EVEN
    yield show.Heading(answer.removesuffix("."), name="fairness")
    yield show.Text(
        "Protected columns are never predictors, but other variables can stand in for them.",
        "These are screens that say where to look, and no legal finding.",
        _proxy_finding(proxies),
    )
    cutoff = _lowest(acceptance)["cutoff"]
    bars = acceptance[acceptance["cutoff"] == cutoff]
    shares = bars.set_index(bars["characteristic"] + ": " + bars["group"])[["accepted"]]
    yield show.Figure(
        show.Chart(
            "bar", shares.set_axis(["Accepted"], axis=1), format=".0%", accented=bars["flagged"]
        ),
        f"The share of each group that scores {number(cutoff, 'g')} or more",
        finding=answer,
        base=base,
        slide=True,
    )
    shown = {"cutoff": ("Cut-off", "g"), "accepted": ("Accepted", ".1%"), "ratio": ("Ratio", ".2f")}
    yield show.Table(
        "fairness_acceptance",
        acceptance,
        "Acceptance, as a ratio to that of the most accepted group",
        GROUP | shown,
        marks={"ratio": acceptance["flagged"]},
        note=f"Marked ratios are under {FOUR_FIFTHS}, and the difference is beyond chance.",
        base=base,
        folded=True,
    )
    sizes = {"rows": ("Cases", ",.0f"), "mean_score": ("Mean score", ".0f")}
    yield show.Table(
        "fairness_groups",
        with_intervals(groups, gini=".3f"),
        f"Predicted rates and ranking within each group of the {settled_cases(result)}",
        words.fields.pick(GROUP, sizes, RATES, "gini", "gini_interval"),
        marks={"rate": ~groups["p_value"].between(0.025, 0.975)},
        note="Marked rates differ from the prediction by more than chance.",
        base=settled_base(result),
        folded=True,
    )
    caption = "How well each variable tells a group from the rest"
    note = "An AUC of 0.5 says nothing of the group, and 1 gives it away."
    columns, marks = FIELDS.pick("label", GROUP, "auc"), {"auc": proxies["auc"] > PROXY}
    yield show.Table("proxies", proxies, caption, columns, marks=marks, note=note, folded=True)


def _named(result: Validation, table: pd.DataFrame) -> pd.DataFrame:
    names = [_label(result, column) for column in table["column"]]
    return table.assign(characteristic=names, group=table["group"].map(in_words))


def _lowest(acceptance: pd.DataFrame) -> pd.Series:
    return acceptance.sort_values(["flagged", "ratio"], ascending=[False, True]).iloc[0]


def unequal_finding(result: Validation) -> str:
    if not (found := result.fairness) or not found.acceptance["flagged"].any():
        return ""
    row = _lowest(_named(result, found.acceptance))
    return (
        f"At a cut-off of {number(row['cutoff'], 'g')}, “{row['characteristic']}: {row['group']}” "
        f"is accepted {row['ratio']:.0%} as often as the most accepted group."
    )


def _proxy_finding(proxies: pd.DataFrame) -> str:
    if proxies.empty or (row := proxies.iloc[0])["auc"] <= PROXY:
        return ""
    return f"{row['label']} says most about {row['characteristic']} (AUC {row['auc']:.2f})."
