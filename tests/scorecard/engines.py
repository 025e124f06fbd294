"""Each engine runs a model's export on rows, and returns the columns that it added.

`rows` are dicts with a rising `id`. `types` has the SQL types of columns that are not text.
"""

import os
import re
import sqlite3
from contextlib import closing
from decimal import Decimal
from pathlib import Path
from runpy import run_path

import duckdb
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet

from drivers_lib.scorecard.deploy.sas import sas_names

run_sas = run_path(str(Path(__file__).with_name("sas_interpreter.py")))["run"]


def added(result, rows):
    assert list(result)[: len(rows[0])] == list(rows[0])
    return result.sort_values("id").iloc[:, len(rows[0]) :].reset_index(drop=True)


def run_sql(connection, query, rows, types, *, mark="?", text="TEXT"):
    quoted = {name: '"' + name.replace('"', '""') + '"' for name in rows[0]}
    types = {"id": "INTEGER", **dict(types)}
    columns = ", ".join(f"{quoted[name]} {types.get(name, text)}" for name in rows[0])
    with closing(connection):
        cursor = connection.cursor()
        cursor.execute(f"CREATE TEMPORARY TABLE applicants ({columns})")
        if isinstance(connection, duckdb.DuckDBPyConnection) and len(rows) > 500:
            cursor.from_df(pd.DataFrame(rows)).insert_into("applicants")  # row by row is slow
        else:
            insert = f"INSERT INTO applicants VALUES ({', '.join([mark] * len(quoted))})"
            cursor.executemany(insert, [list(row.values()) for row in rows])
        cursor.execute(query)
        names = [column[0] for column in cursor.description]
        return added(pd.DataFrame(cursor.fetchall(), columns=names), rows)


def in_sqlite(model, rows, types=(), **options):
    query = model.to_sql("sqlite", **options)
    return run_sql(sqlite3.connect(":memory:"), query, rows, types, text="TEXT COLLATE NOCASE")


def in_duckdb(model, rows, types=(), **options):
    query = model.to_sql("duckdb", **options)
    return run_sql(duckdb.connect(), query, rows, types, text="TEXT COLLATE NOACCENT")


def in_postgres(model, rows, types=(), **options):
    if not (address := os.environ.get("DRIVERS_POSTGRES")):
        pytest.skip("DRIVERS_POSTGRES is not set")
    import psycopg

    query = model.to_sql("postgres", **options)
    return run_sql(psycopg.connect(address), query, rows, types, mark="%s")


def in_spark(session, ansi, model, rows, types=(), **options):
    kinds = {"DOUBLE PRECISION": pa.float64(), "REAL": pa.float32(), "INTEGER": pa.int32()}
    kinds |= {"BOOLEAN": pa.bool_(), "NUMERIC(9, 2)": pa.decimal128(9, 2), None: pa.string()}
    types, columns = {"id": "INTEGER", **dict(types)}, {}
    for name in rows[0]:
        cells = [row[name] for row in rows]
        if types.get(name) == "NUMERIC(9, 2)":
            cells = [cell and Decimal(str(cell)) for cell in cells]
        columns[name] = pa.array(cells, kinds[types.get(name)])
    session.conf.set("spark.sql.ansi.enabled", ansi)
    # From a file, so that the query is compiled and run, and not folded by the planner.
    path = Path(session.conf.get("spark.sql.warehouse.dir").removeprefix("file:"), "rows.parquet")
    parquet.write_table(pa.table(columns), path)
    session.read.parquet(str(path)).createOrReplaceTempView("applicants")
    result = session.sql(model.to_sql("spark", **options))
    return added(pd.DataFrame(map(tuple, result.collect()), columns=result.columns), rows)


def in_sas(model, rows, types=(), encoding="UTF-8", **options):
    names = sas_names(rows[0])
    renamed = [{names[name]: value for name, value in row.items()} for row in rows]
    texts = [names[name] for name in rows[0] if any(isinstance(row[name], str) for row in rows)]
    results = run_sas(model.to_sas(**options), renamed, texts, encoding)
    table = pd.DataFrame(results).iloc[:, len(names) :]
    return table.map(lambda v: v.decode().rstrip() or None if isinstance(v, bytes) else v)


def in_python(model, rows, types=(), **options):
    source, module = model.to_python(**options), {}
    assert not re.search(r"^\s*(import|from) ", source, re.MULTILINE)
    exec(source, module)
    if function := module.get("woe") or module.get("detail"):
        return pd.DataFrame(map(function, rows))
    return pd.DataFrame({"score": map(module["score"], rows)})


def in_pmml(model, rows, types=(), detail=False):
    from jpmml_evaluator import make_evaluator

    evaluator = make_evaluator(model.to_pmml().encode(), backend="jpype").verify()
    result = evaluator.evaluateAll(pd.DataFrame(rows, dtype=object), parallelism=1)
    assert "errors" not in result, result["errors"].dropna().iloc[0]
    return result.iloc[:, 1 : None if detail else 2]  # the first is the target
