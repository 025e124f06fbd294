"""Other models, trained and judged on the scorecard's rows: what does its simplicity cost?"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from sklearn.base import clone

from drivers_lib.core.display import Displayed
from drivers_lib.core.models import fit_weighted, stock_model
from drivers_lib.data.codes import columns_of
from drivers_lib.scorecard.binner import woe_matrix
from drivers_lib.scorecard.estimator import Scorecard
from drivers_lib.scorecard.fitting import WOE_BINNING, WOE_RULES
from drivers_lib.scorecard.metrics import Scores, as_fields, auc, auc_gain
from drivers_lib.scorecard.result import Validation
from drivers_lib.scorecard.setup import fit
from drivers_lib.scorecard.values import key

MOST_ROWS = 30_000  # to train on, and again to judge on
MOST_VARIABLES = 60
FITS = {"joint": "Joint scorecard", "woe": "Classic scorecard"}
# Each one's stock model, and whether it is given WoE in place of the raw values.
NETWORKS = {"Neural network": ("mlp", False), "Neural network on WoE": ("mlp", True)}
STOPPING = 0.15  # of its rows, those on which boosting learns when to stop


@dataclass(frozen=True, repr=False)
class Contest(Displayed):
    _overview = "scorecard.sections.challengers:overview"

    result: Validation
    table: pd.DataFrame  # each model's AUC and its gain over the scorecard, which comes first
    usable: int  # variables, of which the challengers get up to MOST_VARIABLES
    taught: int  # rows
    judged: int


def challenge(result: Validation, seed: int = 0, *, networks: bool = False) -> Contest | None:
    """Fit the other kind of scorecard, logistic regression, boosting and, if asked, `networks`.

    None if there is no held-out sample, or no variable to learn from.

    >>> from drivers_lib import scorecard
    >>> scorecard.challenge(scorecard.example()).table["model"][3]
    'Gradient boosting'
    """
    training, main, evidence = result.training, result.main, result.binner.evidence_
    rng = np.random.default_rng(seed)
    taught, judged = (_some_rows(sample.sampled.events, rng) for sample in (training, main))
    X, rows = training.X.iloc[taught], training.sampled.part(taught)
    allowed = [d.variable for d in result.model.selection if d.step != "excluded"]
    usable = [name for name in allowed if X[name].nunique(dropna=False) > 1]
    if not (result.samples and result.others and (names := usable[:MOST_VARIABLES])):
        return None
    frames = X[names], main.X.iloc[judged][names]
    raw = [_as_in(frames[0], frame) for frame in frames]
    ids, weights = result.samples.training.ids, rows.weights / rows.weights.mean()
    other = fit(_other_kind(result.card), result.samples)
    values = {FITS[other.model_.rules.fit_method]: other.points(main.X.iloc[judged])}
    coded = [pd.DataFrame(woe_matrix([evidence[name] for name in names], f)) for f in frames]
    stock = {"Logistic regression": ("logistic", False)} | (NETWORKS if networks else {})
    for name, (kind, woe) in stock.items():
        train, test = coded if woe else raw
        model = stock_model(kind, train, binary=True, seed=seed)
        values[name] = -fit_weighted(model, train, rows.events, weights).predict_proba(test)[:, 1]
    customers = np.arange(len(X)) if ids is None else ids[taught]
    values["Gradient boosting"] = -_boosted(raw, rows.events, weights, customers, seed)
    scores = main.known.part(judged)
    table = [_row("Scorecard", scores)]
    for name, rival in values.items():
        gain = as_fields("gain", auc_gain(scores, rival))
        table.append(_row(name, replace(scores, values=rival)) | gain)
    return Contest(result, pd.DataFrame(table), len(usable), len(taught), len(judged))


def _other_kind(card: Scorecard) -> Scorecard:
    other = clone(card).set_params(fit_method="woe")
    if card.model_.rules.fit_method == "woe":
        classic = [*WOE_RULES, *(f"binner__{name}" for name in WOE_BINNING if card.binner)]
        other.set_params(fit_method="joint", **dict.fromkeys(classic))
    return other


def _boosted(
    frames: list[pd.DataFrame], events: np.ndarray, weights: np.ndarray, ids: np.ndarray, seed: int
) -> np.ndarray:
    """The second frame's log-odds, from trees that stop growing when other customers say so."""
    model = stock_model("boosting", frames[0], binary=True, seed=seed)
    train, test = model[0].fit_transform(frames[0]), model[0].transform(frames[1])
    stops = np.random.default_rng(seed).random(ids.max() + 1)[ids] < STOPPING
    if min(len(set(events[stops])), len(set(events[~stops]))) < 2:
        return model[1].fit(train, events, weights).decision_function(test)
    trees = model[1].set_params(early_stopping=True, max_iter=500, max_features=0.5)
    checked = {"X_val": train[stops], "y_val": events[stops], "sample_weight_val": weights[stops]}
    trees.fit(train[~stops], events[~stops], weights[~stops], **checked)
    return trees.decision_function(test)


def _some_rows(events: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Up to MOST_ROWS, sparing the rarer class: AUC does not depend on the classes' mix."""
    rare, common = sorted((np.flatnonzero(events == value) for value in (0, 1)), key=len)
    rare = rng.permutation(rare)[: MOST_ROWS // 2]
    return np.sort(np.r_[rare, rng.permutation(common)[: MOST_ROWS - len(rare)]])


def _as_in(training: pd.DataFrame, frame: pd.DataFrame) -> pd.DataFrame:
    """With categories spelt as in training, and infinities at the ends of its range."""
    columns = {}
    for name, known in columns_of(training):
        if known.dtype == float:
            finite = known[np.isfinite(known)]
            columns[name] = frame[name].replace({-np.inf: finite.min(), np.inf: finite.max()})
        else:
            columns[name] = frame[name].map(key, na_action="ignore").astype(object)
    return pd.DataFrame(columns)


def _row(name: str, scores: Scores) -> dict[str, object]:
    area = auc(scores)
    return {"model": name, **as_fields("auc", area), "gini": 2 * area.value - 1}
