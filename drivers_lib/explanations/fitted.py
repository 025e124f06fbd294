"""A fitted model of any library, alone or at the end of a pipeline, behind one set of methods."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from drivers_lib.core.errors import DriversError, listing
from drivers_lib.explanations import libraries
from drivers_lib.explanations._kernels import Nodes
from drivers_lib.explanations.inputs import Output, is_columnwise
from drivers_lib.explanations.libraries import LightGBM, ScikitLearn, Table, XGBoost

BOOSTERS: dict[str, type[LightGBM | XGBoost]] = {"lightgbm": LightGBM, "xgboost": XGBoost}


@dataclass(frozen=True)
class AnyModel:
    last: ScikitLearn | LightGBM | XGBoost
    steps: Pipeline | None = None  # those before the last
    prepare: Callable[[pd.DataFrame], Table] | None = None  # column by column, before them
    sign: int = 1  # -1 to explain the first of two classes

    @classmethod
    def of(cls, model: Any) -> Self:
        if isinstance(model, cls):
            return model
        steps: list[tuple] = []
        while isinstance(model, Pipeline):
            steps, model = steps + model.steps[:-1], model[-1]
        if not hasattr(model, "predict"):
            raise DriversError(f"Give a function or a fitted model, not a {type(model).__name__}.")
        if hasattr(model, "fit"):
            check_is_fitted(model)
        last = BOOSTERS.get(type(model).__module__.partition(".")[0], ScikitLearn)(model)
        return cls(last, Pipeline(steps) if steps else None)

    @property
    def names(self) -> list[str]:
        """The columns that it was trained on, if they had names."""
        return list(getattr(self.steps, "feature_names_in_", ())) if self.steps else self.last.names

    @property
    def width(self) -> int | None:
        return getattr(self.steps, "n_features_in_", None) if self.steps else self.last.width

    @property
    def kind(self) -> str:
        return type(self.last.model if isinstance(self.last, ScikitLearn) else self.last).__name__

    @property
    def output(self) -> Output:
        """That in which its parts add up."""
        model = self.last.model
        if not self.last.two_valued:
            return Output.AMOUNT
        adds = isinstance(model, (*libraries.BOOSTING, *libraries.HISTOGRAMS, LogisticRegression))
        return Output.LOG_ODDS if adds or not hasattr(model, "predict_proba") else Output.CHANCE

    @property
    def is_linear(self) -> bool:
        return hasattr(self.last.model, "coef_") and is_columnwise(self.steps)

    @cached_property
    def nodes(self) -> Nodes | None:
        """If it is a sum of trees, each of whose features comes from one column."""
        trees = self.last.trees() if is_columnwise(self.steps) else []
        return libraries.joined(trees) if trees else None

    def predict(self, X: Table) -> np.ndarray:
        return self.last.predict(self.inputs(X))

    def predict_proba(self, X: Table) -> np.ndarray:
        chances = self.last.chances(self.inputs(X))
        return np.c_[1 - chances, chances][:, :: self.sign]

    def decision_function(self, X: Table) -> np.ndarray:
        return self.sign * self.last.margins(self.inputs(X))

    def inputs(self, X: Table) -> Table:
        """What the last step is given."""
        if isinstance(X, pd.DataFrame):
            X = X[self.columns_among(list(X.columns))] if self.names else X
            X = self.prepare(X) if self.prepare else X
        for _, step in self.steps.steps if self.steps else ():
            X = X if step in ("passthrough", None) else step.transform(X)
        return X

    def columns_among(self, columns: list[str]) -> list[str]:
        """Its own columns, as the data spell them: LightGBM writes _ for a space."""
        spelled = {str(k).replace(" ", "_"): k for k in columns} | {str(k): k for k in columns}
        if absent := [name for name in self.names if name not in spelled]:
            raise DriversError(f"The data lack the model's {listing(map(repr, absent))}.")
        return [spelled[name] for name in self.names]
