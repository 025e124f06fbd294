"""Other models, trained and judged on the scorecard's rows: what does its simplicity cost?"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from drivers_lib.core.display import Displayed
from drivers_lib.core.models import fit_weighted, stock_model
from drivers_lib.data.codes import columns_of
from drivers_lib.scorecard.binner import woe_matrix
from drivers_lib.scorecard.result import Validation
from drivers_lib.scorecard.validation import Scores, as_fields, auc, auc_gain
from drivers_lib.scorecard.values import key

MOST_ROWS = 30_000  # to train on, and again to judge on
MOST_VARIABLES = 60
# Each one's stock model, and whether it is given WoE in place of the raw values.
CHALLENGERS = {
    "Logistic regression": ("logistic", False),
    "Gradient boosting": ("boosting", False),
    "Neural network": ("mlp", False),
    "Neural network on WoE": ("mlp", True),
}


@dataclass(frozen=True, repr=False)
class Contest(Displayed):
    _overview = "scorecard.sections.challengers:overview"

    result: Validation
    table: pd.DataFrame  # each model's AUC and its gain over the scorecard, which comes first
    usable: int  # variables, of which the challengers get up to MOST_VARIABLES
    taught: int  # rows
    judged: int


def challenge(result: Validation, seed: int = 0) -> Contest | None:
    """Fit four other models. None if there is no held-out sample, or no variable to learn from.

    >>> from drivers_lib import scorecard
    >>> scorecard.challenge(scorecard.example()).table["model"][2]
    'Gradient boosting'
    """
    training, main, evidence = result.training, result.main, result.binner.evidence_
    rng = np.random.default_rng(seed)
    taught, judged = (_some_rows(sample.sampled.events, rng) for sample in (training, main))
    X, rows = training.X.iloc[taught], training.sampled.part(taught)
    allowed = [d.variable for d in result.model.selection if d.step != "excluded"]
    usable = [name for name in allowed if X[name].nunique(dropna=False) > 1]
    if not (result.others and (names := usable[:MOST_VARIABLES])):
        return None
    frames = X[names], main.X.iloc[judged][names]
    raw = [_as_in(frames[0], frame) for frame in frames]
    coded = [pd.DataFrame(woe_matrix([evidence[name] for name in names], f)) for f in frames]
    scores = main.known.part(judged)
    table = [_row("Scorecard", scores)]
    for name, (kind, woe) in CHALLENGERS.items():
        train, test = coded if woe else raw
        model = stock_model(kind, train, binary=True, seed=seed)
        fit_weighted(model, train, rows.events, rows.weights / rows.weights.mean())
        rival = replace(scores, values=-model.predict_proba(test)[:, 1])
        table.append(_row(name, rival) | as_fields("gain", auc_gain(scores, rival.values)))
    return Contest(result, pd.DataFrame(table), len(usable), len(taught), len(judged))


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
