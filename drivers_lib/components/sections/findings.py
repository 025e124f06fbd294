"""The first screen and the findings: how well new cases are predicted, by what, and from what."""

import pandas as pd
from matplotlib.axes import Axes

from drivers_lib import show
from drivers_lib.components import advice, misses
from drivers_lib.components.result import CORRELATED, FULL, ORDINARY, MethodComparison
from drivers_lib.components.sections import spectra
from drivers_lib.components.sections.wording import (
    FIELDS,
    LEADING,
    amounts_of,
    margin_finding,
    mid_sentence,
    names,
    split_cases,
)
from drivers_lib.core.errors import listing
from drivers_lib.data import phrases
from drivers_lib.show import count, listed
from drivers_lib.show.amounts import Accuracy, HitRate, TypicalError, accuracy_bars, titled

FEW_CASES = 50
BANDS = ["In half the trials or fewer", "In most trials", "In every trial"]
FEWEST = "the one with the fewest predictors is recommended."
METHODS_NOTE = "CCR and PLS are made for predictors that move together, unlike ordinary regression."


@show.section
def summary(result: MethodComparison, title: str = "", note: str = "") -> show.Exhibits:
    """The title, how well new cases are predicted, and what to use, with any `note` under them.

    >>> from drivers_lib import components
    >>> components.summary(components.example()).exhibits[1].actions[1].words
    'Measure only “POWER” and “WEIGHT”'
    """
    study, outcome = result.study, f"“{result.outcome.label}”"
    yield show.Title(
        title or f"Predicting {outcome}",
        phrases.subtitle(study, count(study.X.shape[1], "predictor")),
        phrases.base_line(study),
        result.outcome.question,
    )
    method, (scores, guess) = advice.recommended(result), advice.accuracy(result)
    accuracy = _accuracy(result)
    caution = [show.Caution(it) for it in (note, split_cases(result)) if it]
    if method is None:
        yield show.Findings(
            f"No model predicts {outcome} for new cases clearly better than "
            f"{accuracy.guess.lower()}.",
            ["So none is recommended or saved. Those in the appendix describe this sample only."],
        )
        if wild := misses.wild_rows(result):
            rows = listing((f"row {row} (“{label}”)" for row, label in wild.items()), most=5)
            yield show.Caution(f"Extreme values may be the cause. Check the file's {rows}.")
        yield from caution
        return
    own, usual = accuracy.value(scores[method]), accuracy.value(guess)
    claim = accuracy.claim(scores[method])
    noun = "distinct cases" if result.cases < len(study.X) else "cases"
    rough = f"With only {result.cases} {noun}, the accuracy is a rough estimate."
    figure, _, unit = own.partition(" ")
    if not result.outcome.two_valued:
        unit = unit or phrases.scale_words(study.codebook[study.target])
    yield show.Findings(
        titled(f"{outcome} can be predicted {claim}.", f"New cases can be predicted {claim}."),
        [
            f"The test was on cases new to the model. {accuracy.guess} would give {usual}.",
            "" if result.outcome.two_valued else f"{margin_finding(result, method)}.",
            show.sentences(_weights_finding(result, method), _opposed(result, method)),
            _gaps(result, method),
            rough if result.cases < FEW_CASES else "",
            "The model predicts cases like these. It does not show what causes the outcome.",
        ],
        level=show.Level(figure, unit, f"{accuracy.name} in predicting {outcome}"),
        actions=[
            show.Action(
                f"Use the {mid_sentence(_names(result)[method])} model", f"{accuracy.name} {own}"
            ),
            _measure(result, method),
        ],
    )
    yield from caution
    bars = pd.Series({"The model": scores[method], accuracy.guess: guess})
    yield show.Figure(
        accuracy_bars(accuracy, bars, "The model"),
        f"{accuracy.name}, on cases that the model had not seen",
        finding=titled(
            f"The model predicts {claim}, against {usual} for guessing.",
            "The model clearly beats guessing.",
        ),
        note=accuracy.note,
        slide=True,
    )


@show.section
def best_model(result: MethodComparison) -> show.Exhibits:
    """Which method to use, and how the others compare. Empty if none predicts.

    >>> from drivers_lib import components
    >>> components.best_model(components.example()).exhibits[0].words
    'Use CCR: no other method is clearly more accurate'
    """
    if not (method := advice.recommended(result)):
        return
    accuracy, name, (scores, guess) = _accuracy(result), _names(result), advice.accuracy(result)
    leads = [result.lead(method, other) for other in scores.index if other != method]
    why = "no other method is clearly more accurate"
    if min(leads) > 0:
        why = "it is clearly the most accurate"
    elif min(leads) < 0:
        least = ", with the least to measure" if result.axis is None else ""
        why = f"it is among the most accurate{least}"
    heading = f"Use {mid_sentence(name[method])}: {why}"
    yield show.Heading(heading, name="model")
    bars = pd.concat([scores.rename(name), pd.Series({accuracy.guess: guess})])
    yield show.Figure(
        accuracy_bars(accuracy, bars, name[method]),
        f"{accuracy.name} of each method, on cases that it had not seen",
        finding=f"{heading}.",
        note=show.sentences(
            METHODS_NOTE,
            "A full model keeps every predictor." if FULL + CORRELATED in result.chosen else "",
            "Of those about as accurate as the best,",
            FEWEST if result.axis is None else "one that uses the whole spectrum goes first.",
        ),
        slide=True,
    )
    shown, header, spec = accuracy.column(bars)
    table = pd.DataFrame({"method": bars.index, "accuracy": shown.to_numpy()})
    table["n_predictors"] = [
        *(result.sources[result.coefficients[each].notna()].nunique() for each in scores.index),
        0,
    ]
    columns = FIELDS.pick("method", {"accuracy": (header, spec)}, "n_predictors")
    yield show.Table("accuracy", table, "Each method's accuracy and size", columns, folded=True)


@show.section
def what_to_measure(result: MethodComparison) -> show.Exhibits:
    """The predictors that the recommended model keeps. Empty if it keeps them all.

    >>> from drivers_lib import components
    >>> components.what_to_measure(components.example()).exhibits[0].words
    'The model needs only 2 of the 6 predictors'
    """
    method, study = advice.recommended(result), result.study
    if not method or len(needed := advice.needed(result, method)) == study.X.shape[1]:
        return
    heading = f"The model needs only {len(needed):,} of the {study.X.shape[1]:,} predictors"
    yield show.Heading(heading, name="predictors")
    share = advice.kept_share(result, method).groupby(result.sources, sort=False).max()
    table = share.rename_axis("predictor").reset_index(name="kept_share")
    table = table.assign(label=table["predictor"].map(study.label), needed=share.index.isin(needed))
    table = table.sort_values(["needed", "kept_share"], ascending=False, kind="stable")
    top, header = table.head(LEADING).set_index("label"), FIELDS["kept_share"][0]
    drawing: show.Chart | Axes
    key = ""
    if result.axis is not None:
        drawing = spectra.along(result, 100 * share.to_frame(f"{header}, %"))
    elif len(needed) > LEADING:  # the first few would all look alike
        bands = pd.cut(share[needed], [-1, 0.5, 0.999, 1], labels=BANDS).value_counts(sort=False)
        counts = bands[::-1].to_frame()
        drawing = show.Chart("bar", counts, "Predictors in the model", format=",.0f")
    else:
        drawing = show.Chart("bar", top[["kept_share"]], header, format=".0%", muted=~top["needed"])
        key = show.sentences(
            "" if top["needed"].all() else "The model does without the grey ones.",
            f"The first {len(top)} are shown." if len(top) < len(table) else "",
        )
    yield show.Figure(
        drawing,
        "How often each predictor was chosen, in trials on parts of the data",
        finding=f"{heading}.",
        note=show.sentences(
            key,
            "One that is chosen only sometimes adds little, or has a close substitute.",
            _gaps(result, method),
        ),
        slide=True,
    )
    columns, rows = FIELDS.pick("label", "kept_share"), table[table.pop("needed")]
    yield show.Table("needed", rows, "The predictors to measure", columns, folded=True)


@show.section
def what_counts(result: MethodComparison) -> show.Exhibits:
    """Each predictor's weight in the recommended model. Empty if none can be read alone,
    except that a spectrum's are drawn as a curve.

    >>> from drivers_lib import components
    >>> components.what_counts(components.example()).exhibits[0].words
    '“POWER” and “WEIGHT” count most in the prediction'
    """
    method = advice.recommended(result)
    if method and result.axis is not None:
        yield from spectra.where_in_the_spectrum(result, method)
    if not method or result.axis is not None or result.offsets(method):
        return
    beta = result.coefficients[method].dropna().sort_values(key=abs, ascending=False, kind="stable")
    if len(beta) < 2:
        return
    leaders = advice.leaders(result, method)
    heading = titled(
        _weights_finding(result, method), _most(count(len(leaders), "predictor"), leaders)
    )
    yield show.Heading(heading.removesuffix("."), name="weights")
    table = pd.DataFrame({"label": result.labels[beta.index], "weight": 100 * beta.abs()})
    table["weight"] /= beta.abs().max()
    table["way"] = [_way(result, str(name), sign) for name, sign in beta.items()]
    top = table.head(LEADING)
    bars = top[["weight"]].set_axis(top["label"])
    muted = ~top.index.isin(leaders) if leaders else None
    yield show.Figure(
        show.Chart("bar", bars, FIELDS["weight"][0], format=".0f", muted=muted),
        "How far a typical difference in each predictor moves the prediction",
        finding=heading,
        note=show.sentences(
            *(f"{row.label}: the prediction {row.way}." for row in top[:3].itertuples()),
            _opposed(result, method),
            f"The largest {len(top)} are shown." if len(top) < len(table) else "",
        ),
        slide=True,
    )
    columns, rows = FIELDS.pick("label", "weight", "way"), table.reset_index(names="predictor")
    yield show.Table("weights", rows, "Each predictor's weight and direction", columns, folded=True)


def _names(result: MethodComparison) -> dict[str, str]:
    return names(result) | {ORDINARY: "Ordinary regression"}


def _accuracy(result: MethodComparison) -> Accuracy:
    if result.outcome.two_valued:
        return HitRate(f"“{result.outcome.label}”")
    return TypicalError(amounts_of(result))


def _measure(result: MethodComparison, method: str) -> show.Action:
    needed, total = advice.needed(result, method), result.study.X.shape[1]
    labels = listed(map(result.study.label, needed))
    if result.steps:
        return show.Action("Measure the whole spectrum", f"{total:,} channels")
    if result.axis is not None and len(needed) < total:
        labels = "the channels that the model keeps"
    if len(needed) == total:
        return show.Action(f"Measure {labels if total < 3 else f'all {total:,} predictors'}")
    only = "" if _gaps(result, method) else " only"
    return show.Action(f"Measure{only} {labels}", f"{len(needed):,} of {total:,} predictors")


def _gaps(result: MethodComparison, method: str) -> str:
    kept = result.chosen[method].model.support_
    if kept.all() or not result.X.loc[:, kept].isna().any(axis=None):
        return ""
    return (
        "Missing values were estimated with the help of the other predictors: without those, "
        "cases with missing values would be predicted less well."
    )


def _weights_finding(result: MethodComparison, method: str) -> str:
    if result.chosen[method].model.support_.sum() < 2:
        return ""
    if result.offsets(method) or result.axis is not None:
        return "The predictors work only in combination, so none can be singled out."
    if leaders := advice.leaders(result, method):
        return _most(listed(result.labels[leaders]), leaders)
    return "No small group of predictors stands out from the rest."


def _opposed(result: MethodComparison, method: str) -> str:
    if result.offsets(method) or result.axis is not None:
        return ""
    pair = listed(result.labels[advice.opposed(result, method)])
    return pair and f"{pair} largely cancel each other, so neither weight can be read alone."


def _most(who: str, leaders: list[str]) -> str:
    return f"{who} {'count' if leaders[1:] else 'counts'} most in the prediction."


def _way(result: MethodComparison, name: str, sign: float) -> str:
    if name != result.sources[name]:  # one category of a column
        return f"is {'higher' if sign > 0 else 'lower'} where it applies"
    return phrases.way_words(result.study.codebook[name], sign)
