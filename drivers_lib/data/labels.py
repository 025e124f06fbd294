"""The labels of columns and their values."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from drivers_lib.data.codes import as_number
from drivers_lib.data.names import fold
from drivers_lib.data.numerals import plain

ValueLabels = Mapping[float | str, str]  # by `key`


@dataclass(frozen=True)
class Labels:
    columns: dict[str, str]
    values: dict[str, dict[float | str, str]]

    def of_value(self, column: str, value: object) -> str:
        return value_label(self.values.get(column, {}), value)


def value_label(labels: ValueLabels, value: object) -> str:
    return labels.get(_spelling(value), labels.get(key(value), plain(value)))


def key(value: object) -> float | str:
    """One form for 1, 1.0 and "1", and one for "North" and "north "."""
    number = as_number(value)
    return fold(value) if number is None or number != number else number


def _spelling(value: object) -> str:
    return fold(plain(value))


def keyed(typed: Mapping[Any, object], *, by_spelling: bool = False) -> dict[float | str, str]:
    """`by_spelling`, the codes 1.1 and 1.10 have a label each."""
    identify = _spelling if by_spelling else key
    return {identify(value): str(text) for value, text in typed.items()}


def labels_of(labels: ValueLabels, held: Iterable[object]) -> dict[float | str, str]:
    """Only the labels of these values: the others may be other clients' names."""
    present = {form(value) for value in held for form in (key, _spelling)}
    return {code: text for code, text in labels.items() if code in present}
