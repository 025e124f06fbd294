"""An approved scorecard on new rows, which may have no outcomes yet."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from drivers_lib.core.errors import DriversError
from drivers_lib.data.codes import codes_by_column
from drivers_lib.data.labels import Labels, keyed
from drivers_lib.data.names import find_column, fold
from drivers_lib.data.repeats import AUTO
from drivers_lib.data.selection import for_another_file, select_rows
from drivers_lib.data.spec import DataSpec
from drivers_lib.data.stated import stated_entries
from drivers_lib.scorecard.estimator import Scorecard
from drivers_lib.scorecard.judged import Judged
from drivers_lib.scorecard.later import as_trained, read_later
from drivers_lib.scorecard.model import Characteristic, Model
from drivers_lib.scorecard.result import Validation
from drivers_lib.scorecard.rows import Sample, rows_of
from drivers_lib.scorecard.splits import kind_of_weights
from drivers_lib.scorecard.values import key


def monitor(
    card: Scorecard | str | Path,
    data: DataSpec | pd.DataFrame,
    y: str | ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    *,
    weight_kind: str | None = None,
    grades: int | Sequence[float] | None = None,
    cutoffs: Sequence[float] = (),
    id_column: str | None = AUTO,
) -> Validation:
    """Compare new rows with the training sample of a scorecard, or of the model.json at a path.

    The arguments are those of `validate`, but rows need no outcome, and count as they are.
    In a file, `id_column` says which rows are one customer's.

    >>> from drivers_lib import DataSpec, example_data, scorecard
    >>> new = DataSpec(example_data("german_credit.csv.gz"), filter={"amount": {"min": 4000}})
    >>> scorecard.monitor(scorecard.example().card, new).variable_stability["variable"].iloc[0]
    'duration'
    """
    subject = "The scorecard"
    if isinstance(card, str | Path):
        subject += f" in {Path(card).name}"
        card = Scorecard.load(Path(card).expanduser())
    check_is_fitted(card)
    if not (model := card.model_).variables:
        raise DriversError(
            "model: that scorecard has no variables, so there is nothing to monitor."
        )
    if not isinstance(data, DataSpec):
        rows = replace(rows_of(model, data, y, sample_weight, "New data"), later=True)
        labels, narrowed, rules, origin = Labels({}, {}), list[str](), list[str](), "new rows"
    elif sample_weight is None and (y is None or isinstance(y, str)):
        rows, labels, narrowed, rules, origin = _read(model, data, y, id_column)
        weight_kind = weight_kind or kind_of_weights(rows)
    else:
        raise DriversError("With a DataSpec, y and the spec's weight name columns of the file.")
    new = Judged.of(card, rows, weight_kind)
    origin = f"{subject} was applied, unchanged, to {origin}."
    grades = card.grades if grades is None else grades
    found = card, Judged.of_training(model), (new,), new, grades, cutoffs
    return Validation(
        *found,
        origin=f"{origin} The training sample's figures come from the saved model.",
        labels=labels,
        monitoring=True,
        conditions=tuple(rules),
        narrowed=tuple(narrowed),
        rows=(rows,),
        weight_kind=weight_kind,
    )


def _read(
    model: Model, typed: DataSpec, target: str | None, id_column: str | None
) -> tuple[Sample, Labels, list[str], list[str], str]:
    """The rows, their labels, the variables that the filter narrows, its rules, and the origin."""
    # The labels may be training's, with columns that this file lacks.
    spec = replace(for_another_file(typed, typed.path), refuse_slips=typed.refuse_slips)
    source = spec.open()
    available = spec.columns(source)
    if typed.date and not spec.date:
        find_column(typed.date, available)  # which says what is near
    spelled = {fold(column): column for column in available}
    target = target or spelled.get(fold(model.target))
    columns = {name: spelled.get(fold(name), name) for name in model.names}
    codes = codes_by_column(typed.missing_codes, available, [*columns.values(), target or ""])
    predictors = [
        as_trained(
            v.name,
            is_text=v.bins.holds == "text",
            missing=[*v.bins.missing_codes, *codes.get(columns[v.name], [])],
            special=[each.code for each in v.bins.special],
            unit=v.unit,
        )
        for v in model.variables
    ]
    rows, nested = read_later(
        spec, predictors, missing_codes=codes, target=target, statuses=model.outcomes,
        id_column=id_column,
    )  # fmt: skip
    chosen = select_rows(spec) if spec.filter else None
    conditions = chosen.conditions if chosen else {}
    narrowed = [
        v.name
        for v in model.variables
        if v.name in nested or (columns[v.name] in conditions and _is_narrower(v, rows.X[v.name]))
    ]
    origin = source.name
    if rules := [f"{model.labels.get(name, name)} is {rule}" for name, rule in conditions.items()]:
        origin += f", where {' and '.join(rules)}"
    if spec.weight:
        origin += f", weighted by {spec.weight}"
    stated = stated_entries(spec, source, available)
    values = {name: keyed(entry.values) for name, entry in stated.items()}
    labels = Labels({}, values | (chosen.book.labels.values if chosen else {}))
    return rows, labels, narrowed, rules, origin


def _is_narrower(variable: Characteristic, column: pd.Series) -> bool:
    """Whether training had categories, or whole bins, that this column lacks."""
    bins = variable.bins
    if bins.groups is not None:
        held = set(map(key, column.dropna().unique()))
        return any(key(value) not in held for group in bins.groups for value in group)
    reached = np.bincount(bins.assign(column), minlength=len(variable.rows)) > 0
    return bool((variable.seen & ~reached)[: bins.regular].any())
