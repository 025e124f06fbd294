"""Refusing a study whose data would give a wrong answer. Each message names a place and a cure."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from drivers_lib.core.errors import DriversError, listing
from drivers_lib.data.codebook import Origin
from drivers_lib.data.codes import columns_of
from drivers_lib.data.columns import Columns
from drivers_lib.data.numerals import plain
from drivers_lib.data.roles import Roles
from drivers_lib.data.source import Source
from drivers_lib.data.spec import DataSpec
from drivers_lib.data.suspects import Suspect, erased_answers, suspect_codes


def check_answers(
    spec: DataSpec, source: Source, found: Columns, chosen: pd.DataFrame, roles: Roles
) -> None:
    """Codes are judged on the whole file, in which a scale shows best."""
    parts = [part for each in found.ingredients.values() for part in each]
    names = list(dict.fromkeys([*roles.modelled, *parts]))
    if roles.ratings:
        suspects = suspect_codes(found.frame[names], roles.target, found.book)
        _refuse_suspects(source, chosen, suspects)
    if not isinstance(spec.missing_codes, Mapping):
        entries = (found.book[name] for name in found.table.parsed)
        typed = {e.name: e.missing for e in entries if e.origins.get("missing") is Origin.PARAMS}
        shared = list(spec.missing_codes or [])
        codes = {k: [code for code in shared if code in typed[k]] for k in names if k in typed}
        _refuse_erasing(source, found.table.frame, codes)
    finite = [name for name in roles.modelled if roles.ratings or name == roles.target]
    _refuse_infinite(source, chosen[finite])


def _refuse_suspects(source: Source, frame: pd.DataFrame, suspects: list[Suspect]) -> None:
    if suspects := [each for each in suspects if (frame[each.column] == each.value).any()]:
        values = sorted({each.value for each in suspects})
        columns = list(dict.fromkeys(each.column for each in suspects))
        codes = ", ".join(map(plain, values))
        raise DriversError(
            f"{_place(source, frame, suspects[0])}. In {listing(map(repr, columns), most=4)}, "
            f"{listing(map(plain, values))} may mean no answer: add [{codes}] to missing_codes, "
            "or to real_codes if these are real answers."
        )


def _refuse_erasing(source: Source, frame: pd.DataFrame, codes: Mapping[str, list]) -> None:
    if erased := erased_answers(frame, codes):
        doubted = {each.column for each in erased}
        example = next((name for name in codes if name not in doubted), erased[0].column)
        raise DriversError(
            f"{_place(source, frame, erased[0])}, yet is among the missing_codes for all columns. "
            f"Give them per column or pattern, such as {{{example!r}: {codes[example]}}}."
        )


def _refuse_infinite(source: Source, frame: pd.DataFrame) -> None:
    for name, column in columns_of(frame):
        if column.dtype == float and (infinite := np.isinf(column.to_numpy())).any():
            place = _place(source, frame, Suspect(name, column[infinite].iloc[0], "is infinite"))
            raise DriversError(f"{place}. Correct it, or add it to missing_codes.")


def refuse_unfit(source: Source, answers: pd.Series, reason: str) -> None:
    first = answers.head(1).map(plain).items()
    example = "".join(f" (row {row} holds {cell[:40]!r})" for row, cell in first)
    cure = "Take it out of predictors" + (", or list it in categorical" if example else "")
    raise DriversError(f"{source.name}, column {answers.name!r} {reason}{example}. {cure}.")


def check_weights(source: Source, weights: pd.Series) -> None:
    name, column = str(weights.name), f"{source.name}, column {weights.name!r}"
    if weights.dtype != float:
        raise DriversError(f"{column} holds text, but weight must name a column of numbers.")
    if len(wrong := weights[~np.isfinite(weights) | (weights < 0)]):
        content = "is empty" if np.isnan(wrong.iloc[0]) else f"holds {plain(wrong.iloc[0])}"
        raise DriversError(
            f"{source.where(name, wrong.index[0])} {content}, but a weight must be a number of "
            f"zero or more. Correct it, or drop such rows with filter: {{{name!r}: {{min: 0}}}}."
        )
    if not weights.any():
        raise DriversError(f"{column} is zero in every row: choose another weight.")


def _place(source: Source, frame: pd.DataFrame, suspect: Suspect) -> str:
    row = frame.index[frame[suspect.column] == suspect.value][0]
    content = f"{plain(suspect.value)}, which {suspect.reason}"
    return f"{source.where(suspect.column, row)} holds {content}"
