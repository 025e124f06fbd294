"""Fitting a scorecard to a study, so that the model reads raw rows as the study was read."""

import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sklearn.base import clone

from drivers_lib.core.errors import DriversError
from drivers_lib.data.codes import codes_by_column, names_nobody
from drivers_lib.data.names import fold
from drivers_lib.data.spec import READING, DataSpec
from drivers_lib.data.study import Study, load_study
from drivers_lib.data.table import texts_where_missing
from drivers_lib.scorecard import values as raw
from drivers_lib.scorecard.binner import LeakageWarning, WoEBinner, check_names
from drivers_lib.scorecard.estimator import Scorecard
from drivers_lib.scorecard.model import Scaling
from drivers_lib.scorecard.samples import Samples, split
from drivers_lib.scorecard.selection import Rules
from drivers_lib.scorecard.settings import BinSettings
from drivers_lib.scorecard.sharing import keep_own_categories

LOADING = ("weight", "filter", "missing_codes", "real_codes", "labels", *READING)
SPLITTING = ("holdout", "sample", "training_values", "later_data", "weight_kind", "seed")
BINNING = [name for name in BinSettings.model_fields if name not in ("cuts", "groups", "order")]
MODELLING = [name for name in Scaling.model_fields | Rules.model_fields if name != "random_state"]


@dataclass(frozen=True, repr=False)
class Setup(Samples):
    binner: WoEBinner  # unfitted; knows the target category, missing codes and kind of weight
    card: Scorecard  # unfitted, around that binner


def fit(card: Scorecard, samples: Samples) -> Scorecard:
    """A copy of `card`, fitted to the training rows, with the study's labels and missing codes.

    >>> from drivers_lib import Scorecard, scorecard
    >>> scorecard.fit(Scorecard(pdo=40), scorecard.example().samples).model_.names[0]
    'checking_account'
    """
    rows = samples.training
    with warnings.catch_warnings(action="ignore", category=LeakageWarning):  # a summary names them
        return _set_up(card, samples).card.fit(rows.X, rows.y, rows.weights)


def prepare(parameters: Mapping[str, Any], folder: str | Path = ".") -> Setup:
    """The notebook's steps up to the fit, from its parameters. Paths are relative to `folder`."""
    params = {key: value for key, value in parameters.items() if value is not None}
    for key in params.keys() & {"data", "later_data", "bins"}:
        params[key] = Path(folder, Path(params[key]).expanduser())

    def among(keys: Iterable[str]) -> dict[str, Any]:
        return {key: params[key] for key in keys if key in params}

    source = DataSpec(params["data"], text=params.get("categorical", ()), **among(LOADING))
    target, predictors = params.get("target"), params.get("predictors", [])
    study = load_study(source, target, predictors, keep=[params.get("sample")], ratings=False)
    samples = split(study, params.get("target_category"), **among(SPLITTING))
    binner = WoEBinner(**among([*BINNING, "variables", "bins", "weight_kind"]))
    card = Scorecard(binner, random_state=params.get("seed", 0), **among(MODELLING))
    return _set_up(card, samples)


def _set_up(card: Scorecard, samples: Samples) -> Setup:
    study, card = samples.study, clone(card)
    binner, columns = card.binner or WoEBinner(), list(study.X.columns)
    kind = card.weight_kind or binner.weight_kind
    if study.weights is not None and kind != samples.weight_kind:
        raise DriversError(f"weight_kind is {kind} here, but was {samples.weight_kind} in split.")
    # A filter can leave a column nothing to bin, in one report of a batch or in all.
    left_out = set(map(fold, study.account.columns_left_out))
    spelled = {fold(name): name for name in columns}
    variables = {
        name if name in columns else spelled.get(fold(name), name): settings
        for name, settings in (binner.variables or {}).items()
        if fold(name) not in left_out
    }
    check_names("variables", variables, columns)
    codes = _raw_missing_codes(study)
    typed = codes_by_column(card.missing_codes or binner.missing_codes, columns, columns)
    codes |= {name: list(dict.fromkeys([*codes.get(name, []), *typed[name]])) for name in typed}
    binner.set_params(variables=variables, missing_codes=codes, weight_kind=kind)
    if binner.target_category is None:
        binner.target_category = samples.target_category
    if isinstance(binner.bins, str | Path):
        binner.bins = Path(binner.bins).expanduser()
    if study.spec.for_each:
        keep_own_categories(binner, study.X)
    card.binner, card.missing_codes = binner, None
    card.exclude = [name for name in card.exclude if fold(name) not in left_out]
    labels = {name: study.label(name) for name in [*columns, study.target]}
    card.labels = labels | dict(card.labels or {})
    return Setup(**vars(samples), binner=binner, card=card)


def _raw_missing_codes(study: Study) -> dict[str, list]:
    """The study's codes, and the texts that the reader took for gaps unasked, such as R's NA.

    Without those, deployed code would refuse NA, and a category #N/A would count as unseen.
    """
    codes = {name: list(study.missing_codes.get(name, [])) for name in study.X.columns}
    if study.spec.for_each:  # a word may be another client's name; this client's come back below
        codes = {name: list(filter(names_nobody, listed)) for name, listed in codes.items()}
    for name, texts in texts_where_missing(study.spec.open(), study.X).items():
        known = {"", *map(raw.key, codes[name])}
        numeric = study.X[name].dtype == float
        words = {
            raw.key(t): raw.as_text(t) for t in texts if not (numeric and raw.numbers_among([t]))
        }
        codes[name] += [text for key, text in words.items() if key not in known]
    return {name: listed for name, listed in codes.items() if listed}
