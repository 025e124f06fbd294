"""How to read a data file, and which of its rows to use."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import TypedDict

from drivers_lib.core.disclosure import batch_column
from drivers_lib.data.codes import Codes
from drivers_lib.data.formats import open_source
from drivers_lib.data.source import Source

READING = ("encoding", "sheet", "header_row", "decimal")


class Reading(TypedDict, total=False):
    """What overrides the reader's own findings."""

    encoding: str | None
    sheet: str | int | None
    header_row: int | None
    decimal: str | None


@dataclass(frozen=True)
class DataSpec:
    """A data file, with the settings that every report has for it: see docs/data-files.md.

    `text` names columns that are categories whatever they hold, as `categorical` does in params.

    >>> from drivers_lib import DataSpec, example_data, load_study
    >>> source = DataSpec(example_data("call_centre.csv"), filter={"region": "North"})
    >>> load_study(source, "overall", ["Q2*"]).account.conditions
    {'region': 'North'}
    """

    path: str | Path
    _: KW_ONLY
    weight: str | None = None
    filter: Mapping[str, object] | None = None
    missing_codes: Codes = None
    real_codes: Codes = None
    labels: Mapping[str, object] | None = None
    text: Sequence[str] = ()
    encoding: str | None = None
    sheet: str | int | None = None
    header_row: int | None = None
    decimal: str | None = None
    refuse_slips: bool = True  # a filter's word that this file lacks is a mistake
    for_each: str | None = field(default_factory=batch_column)

    @property
    def reading(self) -> Reading:
        return Reading(
            encoding=self.encoding,
            sheet=self.sheet,
            header_row=self.header_row,
            decimal=self.decimal,
        )

    def open(self) -> Source:
        return open_source(self.path, **self.reading)
