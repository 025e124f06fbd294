"""The section on stability: whether other samples look like the training sample."""

import pandas as pd

from drivers_lib import show
from drivers_lib.core.errors import listing
from drivers_lib.scorecard.result import Validation, band_labels
from drivers_lib.scorecard.sections.wording import FIELDS, bin_names, where
from drivers_lib.scorecard.stability import LARGE, MODERATE, Movement

VERDICTS = {
    Movement.STABLE: "are stable",
    Movement.WITHIN_CHANCE: "differ no more than chance allows",
    Movement.MODERATE: "show a moderate shift",
    Movement.LARGE: "show a large shift",
}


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
    yield show.Heading("Stability")
    yield show.Text(
        "The population stability index (PSI) measures how far a distribution has moved from the",
        f"training sample's. By convention, under {MODERATE} is stable and over {LARGE} is a large",
        "shift. Small samples differ by luck, so a shift must also exceed what chance gives 95",
        "times in 100.",
        by_design if result.main.random else "",
    )
    if result.narrowed:
        yield show.Text(
            f"Choosing these cases narrows {listing(map(result.label, result.narrowed))}. That is",
            "not drift, so it is set aside: scores are compared as if those points were spread as",
            "in training, and Gini is not compared. In other variables too, these cases may always",
            "have differed from the whole training sample.",
        )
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
        if not result.main.random:
            yield _bin_table(result)


def score_finding(result: Validation) -> str:
    moved, both = result.shifts.of_score, (result.training.everyone, result.shifts.scores)
    before, after = (show.number(scores.mean, ".0f") for scores in both)
    aside = listing(map(result.label, result.narrowed))
    opening = f"With {aside} set aside, scores" if aside else "Scores"
    return (
        f"{opening} in {where(result)} {VERDICTS[moved.verdict]}: PSI is {moved.psi:.3f}, "
        f"and the mean is {after} against {before} in training."
    )


def variable_findings(result: Validation) -> list[str]:
    """Which variables moved; then any new missing values, and any that training never saw."""
    rows = result.variable_stability.to_dict("records")
    moved = [f"{row['label']} (PSI {row['psi']:.2f})" for row in rows if row["shifted"]]
    rises = listing(
        f"{row['label']} (from {row['missing_in_training']:.1%} to {row['missing']:.1%})"
        for row in rows
        if row["missing"] > 1.5 * row["missing_in_training"] + 0.02
    )
    news = listing(f"{r['label']} ({show.count(r['unseen'], 'case')})" for r in rows if r["unseen"])
    shifted = f"{listing(moved)} {'has' if len(moved) == 1 else 'have'} shifted."
    findings = [
        shifted if moved else "No variable has shifted materially.",
        rises and f"Missing values have risen in {rises}.",
        news and f"Values that training never saw occur in {news}.",
    ]
    return findings if rows else []


def score_chart(result: Validation) -> show.Figure:
    moved, bands = result.shifts.of_score, band_labels(result.shifts.cuts)
    shares = pd.DataFrame({"Training": moved.before, result.main.name: moved.after}, bands)
    spec = show.Chart("column", shares, "Score", "Share of the sample", format=".0%")
    return show.Figure(spec, "Scores by sample", finding=score_finding(result), slide=True)


def variable_table(result: Validation) -> show.Table:
    table, moves = result.variable_stability, []
    for name, top in zip(table["variable"], table["largest_move"], strict=True):
        moved = result.shifts.of_variable(name)
        names = bin_names(result, result.shifts.compared[name].bins)
        moves.append(f"{names[top]}: {moved.before[top]:.1%} to {moved.after[top]:.1%}")
    effects = {"points": ("Effect on mean score", "+.1f"), "unseen": ("Unseen", ",.0f")}
    return show.Table(
        "variable_stability",
        table.assign(largest_move=moves),
        f"Each variable's stability, from training to {where(result)}",
        FIELDS.pick("label", "psi", "verdict", effects, {"largest_move": "Largest move"}),
        marks={"verdict": table["shifted"]},
        finding=variable_findings(result)[0],
        note="The effects add up to the change in the mean score. Unseen counts the cases with a "
        "category, or a gap, that no training row had.",
        slide=True,
    )


def _bin_table(result: Validation) -> show.Table:
    names = {name: bin_names(result, v.bins) for name, v in result.shifts.compared.items()}
    table = result.bin_stability
    table = table.assign(
        bin=[names[v][n] for n, v in zip(table.index, table["variable"], strict=True)]
    )
    shares = {"training_share": ("Share, training", ".1%"), "share": ("Share, now", ".1%")}
    columns = FIELDS.pick("label", "bin", shares, "psi")
    if len(result.main.known.values):
        columns["training_rate"] = ("Target rate, training", ".1%")
        columns["rate"] = ("Target rate, now", ".1%")
    return show.Table("bin_stability", table, f"Every bin, in {where(result)}", columns)
