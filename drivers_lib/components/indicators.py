"""Categories as 0/1 columns, which component methods need."""

import pandas as pd

from drivers_lib.core.errors import DriversError

MOST_LEVELS = 100


def with_indicators(X: pd.DataFrame) -> tuple[pd.DataFrame, list[tuple[str, object]]]:
    """X as numbers, and each new column's (source, level); the level of a number is None.

    Every level gets a column, so that no choice of a base level shapes the components; of only
    two, the second suffices. A gap is a level of its own, NaN.
    """
    columns, origins = [], list[tuple[str, object]]()
    for name, column in X.items():
        if column.dtype.kind in "biuf":
            columns.append(column)
            origins.append((name, None))
            continue
        codes, levels = pd.factorize(column, sort=True, use_na_sentinel=False)
        if len(levels) > min(MOST_LEVELS, max(2, len(X) / 2)):
            raise DriversError(
                f"{name!r} has {len(levels):,} categories in {len(X):,} rows, too many to learn "
                "from: group them, or leave it out of predictors."
            )
        for code in range(len(levels) == 2, len(levels)):
            columns.append(pd.Series(codes == code, X.index, float, f"{name} = {levels[code]}"))
            origins.append((name, levels[code]))
    return pd.concat(columns, axis=1), origins
