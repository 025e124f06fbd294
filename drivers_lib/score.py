"""`drivers score`: a file's rows as they were, with a saved scorecard's results beside them."""

from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Unpack

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv, parquet

from drivers_lib.core.errors import DriversError, listing
from drivers_lib.core.files import replacing
from drivers_lib.data.formats import Reading
from drivers_lib.data.table import read_chunks
from drivers_lib.scorecard.model import Model

CHUNK_ROWS = 200_000
LEADING = 6  # score, probability and the four reasons, which share a prefix
ENDINGS = (".csv", ".csv.gz", ".tsv", ".parquet")


@dataclass
class Tally:
    rows: int = 0
    unseen: Counter[str] = field(default_factory=Counter)  # rows, by variable
    prefix: str = ""  # of the new columns, where the input has their names already
    uninformed: int = 0  # rows whose every value is missing or unseen
    decimal_comma: bool = False  # the input's, which a text file written from it keeps


def score_file(model_path: Path, data: Path, out: Path, **reading: Unpack[Reading]) -> Tally:
    """Write `out` whole or not at all, in memory that doesn't grow with a CSV or Parquet file."""
    if not out.name.lower().endswith(ENDINGS):
        raise DriversError(f"The output's name must end in {listing(ENDINGS, last='or')}.")
    if out.resolve() == data.resolve():
        raise DriversError(f"The output would replace {data.name}. Give it another name.")
    tally, ending = Tally(), out.suffix.lower()
    tables = _scored(Model.load(model_path), data, tally, **reading)
    if ending != ".parquet":
        tables = (_with_commas(table, tally) if tally.decimal_comma else table for table in tables)
    first = next(tables)
    out.parent.mkdir(parents=True, exist_ok=True)
    with replacing(out) as draft, ExitStack() as opened:
        if ending == ".parquet":
            writer = parquet.ParquetWriter(draft, first.schema)
        else:
            separator = ";" if tally.decimal_comma else ","
            options = csv.WriteOptions(delimiter="\t" if ending == ".tsv" else separator)
            stream = opened.enter_context(pa.output_stream(draft))
            writer = csv.CSVWriter(stream, first.schema, write_options=options)
        with writer, ThreadPoolExecutor(1) as thread:  # writes a chunk while the next is scored
            writing = thread.submit(writer.write_table, first)
            for table in tables:
                writing.result()
                writing = thread.submit(writer.write_table, table)
            writing.result()
    return tally


def _with_commas(table: pa.Table, tally: Tally) -> pa.Table:
    name = f"{tally.prefix}probability"
    written = pc.replace_substring(table[name].cast(pa.string()), ".", ",")
    return table.set_column(table.column_names.index(name), name, written)


def _scored(
    model: Model, data: Path, tally: Tally, **reading: Unpack[Reading]
) -> Iterator[pa.Table]:
    bins = [variable.bins for variable in model.variables]
    for chunk in read_chunks(
        data,
        CHUNK_ROWS,
        numbers=[each.name for each in bins if each.holds == "numbers"],
        text=[each.name for each in bins if each.holds == "text"],
        missing_codes={b.name: list(b.missing_codes) for b in bins if b.missing_codes},
        units=model.units,
        special_codes=model.special_codes,
        **reading,
    ):
        scored = model.score(chunk.values)
        tally.decimal_comma = chunk.decimal == ","
        tally.rows += len(chunk.cells)
        tally.unseen += Counter({str(name): rows for name, rows in scored.unseen.items()})
        tally.uninformed += int(scored.table["no_information"].sum())
        table = pa.Table.from_pandas(chunk.cells, preserve_index=False).replace_schema_metadata()
        taken = {name.casefold() for name in table.column_names}
        while any(tally.prefix + name in taken for name in scored.table.columns[:LEADING]):
            tally.prefix += "new_"
        for name, column in scored.table.items():
            heading = f"{tally.prefix}{name}"
            while heading in taken:  # a lesser column's clash does not rename the score
                heading = f"new_{heading}"
            values = pa.array(column)
            values = values.cast(pa.string()) if column.dtype == "category" else values
            table = table.append_column(heading, values)
        yield table
