"""Made-up applicants who touch every bin and edge, with the results that any engine should give."""

import re
from collections.abc import Sequence
from decimal import Decimal

import numpy as np
import pandas as pd

from drivers_lib.data.numerals import FRACTION
from drivers_lib.scorecard import values as raw
from drivers_lib.scorecard.model import Characteristic, Model
from drivers_lib.scorecard.settings import Value

Cell = Value | None


def trial_rows(model: Model) -> str:
    """As CSV. The last two rows have every value unseen where it can be, and every value blank."""
    cases = {v.name: _cases(v) for v in model.variables}
    size = max(map(len, cases.values()), default=0)
    values, table = pd.DataFrame(index=range(size + 2)), pd.DataFrame(index=range(size + 2))
    for shift, v in enumerate(model.variables):
        own = cases[v.name]
        # The shift keeps all variables from being low, or high, together.
        cells = [*(own[(row + shift) % len(own)] for row in range(size)), _stranger(v), None]
        values[v.name] = pd.Series(cells, dtype=object)
        table[v.name] = [_written(v, cell) for cell in cells]
    points = model.points_by_variable(values).add_prefix("points_")
    expected = model.score(values).table.join(points).add_prefix("expected_")
    for name, column in expected.select_dtypes("category").items():
        expected[name] = column.astype(object).map(_inert, na_action="ignore")
    table = pd.concat([table, expected], axis=1).rename(columns=_inert)
    return table.to_csv(index=False, lineterminator="\n")


def _cases(variable: Characteristic) -> list[Cell]:
    bins = variable.bins
    cases: list[Cell] = [value for group in bins.groups or () for value in group]
    if bins.holds == "text":
        cases += [f" {raw.as_text(group[0]).upper()} " for group in bins.groups or ()]
    elif bins.groups is None:
        cases += [n for cut in bins.cuts for n in (_just_below(cut, bins.cuts), cut)] or [1.0]
    cases += [*(special.code for special in bins.special), *bins.missing_codes, None]
    return [*cases, _stranger(variable)] if bins.groups else cases


def _just_below(cut: float, cuts: Sequence[float]) -> float:
    """By one in the cuts' last decimal place, so that it fits the column's type."""
    places = max(len(_digits(each).partition(".")[2]) for each in cuts)
    places = 4 if places == 3 else places  # a reader could take 1.125 for thousands
    return min(float(Decimal(str(cut)) - Decimal(10) ** -places), np.nextafter(cut, -np.inf))


def _stranger(variable: Characteristic) -> Cell:
    if variable.bins.groups is None:
        return None
    if variable.bins.holds == "numbers":
        return max(variable.bins.bin_by_number()) + 1
    stranger, known = "unseen", variable.bins.bin_by_key()
    while stranger in known:
        stranger += "?"
    return stranger


def _digits(number: float) -> str:
    return np.format_float_positional(number, trim="-")


def _written(variable: Characteristic, cell: Cell) -> str:
    """As the training file might have it: an amount with its unit and marks, and a code bare."""
    if not raw.is_number(cell):
        return "" if cell is None else _inert(str(cell))
    text, bins = _digits(float(cell)), variable.bins
    codes = [*bins.missing_codes, *(special.code for special in bins.special)]
    if float(cell) in raw.numbers_among(codes):
        return text
    if variable.decimal_mark and variable.unit != "%":
        # Only a cut goes without decimals, so that the others show which mark the column has.
        text = f"{Decimal(text if '.' in text or cell in bins.cuts else f'{text}.0'):,f}"
    if variable.decimal_mark == ",":
        text = text.translate(str.maketrans(".,", ",."))
    if variable.unit in (None, FRACTION):
        return text
    return f"{text}{'' if variable.unit == '%' else ' '}{variable.unit}"


def _inert(text: str) -> str:
    """A space, which scoring ignores, keeps a spreadsheet from running text as a formula."""
    return f" {text}" if re.match(r"[-=+@\t\r]", text) else text
