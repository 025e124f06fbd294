"""The largest data that we read. Each limit lies well above real use."""

from drivers_lib.core.errors import DriversError

LIMITS = {
    "rows": 50_000_000,
    "columns": 50_000,
    "cells to load": 1_000_000_000,
    "cells on a sheet": 100_000_000,
    "bytes of unpacked workbook": 2_000_000_000,
    "bytes of unpacked text": 8_000_000_000,
}


def check_limit(file: str, amount: int, what: str) -> None:
    if amount > LIMITS[what]:
        raise DriversError(
            f"{file} has more than {LIMITS[what]:,} {what}, which is the limit. "
            "Save the part that you need as CSV or Parquet."
        )
