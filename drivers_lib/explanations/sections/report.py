"""The report's sections, in the order in which they appear."""

from string import ascii_uppercase

import numpy as np
import pandas as pd

from drivers_lib import show
from drivers_lib.core.errors import listing
from drivers_lib.explanations.result import Analysis
from drivers_lib.explanations.sections import figures
from drivers_lib.explanations.sections.lattice import lattice
from drivers_lib.show import theme
from drivers_lib.show.numbers import count, number
from drivers_lib.show.tables import Columns

MOST_BARS, MOST_SWARMS, MOST_PANELS, MOST_COLUMNS = 20, 12, 6, 6
WEAK = {"r2": 0.1, "auc": 0.6}  # held-out quality below which there is little to explain
CORRELATED = 0.6


def summary(result: Analysis, title: str = "", note: str = "") -> None:
    study, subject, ranked = result.study, result.subject, result.importance
    show.title(
        title or f"Explaining predictions of “{study.label(study.target)}”",
        f"Shapley values for a {subject.name} model, from {count(len(subject.X), 'row')} "
        f"and {count(len(ranked), 'predictor')}",
    )
    first, runners = ranked.iloc[0], ranked.iloc[1:3].query("share > 0")
    headline = (
        f"“{first.label}” moves the model's predictions most: by "
        f"{subject.scale.change(first.mean_absolute, '')} on average, up or down."
    )
    followers = listing(
        f"“{row.label}” ({subject.scale.change(row.mean_absolute, '')})"
        for row in runners.itertuples()
    )
    show.findings(
        headline if first.share else "The model gives every row the same prediction.",
        [
            f"Next {'come' if len(runners) > 1 else 'comes'} {followers}." if followers else "",
            subject.scale.meaning,
            _verdict(result),
            *(_story(result, name) for name in result.cases.index[:3] if not result.made_up),
            "These figures describe the model. They do not show what would happen if a predictor "
            "were changed in real life.",
        ],
    )
    if note:
        show.text(note)


def cases(result: Analysis) -> None:
    scale, local, label = result.subject.scale, result.local, result.study.label
    show.text(
        f"Each chart starts from the base value, {scale.level(local.base_value)}, which is what "
        "the model predicts when it knows nothing about the case. Each predictor then moves the "
        "prediction up or down, and the steps add up to the prediction exactly.",
        "None of the cases that were listed belongs to this report."
        if result.made_up and result.asked
        else "",
        "The three cases are made-up profiles, not people. They take each predictor's typical "
        "value among the lowest, the middle and the highest fifth of predictions." * result.made_up,
    )
    reach = list(local.predictions)
    for place, (name, row) in enumerate(result.cases.iterrows()):
        steps = [f"{theme.wrap(label(x), 70, 1)}: {result.describe(x, row[x])}" for x in row.index]
        values = local.values.iloc[place]
        error = scale.change(local.errors.iloc[place].max(), "")
        noisy = error != scale.change(0, "")
        show.figure(
            figures.waterfall(values.set_axis(steps), local.base_value, scale, include=reach),
            f"{name}{' (made up)' * result.made_up}: from the base value to the prediction",
            finding=_story(result, name),
            note=f"No step's sampling error is above {error}." * noisy,
        )
        _warn_of_unseen(result, row)
        if result.games:
            _lattice(result, place)
    _contributions(result)


def overall(result: Analysis) -> None:
    scale, ranked = result.subject.scale, result.importance
    rows = count(len(result.sample), "row")
    basis = f"all {rows}" if len(result.sample) == len(result.subject.X) else f"a sample of {rows}"
    top, leaders = ranked.head(MOST_BARS), int((ranked.share.cumsum() < 0.5).sum()) + 1
    unit = "Average size of the contribution" + ", percentage points" * scale.percent
    sizes = top.set_index("label")[["mean_absolute"]] * (100 if scale.percent else 1)
    show.chart(
        show.Chart("bar", sizes, x_label=unit, format=scale.format.replace("%", "f")),
        f"How far each predictor moves a prediction, over {basis}",
        finding=f"At least half of all the movement comes from {leaders} of the {len(ranked)} "
        "predictors." * bool(1 < len(ranked) >= leaders),
        note=f"The largest {len(top)} are shown." * (len(top) < len(ranked)),
    )
    columns: Columns = {
        "label": "Predictor",
        "mean_absolute": ("Average size", scale.format),
        "share": ("Share", ".1%"),
        "pattern": "What a higher value does to the prediction",
    }
    show.table("importance", ranked, "Overall importance and direction", columns)
    values, top = result.overall.values, ranked.head(MOST_SWARMS)
    show.figure(
        figures.beeswarm(values[top.predictor], result.sample, list(top.label), scale),
        f"The spread of the contributions, over {basis}",
        note="A dot is one row. Dots to the right of zero raise that row's prediction. "
        "Dark grey dots are categories or missing values.",
    )
    top = ranked.head(MOST_PANELS)
    show.figure(
        figures.dependence(
            values[top.predictor], result.sample, list(top.label), scale, result.describe
        ),
        "How the contribution depends on the predictor's value",
        note="Dots at different heights for the same value mean that its effect depends on the "
        "other predictors. Missing values are crosses or n/a. On a continuous scale, the outer 2% "
        "at each end are drawn at the edge.",
    )


def quality(result: Analysis) -> None:
    table = result.subject.quality
    columns: dict = {"model": "Model", "sample": "Rows", "rows": ("Number", ",.0f")}
    if "auc" in table:
        columns |= {"auc": ("AUC", ".3f"), "brier": ("Brier score", ".3f")}
        note = (
            "AUC is the chance of ranking an event above a non-event: 0.5 is guessing, and 1 is "
            "perfect. The Brier score is the mean squared error of the predicted chance."
        )
    else:
        columns |= {"r2": ("R²", ".3f"), "rmse": ("RMSE", result.subject.scale.format)}
        note = "R² is the share of the variation predicted. RMSE is the typical size of an error."
    caption = "How well the model predicts"
    show.table("quality", table, caption, columns, finding=_verdict(result), note=note)
    if result.subject.saved:
        show.caution("If the scorecard was built on these rows, the figures flatter it.")


def pitfalls(result: Analysis) -> None:
    background = result.local.reading == "background"
    show.bullets(
        [
            "They explain the model, not the world. A predictor can earn credit by standing in "
            "for a cause that was never measured, and a wrong model has wrong explanations.",
            "A contribution compares this case with the average one. It is not the gain from "
            "improving that predictor, and against another comparison group it would differ.",
            "Related predictors share credit in ways that depend on the method. "
            + (
                "Here one that the model ignores gets nothing, however well it would predict "
                "alone, and the model is asked about combinations of values that may never occur."
                if background
                else "Here one gets credit for what it could predict alone, even if the full "
                "model ignores it."
            )
            + _closest_pair(result),
            "What predictors do only together is split equally among them, so one number can "
            "hide an interaction.",
            "A small average can hide a large effect on a few cases. And a model fitted on "
            "another sample would give other values, so do not read much into close ranks.",
        ]
    )


def method(result: Analysis) -> None:
    subject, ways = result.subject, {result.local.method, result.overall.method}
    rows = count(result.background_rows, "row")
    if result.local.reading == "refit":
        reading = (
            "This report uses the refit reading: v(S) is the prediction of a model fitted on the "
            f"predictors in S alone, on {rows}."
        )
    else:
        spread = ", spread evenly over the range of predictions" * (
            result.background_rows < len(subject.X)
        )
        reading = (
            "This report uses the background reading: v(S) is the mean prediction when the "
            f"predictors in S take the case's values, and the rest are taken from {rows} of the "
            f"data in turn{spread}."
        )
    if "sampled" in ways:
        error = np.sqrt(np.mean(result.overall.errors.to_numpy() ** 2))
        size = f"{100 * error:.1g} pp" if subject.scale.percent else number(float(f"{error:.1g}"))
        accuracy = (
            "Orders of arrival were sampled where there were too many to try. That leaves a dot "
            f"in the overall figures with a standard error of about {size}."
        )
    elif "closed form" in ways:
        accuracy = "The model is a sum of one term for each predictor, so the values are exact."
    else:
        accuracy = "Every set of predictors was tried, so the values are exact."
    fitted = (
        f"The {subject.name} model was fitted with fixed settings on a random three quarters of "
        "the rows, and tested on the rest."
    )
    weighted = "The case weights count in the fit, the tests and the averages."
    show.text(
        reading,
        accuracy,
        fitted * (not subject.saved),
        weighted * (result.study.weights is not None),
    )


def _story(result: Analysis, name: str) -> str:
    scale, values = result.subject.scale, result.local.values.loc[name]
    largest = values.abs().nlargest(2).index
    steps = [
        f"“{result.study.label(column)}” ({scale.change(values[column])})"
        for column in largest
        if scale.change(values[column]) != scale.change(0)
    ]
    level = scale.level(result.local.predictions[name])
    reasons = f", moved most by {listing(steps)}" * bool(steps)
    return f"{name}: the prediction is {level}{reasons}."


def _warn_of_unseen(result: Analysis, case: pd.Series) -> None:
    unseen = [
        f"“{result.study.label(name)}: {result.describe(name, case[name])}”"
        for name, column in result.subject.X.select_dtypes("category").items()
        if pd.notna(case[name]) and case[name] not in column.cat.categories
    ]
    if unseen:
        show.caution(
            f"No row with an outcome has {listing(unseen)}, so the data cannot back that step."
        )


def _verdict(result: Analysis) -> str:
    table = result.subject.quality
    field, name = ("auc", "an AUC") if "auc" in table else ("r2", "an R²")
    score = table[field].iloc[0]
    where = (
        f"On {result.study.account.file}" if result.subject.saved else "On rows that it never saw"
    )
    words = f"{where}, the model has {name} of {number(score, '.2f')}"
    if len(table) > 2:
        plain = table.iloc[2]
        words += f", against {number(plain[field], '.2f')} for {plain.model.lower()}"
    if score < WEAK[field]:
        return f"{words}. That is weak, so its explanations say little about the outcome."
    if len(table) > 2 and round(score, 2) <= round(plain[field], 2):
        return f"{words}. As it does no better, the bends in its effects may be noise."
    return f"{words}."


def _closest_pair(result: Analysis) -> str:
    numbers = result.sample.select_dtypes("number")
    matrix = np.triu(numbers.corr(min_periods=20).fillna(0), 1)
    if np.abs(matrix).max(initial=0) < CORRELATED:
        return ""
    pair = np.unravel_index(np.abs(matrix).argmax(), matrix.shape)
    names = listing(f"“{result.study.label(numbers.columns[place])}”" for place in pair)
    return f" Read {names} together: their correlation is {number(matrix[pair], '.2f')}."


def _lattice(result: Analysis, place: int) -> None:
    letters = dict(zip(result.cases, ascii_uppercase, strict=False))
    largest = result.local.values.iloc[place].abs().idxmax()
    level = result.subject.scale.level
    key = "; ".join(f"{letter} is “{result.study.label(x)}”" for x, letter in letters.items())
    show.figure(
        lattice(result.games[place], highlight=largest, name=letters.__getitem__, value=level),
        f"{result.cases.index[place]}: the prediction from every set of predictors",
        note=f"{key}. The marked lines show the change when {letters[largest]} joins. "
        "Their weighted sum is its contribution.",
    )


def _contributions(result: Analysis) -> None:
    order, local = result.importance.predictor, result.local
    table = pd.concat([local.values.T, local.errors.T.add_suffix(", standard error")], axis=1)
    table = result.importance[["predictor", "label"]].join(table.loc[order], on="predictor")
    shown = local.values.index[:MOST_COLUMNS]
    spec = "+" + result.subject.scale.format
    show.table(
        "contributions",
        table,
        "Every predictor's contribution" + ", in percentage points" * result.subject.scale.percent,
        {"label": "Predictor"} | {name: (name, spec) for name in shown},
        note="The other cases are in results.json." * (len(shown) < len(local.values)),
    )
