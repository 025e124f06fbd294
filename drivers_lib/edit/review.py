"""What the editor says about one variable's bins, and about the scorecard that they all make."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from drivers_lib.core.metrics import auc
from drivers_lib.edit.sample import Part, Sample
from drivers_lib.scorecard.binner import woe_matrix
from drivers_lib.scorecard.bins import Bins
from drivers_lib.scorecard.editing.rebinning import highest_iv
from drivers_lib.scorecard.evidence import Evidence, broken_constraints
from drivers_lib.scorecard.outcomes import Outcomes
from drivers_lib.scorecard.selection import Decision, Rules, Selector

MOST_PER_CLASS = 20_000  # rows behind the live fit; leaving out others moves only its intercept


@dataclass(frozen=True)
class Review:
    training: Evidence
    validation: Evidence  # as observed, with no override
    optimum: float  # the IV of optimal bins under the same constraints
    broken: list[str]
    broken_in_report: list[str]  # only once the validation rows are counted too


@dataclass(frozen=True)
class Assessment:
    gini: float  # on the validation rows
    decisions: dict[str, Decision]


def review(sample: Sample, bins: Bins) -> Review:
    training = sample.training.weigh(bins)
    validation = sample.validation.weigh(bins.changed(overrides=()))
    rows = [
        row.changed(non_targets=good, targets=bad)
        for row, (good, bad) in zip(training.rows, training.counts + validation.counts, strict=True)
    ]
    broken = broken_constraints(training)
    in_report = [] if broken else broken_constraints(training.changed(rows=rows))
    return Review(training, validation, highest_iv(sample, bins), broken, in_report)


def assess(sample: Sample, variables: Sequence[Bins], rules: Rules) -> Assessment:
    """Select and fit as the report does, on the training part, and score the validation part."""
    evidence = {bins.name: sample.training.weigh(bins) for bins in variables}
    fitting, held = _thinned(sample.training, rules.random_state), sample.validation
    selector = Selector(list(evidence.values()), fitting.frame, fitting.outcomes, rules)
    selection = selector.select(rows_repeat=sample.binner.weight_kind == "frequency")
    risk = (
        woe_matrix([evidence[name] for name in selection.fitted], held.frame) @ selection.fit.coef
    )
    gini = 2 * auc(held.outcomes.events, risk, held.outcomes.weights) - 1
    return Assessment(gini, {decision.variable: decision for decision in selection.log})


def _thinned(part: Part, seed: int) -> Part:
    rng, events = np.random.default_rng(seed), part.outcomes.events
    classes = [rng.permutation(np.flatnonzero(flags)) for flags in (events, ~events)]
    rows = np.sort(np.concatenate([rows[:MOST_PER_CLASS] for rows in classes]))
    return Part(part.frame.iloc[rows], Outcomes.of(events[rows], part.outcomes.frequencies[rows]))
