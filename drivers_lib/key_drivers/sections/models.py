"""The ordinary regression beside the Shapley model."""

import pandas as pd

from drivers_lib import show
from drivers_lib.core.disclosure import FEWEST_PEOPLE
from drivers_lib.key_drivers.result import KeyDrivers
from drivers_lib.key_drivers.sections import wording
from drivers_lib.key_drivers.sections.wording import FIELDS, leading_note
from drivers_lib.show import listed, number
from drivers_lib.show.numbers import fixed

MOST_SLICES, MOST_PAIRS = 8, 10


@show.section
def ordinary_model(result: KeyDrivers) -> show.Exhibits:
    """Betas and net effects, with wrong signs marked.

    >>> from drivers_lib import key_drivers
    >>> key_drivers.ordinary_model(key_drivers.example()).tables["ordinary"].caption
    'Ordinary least squares (OLS)'
    """
    table, words = result.importance, wording.FAMILIES[result.outcome.family]
    shown = table.assign(net_share=result.net_shares).head(wording.MOST_ROWS)
    columns = FIELDS.pick("label", "correlation", "beta", "beta_error")
    if result.analysis.has_adjusted_model:
        columns |= FIELDS.pick("net_effect", "net_share")
    else:
        columns["share"] = ("Shapley share", ".1%")
    negative = shown["net_effect"] < 0
    yield show.Table(
        "ordinary",
        shown[["predictor", *columns]],
        words.ordinary,
        columns,
        marks={"beta": shown["wrong_sign"], "net_effect": negative, "net_share": negative},
        finding=_sign_finding(table) or "Every coefficient has the expected sign.",
        note=show.sentences(
            leading_note(len(shown), len(table)),
            words.beta,
            "Marked: a sign against the driver's correlation with the outcome, or against the one",
            "stated for it.",
        ),
    )


@show.section
def adjusted_model(result: KeyDrivers) -> show.Exhibits:
    """The model whose net effects are the Shapley values, and what each category adds.

    >>> from drivers_lib import key_drivers
    >>> key_drivers.adjusted_model(key_drivers.example()).tables["adjusted"].finding
    'In the adjusted model every driver has its expected sign.'
    """
    adjusted = result.analysis.has_adjusted_model
    if adjusted:
        yield _coefficients(result)
        if len(result.importance) > 1:
            yield _side_by_side(result)
    if not (levels := result.levels).empty:
        columns = FIELDS.pick("label", "level", "baseline")
        spec = "+" + fixed(levels["ordinary"].abs().max() or 1)
        columns["ordinary"] = (wording.FAMILIES[result.outcome.family].effect, spec)
        if adjusted:
            columns["adjusted"] = ("Adjusted", spec)
        caption = "What each category adds to the outcome"
        fewest = max(FEWEST_PEOPLE, result.questions.min_base)
        note = f"Categories of fewer than {fewest} rows are not listed."
        yield show.Table("levels", levels, caption, columns, note=note)


@show.section
def pie(result: KeyDrivers) -> show.Exhibits:
    """The shares as parts of a whole.

    >>> from drivers_lib import key_drivers
    >>> key_drivers.pie(key_drivers.example()).figures[0].drawing.kind
    'pie'
    """
    shares = result.importance.set_index("label")["share"]
    if len(shares) < 2 or not shares.any():
        return
    first = min(3, len(shares) - 1)
    leaders = "The first driver holds" if first == 1 else f"The first {first} drivers hold"
    finding = f"{leaders} {shares.head(first).sum():.0%} of the whole."
    if len(shares) > MOST_SLICES:
        rest = shares.iloc[MOST_SLICES - 1 :]
        others = pd.Series({f"The other {len(rest)} drivers": rest.sum()})
        shares = pd.concat([shares.head(MOST_SLICES - 1), others])
    yield show.Figure(
        show.Chart("pie", shares.to_frame("Share"), format=".1%"),
        "The Shapley shares as parts of a whole",
        finding=finding,
        slide=len(result.importance) <= MOST_SLICES,
    )


def _sign_finding(table: pd.DataFrame) -> str:
    wrong = table[table["wrong_sign"] & ~table["suppressor"]]
    if wrong.empty:
        return _suppressors(table)
    beyond_chance = (wrong["beta"].abs() > 2 * wrong["beta_error"]).any()
    reason = "" if beyond_chance else ", within its margin of error"
    return show.sentences(
        f"Ordinary regression gives the wrong sign to {listed(wrong['label'], most=3)}{reason}.",
        _suppressors(table),
    )


def _suppressors(table: pd.DataFrame) -> str:
    if (flipped := table["label"][table["suppressor"]]).empty:
        return ""
    return (
        f"{listed(flipped)} {'is a suppressor' if len(flipped) == 1 else 'are suppressors'}: the "
        "adjusted model reverses the sign, which cancels noise in other drivers and fits better."
    )


def _coefficients(result: KeyDrivers) -> show.Table:
    table, model = result.importance, result.model
    per_unit = pd.Series(model.coef_, model.coef_names_)
    shown = table.assign(coefficient=per_unit).head(wording.MOST_ROWS)
    fields = ["label", "correlation", "adjusted_beta", "coefficient", "shapley", "share"]
    return show.Table(
        "adjusted",
        shown[["predictor", *fields]].assign(intercept=model.intercept_),
        "The adjusted model, whose net effects are the Shapley values",
        FIELDS.pick(*fields),
        marks={"adjusted_beta": shown["suppressor"]},
        finding=_suppressors(table) or "In the adjusted model every driver has its expected sign.",
        note=show.sentences(
            leading_note(len(shown), len(table)),
            "“Per unit” is the change in the outcome for one unit of the driver. Neither model's",
            "coefficients are causal effects.",
        ),
    )


def _side_by_side(result: KeyDrivers) -> show.Figure:
    table = result.importance.assign(net_share=result.net_shares)
    chosen = table.loc[(table["share"] - table["net_share"]).abs().nlargest(MOST_PAIRS).index]
    most = chosen.iloc[0]
    bars = chosen.sort_values("rank").set_index("label")[["share", "net_share"]]
    return show.Figure(
        show.Chart("bar", bars.set_axis(["Shapley", "OLS"], axis=1), "Share of R²", format=".1%"),
        "Net effects under the two models",
        finding=f"The models differ most on “{most['label']}”: {most['share']:.1%} by Shapley, "
        f"{number(most['net_share'], '.1%')} by OLS.",
        note="Shown: the drivers on which they differ most." if len(bars) < len(table) else "",
        slide=True,
    )
