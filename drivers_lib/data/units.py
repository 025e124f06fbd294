"""A column's numbers in the unit that a model was trained on."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from drivers_lib.core.errors import DriversError
from drivers_lib.data.cells import Parsed, as_text
from drivers_lib.data.numerals import FRACTION, matching, same_unit, shifted

PLACES = {(FRACTION, "%"): 2, ("%", FRACTION): -2}  # that the decimal point moves, from and to


def in_unit(
    place: str,
    column: Parsed,
    cells: pa.ChunkedArray,
    wanted: str,
    codes: list[float],
    *,
    formats_known: bool,
) -> Parsed:
    """Numbers that show no unit are taken to be in the wanted one. `codes` stay as they are."""
    values, found = np.asarray(column.values), column.unit
    amounts = ~np.isin(values, codes) & ~np.isnan(values)
    if not found and wanted == "%" and not formats_known:
        sizes = np.abs(values[amounts & (values != 0)])
        if len(sizes) and np.median(sizes) <= 1:
            raise DriversError(
                f"{place} should hold percentages, but may hold 0.45 for 45%: this kind of "
                "workbook does not show which. Save it as .xlsx."
            )
    if not found or same_unit(found, wanted):
        return column
    if (found, wanted) not in PLACES:
        found, wanted = ("%" if unit == FRACTION else unit for unit in (found, wanted))
        raise DriversError(f"{place} is in {found}, but should be in {wanted}. Convert it first.")
    if found == "%" and codes:
        amounts |= matching(as_text(cells), "%")  # 99% is not the code 99
    converted = np.where(amounts, shifted(values, PLACES[found, wanted]), values)
    return replace(column, values=converted, unit=wanted)
