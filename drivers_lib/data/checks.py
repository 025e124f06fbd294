"""Refusing a study whose data would give a wrong answer. Each message names a place and a cure."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from drivers_lib.core.errors import DriversError, listing
from drivers_lib.data.codes import columns_of
from drivers_lib.data.numerals import plain
from drivers_lib.data.suspects import Suspect


def refuse_suspects(file: str, frame: pd.DataFrame, suspects: list[Suspect]) -> None:
    if suspects := _present(frame, suspects):
        values = sorted({each.value for each in suspects})
        columns = list(dict.fromkeys(each.column for each in suspects))
        codes = ", ".join(map(plain, values))
        raise DriversError(
            f"{_place(file, frame, suspects[0])}. In {listing(map(repr, columns), most=4)}, "
            f"{listing(map(plain, values))} may mean no answer: add [{codes}] to missing_codes, "
            "or to real_codes if these are real answers."
        )


def refuse_erasing(file: str, frame: pd.DataFrame, erased: list[Suspect], codes: Mapping) -> None:
    if erased := _present(frame, erased):
        doubted = {each.column for each in erased}
        example = next((name for name in codes if name not in doubted), erased[0].column)
        raise DriversError(
            f"{_place(file, frame, erased[0])}, yet is among the missing_codes for all columns. "
            f"Give them per column or pattern, such as {{{example!r}: {codes[example]}}}."
        )


def refuse_infinite(file: str, frame: pd.DataFrame) -> None:
    for name, column in columns_of(frame):
        if column.dtype == float and (infinite := np.isinf(column.to_numpy())).any():
            place = _place(file, frame, Suspect(name, column[infinite].iloc[0], "is infinite"))
            raise DriversError(f"{place}. Correct it, or add it to missing_codes.")


def refuse_unfit(file: str, answers: pd.Series, reason: str) -> None:
    first = answers.head(1).astype(str).items()
    example = "".join(f" (row {row} holds {cell[:40]!r})" for row, cell in first)
    cure = "Take it out of predictors" + (", or list it in categorical" if example else "")
    raise DriversError(f"{file}, column {answers.name!r} {reason}{example}. {cure}.")


def check_weights(file: str, weights: pd.Series) -> None:
    column = f"{file}, column {weights.name!r}"
    if weights.dtype != float:
        raise DriversError(f"{column} holds text, but weight must name a column of numbers.")
    if len(wrong := weights[~np.isfinite(weights) | (weights < 0)]):
        content = "is empty" if np.isnan(wrong.iloc[0]) else f"holds {plain(wrong.iloc[0])}"
        raise DriversError(
            f"{column}, row {wrong.index[0]} {content}, but a weight must be a number of zero or "
            f"more. Correct it, or drop such rows with filter: {{{weights.name!r}: {{min: 0}}}}."
        )
    if not weights.any():
        raise DriversError(f"{column} is zero in every row: choose another weight.")


def _present(frame: pd.DataFrame, suspects: list[Suspect]) -> list[Suspect]:
    return [each for each in suspects if (frame[each.column] == each.value).any()]


def _place(file: str, frame: pd.DataFrame, suspect: Suspect) -> str:
    row = (frame[suspect.column] == suspect.value).idxmax()
    content = f"{plain(suspect.value)}, which {suspect.reason}"
    return f"{file}, column {suspect.column!r}, row {row} holds {content}"
