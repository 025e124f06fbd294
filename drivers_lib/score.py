"""`drivers score`: a file's rows as they were, with a saved model's results beside them."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Unpack

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv, parquet

from drivers_lib.core.errors import DriversError, listing
from drivers_lib.core.files import replacing
from drivers_lib.data.formats import Reading, open_source
from drivers_lib.data.names import fold
from drivers_lib.data.table import Chunk, read_chunks
from drivers_lib.scorecard.model import Model
from drivers_lib.scorecard.unseen import commonest_unseen

CHUNK_ROWS = 200_000
LEADING = 6  # results that share a prefix: a scorecard's score, probability and four reasons
CHUNK_CELLS = 5_000_000
ENDINGS = (".csv", ".csv.gz", ".tsv", ".parquet")


@dataclass
class Tally:
    rows: int = 0
    unseen: Counter[str] = field(default_factory=Counter)  # rows, by variable
    new_values: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    prefix: str = ""  # of the new columns, where the input has their names already
    uninformed: int = 0  # rows whose every value is missing or unseen
    decimal_comma: bool = False  # the input's, which a text file written from it keeps
    fractions: tuple[str, ...] = ("probability",)  # the new columns that have a decimal mark
    flagged: Counter[str] | None = None  # rows by their caution, from a CCR or PLS model


def score_file(model_path: Path, data: Path, out: Path, **reading: Unpack[Reading]) -> Tally:
    """Write `out` whole or not at all, in memory that doesn't grow with a CSV or Parquet file."""
    if not out.name.lower().endswith(ENDINGS):
        raise DriversError(f"The output's name must end in {listing(ENDINGS, last='or')}.")
    if out.resolve() == data.resolve():
        raise DriversError(f"The output would replace {data.name}. Give it another name.")
    tally, ending = Tally(), out.suffix.lower()
    if _is_components(model_path):
        tables = _predicted(model_path, data, tally, **reading)
    else:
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


def _is_components(path: Path) -> bool:
    with suppress(OSError, ValueError, AttributeError):  # loading says what is wrong
        return json.loads(path.read_bytes()).get("format") == "drivers-lib components"
    return False


def _with_commas(table: pa.Table, tally: Tally) -> pa.Table:
    for name in (tally.prefix + name for name in tally.fractions):
        written = pc.replace_substring(table[name].cast(pa.string()), ".", ",")
        table = table.set_column(table.column_names.index(name), name, written)
    return table


def _predicted(
    path: Path, data: Path, tally: Tally, **reading: Unpack[Reading]
) -> Iterator[pa.Table]:
    from drivers_lib.components.model import SavedModel  # which a scorecard need not wait for

    model = SavedModel.load(path)
    inputs = {each.column or each.name: each for each in model.inputs}
    for made in (each for each in model.inputs if each.recipe):
        if fold(made.name) not in map(fold, open_source(data, **reading).columns):
            raise DriversError(
                f"{data.name} lacks {made.name!r} ({made.recipe}), which the report made. "
                "Add that column, or set this file as the report's new_data."
            )
    tally.fractions, tally.flagged = ("prediction", "low", "high", "t2", "q"), Counter()
    for chunk in read_chunks(
        data,
        min(CHUNK_ROWS, 1 + CHUNK_CELLS // (1 + len(model.terms))),
        numbers=[name for name, each in inputs.items() if not each.is_text],
        text=[name for name, each in inputs.items() if each.is_text],
        missing_codes={name: list(each.missing_codes or ()) for name, each in inputs.items()},
        units={name: each.unit for name, each in inputs.items() if each.unit},
        **reading,
    ):
        predicted = model.predict(chunk.values)
        tally.flagged.update(filter(None, predicted["flag"]))
        yield _beside(chunk, predicted, tally)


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
        tally.unseen += Counter({str(name): rows for name, rows in scored.unseen.items()})
        for each in (each for each in bins if scored.unseen[each.name]):
            tally.new_values[each.name] += commonest_unseen(each, chunk.values[each.name])
        tally.uninformed += int(scored.table["no_information"].sum())
        yield _beside(chunk, scored.table, tally)


def _beside(chunk: Chunk, results: pd.DataFrame, tally: Tally) -> pa.Table:
    tally.decimal_comma = chunk.decimal == ","
    tally.rows += len(chunk.cells)
    table = pa.Table.from_pandas(chunk.cells, preserve_index=False).replace_schema_metadata()
    taken = {name.casefold() for name in table.column_names}
    while any(tally.prefix + name in taken for name in results.columns[:LEADING]):
        tally.prefix += "new_"
    for name, column in results.items():
        heading = f"{tally.prefix}{name}"
        while heading in taken:  # a lesser column's clash does not rename the score
            heading = f"new_{heading}"
        values = pa.array(column)
        values = values.cast(pa.string()) if column.dtype == "category" else values
        table = table.append_column(heading, values)
    return table
