"""The ordinary regression beside the Shapley model."""

from typing import Any

import pandas as pd

from drivers_lib import show
from drivers_lib.core.disclosure import FEWEST_PEOPLE
from drivers_lib.show.key_drivers.results import MOST_ROWS, Results, first_few, leading_note, quoted
from drivers_lib.show.numbers import number

MOST_SLICES, MOST_PAIRS = 8, 10
LARGE_NET_SHARE = 0.05


def ordinary(results: Results) -> None:
    table = results.drivers.assign(net_share=_net_shares(results))
    shown = table[(table["rank"] <= MOST_ROWS)]
    columns: dict[str, Any] = {
        "label": "Driver",
        "correlation": ("Correlation", ".2f"),
        "beta": ("Beta", ".3f"),
        "beta_error": ("Standard error", ".3f"),
    }
    if results.logistic:
        columns["share"] = ("Shapley share", ".1%")
        note = "A beta is the change in the log odds for one standard deviation of the driver."
    else:
        columns |= {"net_effect": ("Net effect", ".3f"), "net_share": ("Share", ".1%")}
        note = "A net effect is beta times correlation; net effects add up to R²."
    show.table(
        "ordinary",
        shown[["predictor", *columns]],
        "Logistic regression" if results.logistic else "Ordinary least squares (OLS)",
        columns,
        marks={"beta": shown["wrong_sign"]}
        | dict.fromkeys(["net_effect", "net_share"], shown["net_effect"] < 0),
        finding=sign_finding(results) or "Every coefficient has the expected sign.",
        note=f"{leading_note(len(shown), len(table))}{note} Marked: a sign against the driver's "
        "correlation with the outcome, or against the one stated for it.",
    )


def adjusted(results: Results) -> None:
    if results.logistic:
        return
    table, model = results.drivers, results.model
    coefficients = pd.Series(model.coef_, model.coef_names_)
    shown = table.assign(coefficient=coefficients).head(MOST_ROWS)
    columns: dict[str, Any] = {
        "label": "Driver",
        "correlation": ("Correlation", ".2f"),
        "adjusted_beta": ("Adjusted beta", ".3f"),
        "coefficient": ("Per unit", "#.3g"),
        "shapley": ("Net effect", ".3f"),
        "share": ("Share", ".1%"),
    }
    show.table(
        "adjusted",
        shown[["predictor", *columns]].assign(intercept=model.intercept_),
        "The adjusted model, whose net effects are the Shapley values",
        columns,
        marks={"adjusted_beta": shown["suppressor"]},
        finding=_suppressors(table["label"][table["suppressor"]])
        or "In the adjusted model every driver has its expected sign.",
        note=f"{leading_note(len(shown), len(table))}“Per unit” is the change in the outcome for "
        "one unit of the driver. Neither model's coefficients are causal effects.",
    )
    _side_by_side(results)


def levels(results: Results) -> None:
    analysis, study = results.analysis, results.study
    layout = analysis.layout
    rows = [
        {
            "label": study.label(name),
            "level": study.value_label(name, level),
            "baseline": study.value_label(name, layout.levels[name][0]),
            "ordinary": analysis.ordinary.coef[column],
            "adjusted": analysis.model.coef[column],
        }
        for column, (name, level) in enumerate(layout.columns[: layout.width])
        if level is not None
        and study.X[name].value_counts().loc[[level, layout.levels[name][0]]].min() >= FEWEST_PEOPLE
    ]
    if not rows:
        return
    effects = {"ordinary": ("Log odds" if results.logistic else "OLS", "+#.3g")}
    if not results.logistic:
        effects["adjusted"] = ("Adjusted", "+#.3g")
    show.table(
        "levels",
        pd.DataFrame(rows),
        "What each category adds to the outcome",
        {"label": "Driver", "level": "Category", "baseline": "Compared with", **effects},
        note=f"Categories of fewer than {FEWEST_PEOPLE} rows are not listed.",
    )


def pie(results: Results) -> None:
    shares = results.drivers.set_index("label")["share"]
    if len(shares) < 2 or not shares.any():
        return
    first = min(3, len(shares) - 1)
    finding = f"{first_few(first)} {shares.head(first).sum():.0%} of the whole."
    if len(shares) > MOST_SLICES:
        rest = shares.iloc[MOST_SLICES - 1 :]
        others = pd.Series({f"The other {len(rest)} drivers": rest.sum()})
        shares = pd.concat([shares.head(MOST_SLICES - 1), others])
    show.chart(
        show.Chart("pie", shares.to_frame("Share"), format=".1%"),
        "The Shapley shares as parts of a whole",
        finding=finding,
        slide=len(results.drivers) <= MOST_SLICES,
    )


def sign_finding(results: Results, *, only_large: bool = False) -> str:
    """A large wrong sign is beyond chance, or takes a visible bite out of R²."""
    table = results.drivers
    flipped = _suppressors(table["label"][table["suppressor"]])
    wrong = table[table["wrong_sign"] & ~table["suppressor"]]
    beyond_chance = wrong["beta"].abs() > 2 * wrong["beta_error"]
    if only_large:
        large = -wrong["net_effect"] > LARGE_NET_SHARE * results.analysis.linear.explained
        # Among many drivers, a few pass two standard errors by luck.
        wrong = wrong[large | (wrong["beta"].abs() > 3 * wrong["beta_error"])]
    if wrong.empty:
        return flipped
    reason = "" if only_large or beyond_chance.any() else ", within its margin of error"
    names = quoted(wrong["label"], most=3)
    return f"Ordinary regression gives the wrong sign to {names}{reason}. {flipped}".strip()


def _net_shares(results: Results) -> pd.Series:
    return results.drivers["net_effect"] / (results.analysis.linear.explained or 1)


def _suppressors(flipped: pd.Series) -> str:
    if flipped.empty:
        return ""
    return (
        f"{quoted(flipped)} {'is a suppressor' if len(flipped) == 1 else 'are suppressors'}: the "
        "adjusted model reverses the sign, which cancels noise in other drivers and fits better."
    )


def _side_by_side(results: Results) -> None:
    table = results.drivers.assign(net_share=_net_shares(results))
    if len(table) < 2:
        return
    gaps = (table["share"] - table["net_share"]).abs()
    most = table.loc[gaps.idxmax()]
    chosen = table.loc[gaps.nlargest(MOST_PAIRS).index]
    bars = chosen.sort_values("rank").set_index("label")[["share", "net_share"]]
    show.chart(
        show.Chart("bar", bars.set_axis(["Shapley", "OLS"], axis=1), "Share of R²", format=".1%"),
        "Net effects under the two models",
        finding=f"The models differ most on “{most['label']}”: {most['share']:.1%} by Shapley, "
        f"{number(most['net_share'], '.1%')} by OLS.",
        note="Shown: the drivers on which they differ most." * (len(bars) < len(table)),
        slide=True,
    )
