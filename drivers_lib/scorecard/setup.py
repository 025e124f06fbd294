"""Fitting a scorecard to a study, so that the model reads raw rows as the study was read."""

import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from sklearn.base import clone

from drivers_lib.core.errors import DriversError
from drivers_lib.data.bands import bands_in_order
from drivers_lib.data.codebook import Kind
from drivers_lib.data.codes import as_list, codes_by_column, holds, names_nobody
from drivers_lib.data.names import fold
from drivers_lib.data.study import Study
from drivers_lib.data.table import texts_where_missing
from drivers_lib.data.vocabulary import is_stray
from drivers_lib.scorecard import values as raw
from drivers_lib.scorecard.binner import LeakageWarning, WoEBinner, check_names
from drivers_lib.scorecard.clients import keep_own_categories
from drivers_lib.scorecard.estimator import Scorecard
from drivers_lib.scorecard.judged import Judged
from drivers_lib.scorecard.model import FirstTest
from drivers_lib.scorecard.samples import Samples
from drivers_lib.scorecard.settings import Value


def fit(card: Scorecard, samples: Samples, *, inferred: np.ndarray | None = None) -> Scorecard:
    """A copy of `card`, fitted to the training rows, with the study's labels and missing codes.

    >>> from drivers_lib import Scorecard, scorecard
    >>> scorecard.fit(Scorecard(pdo=40), scorecard.example().samples).model_.names[0]
    'checking_account'
    """
    rows = samples.training
    with warnings.catch_warnings(action="ignore", category=LeakageWarning):  # a summary names them
        card = set_up(card, samples)
        card.fit(rows.X, rows.y, rows.weights, groups=rows.ids, inferred=inferred)
    held_out = None
    if tested := next((each for each in samples.held_out if each.random), samples.main):
        gini = Judged.of(card, tested, samples.weight_kind).gini
        held_out = FirstTest(sample=tested.name, gini=gini.value, error=min(gini.error, 1))
    card.model_ = card.model_.changed(statuses=samples.statuses, held_out=held_out)
    return card


def set_up(card: Scorecard, samples: Samples) -> Scorecard:
    """An unfitted copy, whose binner knows the target category, missing codes and weights' kind."""
    study, card = samples.study, clone(card)
    binner, columns = card.binner or WoEBinner(), list(study.X.columns)
    kind = samples.weight_kind
    stated = card.weight_kind or (binner.weight_kind if binner.weight_kind != "frequency" else kind)
    if study.weights is not None and stated != kind:
        raise DriversError(f"weight_kind is {stated} here, but was {kind} in split.")
    # A filter can leave a column nothing to bin, in one report of a batch or in all.
    left_out = set(map(fold, study.account.columns_left_out))
    spelled = {fold(name): name for name in columns}
    variables = {
        name if name in columns else spelled.get(fold(name), name): settings
        for name, settings in (binner.variables or {}).items()
        if fold(name) not in left_out
    }
    check_names("variables", variables, columns)
    if isinstance(binner.special_codes, Mapping):  # by column, which the codebook has already
        binner.special_codes = ()
    for name in columns:
        own = dict(variables.get(name, {}))
        if more := _more_special_codes(study, name, binner.special_codes):
            listed = [*as_list(own.get("special_codes", binner.special_codes)), *more]
            variables[name] = {**own, "special_codes": list(dict.fromkeys(listed))}
        is_open = binner.treatment == "auto" and not own.keys() & {"treatment", "order", "groups"}
        if is_open and (bands := _bands(study, name)):
            own = dict(variables.get(name, {}), order=[b for b in bands if not is_stray(b)])
            if apart := [band for band in bands if is_stray(band)]:
                listed = as_list(own.get("special_codes", binner.special_codes))
                own["special_codes"] = [*listed, *apart]
            variables[name] = own
    codes = _raw_missing_codes(study)
    typed = codes_by_column(card.missing_codes or binner.missing_codes, columns, columns)
    codes |= {name: list(dict.fromkeys([*codes.get(name, []), *typed[name]])) for name in typed}
    binner.set_params(variables=variables, missing_codes=codes, weight_kind=kind)
    if binner.target_category is None:
        binner.target_category = samples.target_category
    if isinstance(binner.bins, str | Path):
        binner.bins = Path(binner.bins).expanduser()
    if study.spec.for_each or any(study.others.values()):
        keep_own_categories(binner, study)
    card.binner, card.missing_codes = binner, None
    card.exclude = [name for name in card.exclude if fold(name) not in left_out]
    labels = {name: study.label(name) for name in [*columns, study.target]}
    card.labels = labels | dict(card.labels or {})
    units = {name: unit for name in columns if (unit := study.codebook[name].cell_unit)}
    card.units = units | dict(card.units or {})
    marks = {name: mark for name in columns if (mark := study.codebook[name].mark)}
    card.decimal_marks = marks | dict(card.decimal_marks or {})
    card.value_labels = study.labels.values | dict(card.value_labels or {})
    for key in ("reason_wording", "reason_codes"):
        given = getattr(card, key) or {}
        setattr(card, key, {name: given[name] for name in given if fold(name) not in left_out})
    return card


def _bands(study: Study, name: str) -> list[str]:
    """Amounts in words, from "< 1 year" up to "10+ years"."""
    column = study.X[name]
    if study.codebook[name].kind is not Kind.ORDERED or column.dtype == float or column.cat.ordered:
        return []
    return bands_in_order(list({raw.key(text): text for text in column.cat.categories}.values()))


def _more_special_codes(study: Study, name: str, shared: Sequence[Value]) -> list[Value]:
    codes = (code for code in study.codebook[name].special if code not in shared)
    return [code for code in codes if holds(study.X[name], [code]).any()]


def _raw_missing_codes(study: Study) -> dict[str, list]:
    """The study's codes, and the texts that the reader took for gaps unasked, such as R's NA.

    Without those, deployed code would refuse NA, and a category #N/A would count as unseen.
    """
    codes = {name: list(study.missing_codes.get(name, [])) for name in study.X.columns}
    for name, listed in codes.items():  # a word may be another's name; our own come back below
        others = study.others.get(name, ())
        own = [] if study.spec.for_each else [code for code in listed if fold(code) not in others]
        codes[name] = [code for code in listed if names_nobody(code) or code in own]
    for name, texts in texts_where_missing(study.spec.open(), study.X).items():
        known = {"", *map(raw.key, codes[name])}
        numeric = study.X[name].dtype == float
        words = {
            raw.key(t): raw.as_text(t) for t in texts if not (numeric and raw.numbers_among([t]))
        }
        codes[name] += [text for key, text in words.items() if key not in known]
    return {name: listed for name, listed in codes.items() if listed}
