"""The rows and columns of one study."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from drivers_lib.data.names import match_columns
from drivers_lib.data.table import read_table


@dataclass(frozen=True)
class Study:
    X: pd.DataFrame
    y: Any
    weights: pd.Series | None
    kept: pd.DataFrame
    target: Any
    missing_codes: dict[str, list]
    labels: dict

    def label(self, column: str) -> str:
        entry = self.labels.get(column, column)
        return entry if isinstance(entry, str) else entry.get("label", column)

    def value_label(self, column: str, value: object) -> str:
        return str(value).removesuffix(".0")


def load_study(
    data: Any, target: Any, predictors: Any, *, weight: Any = None, keep: Any = (), **options: Any
) -> Study:
    frame = read_table(data, text=options.get("text", ()))
    frame.index += 2
    for column, values in (options.get("filter") or {}).items():
        frame = frame[frame[column].isin(values if isinstance(values, list) else [values])]
    found = dict.fromkeys(name for each in predictors for name in match_columns(each, frame))
    names = [name for name in found if name not in (target, weight, *keep)]
    given = options.get("missing_codes") or {}
    given = given if isinstance(given, dict) else {"*": given}
    codes = {name: each for key, each in given.items() for name in match_columns(key, frame)}
    codes = {name: each for name, each in codes.items() if name in (target, *names)}
    for name, each in codes.items():
        frame[name] = frame[name].mask(frame[name].isin(each))
    frame = frame.dropna(subset=[target]) if target else frame
    y, weights = frame.get(target), frame.get(weight)
    labels = options.get("labels") or {}
    return Study(frame[names], y, weights, frame[list(keep)], target, codes, labels)
