"""A data file as a DataFrame."""

from typing import Any

import pandas as pd


def read_table(path: Any, *, columns: Any = None, text: Any = (), **options: Any) -> pd.DataFrame:
    frame = pd.read_csv(path, usecols=columns, dtype=dict.fromkeys(text, str))
    numbers = frame.select_dtypes(["number", "bool"]).columns
    return frame.astype({name: float if name in numbers else "category" for name in frame})


def column_names(path: Any, **options: Any) -> list[str]:
    return list(pd.read_csv(path, nrows=0))
