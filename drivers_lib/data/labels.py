"""The labels of columns and their values: the file's, under those from the params."""

from collections.abc import Container, Mapping
from dataclasses import dataclass

import pandas as pd

from drivers_lib.data.codes import as_number
from drivers_lib.data.names import find_column, fold
from drivers_lib.data.numerals import plain
from drivers_lib.data.source import Source


@dataclass(frozen=True)
class Labels:
    columns: dict[str, str]
    values: dict[str, dict[float | str, str]]  # by `key`

    def of_value(self, column: str, value: object) -> str:
        named = self.values.get(column, {})
        return named.get(_spelling(value), named.get(key(value), plain(value)))

    def within(self, frame: pd.DataFrame) -> "Labels":
        """Only the labels of what occurs in the frame: the others may be other clients' names."""
        values = {}
        for column in filter(self.values.get, frame.columns):
            held = frame[column].dropna().unique().tolist()
            present = {*map(key, held), *map(_spelling, held)}
            values[column] = {k: text for k, text in self.values[column].items() if k in present}
        return Labels({k: text for k, text in self.columns.items() if k in frame}, values)


def key(value: object) -> float | str:
    """One form for 1, 1.0 and "1", and one for "North" and "north "."""
    number = as_number(value)
    return fold(value) if number is None or number != number else number


def _spelling(value: object) -> str:
    return fold(plain(value))


def gather_labels(
    source: Source, given: Mapping[str, object] | None, by_spelling: Container[str] = ()
) -> Labels:
    """In the columns of `by_spelling`, the codes 1.1 and 1.10 have a label each."""
    columns = dict(source.labels)
    typed = {column: dict(labels) for column, labels in source.value_labels.items()}
    for name, entry in (given or {}).items():
        column = find_column(name, source.columns)
        pairs = entry if isinstance(entry, Mapping) else {"label": entry}
        for value, text in pairs.items():
            if value == "label":
                columns[column] = str(text)
            else:
                typed.setdefault(column, {})[value] = str(text)
    values: dict[str, dict[float | str, str]] = {}
    for column, labels in typed.items():
        identify = _spelling if column in by_spelling else key
        values[column] = {identify(value): str(text) for value, text in labels.items()}
    return Labels(columns, values)
