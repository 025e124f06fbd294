"""How to read a data file, and which of its rows to use."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from drivers_lib.core.disclosure import batch_column
from drivers_lib.data.codes import Codes
from drivers_lib.data.formats import open_source
from drivers_lib.data.source import Source

READING = ("encoding", "sheet", "header_row", "decimal")


@dataclass(frozen=True)
class DataSpec:
    path: str | Path
    filter: Mapping[str, Any] | None = None
    missing_codes: Codes = None
    labels: Mapping[str, Any] | None = None
    encoding: str | None = None
    sheet: str | int | None = None
    header_row: int | None = None
    decimal: str | None = None
    refuse_slips: bool = True  # a filter's word that this file lacks is a mistake
    for_each: str | None = field(default_factory=batch_column)

    @property
    def reading(self) -> dict[str, Any]:
        """The options of `read_table` and its like."""
        return {key: getattr(self, key) for key in READING}

    def open(self) -> Source:
        return open_source(self.path, **self.reading)
