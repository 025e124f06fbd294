"""The final models' coefficients, and the roles that CCR gives the predictors."""

import pandas as pd

from drivers_lib import show
from drivers_lib.components.estimators import ComponentModel
from drivers_lib.components.result import CORRELATED, METHODS, MethodComparison
from drivers_lib.components.roles import SUBSTANTIAL
from drivers_lib.components.sections import spectra
from drivers_lib.components.sections.wording import FIELDS, MOST_ROWS, leading, names, places, words
from drivers_lib.core.errors import listing


@show.section
def coefficients(result: MethodComparison) -> show.Exhibits:
    """The final models' standardized coefficients.

    >>> from drivers_lib import components
    >>> components.coefficients(components.example()).figures[0].caption
    'The final CCR model'
    """
    table, name = result.coefficients, names(result)
    # CCR's order, then the predictors that only other methods keep.
    others = table.abs().rank(pct=True).mean(axis=1).fillna(0) - 2
    rows, shortened = leading(result, table, table[CORRELATED].abs().fillna(others))
    if len(table) > MOST_ROWS:
        profiles = spectra.along(result, table[list(METHODS)].rename(columns=name))
        caption = "Every standardized coefficient, with the predictors in their order"
        yield show.Figure(profiles, caption)
    if (kept := table[CORRELATED].count()) > 1 and not result.offsets(CORRELATED):
        bars = rows.set_index("label")[CORRELATED].dropna()
        note = f"The largest {len(bars)} of its {kept:,} coefficients." if len(bars) < kept else ""
        yield show.Figure(_bars(bars), f"The final {name[CORRELATED]} model", note=note)
    dash = "A dash marks a predictor that step-down dropped." if rows.isna().any(axis=None) else ""
    yield show.Table(
        "standardized_coefficients",
        rows,
        "Standardized coefficients of the final models",
        FIELDS.pick("label", {m: (name[m], places(table[m])) for m in table.columns}),
        note=show.sentences(dash, shortened, words(result).units),
    )


@show.section
def suppressors(result: MethodComparison) -> show.Exhibits:
    """Which of CCR's predictors are prime, and which are suppressors.

    >>> from drivers_lib import components
    >>> components.suppressors(components.example()).tables["roles"].caption
    'Loadings in the final CCR model'
    """
    table, role = result.roles, result.roles["role"]
    strength = table[["first", "second"]].abs().max(axis=1).fillna(0) + (role != "")
    strength[result.suppressors.index] = result.suppressors  # as the findings rank them
    # The best of each role first, so that a long list of one does not hide the other.
    turn = strength.groupby(role).rank(ascending=False, method="first")
    rows, shortened = leading(result, table, -turn - len(table) * (role == ""))
    primes, others = (role == "prime").sum(), (role == "suppressor").sum()
    fields, second = ["label", "role", "first"], "no second component, so no suppressor"
    if (depth := result.ccr.n_components_) > 1:
        fields.append("second")
        second = show.count(others, "suppressor") if others else "no suppressor"
    yield show.Table(
        "roles",
        rows.sort_values("role", key=lambda role: role.replace("", "~"), kind="stable"),
        f"Loadings in the final {words(result).ccr} model",
        FIELDS.pick(*fields),
        finding=show.sentences(
            f"The model has {show.count(primes, 'prime predictor')} and {second}.",
            f"Roles come from the first 2 of its {depth} components." if depth > 2 else "",
        ),
        note="Standardized, with each component's largest set to ±1. A prime predictor's first "
        f"loading is at least {SUBSTANTIAL} in size, and the second component does not reverse it. "
        f"A suppressor's second loading is as large, and it is not prime. {shortened}",
    )


@show.section
def equations(result: MethodComparison) -> show.Exhibits:
    """The final models in the data's units.

    >>> from drivers_lib import components
    >>> components.equations(components.example()).tables["equations"].frame["label"][0]
    'Intercept'
    """
    table = result.equations.join(result.coefficients.add_suffix("_standardized"))
    table.insert(0, "label", result.labels.reindex(table.index, fill_value="Intercept"))
    yield show.Table(
        "equations",
        table.reset_index(),
        "The final models in the data's own units",
        FIELDS.pick("label", {method: names(result)[method] for method in result.chosen}),
        note="Rounded here; results.json and tables.xlsx hold every digit. "
        + ("They apply to preprocessed spectra. " if result.steps else "")
        + words(result).equations,
    )


@show.section
def model_overview(model: ComponentModel) -> show.Exhibits:
    table = _largest(model).head(MOST_ROWS)
    kept = f"{model.support_.sum():,} of {show.count(len(model.support_), 'predictor')}"
    size = f"{show.count(model.n_components_, 'component')} and {kept}"
    yield show.Figure(_bars(table["beta"]), f"{type(model).__name__}, with {size}")
    yield show.Table(
        "coefficients",
        table.reset_index(names="label"),
        f"The coefficients, largest first, up to {MOST_ROWS}",
        FIELDS.pick("label", {"beta": ("Standardized", places(table["beta"])), "coef": "Per unit"}),
        note=f"The intercept is {show.number(model.intercept_)}.",
    )


def model_finding(result: MethodComparison) -> str:
    model, total = result.ccr, len(result.labels)
    beta = _largest(model, result.labels)["beta"]
    effects = [f"{k} ({show.number(b, '+' + places(beta))})" for k, b in beta.head(3).items() if b]
    if not effects:
        return ""
    share = f"{len(beta)} of the {total:,} predictors" if len(beta) < total else "every predictor"
    largest = "coefficients are those" if effects[1:] else "coefficient is that"
    warning = "Coefficients this large offset each other, so read none of them alone."
    return show.sentences(
        f"{words(result).ccr} keeps {share}, in {show.count(model.n_components_, 'component')}.",
        f"The largest standardized {largest} of {listing(effects)}.",
        warning if result.offsets(CORRELATED) else "",
    )


def suppressor_finding(result: MethodComparison) -> str:
    found = result.labels[result.suppressors.index]
    if found.empty:
        return ""
    if len(found) == 1:
        named = f"{found.iloc[0]} acts as a suppressor: it helps"
    else:
        named = f"The strongest suppressors are {listing(found.head(3))}: they help"
    return f"{named} by cancelling irrelevant variation in other predictors."


def _largest(model: ComponentModel, labels: pd.Series | None = None) -> pd.DataFrame:
    """The kept predictors' coefficients, the strongest first."""
    unnamed = [f"x{place}" for place in range(len(model.coef_))]
    index = getattr(model, "feature_names_in_", unnamed) if labels is None else list(labels)
    table = pd.DataFrame({"beta": model.standardized_coef_, "coef": model.coef_}, index)
    return table[model.support_].sort_values("beta", key=abs, ascending=False, kind="stable")


def _bars(beta: pd.Series) -> show.Chart:
    axis = "Standardized coefficient"
    return show.Chart("bar", beta.to_frame(), axis, format=places(beta), accented=beta < 0)
