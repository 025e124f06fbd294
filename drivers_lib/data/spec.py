"""How to read a data file, what its columns mean, and which of its rows to use."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, fields, replace
from pathlib import Path
from typing import Any, Self

import pandas as pd

from drivers_lib.core.disclosure import batch_column
from drivers_lib.core.errors import DriversError, listing
from drivers_lib.data.codes import Codes
from drivers_lib.data.formats import Reading, open_source
from drivers_lib.data.names import Made, fold
from drivers_lib.data.source import Source
from drivers_lib.data.waves import append

WAVE, PERIOD = Made("wave"), Made("period")
OneTable = str | Path | pd.DataFrame
Files = OneTable | Sequence[str | Path] | Mapping[str, OneTable]


@dataclass(frozen=True)
class DataSpec:
    """A data file, with the settings that every report has for it: see docs/data-files.md.

    `path` may be a DataFrame, or several files, which are appended as waves. `text` names columns
    that are categories whatever they hold, as `categorical` does in params.

    >>> from drivers_lib import DataSpec, example_data, load_study
    >>> source = DataSpec(example_data("call_centre.csv"), filter={"region": "North"})
    >>> load_study(source, "overall", ["Q2*"]).account.conditions
    {'region': 'North'}
    """

    path: Files
    _: KW_ONLY
    weight: str | None = None
    filter: Mapping[str, object] | None = None
    missing_codes: Codes = None
    special_codes: Codes = None
    real_codes: Codes = None
    labels: Mapping[str, object] | None = None
    scales: Mapping[str, Mapping[str, float]] | None = None
    kinds: Mapping[str, str] | None = None
    text: Sequence[str] = ()
    codebook: str | Path | None = None
    derive: Mapping[str, Mapping[str, Any]] | None = None
    date: str | None = None
    period: str | None = None
    day_first: bool | None = None
    encoding: str | None = None
    sheet: str | int | None = None
    header_row: int | None = None
    decimal: str | None = None
    refuse_slips: bool = True  # a filter's word that this file lacks is a mistake
    for_each: str | None = field(default_factory=batch_column)

    @classmethod
    def of(cls, data: Self | Files, **settings: Any) -> Self:
        return replace(data, **settings) if isinstance(data, DataSpec) else cls(data, **settings)

    @classmethod
    def from_params(cls, params: Mapping[str, Any]) -> Self:
        """The spec that a report with these parameters makes. Its files must be full paths."""
        names = {each.name for each in fields(cls)} - {"for_each", "path", "text", "refuse_slips"}
        settings = {name: params[name] for name in names if params.get(name) is not None}
        return cls(params["data"], text=params.get("categorical") or (), **settings)

    @property
    def reading(self) -> Reading:
        return Reading(
            encoding=self.encoding,
            sheet=self.sheet,
            header_row=self.header_row,
            decimal=self.decimal,
        )

    @property
    def times(self) -> list[str]:
        """The columns that these settings make to say when a row happened."""
        has_waves = not isinstance(self.path, OneTable)
        return [str(k) for k, made in ((PERIOD, self.date), (WAVE, has_waves)) if made]

    def open(self) -> Source:
        if isinstance(self.path, OneTable):
            return open_source(self.path, **self.reading)
        waves = self.path if isinstance(self.path, Mapping) else _by_stem(self.path)
        if not waves:
            raise DriversError("data must name at least one file.")
        sources = {str(name): open_source(path, **self.reading) for name, path in waves.items()}
        return append(sources, WAVE, self.labels or ())

    def columns(self, source: Source) -> list[str]:
        """The file's columns, and then those that these settings make."""
        if self.period and not self.date:
            raise DriversError("period needs date, the column that says when each row happened.")
        columns, taken = list(source.columns), set(map(fold, source.columns))
        for name in [*([PERIOD] if self.date else []), *map(Made, self.derive or {})]:
            if fold(name) in taken:
                setting = "date makes" if name is PERIOD else "derive makes"
                raise DriversError(f"{setting} {name!r}, but that column exists. Rename one.")
            columns.append(name)
            taken.add(fold(name))
        return columns


def _by_stem(paths: Sequence[str | Path]) -> dict[str, str | Path]:
    waves = {Path(Path(path).name.removesuffix(".gz")).stem: path for path in paths}
    if len(waves) < len(paths):
        names = listing(Path(path).name for path in paths)
        raise DriversError(f"data: the names of {names} repeat. Name each wave: {{Spring: a.sav}}.")
    return waves
