"""What WoEBinner and Scorecard share: they take raw columns, and can be written as code."""

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils import ClassifierTags, Tags

from drivers_lib.core.display import DisplayedEstimator
from drivers_lib.core.inputs import Rows, as_frame
from drivers_lib.scorecard.deploy.export import Export
from drivers_lib.scorecard.deploy.python import to_python
from drivers_lib.scorecard.deploy.sas import to_sas


class BinnedEstimator(DisplayedEstimator, BaseEstimator):
    def to_sql(
        self,
        dialect: str = "postgres",
        table: str = "applicants",
        *,
        woe: bool = False,
        name: str | None = None,
        detail: bool = False,
    ) -> str:
        """A SELECT of the table's columns plus `score` (or `name`).

        With `woe`, and always for a binner, it adds woe_NAME for each variable instead. With
        `detail`, it also adds all that `score_rows` gives, and points_NAME for each variable.
        """
        from drivers_lib.scorecard.deploy.sql import to_sql  # sqlglot is slow to import

        return to_sql(self._export(woe, name).detailed(detail), dialect, table)

    def to_sas(
        self,
        table: str = "applicants",
        out: str = "scored",
        *,
        woe: bool = False,
        name: str | None = None,
        detail: bool = False,
    ) -> str:
        """A data step that copies `table` to `out`, and adds what `to_sql` does."""
        return to_sas(self._export(woe, name).detailed(detail), table, out)

    def to_python(self, *, woe: bool = False, detail: bool = False) -> str:
        """The source of `score(row)` and any `detail(row)`, or `woe(row)`. It needs no library."""
        return to_python(self._export(woe, None).detailed(detail))

    def _export(self, woe: bool, name: str | None) -> Export:
        raise NotImplementedError

    def _read(self, X: Rows, *, fitting: bool) -> pd.DataFrame:
        """As `as_frame`, but an array may hold text and infinities too."""
        if isinstance(X, np.ndarray) and X.ndim == 2 and X.size and X.dtype.kind in "fOU":
            names = () if fitting else getattr(self, "feature_names_in_", ())
            X = pd.DataFrame(X, columns=names if len(names) == X.shape[1] else None, copy=False)
        return as_frame(self, X, fitting=fitting)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.target_tags.required = True
        tags.classifier_tags = ClassifierTags(multi_class=False)
        return tags
