"""Stacking a file that rates several brands side by side into a row per respondent and brand."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from drivers_lib.core.errors import DriversError
from drivers_lib.data.codebook import Codebook, Entry, Kind, Origin
from drivers_lib.data.study import Study, load_study

# What a stacked study adds to its kept columns.
BRAND, PERSON = "(brand)", "(respondent)"


def stack_brands(first: Study, stack: Mapping[str, str]) -> Study:
    """From the first brand's study, that of all. `stack` gives each brand's mark in the names.

    A predictor without the mark, such as age, serves every brand. With no brands, nothing changes.

    >>> from drivers_lib import example_data, key_drivers, load_study
    >>> path = example_data("brands.csv")
    >>> study = load_study(path, "overall_a", ["service_a"], missing_codes=[99])
    >>> stacked = key_drivers.stack_brands(study, {"Acme": "_a", "Bolt": "_b"})
    >>> len(stacked.X) > len(study.X)
    True
    """
    if not stack:
        return first
    mark, *others = stack.values()
    if not mark or mark not in first.target or len({mark, *others}) < len(stack):
        raise DriversError(
            f"stack must give each brand its own part of the column names, and the first "
            f"brand's ({mark!r}) must be in the target's name, {first.target!r}."
        )

    def renamed(name: str, other: str) -> str:
        return other.join(name.rsplit(mark, 1))

    studies = [first]
    for other in others:
        target, *predictors = (renamed(name, other) for name in [first.target, *first.X.columns])
        studies.append(load_study(first.spec, target, predictors, keep=first.kept.columns))
    for study in studies:
        for (name, column), model in zip(study.X.items(), first.X, strict=True):
            if (column.dtype == float) != (first.X[model].dtype == float):
                raise DriversError(
                    f"{model!r} and {name!r} differ in kind: list both in categorical."
                )
    X = pd.concat([study.X.set_axis(first.X.columns, axis=1) for study in studies])
    kept = pd.concat(
        study.kept.assign(**{BRAND: brand}).assign(**{PERSON: study.X.index})
        for brand, study in zip(stack, studies, strict=True)
    )
    kept[BRAND] = pd.Categorical(kept[BRAND], list(stack))
    lost = sum((Counter(study.account.rows_left_out) for study in studies), Counter())
    note = f"It was stacked into a row for each respondent and each of {len(stack)} brands."
    account = replace(
        first.account,
        notes=[note, *first.account.notes],
        rows_read=first.account.rows_read * len(stack),
        rows_left_out=dict(lost),
    )
    labels = first.labels.columns
    made = {k: Entry(k).told(Origin.PARAMS, kind=Kind.CATEGORY, label="Brand") for k in [BRAND]}
    for name in (first.target, *first.X):
        label = labels.get(name) or renamed(name, "") or name
        labels[name] = _unbranded(label, next(iter(stack))) if mark in name else label
    return replace(
        first,
        X=X,
        y=pd.concat([study.y for study in studies]).rename(first.target),
        weights=None if first.weights is None else pd.concat([each.weights for each in studies]),
        kept=kept,
        codebook=Codebook(first.codebook | made).retitled(labels),
        account=account,
    )


def _unbranded(label: str, brand: str) -> str:
    """The first brand's label has to serve them all."""
    name = rf"(?<!\w){re.escape(brand)}(?!\w)"
    trimmed = re.sub(rf"^{name}\s*[-–:]\s*|\s*[-–:]\s*{name}$|\s*\({name}\)", "", label)
    return re.sub(name, "[brand]", trimmed) or label
