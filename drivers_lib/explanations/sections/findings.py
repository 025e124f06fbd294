"""The findings: each case's reasons, what matters overall and which way, and how far to trust it.

A model that predicts no better than guessing has none.
"""

import numpy as np
import pandas as pd

from drivers_lib import show
from drivers_lib.core.disclosure import FEWEST_PEOPLE
from drivers_lib.core.errors import listing
from drivers_lib.data import phrases
from drivers_lib.data.codebook import Kind
from drivers_lib.explanations.patterns import Trend
from drivers_lib.explanations.result import ExplainedModel
from drivers_lib.explanations.sections import cases
from drivers_lib.explanations.sections.quality import FLATTERING
from drivers_lib.explanations.sections.wording import FIELDS, Scale, client_scale, with_rest
from drivers_lib.explanations.subject import Subject
from drivers_lib.show.amounts import Accuracy, HitRate, TypicalError, accuracy_bars, titled

MOST_CHARTED, MOST_REASONS, MOST_BARS = 3, 5, 12
PROFILES = "The profiles are not people: they are typical of low, middle and high predictions."
WAYS = {
    Trend.NONE: "does not depend on it",
    Trend.GROUP: "depends on them together",
    Trend.VALLEY: "falls, then rises",
    Trend.PEAK: "rises, then falls",
    Trend.UNSTEADY: "has no steady direction",
}


@show.section
def case_reasons(result: ExplainedModel) -> show.Exhibits:
    """The main reasons for each case's prediction, with a chart for each of the first three.

    >>> from drivers_lib import explanations
    >>> len(explanations.case_reasons(explanations.example()).figures)
    3
    """
    if not result.subject.predicts:
        return
    scale, rows = client_scale(result.subject), range(len(result.local.X))
    yield show.Heading(_main_reason(result, scale), name="cases")
    for row in rows[:MOST_CHARTED]:
        reasons = result.reasons(row)
        bars = reasons.set_axis([cases.answer(result, row, x, scale) for x in reasons.index])
        yield show.Figure(
            _moves(with_rest(bars, MOST_REASONS), scale),
            f"{reasons.name}: what moves the prediction away from the usual one",
            finding=case_title(result, row, scale),
            note=show.sentences(scale.key, PROFILES if result.made_up else ""),
            slide=True,
        )
        yield from cases.unseen(result, row, scale)
    levels, amounts = scale.for_clients(result.local.predictions)
    table = levels.rename_axis("case").reset_index(name="prediction")
    table["reasons"] = [cases.main_reasons(result, row, scale) for row in rows]
    heading = f"Prediction, {amounts.unit}" if amounts.unit else "Prediction"
    columns = FIELDS.pick("case", {"prediction": (heading, amounts.format)}, "reasons")
    yield show.Table("cases", table, "Every case, with its main reasons", columns, folded=True)


@show.section
def what_matters(result: ExplainedModel) -> show.Exhibits:
    """How far each predictor moves the predictions, over a sample of the rows.

    >>> from drivers_lib import explanations
    >>> explanations.what_matters(explanations.example()).exhibits[0].words
    'Overall, “Q18a” moves the predictions most'
    """
    if not result.subject.predicts:
        return
    scale, table = client_scale(result.subject), result.importance[["predictor", "label"]]
    heading = titled(leader(result), "What moves the predictions most")
    yield show.Heading(heading, name="importance")
    table = table.assign(
        size=scale.factor * result.importance["mean_absolute"],
        way=[_way(result, name, scale) for name in table["predictor"]],
    )
    bars, axis = table.head(MOST_BARS).set_index("label")[["size"]], scale.axis("Average move")
    yield show.Figure(
        show.Chart("bar", bars, axis, format=scale.change_format),
        "How far each predictor moves a prediction, up or down",
        finding=f"{heading}.",
        note=show.sentences(
            scale.key, f"The largest {len(bars)} are shown." if len(bars) < len(table) else ""
        ),
        base=_sample(result),
        slide=True,
    )
    columns = FIELDS.pick("label", {"size": (axis, scale.change_format)}, "way")
    caption = "Each predictor's size and direction"
    yield show.Table("what_matters", table, caption, columns, base=_sample(result), folded=True)


@show.section
def which_way(result: ExplainedModel) -> show.Exhibits:
    """How the prediction goes with the predictor that moves it most.

    >>> from drivers_lib import explanations
    >>> explanations.which_way(explanations.example()).exhibits[0].words
    '“Q18a”: the prediction rises with it'
    """
    scale, ranked = client_scale(result.subject), result.importance
    name = next(iter(ranked["predictor"][ranked["pattern"] != Trend.GROUP]), "")
    if not name or not result.subject.predicts or len(steps := result.steps[name]) < 2:
        return
    label, way = scale.label(name), _way(result, name, scale)
    which = "the main" if result.leaders == [name] else "one"
    heading = titled(
        f"“{label}”: the prediction {way}",
        f"For {which} predictor, the prediction {way}",
        f"How the prediction goes with {which} predictor",
    )
    yield show.Heading(heading, name="direction")
    means = steps["mean"].set_axis(_bands(name, steps, scale))
    if (gaps := result.overall.X[name].isna().to_numpy()).sum() >= FEWEST_PEOPLE:
        moves = result.overall.values[name][gaps]
        means["(missing)"] = np.average(moves, weights=result.weights[gaps])
    bars = means
    if _trend(result, name) is Trend.BY_CATEGORY and len(means) > MOST_BARS:
        order = means.sort_values(ascending=False, kind="stable")
        bars = pd.concat([order.head(MOST_BARS // 2), order.tail(MOST_BARS // 2)])
    yield show.Figure(
        _moves(bars, scale),
        f"How “{label}” moves the prediction, on average",
        finding=f"{heading}.",
        note=show.sentences(
            scale.key,
            "The highest and lowest are shown." if len(bars) < len(means) else "",
            "Rare values are pooled or left out.",
        ),
        base=_sample(result),
        slide=True,
    )
    table = (scale.factor * means).rename_axis("value").reset_index(name="move")
    columns = FIELDS.pick({"value": label, "move": (scale.axis("Move"), f"+{scale.change_format}")})
    caption = "The average move at each value"
    yield show.Table("direction", table, caption, columns, base=_sample(result), folded=True)


@show.section
def accuracy(subject: Subject) -> show.Exhibits:
    """The model's typical error or hit rate, beside guessing and any plain regression.

    >>> from drivers_lib import explanations
    >>> explanations.accuracy(explanations.example().subject).exhibits[0].name
    'accuracy'
    """
    if not subject.predicts:
        return
    measure, (scores, guess) = accuracy_of(subject), subject.accuracy
    finding, tested = accuracy_finding(subject), show.count(subject.quality["rows"][0], "case")
    yield show.Heading(finding.removesuffix("."), name="accuracy")
    own = f"This model ({subject.name})"
    bars = pd.concat([scores.rename({scores.index[0]: own}), pd.Series({measure.guess: guess})])
    base = phrases.base_line(subject.study, tested if subject.saved else f"{tested} set aside")
    yield show.Figure(
        accuracy_bars(measure, bars, own),
        measure.name if subject.saved else f"{measure.name}, on cases that the model had not seen",
        finding=finding,
        note=show.sentences(measure.note, doubt(subject)),
        base=base,
        slide=True,
    )
    shown, heading, spec = measure.column(bars)
    table = shown.rename_axis("model").reset_index(name="accuracy")
    columns = FIELDS.pick("model", {"accuracy": (heading, spec)})
    yield show.Table("accuracy", table, "Each model's accuracy", columns, base=base, folded=True)


def accuracy_of(subject: Subject) -> Accuracy:
    if subject.outcome.two_valued:
        return HitRate(f"“{subject.outcome.label}”")
    return TypicalError(Scale.of(subject))


def accuracy_finding(subject: Subject) -> str:
    measure, (scores, guess) = accuracy_of(subject), subject.accuracy
    whom = "these" if subject.saved else "new"
    words = f"The model predicts {whom} cases {measure.claim(scores.iloc[0])}"
    return titled(f"{words}, against {measure.value(guess)} for guessing.", f"{words}.")


def doubt(subject: Subject) -> str:
    if subject.is_weak:
        return "The model is weak, so its reasons say little about the outcome."
    if subject.is_matched:
        return "A plain regression does as well, so the bends in its effects may be chance."
    return FLATTERING.format(subject.noun) if subject.saved else ""


def leader(result: ExplainedModel) -> str:
    top = result.importance.iloc[0]
    if not top["share"]:
        return "No predictor moves the predictions"
    if len(result.leaders) > 1:
        names = listing((f"“{result.subject.study.label(x)}”" for x in result.leaders), most=3)
        tie = "move the predictions most, with none clearly ahead"
        return titled(f"Overall, {names} {tie}", f"{len(result.leaders)} predictors {tie}")
    return f"Overall, “{top['label']}” moves the predictions most"


def case_title(result: ExplainedModel, row: int, scale: Scale) -> str:
    levels, amounts = scale.for_clients(cases.with_usual(result))
    own, usual = amounts.level(levels.iloc[row]), amounts.level(levels.iloc[-1])
    words = f"{levels.index[row]} gets {own}, against the usual {usual}"
    # A reason that pulls against the way that the prediction went would not explain it.
    reasons, gap = cases.visible_reasons(result, row, scale), levels.iloc[row] - levels.iloc[-1]
    if own == usual or reasons.empty or reasons.iloc[0] * gap < 0:
        return f"{words}."
    return titled(f"{words}; “{scale.label(reasons.index[0])}” counts most.", f"{words}.")


def _main_reason(result: ExplainedModel, scale: Scale) -> str:
    count, noun = len(result.local.X), "made-up profile" if result.made_up else "case"
    firsts = [
        x for row in range(count) for x in cases.visible_reasons(result, row, scale).index[:1]
    ]
    if not firsts:
        return "No predictor moves these predictions from the usual one"
    name = max(firsts, key=firsts.count)
    if 2 * (times := firsts.count(name)) <= count:
        return f"The main reason differs from one {noun} to another"
    where = f"{times} of the {count} {noun}s" if times < count else f"each {noun}"
    where = where if count > 1 else str(result.local.X.index[0])
    most = f"counts most for {where}"
    return titled(f"“{scale.label(name)}” {most}", f"One predictor {most}")


def _trend(result: ExplainedModel, name: str) -> Trend:
    return Trend(result.importance.set_index("predictor")["pattern"][name])


def _way(result: ExplainedModel, name: str, scale: Scale) -> str:
    trend, means = _trend(result, name), result.steps[name]["mean"]
    if trend in WAYS:
        return WAYS[trend]
    if trend is not Trend.BY_CATEGORY:
        return phrases.way_words(scale.entry(name), 1 if trend is Trend.RISES else -1)
    if len(means) < 2:
        return "differs by category"
    # A category that is too rare to show could be higher still.
    rank = "high" if len(means) < result.subject.study.X[name].nunique() else "highest"
    return f"is {rank} for “{scale.value(name, means.index[int(means.argmax())])}”"


def _bands(name: str, steps: pd.DataFrame, scale: Scale) -> list[str]:
    """Unless they are a scale's, the outer bands are open: their ends could point to a person."""
    low, high = ([scale.value(name, end) for end in ends] for ends in (steps.index, steps["last"]))
    bands = [a if a == b else f"{a} to {b}" for a, b in zip(low, high, strict=True)]
    if scale.entry(name).kind is not Kind.RATING:
        bands[0] = low[0] if low[0] == high[0] else f"Up to {high[0]}"
        bands[-1] = low[-1] if low[-1] == high[-1] else f"{low[-1]} or more"
    return bands


def _moves(moves: pd.Series, scale: Scale) -> show.Chart:
    bars, axis = (scale.factor * moves).to_frame("Move"), scale.axis("Move in the prediction")
    return show.Chart("bar", bars, axis, format=f"+{scale.change_format}", accented=moves < 0)


def _sample(result: ExplainedModel) -> str:
    study, rows = result.subject.study, len(result.overall.X)
    sample = f"a sample of {rows:,} of the {len(study.X):,} cases" if rows < len(study.X) else ""
    return phrases.base_line(study, sample)
