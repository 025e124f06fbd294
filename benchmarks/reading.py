"""Reading data files, beside pandas."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from harness import alone, compare, measure
from pyarrow import csv

from drivers_lib import load_study, read_table


def simulated(rows: int, columns: int, *, gaps: float = 0) -> pd.DataFrame:
    """Three ratings, an amount and a category in every five columns."""
    random = np.random.default_rng(0)
    makers = [
        *[lambda: random.integers(1, 11, rows)] * 3,
        lambda: random.lognormal(6, 1, rows).round(2),
        lambda: pd.Categorical.from_codes(random.integers(0, 4, rows), ["N", "S", "East", "West"]),
    ]
    frame = pd.DataFrame({f"x{j}": makers[j % 5]() for j in range(columns)})
    return frame.mask(random.random(frame.shape) < gaps) if gaps else frame


def write_csv(frame: pd.DataFrame, path: Path) -> Path:
    csv.write_csv(pa.table(frame), path, csv.WriteOptions(quoting_style="none"))
    return path


def race(job: str, path: Path, peer, columns: list[str] | None = None) -> None:
    ours = measure(lambda: read_table(path, columns=columns))
    theirs = measure(lambda: peer(path))
    for name, column in theirs.result.items():
        pd.testing.assert_series_equal(ours.result[name].astype(column.dtype), column)
    if path.suffix != ".csv":
        target = 1.0
    elif path.stat().st_size > 10e6:
        target = 2.0
    else:
        target = round(theirs.seconds / (theirs.seconds + 0.01), 2)  # at most 10 ms behind
    job = f"{job} ({path.stat().st_size / 1e6:.3g} MB)"
    compare(job, ours, "pandas", theirs, target=target)


def run(folder: Path, rows: int) -> None:
    for size in (rows // 100, rows // 10, rows):
        path = write_csv(simulated(size, 50), folder / "clean.csv")
        race(f"Clean CSV, {size:,} × 50", path, pd.read_csv)
    some = [f"x{j}" for j in range(5)]
    race("5 of those columns", path, lambda path: pd.read_csv(path, usecols=some), some)

    path = write_csv(simulated(rows // 10, 50), folder / "study.csv")
    alone(f"A checked study, {rows // 10:,} × 50", measure(lambda: load_study(path, "x0", ["*"])))

    width = max(5, rows // 500)
    path = write_csv(simulated(200, width), folder / "wide.csv")
    alone(f"A checked study, 200 × {width:,}", measure(lambda: load_study(path, "x0", ["*"])))
    for size in (200, 2000):
        write_csv(simulated(size, width), path)
        race(f"Wide CSV, {size:,} × {width:,}", path, pd.read_csv)

    european = {"sep": ";", "decimal": ","}
    for size in (rows // 100, rows // 10):
        simulated(size, 50, gaps=0.2).to_csv(path, index=False, **european)
        job = f"European CSV with gaps, {size:,} × 50"
        race(job, path, lambda path: pd.read_csv(path, **european))

    simulated(rows // 200, 50).to_excel(path := folder / "book.xlsx", index=False)
    job = f"Workbook, {rows // 200:,} × 50"
    race(job, path, lambda path: pd.read_excel(path, engine="calamine"))


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        run(Path(folder), 1_000_000)


if __name__ == "__main__":
    main()
