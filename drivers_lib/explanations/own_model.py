"""The user's own model, matched to a study: its columns, its categories and its classes."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline

from drivers_lib.core.errors import DriversError, listing
from drivers_lib.core.metrics import auc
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
from drivers_lib.explanations.subject import Subject, chosen_output, measures_of, weighted_outcome

MOST_UNKNOWN = 0.1  # of a column's rows may hold categories that are new to the model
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
    fitted, spec = read_model(Path(path)), replace(study.spec, filter=None, weight=None)
    names = fitted.columns_among(spec.open().columns) or list(study.X.columns)
    if study.target in names:
        raise DriversError(f"The target, {study.target!r}, is one of the model's predictors.")
    if fitted.width not in (None, len(names)):
        raise DriversError(
            f"The model has {fitted.width} columns with no names, and predictors gives "
            f"{len(names)}: list them in the model's order."
        )
    # The whole file, so that every report of a batch reads the model alike.
    whole = load_study(spec, study.target, names, ratings=False)
    study = _with_columns(study, whole)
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
            fitted = replace(fitted, sign=_sign(fitted, outcome, whole))
        units = Output.CHANCE if outcome.two_valued else Output.AMOUNT
        guess = checked(units.of(fitted), labelled=True)(study.X)
    except (ValueError, TypeError, AttributeError) as error:
        reason = str(error).strip().partition("\n")[0]
        raise DriversError(f"{Path(path).name} does not fit the data: {reason}") from error
    measures = measures_of(outcome.family, outcome.values, guess, weights)
    quality = pd.DataFrame([{"model": fitted.kind, "sample": study.account.file, **measures}])
    units, notes = chosen_output(output, fitted.output, fitted), tuple(filter(None, remarks))
    return Subject(study, outcome, weights, fitted.kind, fitted, units, quality, remarks=notes)


def _with_columns(study: Study, whole: Study) -> Study:
    """The study's rows of the model's columns, even one that its filter holds to one value."""
    if unfit := whole.account.columns_left_out:
        raise DriversError(listing(f"The model's {k!r} {why}" for k, why in unfit.items()) + ".")
    X = whole.X.loc[study.X.index].apply(without_unused)
    book = Codebook({k: v for k, v in study.codebook.items() if k in X or k not in study.X})
    for name in X.columns.difference(list(book)).tolist():
        entry = whole.codebook[name]
        book[name] = replace(entry, values=labels_of(entry.values, X[name].dropna().unique()))
    left_out = study.account.columns_left_out | dict.fromkeys(
        study.X.columns, "is not in the model"
    )
    account = replace(
        study.account,
        columns_left_out={k: why for k, why in left_out.items() if k not in X},
        codes_met={k: codes for k, codes in study.account.codes_met.items() if k in book},
    )
    return replace(study, X=X, codebook=book, account=account)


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
    loose, exact = {key(k): k for k in known}, {plain(k): k for k in known}
    return {
        value: exact.get(plain(value), loose.get(key(value), _or_missing(value)))
        for value in values.dropna().unique()
    }


def _or_missing(value: object) -> object:
    """pandas, with which the model's data were most likely read, takes these words as missing."""
    return np.nan if key(value) in (*NO_NUMBER, "none") else value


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
            f"trained on {listing(map(repr, known))}."
        )
    words = f"In {share:.1%} of the rows, “{study.label(name)}” has a category new to the model."
    return words if new else ""


def _sign(fitted: AnyModel, outcome: Outcome, whole: Study) -> int:
    """1 if the outcome's yes is the model's second class, and -1 if it is the first."""
    classes = list(map(key, getattr(fitted.last.model, "classes_", (0, 1))))
    if set(classes) <= set(map(key, whole.y.unique())):
        return 1 if key(outcome.yes) == classes[1] else -1
    if classes != [0, 1]:
        raise DriversError(f"it predicts {listing(map(plain, classes), last='or')}.")
    # The file does not say which value its 1 stood for, but its predictions do.
    yes = (whole.y == outcome.yes).to_numpy(float)
    return 1 if auc(yes, fitted.predict_proba(whole.X)[:, 1], np.ones(len(yes))) >= 0.5 else -1
