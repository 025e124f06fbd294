"""The sections on stability: whether other samples look like the training sample."""

import pandas as pd

from drivers_lib import show
from drivers_lib.core.errors import listing
from drivers_lib.scorecard.reasons import in_words
from drivers_lib.scorecard.result import Validation
from drivers_lib.scorecard.scored import band_labels
from drivers_lib.scorecard.sections.wording import (
    FIELDS,
    base_line,
    bin_names,
    capital,
    terms,
    where,
    who,
)
from drivers_lib.scorecard.stability import LARGE, MODERATE, Movement
from drivers_lib.scorecard.unseen import commonest_unseen, such_as

VERDICTS = {
    Movement.STABLE: "are stable",
    Movement.WITHIN_CHANCE: "differ no more than chance allows",
    Movement.MODERATE: "show a moderate shift",
    Movement.LARGE: "show a large shift",
}
EFFECT = {"points": ("Effect on average score", "+.1f")}
MOVE = {"largest_move": "Largest move"}


@show.section
def shifts(result: Validation) -> show.Exhibits:
    """In plain words, whether the scores and the variables are as they were in training.

    A random hold-out is bound to be, so it gets only `drift`, in the appendix.

    >>> from drivers_lib import scorecard
    >>> found = scorecard.example()
    >>> scorecard.shifts(scorecard.monitor(found.card, found.main.X)).exhibits[0].words
    "The new cases' scores are stable"
    """
    if not result.can_shift:
        return
    yield show.Heading(score_answer(result), name="stability")
    yield show.Text(average_finding(result), _set_aside(result))
    if result.can_rank:  # or else the summary has it
        yield score_chart(result)
    if not result.shifts.compared:
        return
    yield show.Heading(variable_answer(result), name="shifts")
    if faults := data_findings(result):
        yield show.Text(*faults)
    table = _with_moves(result)
    table["largest_move"] = table["largest_move"].map(in_words)
    if len(moved := shifted(result)):
        yield _variable_chart(result, moved.iloc[0])
    yield show.Table(
        "shifts",
        table[["variable", "label", "verdict", "points", "largest_move"]],
        f"Each variable, from the training cases to the {who(result)} ones",
        FIELDS.pick("label", "verdict", EFFECT, MOVE),
        marks={"verdict": table["shifted"]},
        finding=f"{variable_answer(result)}.",
        note="An effect is net: scores that rise and scores that fall cancel out.",
        base=base_line(result, known=False),
        slide=bool(len(moved)),
        folded=True,
    )


def _set_aside(result: Validation) -> str:
    if not result.narrowed:
        return ""
    return (
        f"Choosing these cases narrows {listing(map(result.label, result.narrowed))}. That is no "
        "shift, so scores are compared as if those points were spread as in training. In other "
        "variables too, these cases may always have differed from the rest."
    )


def _variable_chart(result: Validation, row: pd.Series) -> show.Figure:
    bins = _named_bins(result)
    bins = bins[bins["variable"] == row["variable"]]
    shares = bins.set_index(bins["bin"].map(in_words))[["training_share", "share"]]
    shares = shares.set_axis(["Training", capital(who(result))], axis=1)
    way = "lowers" if row["points"] < 0 else "raises"
    effect = misscored(row) or f"{way} the average score by {abs(row['points']):.1f} points"
    return show.Figure(
        show.Chart("bar", shares, "Share of the cases", format=".0%"),
        f"{row['label']}, among the training cases and the {who(result)} ones",
        finding=f"{row['label']} has shifted most, which {effect}.",
        base=base_line(result, known=False),
        slide=True,
    )


@show.section
def drift(result: Validation) -> show.Exhibits:
    """How far the scores and each variable have moved from the training sample's.

    >>> from drivers_lib import scorecard
    >>> list(scorecard.drift(scorecard.example()).tables)
    ['score_stability', 'variable_stability']
    """
    if not result.others or not result.model.variables:
        return
    by_design = "A random hold-out is stable by design: only later data can show drift."
    yield show.Heading("Population stability index", name="psi")
    yield show.Text(
        "The population stability index (PSI) measures how far a distribution has moved from the",
        f"training sample's. By convention, under {MODERATE} is stable and over {LARGE} is a large",
        "shift. Small samples differ by luck, so a shift must also exceed what chance gives,",
        "allowing for the number of tests.",
        by_design if result.main.random else "",
        "Gini is not compared, since the filter narrows a variable." if result.narrowed else "",
    )
    if not result.can_shift:  # or else the findings have it
        yield score_chart(result)
    table = result.score_stability
    yield show.Table(
        "score_stability",
        table,
        "The score's stability against the training sample",
        FIELDS.pick("sample", "psi", {"chance": ("Chance gives up to", ".3f")}, "verdict"),
        marks={"verdict": table["verdict"].isin([Movement.MODERATE, Movement.LARGE])},
    )
    if result.shifts.compared:
        yield variable_table(result)
        if result.can_shift:
            yield _bin_table(result)


def score_answer(result: Validation) -> str:
    aside = listing(map(result.label, result.narrowed))
    opening = f"With {aside} set aside, the" if aside else "The"
    return f"{opening} {who(result)} cases' scores {VERDICTS[result.shifts.of_score.verdict]}"


def average_finding(result: Validation) -> str:
    both = result.training.everyone, result.shifts.scores
    before, after = (show.number(scores.mean, ".0f") for scores in both)
    opening = "On that footing they" if result.narrowed else "They"
    return f"{opening} average {after}, against {before} in training."


def shifted(result: Validation) -> pd.DataFrame:
    table = result.variable_stability
    return table[table["shifted"]] if len(table) else table


def misscored(row: pd.Series) -> str:
    """The gross effect of a variable's values that can no longer be read."""
    if not row["unread"]:
        return ""
    return f"puts {row['unread']:.0%} of scores off by about {row['points_off']:.0f} points"


def variable_answer(result: Validation) -> str:
    if (moved := shifted(result)).empty:
        return "No variable has shifted materially"
    return have_shifted(moved)


def have_shifted(moved: pd.DataFrame) -> str:
    return f"{listing(moved['label'], most=3)} {'has' if len(moved) == 1 else 'have'} shifted"


def data_findings(result: Validation) -> list[str]:
    """Any new missing values, and any values that training never saw."""
    rows = result.variable_stability.to_dict("records")
    rises = listing(
        f"{row['label']} (from {row['missing_in_training']:.1%} to {row['missing']:.1%})"
        for row in rows
        if row["missing"] > 1.5 * row["missing_in_training"] + 0.02
    )
    news = listing(f"{r['label']} ({_unseen(result, r)})" for r in rows if r["unseen"])
    findings = [
        rises and f"Missing values have risen in {rises}.",
        news and f"Values that training never saw occur in {news}.",
    ]
    return list(filter(None, findings))


def _unseen(result: Validation, row: dict) -> str:
    bins, sample = result.shifts.compared[row["variable"]].bins, result.main
    values = commonest_unseen(bins, sample.X[bins.name], sample.people)
    return show.count(row["unseen"], "case") + such_as(values)


def score_chart(result: Validation) -> show.Figure:
    moved, bands = result.shifts.of_score, band_labels(result.shifts.cuts).map(in_words)
    shares = pd.DataFrame({"Training": moved.before, capital(who(result)): moved.after}, bands)
    return show.Figure(
        show.Chart("column", shares, "Score", "Share of the cases", format=".0%"),
        f"Scores of the training cases and of the {who(result)} ones",
        finding=f"{score_answer(result)}.",
        base=base_line(result, known=False),
        slide=result.can_shift,
    )


def variable_table(result: Validation) -> show.Table:
    table = _with_moves(result)
    unseen = {"unseen": ("Unseen", ",.0f")}
    return show.Table(
        "variable_stability",
        table,
        f"Each variable's stability, from training to {where(result)}",
        FIELDS.pick("label", "psi", "verdict", EFFECT, unseen, MOVE),
        marks={"verdict": table["shifted"]},
        note="The effects add up to the change in the average score. Unseen counts the cases with "
        "a category, or a missing value, that no training row had.",
    )


def _with_moves(result: Validation) -> pd.DataFrame:
    table, moves = result.variable_stability, []
    for name, top in zip(table["variable"], table["largest_move"], strict=True):
        moved = result.shifts.of_variable(name)
        names = bin_names(result, result.shifts.compared[name].bins)
        moves.append(f"{names[top]}: {moved.before[top]:.1%} to {moved.after[top]:.1%}")
    return table.assign(largest_move=moves)


def _named_bins(result: Validation) -> pd.DataFrame:
    names = {name: bin_names(result, v.bins) for name, v in result.shifts.compared.items()}
    table = result.bin_stability
    return table.assign(
        bin=[names[v][n] for n, v in zip(table.index, table["variable"], strict=True)]
    )


def _bin_table(result: Validation) -> show.Table:
    shares = {"training_share": ("Share, training", ".1%"), "share": ("Share, now", ".1%")}
    columns, rate = FIELDS.pick("label", "bin", shares, "psi"), capital(terms(result).rate)
    if len(result.main.known.values):
        columns["training_rate"] = (f"{rate}, training", ".1%")
        columns["rate"] = (f"{rate}, now", ".1%")
    caption = f"Every bin, in {where(result)}"
    return show.Table("bin_stability", _named_bins(result), caption, columns)
