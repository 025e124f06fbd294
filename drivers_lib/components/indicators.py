"""Categories as 0/1 columns, which component methods need."""

from itertools import count

import pandas as pd

from drivers_lib.core.disclosure import common_values
from drivers_lib.core.errors import DriversError
from drivers_lib.data.study import Study

MOST_LEVELS = 100


def with_indicators(study: Study) -> tuple[pd.DataFrame, pd.Series]:
    """The predictors as numbers, and their labels. A rare category is numbered, and never named.

    Every level gets a column, so that no choice of a base level shapes the components; of only
    two, the second suffices. A missing value is a level of its own.
    """
    columns, labels = [], []
    for name in study.X.columns:
        column = study.X[name]
        if column.dtype.kind in "biuf":
            columns.append(column)
            labels.append(study.label(name))
            continue
        codes, levels = pd.factorize(column, sort=True, use_na_sentinel=False)
        if len(levels) > min(MOST_LEVELS, max(2, len(column) / 2)):
            raise DriversError(
                f"{name!r} has {len(levels):,} categories in {len(column):,} rows, too many to "
                "learn from: group them, or leave it out of predictors."
            )
        common, rare = common_values(column).index, count(1)
        for code in range(len(levels) == 2, len(levels)):
            if pd.isna(level := levels[code]):
                words = "no answer"
            elif level in common:
                words = study.value_label(name, level)
            else:
                level = words = f"rare category {next(rare)}"
            columns.append(pd.Series(codes == code, column.index, float, f"{name} = {level}"))
            labels.append(f"{study.label(name)}: {words}")
    X = pd.concat(columns, axis=1)
    return X, pd.Series(labels, X.columns.rename("predictor"), name="label")
