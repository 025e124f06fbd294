"""The user's own model or scorecard, matched to a study: its columns, categories and classes."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline

from drivers_lib.core.errors import DriversError, listing
from drivers_lib.core.metrics import auc, chance_error
from drivers_lib.core.outcome import Outcome
from drivers_lib.data.codebook import Codebook
from drivers_lib.data.codes import as_number, columns_of, without_unused
from drivers_lib.data.labels import key, labels_of
from drivers_lib.data.numerals import NO_NUMBER, plain
from drivers_lib.data.study import Study, load_study
from drivers_lib.explanations.fitted import AnyModel
from drivers_lib.explanations.inputs import Output, checked
from drivers_lib.explanations.libraries import ScikitLearn
from drivers_lib.explanations.model_files import read_model
from drivers_lib.explanations.subject import Subject, chosen_output, tested, weighted_outcome

MOST_UNKNOWN = 0.1  # of a column's rows may hold categories that are new to the model
CLEAR, SURE = 0.1, 4  # a clear gap from a half, and how many standard errors an AUC needs too
Known = Mapping[str, list]  # by column, the categories that the model was trained on


def load_model(
    study: Study, path: str | Path, *, target_category: object = None, output: str | None = None
) -> Subject:
    """Load a LightGBM, XGBoost or skops file, and test it on a study read with `ratings=False`.

    >>> from drivers_lib import example_data, explanations, load_study
    >>> study = load_study(example_data("call_centre.csv"), "overall", ["Q2*"], ratings=False)
    >>> explanations.load_model(study, "absent.txt")
    Traceback (most recent call last):
    drivers_lib.core.errors.DriversError: There is no file 'absent.txt'.
    """
    fitted, spec = read_model(Path(path)), study.spec
    names = fitted.columns_among(spec.open().columns) or list(study.X.columns)
    if study.target in names:
        raise DriversError(f"The target, {study.target!r}, is one of the model's predictors.")
    if fitted.width not in (None, len(names)):
        raise DriversError(
            f"The model has {fitted.width} columns with no names, and predictors gives "
            f"{len(names)}: list them in the model's order."
        )
    study, whole = _with_columns(study, names)
    numbers = {k: 0.0 for k in names if _is_numbers(whole.X[k])}
    try:
        known = _known(fitted, whole.X.assign(**numbers))
    except DriversError:  # some of those may be categories, which `categorical` can say
        known = _known(fitted, whole.X.assign(**{k: 0.0 for k in numbers if k not in spec.text}))
    remarks = [_remark(study, whole, name, known.get(name)) for name in names]
    fitted = replace(fitted, prepare=partial(_as_trained, known=known, fitted=fitted))
    outcome, weights = weighted_outcome(study, target_category, fitted.last.two_valued)
    try:
        if outcome.two_valued:
            sign, remark = _sign(fitted, outcome, study, whole)
            fitted, remarks = replace(fitted, sign=sign), [remark, *remarks]
        units = Output.CHANCE if outcome.two_valued else Output.AMOUNT
        guess = checked(units.of(fitted), labelled=True)(study.X)
    except (ValueError, TypeError, AttributeError) as error:
        reason = str(error).strip().partition("\n")[0]
        raise DriversError(f"{Path(path).name} does not fit the data: {reason}") from error
    quality = tested(fitted.kind, study.account.file, outcome, guess, weights)
    units, notes = chosen_output(output, fitted.output, fitted), tuple(filter(None, remarks))
    return Subject(study, outcome, weights, fitted.kind, fitted, units, quality, remarks=notes)


def text_columns(scorecard: str | Path | None) -> list[str]:
    """The columns that a saved scorecard reads as text, for a DataSpec: its `01` is not 1.

    >>> from drivers_lib import explanations
    >>> explanations.text_columns(None)
    []
    """
    variables = _load(scorecard).model_.variables if scorecard else ()
    return [variable.name for variable in variables if variable.bins.holds == "text"]


def load_scorecard(study: Study, path: str | Path) -> Subject:
    """Load a scorecard's model.json, and test it on the study's rows.

    >>> from drivers_lib import Scorecard, example_data, explanations, load_study
    >>> study = load_study(example_data("german_credit.csv.gz"), "risk", ["duration", "age"])
    >>> _ = Scorecard(target_category="bad").fit(study.X, study.y).save("model.json")
    >>> explanations.load_scorecard(study, "model.json").quality["rows"].tolist()
    [1000]
    """
    card = _load(path)
    model = card.model_
    if not model.names:
        raise DriversError("The scorecard has no variables, so there is nothing to explain.")
    study, _ = _with_columns(study, model.names)
    unnamed = (name for name, entry in study.codebook.items() if not entry.label)
    book = study.codebook.retitled({k: model.labels[k] for k in unnamed if k in model.labels})
    study = replace(study, codebook=book)
    outcome, weights = weighted_outcome(study, model.target_category)
    chances = model.scaling.probability(card.points(study.X))
    quality = tested("Scorecard", study.account.file, outcome, chances, weights)
    return Subject(study, outcome, weights, "scorecard", card, Output.POINTS, quality)


def _load(path: str | Path) -> BaseEstimator:
    from drivers_lib.scorecard.estimator import Scorecard  # slow to import, and seldom needed

    return Scorecard.load(path)


def _with_columns(study: Study, names: list[str]) -> tuple[Study, Study]:
    """The study's rows of the model's columns, even one that its filter holds to one value; and
    the whole file's, so that every report of a batch reads the model alike."""
    spec = replace(study.spec, filter=None, weight=None)
    whole = load_study(spec, study.target, names, ratings=False)
    if unfit := whole.account.columns_left_out:
        raise DriversError(listing(f"The model's {k!r} {why}" for k, why in unfit.items()) + ".")
    X = whole.X.loc[study.X.index].apply(without_unused)
    book = Codebook({k: v for k, v in study.codebook.items() if k in X or k not in study.X})
    for name in X.columns.difference(list(book)).tolist():
        entry = whole.codebook[name]
        book[name] = replace(entry, values=labels_of(entry.values, X[name].dropna().unique()))
    unused = dict.fromkeys(study.X.columns, "is not in the model")
    left_out = study.account.columns_left_out | unused
    account = replace(
        study.account,
        columns_left_out={k: why for k, why in left_out.items() if k not in X},
        codes_met={k: codes for k, codes in study.account.codes_met.items() if k in book},
    )
    return replace(study, X=X, codebook=book, account=account), whole


def _is_numbers(column: pd.Series) -> bool:
    return column.dtype == float or None not in map(as_number, column.cat.categories)


def _known(fitted: AnyModel, X: pd.DataFrame) -> Known:
    if fitted.steps or isinstance(fitted.last, ScikitLearn):
        return _encoded(fitted.steps or getattr(fitted.last.model, "_preprocessor", None), list(X))
    return {X.columns[place]: own for place, own in fitted.last.categories(X).items()}


def _encoded(step: object, names: list) -> Known:
    """The categories of each encoder that reads the file's own values."""
    if isinstance(step, Pipeline):
        parts = (part for _, part in step.steps if not isinstance(part, SimpleImputer))
        return _encoded(next(parts, None), names)
    if isinstance(step, ColumnTransformer):
        places = step._transformer_to_input_indices
        found = (_encoded(part, [names[j] for j in places[k]]) for k, part, _ in step.transformers_)
        return {name: own for each in found for name, own in each.items()}
    lists = getattr(step, "categories_", ())
    return {k: own[pd.notna(own)].tolist() for k, own in zip(names, lists, strict=False)}


def _spelling(values: pd.Series, known: list) -> dict:
    """Each value as the model spells it: a file's 1.0 may be its 1, "1" or True."""
    exact = {plain(k): k for k in known}
    # pandas, with which the model's data were most likely read, takes these words as missing.
    loose = dict.fromkeys((*NO_NUMBER, "none"), np.nan) | {key(k): k for k in known}
    return {v: exact.get(plain(v), loose.get(key(v), v)) for v in values.dropna().unique()}


def _as_trained(X: pd.DataFrame, known: Known, fitted: AnyModel) -> pd.DataFrame | np.ndarray:
    columns = {}
    for name, column in columns_of(X):
        if own := known.get(name):
            which, held = pd.factorize(column)
            spelled = np.array([*_spelling(pd.Series(held), own).values(), np.nan], object)
            column = pd.Series(spelled[which], X.index, object)
            if fitted.steps and not any(isinstance(k, str) for k in [*own, *spelled]):
                column = column.astype(float)
        elif column.dtype != float:
            numbers = {value: as_number(value) for value in column.dropna().unique()}
            column = column.astype(object)
            column = column if None in numbers.values() else column.map(numbers).astype(float)
        columns[name] = column
    table = pd.DataFrame(columns)
    return table if fitted.names or (known and not fitted.steps) else table.to_numpy()


def _remark(study: Study, whole: Study, name: str, known: list | None) -> str:
    """Refuse a column that the model would misread, and note a few categories that are new."""
    listed = [] if isinstance(study.spec.missing_codes, Mapping) else study.spec.missing_codes or []
    for code in whole.account.codes_met.get(name, []):
        if known and key(code) in map(key, known):
            raise DriversError(
                f"The model knows {code!r} as a category of {name!r}, so it cannot be missing: "
                "take it out of missing_codes."
            )
        if not known and code in listed and as_number(code) is not None:
            raise DriversError(
                f"missing_codes would hide {plain(code)} in {name!r} from the model. Name the "
                f"columns in which it was missing in training, as in {{{name!r}: [{plain(code)}]}}."
            )
    if not known:
        return ""
    held = set(whole.X[name].dropna().unique())
    keys, uses = set(map(key, held)), Counter(map(key, known))
    twins = [k for k in known if uses[key(k)] > 1 and key(k) in keys]
    if not held.issuperset(twins):
        raise DriversError(
            f"The model tells {listing(map(repr, twins))} apart, but {name!r} is not read so. List "
            "it in categorical if these are numbers; otherwise train on one spelling."
        )
    column, own = study.X[name], set(known)
    new = [k for k, v in _spelling(column, known).items() if pd.notna(v) and v not in own]
    if (share := column.isin(new).mean()) > MOST_UNKNOWN:
        raise DriversError(
            f"{name!r} holds {listing(map(repr, map(plain, new)), most=3)}, but the model was "
            f"trained on {listing(map(repr, known))}. If it was misread, list it in categorical."
        )
    words = f"In {share:.1%} of the rows, “{study.label(name)}” has a category new to the model."
    return words if new else ""


def _sign(fitted: AnyModel, outcome: Outcome, study: Study, whole: Study) -> tuple[int, str]:
    """1 if the outcome's yes is the model's second class, and -1 if it is the first; and a remark
    if that had to be inferred."""
    classes, values = getattr(fitted.last.model, "classes_", (0, 1)), study.y.unique()
    y = whole.y[whole.y.isin(values)]
    chances = pd.Series(fitted.predict_proba(whole.X.loc[y.index])[:, 1], y.index)
    yes = (y == outcome.yes).astype(float)
    lead, own = (_lead(yes[rows], chances[rows]) for rows in (y.index, study.y.index))
    if set(map(key, classes)) == set(map(key, values)):
        sign = 1 if key(outcome.yes) == key(classes[1]) else -1
        if lead == own == -sign:
            raise DriversError(f"it predicts {study.target!r} backwards. Code that as in training.")
        return sign, ""
    if list(map(key, classes)) != [0, 1]:
        raise DriversError(f"it predicts {listing(map(plain, classes), last='or')}.")
    # The file does not say which value its 1 stood for. Its chances must: clearly higher for one
    # value, of about that value's level, and not the other way round in this report's own rows.
    levels_clash = lead * (chances.mean() - 0.5) * (yes.mean() - 0.5) < -(CLEAR**2)
    if not lead or own == -lead or levels_clash:
        recipe = f"{{from: {study.target}, map: {{VALUE: 1}}, else: 0}}"
        raise DriversError(
            f"it is unclear which value of {study.target!r} the model's class 1 is. Make the "
            f"target 0/1 as in training, as with derive: {{event: {recipe}}}."
        )
    one = next(value for value in values if (value == outcome.yes) == (lead > 0))
    return lead, (
        "The model's file does not name its classes. Its class 1 was taken to be "
        f"“{study.value_label(study.target, one)}”, to which it gives clearly higher chances."
    )


def _lead(yes: pd.Series, chances: pd.Series) -> int:
    """1 or -1 if the chances are clearly higher or lower for the yes, and otherwise 0."""
    gap = auc(yes.to_numpy(), chances.to_numpy()) - 0.5
    error = chance_error(yes.sum(), (1 - yes).sum())
    return int(np.sign(gap)) if abs(gap) > max(CLEAR, SURE * error) else 0
