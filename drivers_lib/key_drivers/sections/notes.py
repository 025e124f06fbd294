"""What was done in this study, in words."""

from drivers_lib import show
from drivers_lib.key_drivers.result import KeyDrivers
from drivers_lib.key_drivers.sections import wording
from drivers_lib.show import count, listed

GAP_METHODS = {
    "em": "The gaps were handled by EM under a normal model, which uses every answer. It assumes "
    "that people who skipped a question are like those who gave the same other answers.",
    "pairwise": "Each correlation uses the rows that answered both questions.",
}


@show.section
def method_notes(result: KeyDrivers) -> show.Exhibits:
    """What was done in this study: the model, the rows used and the intervals.

    >>> from drivers_lib import key_drivers
    >>> key_drivers.method_notes(key_drivers.example()).exhibits[0].points[2]
    'The Shapley values are exact: every order of entry counts.'
    """
    parts = (_model, _structure, _computation, _rows, _intervals)
    yield show.Bullets(part(result) for part in parts)


def _model(result: KeyDrivers) -> str:
    outcome = result.outcome
    words = wording.FAMILIES[outcome.family]
    fit = words.method.format(result.model.r2_)
    return f"The model is {words.model} for “{outcome.label}”, {fit}"


def _structure(result: KeyDrivers) -> str:
    layout, label = result.analysis.layout, result.study.label
    parts = []
    if result.groups is not None:
        parts.append("A group enters as a whole, and its members' shares are Owen values.")
    if controls := listed(map(label, layout.controls), 12):
        parts.append(f"In every model, with no share: {controls}.")
    if categorical := listed((label(name) for name in layout.drivers if name in layout.levels), 12):
        parts.append(
            f"Categorical, with all levels entering together: {categorical}. Such a driver's beta "
            "is that of its levels scored by their coefficients, and its correlation with the "
            "outcome is that of the levels' means."
        )
    return show.sentences(*parts)


def _computation(result: KeyDrivers) -> str:
    if not (orders := result.analysis.split.orders):
        return "The Shapley values are exact: every order of entry counts."
    return (
        f"The Shapley values are estimated from {count(orders, 'order')} of entry. That leaves a "
        f"standard error of at most {100 * result.importance['share_error'].max():.2g} percentage "
        "points in any share."
    )


def _rows(result: KeyDrivers) -> str:
    analysis, X = result.analysis, result.study.X
    rows = len(analysis.design.values)
    answered = X.iloc[analysis.design.positions].notna().to_numpy()
    used = f"The analysis uses {count(rows, 'row')} and {count(answered.sum(), 'answer')}"
    if rows < len(X):
        return f"{used}. It leaves out {count(len(X) - rows, 'row')} with a gap (listwise)."
    if answered.all():
        return f"{used}, with no gaps."
    return show.sentences(
        f"{used}; {1 - answered.mean():.1%} are missing, and {answered.all(axis=1).sum():,} of the",
        f"rows are complete. {GAP_METHODS[analysis.settings.missing]}",
        wording.FAMILIES[result.outcome.family].filling,
    )


def _intervals(result: KeyDrivers) -> str:
    design = result.analysis.design
    draws = len(result.bootstrap.drivers.draws)
    kept = [] if result.study.weights is None else ["their weight"]
    if design.people < len(design.values):
        kept.append("all their rows")
    each = ""
    if kept:
        each = f", each with {' and '.join(kept)}"
        each += f". The effective sample size is {design.effective_size:,.0f}"
    return (
        f"Intervals and tests come from {draws:,} resamples of the respondents{each}. "
        "An interval above zero does not show that a driver matters, since noise gets a share too."
    )
