"""Other models, trained and judged on the scorecard's rows: what does its simplicity cost?"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from drivers_lib import show
from drivers_lib.core.models import fit_weighted, stock_model
from drivers_lib.scorecard import validation
from drivers_lib.scorecard.binner import woe_matrix
from drivers_lib.scorecard.result import Review
from drivers_lib.scorecard.sections.performance import span
from drivers_lib.scorecard.values import key
from drivers_lib.show.numbers import count
from drivers_lib.show.tables import Columns

MOST_ROWS = 30_000  # to train on, and again to judge on
MOST_VARIABLES = 60
# Each one's stock model, and whether it is given WoE in place of the raw values.
CHALLENGERS = {
    "Logistic regression": ("logistic", False),
    "Gradient boosting": ("boosting", False),
    "Neural network": ("mlp", False),
    "Neural network on WoE": ("mlp", True),
}


@dataclass(frozen=True)
class Contest:
    table: pd.DataFrame  # the scorecard first
    terms: str  # what the challengers were given, in words

    @property
    def finding(self) -> str:
        rivals = self.table[1:]
        if (ahead := rivals[rivals["gain_low"] > 0]).empty:
            return f"None of {len(rivals)} challenger models ranks significantly better."
        best = ahead.loc[ahead["auc"].idxmax()]
        return (
            f"The challenger “{best['model']}” ranks better than the scorecard: "
            f"its AUC is {best['auc']:.3f} against {self.table['auc'][0]:.3f}."
        )


def challenge(review: Review, seed: int) -> Contest | None:
    """None when monitoring, and where there is no held-out sample or no variable to learn from."""
    setup = review.setup
    if setup is None or setup.main is None:
        return None
    rng = np.random.default_rng(seed)
    taught, judged = (_some_rows(s.events, rng) for s in (setup.training, setup.main))
    X, log = setup.training.X.iloc[taught], review.model.selection
    allowed = [d.variable for d in log if d.step != "excluded"]
    usable = [name for name in allowed if X[name].nunique(dropna=False) > 1]
    if not (names := usable[:MOST_VARIABLES]):
        return None
    frames = X[names], setup.main.X.iloc[judged][names]
    evidence = [review.binner.evidence_[name] for name in names]
    inputs = {
        False: [_as_in(frames[0], frame) for frame in frames],
        True: [pd.DataFrame(woe_matrix(evidence, frame)) for frame in frames],
    }
    events, weights = setup.training.events[taught], review.training.sampled.weights[taught]
    scores = review.main.known.part(judged)
    rivals = {"Scorecard": scores.values}
    for name, (kind, woe) in CHALLENGERS.items():
        train, test = inputs[woe]
        model = stock_model(kind, train, binary=True, seed=seed)
        fit_weighted(model, train, events, weights / weights.mean())
        rivals[name] = -model.predict_proba(test)[:, 1]
    table = pd.DataFrame([_row(name, scores, values) for name, values in rivals.items()])
    terms = [
        f"The challengers get {count(len(names), 'variable')}: "
        + ("those with the highest IV." if len(usable) > len(names) else "all that were allowed."),
        f"To bound the cost, they learn from a random {len(taught):,} of the training rows."
        * (len(taught) < len(setup.training.X)),
        f"All the models are judged here on a random {len(judged):,} held-out rows."
        * (len(judged) < len(setup.main.X)),
    ]
    return Contest(table, " ".join(filter(None, terms)))


def _some_rows(events: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Up to MOST_ROWS, sparing the rarer class: AUC does not depend on the classes' mix."""
    rare, common = sorted((np.flatnonzero(events == value) for value in (0, 1)), key=len)
    rare = rng.permutation(rare)[: MOST_ROWS // 2]
    return np.sort(np.r_[rare, rng.permutation(common)[: MOST_ROWS - len(rare)]])


def _as_in(training: pd.DataFrame, frame: pd.DataFrame) -> pd.DataFrame:
    """With categories spelt as in training, and infinities at the ends of its range."""
    columns = {}
    for name, known in training.items():
        if known.dtype == float:
            finite = known[np.isfinite(known)]
            columns[name] = frame[name].replace({-np.inf: finite.min(), np.inf: finite.max()})
        else:
            columns[name] = frame[name].map(key, na_action="ignore").astype(object)
    return pd.DataFrame(columns)


def _row(name: str, scores: validation.Scores, values: np.ndarray) -> dict[str, object]:
    area = validation.auc(replace(scores, values=values))
    row = {"model": name, "auc": area.value, "auc_low": area.low, "auc_high": area.high}
    row |= {"auc_interval": span(area), "gini": 2 * area.value - 1}
    if name == "Scorecard":
        return row
    gain = validation.auc_gain(scores, values)
    row |= {"gain": gain.value, "gain_low": gain.low, "gain_high": gain.high}
    return row | {"gain_interval": span(gain, "+.3f")}


def show_contest(review: Review, contest: Contest | None) -> None:
    if contest is None:
        return
    show.heading("Challengers")
    show.text(
        "A scorecard adds up one step function per variable, which makes it easy to check and to",
        "explain. Other models show what that costs. They are untuned: plain logistic regression,",
        "boosted trees, and a network with two layers of 25 units, given raw values or WoE.",
        contest.terms,
    )
    columns: Columns = {
        "model": "Model",
        "auc": ("AUC", ".3f"),
        "auc_interval": "95% interval",
        "gini": ("Gini", ".3f"),
        "gain": ("AUC less the scorecard's", "+.3f"),
        "gain_interval": "95% interval",
    }
    show.table(
        "challengers",
        contest.table,
        f"The scorecard and its challengers in {review.where}",
        columns,
        marks={"gain": contest.table["gain_low"] > 0},
        finding=contest.finding,
        note="Each difference is judged on the same rows, by DeLong's paired test.",
        slide=True,
    )
