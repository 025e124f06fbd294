"""Each library's models: the numbers that their trees compare, and those trees as Nodes."""

import json
import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import expit
from sklearn import ensemble, tree
from sklearn.base import BaseEstimator, is_classifier

from drivers_lib.core.errors import DriversError, listing
from drivers_lib.explanations._kernels import Nodes

Table: TypeAlias = pd.DataFrame | np.ndarray | sparse.spmatrix
# A tree's feature, threshold, missing_left, left, right and value; and each category split's set.
Tree = tuple[Sequence[np.ndarray], dict[int, np.ndarray]]

FORESTS = (
    tree.BaseDecisionTree,
    *(ensemble.RandomForestClassifier, ensemble.RandomForestRegressor),
    *(ensemble.ExtraTreesClassifier, ensemble.ExtraTreesRegressor),
)
BOOSTING = (ensemble.GradientBoostingClassifier, ensemble.GradientBoostingRegressor)
HISTOGRAMS = (ensemble.HistGradientBoostingClassifier, ensemble.HistGradientBoostingRegressor)
TWO_CLASSES = "Only a model of one number, or of two classes, can be explained."


class ScikitLearn:
    precision = 1e-10  # of its predictions, against their size

    def __init__(self, model: BaseEstimator) -> None:
        self.model, self.two_valued = model, is_classifier(model)
        self.names = list(getattr(model, "feature_names_in_", ()))
        self.width = getattr(model, "n_features_in_", None)
        if self.two_valued and len(model.classes_) != 2:
            raise DriversError(TWO_CLASSES)

    def predict(self, X: Table) -> np.ndarray:
        return self.model.predict(X)

    def chances(self, X: Table) -> np.ndarray:
        return self.model.predict_proba(X)[:, 1]

    def margins(self, X: Table) -> np.ndarray:
        return self._doubled * self.model.decision_function(X)

    def matrix(self, X: Table) -> np.ndarray:
        if isinstance(self.model, HISTOGRAMS):
            return np.asarray(self.model._preprocess_X(X, reset=False), float)
        return _numbers(X).astype(np.float32)

    def trees(self) -> list[Tree]:
        """Empty unless it is a sum of trees."""
        model = self.model
        if isinstance(model, HISTOGRAMS):
            return [_histogram_tree(each) for (each,) in model._predictors]
        if isinstance(model, BOOSTING) and model.init in (None, "zero"):
            rate = model.learning_rate * self._doubled
            return [_plain_tree(each, rate) for each in model.estimators_[:, 0]]
        members = getattr(model, "estimators_", [model]) if isinstance(model, FORESTS) else []
        return [_plain_tree(each, 1 / len(members)) for each in members]

    @property
    def _doubled(self) -> int:
        """Exponential loss gives half the log-odds."""
        return 2 if getattr(self.model, "loss", "") == "exponential" else 1


def _plain_tree(model: tree.BaseDecisionTree, factor: float) -> Tree:
    own = model.tree_
    splits = own.feature.clip(-1), own.threshold, own.missing_go_to_left
    return (*splits, own.children_left, own.children_right, factor * own.value[:, 0, -1]), {}


def _histogram_tree(predictor: Any) -> Tree:
    own, sets = predictor.nodes, predictor.raw_left_cat_bitsets
    feature = np.where(own["is_leaf"], -1, own["feature_idx"])
    rest = (own[k] for k in ("num_threshold", "missing_go_to_left", "left", "right", "value"))
    chosen = np.flatnonzero(own["is_categorical"]).tolist()
    return (feature, *rest), {node: _bits(sets[own["bitset_idx"][node]]) for node in chosen}


class LightGBM:
    precision = 1e-10

    def __init__(self, model: Any) -> None:
        self.model = getattr(model, "booster_", model)
        text = self.model.model_to_string()
        head, *self._blocks = text.partition("\nend of trees")[0].split("\nTree=")
        facts = _facts(head)
        objective = facts.get("objective", "")
        if facts["num_tree_per_iteration"] != "1":
            raise DriversError(TWO_CLASSES)
        self.two_valued = objective.split(" ")[0] in ("binary", "cross_entropy")
        self.names = [] if "Column_0" in facts["feature_names"] else self.model.feature_name()
        self.width = self.model.num_feature()
        # What turns its raw score into log-odds, or a forest's sum into a mean.
        self._factor = float(objective.partition("sigmoid:")[2] or 1)
        if "\naverage_output" in head:
            self._factor /= len(self._blocks)
        ranges = facts["feature_infos"].split()
        self._coded = {j for j, each in enumerate(ranges) if each[0] != "[" and each != "none"}
        declared = re.search(r"^\[categorical_feature: ([\d,]+)]", text, re.MULTILINE)
        self._coded |= set(map(int, declared[1].split(","))) if declared else set()
        self._zero_is_missing = "[zero_as_missing: 1]" in text

    def predict(self, X: Table) -> np.ndarray:
        return self.model.predict(self.matrix(X))

    chances = predict

    def margins(self, X: Table) -> np.ndarray:
        return self._factor * self.model.predict(self.matrix(X), raw_score=True)

    def categories(self, X: pd.DataFrame) -> dict[int, list]:
        """By place. The model lists its categories in order, but not whose they are."""
        lists, text = self.model.pandas_categorical or [], _text_places(X)
        for places in (text, sorted({*text, *self._coded})):
            if len(places) == len(lists):
                return dict(zip(places, lists, strict=True))
        raise DriversError(
            f"The model was trained on {len(lists)} columns of categories, but the data have "
            f"{listing(map(repr, X.columns[text])) or 'none'}. Do numbers need to be categorical?"
        )

    def matrix(self, X: Table) -> np.ndarray:
        values = _numbers(X, self.categories(X) if isinstance(X, pd.DataFrame) else {})
        if isinstance(X, np.ndarray) and X.dtype != float:
            values = values.astype(np.float32)
        zero = np.abs(values) <= np.float32(1e-35)
        if self._zero_is_missing:
            numeric = ~np.isin(np.arange(values.shape[1]), list(self._coded))
            return np.where(zero & numeric, np.nan, values)
        return np.where(zero, 0, values)

    def trees(self) -> list[Tree]:
        linear = any("is_linear=1" in block for block in self._blocks)
        return [] if linear else [self._tree(_facts(block)) for block in self._blocks]

    def _tree(self, facts: dict[str, str]) -> Tree:
        def read(name: str, kind: type = int) -> np.ndarray:
            return np.fromstring(facts.get(name, ""), kind, sep=" ")

        leaves, kind = read("leaf_value", float), read("decision_type")
        threshold, by_category = read("threshold", float), kind & 1 == 1
        # Where it saw no missing value, it takes one for zero.
        missing_left = np.where(kind >> 2, kind & 2, threshold >= 0) * ~by_category
        sides = read("left_child"), read("right_child")
        children = (np.where(side < 0, len(kind) + ~side, side) for side in sides)
        splits, blank = (read("split_feature"), threshold, missing_left, *children), leaves * 0 - 1
        fields = [np.concatenate([each, blank]) for each in splits]
        members = {}
        if by_category.any():
            flags, ends = _bits(read("cat_threshold")), 32 * read("cat_boundaries")
            for node in np.flatnonzero(by_category).tolist():
                members[node] = flags[ends[int(threshold[node])] : ends[int(threshold[node]) + 1]]
        return (*fields, np.concatenate([kind, self._factor * leaves])), members


def _facts(block: str) -> dict[str, str]:
    return dict(line.split("=", 1) for line in block.splitlines() if "=" in line)


class XGBoost:
    precision = 1e-5  # it adds in float32

    def __init__(self, model: Any) -> None:
        self.model, self._missing = model, getattr(model, "missing", np.nan)
        if hasattr(model, "get_booster"):  # which, unlike a Booster, stops at its best round
            self.model = model.get_booster()
            if best := self.model.attr("best_iteration"):
                self.model = self.model[: int(best) + 1]
        learner = json.loads(self.model.save_raw("json"))["learner"]
        sizes, self._booster = learner["learner_model_param"], learner["gradient_booster"]
        if max(int(sizes["num_class"]), int(sizes["num_target"])) > 1:
            raise DriversError(TWO_CLASSES)
        self.two_valued = learner["objective"]["name"] in ("binary:logistic", "binary:logitraw")
        self.names, self.width = learner.get("feature_names", []), int(sizes["num_feature"])
        self._own = self._booster.get("gbtree", self._booster)["model"]
        self._known: dict[int, list] = {}
        self._coded = {
            place: stored
            for place, stored in enumerate(self._own.get("cats", {}).get("enc", []))
            if stored["values"]
        }

    def predict(self, X: Table) -> np.ndarray:
        return self.model.inplace_predict(self.matrix(X), validate_features=False)

    def chances(self, X: Table) -> np.ndarray:
        return expit(self.margins(X))

    def margins(self, X: Table) -> np.ndarray:
        options = {"predict_type": "margin", "validate_features": False}
        return self.model.inplace_predict(self.matrix(X), **options).astype(float)

    def categories(self, X: pd.DataFrame) -> dict[int, list]:
        if nameless := [j for j in _text_places(X) if j not in self._coded]:
            raise DriversError(
                f"{X.columns[nameless[0]]!r} holds categories, but the model knows it as numbers. "
                "Give it those; XGBoost keeps the names of categories from version 3.1."
            )
        if not self._known:  # once, since later rows may hold only some of them
            self._known = {j: _spelled(stored, X.iloc[:, j]) for j, stored in self._coded.items()}
        return self._known

    def matrix(self, X: Table) -> np.ndarray:
        if sparse.issparse(X):  # what is not stored is missing, not zero
            cells, X = sparse.coo_array(X), np.full(X.shape, np.nan)
            X[cells.coords] = cells.data
        values = _numbers(X, self.categories(X) if isinstance(X, pd.DataFrame) else {})
        values = values.astype(np.float32)
        return np.where(values == np.float32(self._missing), np.nan, values)

    def trees(self) -> list[Tree]:
        own = self._own.get("trees", [])
        return list(map(_xgboost_tree, own, self._booster.get("weight_drop", [1] * len(own))))


def _xgboost_tree(own: dict[str, list], factor: float) -> Tree:
    left, right = np.array(own["left_children"]), np.array(own["right_children"])
    numbers, missing_left = np.array(own["split_conditions"], "f4"), np.array(own["default_left"])
    feature, members = np.where(left < 0, -1, own["split_indices"]), {}
    parts = (own[f"categories_{part}"] for part in ("nodes", "segments", "sizes"))
    for node, start, size in zip(*parts, strict=True):  # its members go right
        members[node] = np.bincount(own["categories"][start : start + size], minlength=1) > 0
        left[node], right[node] = right[node], left[node]
        missing_left[node] = 1 - missing_left[node]
    below = np.nextafter(numbers, np.float32(-np.inf))  # it asks for less than, not up to
    return (feature, below, missing_left, left, right, factor * numbers.astype(float)), members


def _spelled(stored: dict[str, list], column: pd.Series) -> list:
    """XGBoost cuts names beyond ASCII short, so then the column's own must match what is left."""
    if not (ends := stored.get("offsets")):
        return stored["values"]
    text = np.array(stored["values"]).astype(np.uint8).tobytes()
    if text.isascii():
        return [text[start:end].decode() for start, end in pairwise(ends)]
    own = list(map(str, column.astype("category").cat.categories))
    for names in (own, sorted(own)):
        if len(names) == len(ends) - 1 and "".join(names).encode().startswith(text):
            return names
    raise DriversError(f"{column.name!r} must have just the categories that the model knows.")


def _text_places(X: pd.DataFrame) -> list[int]:
    return [j for j, dtype in enumerate(X.dtypes) if not pd.api.types.is_numeric_dtype(dtype)]


def _numbers(X: Table, categories: dict[int, list] | None = None) -> np.ndarray:
    """With each category as its place in the model's list, and any other as missing."""
    if not isinstance(X, pd.DataFrame):
        return np.asarray(
            X.toarray() if isinstance(X, sparse.spmatrix | sparse.sparray) else X, float
        )
    values = np.empty(X.shape, order="F")
    for place, (_, column) in enumerate(X.items()):
        if categories and place in categories:
            which, held = pd.factorize(column)
            codes = {name: code for code, name in enumerate(categories[place])}
            values[:, place] = np.array([*(codes.get(k, np.nan) for k in held), np.nan])[which]
        else:
            values[:, place] = column.to_numpy(float, na_value=np.nan)
    return values


def _bits(words: np.ndarray) -> np.ndarray:
    return np.unpackbits(words.astype("<u4").view(np.uint8), bitorder="little").view(bool)


def joined(trees: list[Tree]) -> Nodes:
    kinds = np.int64, float, bool, np.int64, np.int64, float
    parts = zip(*(fields for fields, _ in trees), strict=True)
    arrays = [np.concatenate(part).astype(kind) for part, kind in zip(parts, kinds, strict=True)]
    roots = np.cumsum([0, *(len(fields[0]) for fields, _ in trees)])
    sets = {r + k: v for r, (_, own) in zip(roots, trees, strict=False) for k, v in own.items()}
    ends, spans = np.cumsum([0, *map(len, sets.values())]), np.zeros((roots[-1], 2), np.int64)
    spans[list(sets)] = np.c_[ends[:-1], ends[1:]]
    members = np.concatenate([np.zeros(0, bool), *sets.values()])
    return Nodes._make([roots[:-1], *arrays, spans, members])
