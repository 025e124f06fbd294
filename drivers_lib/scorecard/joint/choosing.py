"""Which variables the joint fit keeps, and why each of the others leaves."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from drivers_lib.scorecard.counts import Outcomes
from drivers_lib.scorecard.evidence import Evidence, evidence_of
from drivers_lib.scorecard.fitted import Fitted, Log, Part, Rules, inflation
from drivers_lib.scorecard.joint.shaping import Shape, joint_settings, shape
from drivers_lib.scorecard.joint.smoother import Smoother
from drivers_lib.scorecard.joint.terms import FineTerm

FIRST_STEPS, LATER_STEPS = 8, 3
AT_FIRST, AT_A_TIME = 40, 20  # variables that are admitted
LEAST_STRENGTH = 2.2  # under a tenth of pure-noise variables reach it
AGAINST = -1.64  # the z below which an effect runs against the variable's own rates
NEAR_COPY = 0.95  # a correlation of two variables' effects
CORRELATED_ROWS = 10_000
OVERLAP = 0.3  # one that is worth naming in the log


class JointFit:
    """`terms` has every candidate that the rules do not exclude."""

    def __init__(
        self,
        candidates: Mapping[str, Evidence],
        terms: Mapping[str, FineTerm],
        outcomes: Outcomes,
        rules: Rules,
    ) -> None:
        self.candidates, self.outcomes, self.forced = candidates, outcomes, set(rules.include)
        self.log, self.smoother = Log(candidates, rules), Smoother(outcomes)
        self.settings = {name: joint_settings(term.bins.settings) for name, term in terms.items()}
        self.shapes: dict[str, Shape] = {}
        self.rows = self.smoother.some_rows(CORRELATED_ROWS)
        waiting = []
        for name in self.log.open():
            if np.ptp(terms[name].basis[terms[name].counts.any(axis=1)], axis=0).any():
                waiting.append(terms[name])
            else:
                self.log.flat(name)
        self.tested = len(waiting)
        self._admit(waiting)

    def _admit(self, waiting: list[FineTerm]) -> None:
        """The cost grows steeply with their number, so many variables enter a few at a time."""
        smoother, room = self.smoother, max(AT_FIRST, len(self.forced))
        while waiting:
            if len(waiting) > room:
                promise = smoother.promise(waiting)
                promise[[term.bins.name in self.forced for term in waiting]] = np.inf
                waiting = [waiting[place] for place in np.argsort(-promise, kind="stable")]
            new, waiting, is_first = waiting[:room], waiting[room:], not smoother.effects
            for term in new:
                smoother.add(term, forced=term.bins.name in self.forced)
            smoother.run(FIRST_STEPS)
            while self._drop():
                smoother.run(LATER_STEPS)
            # The first were ranked alone, so one that helps only beside them has yet to be seen.
            stayed = sum(term.bins.name in smoother.effects for term in new)
            if stayed <= len(new) / 4 and not (is_first and stayed):
                break
            room = 2 * len(new) if stayed > 0.9 * len(new) else AT_A_TIME
        for term in waiting:
            reason = "It explains less of what the scorecard misses than others that were too weak."
            self.log.note(term.bins.name, "significance", reason)

    def _drop(self) -> bool:
        """Shape every effect, and drop those that fail the first test that any fails."""
        effects = self.smoother.effects
        shapes = {k: shape(effects[k], self.settings[k], k in self.forced) for k in effects}
        ranking = sorted(shapes, key=lambda name: -round(shapes[name].strength, 9))
        self.shapes = {name: shapes[name] for name in ranking}
        failed = self._copies() or self._weak() or self._backwards()
        for name in failed:
            del effects[name]
        return bool(failed)

    def _needed(self, name: str, rank: int) -> float:
        """The bar rises with the number of candidates, and falls with the number that pass it."""
        term = self.shapes[name].effect.term
        chosen = max(term.counts.any(axis=1).sum() - 2, 0) if term.given else 0  # WoE is not shrunk
        return max(LEAST_STRENGTH, 0.6 + 0.9 * np.log(self.tested / rank)) + chosen

    def _weak(self) -> list[str]:
        failed = []
        for rank, (name, each) in enumerate(self.shapes.items(), 1):
            needed = self._needed(name, rank)
            if each.strength < needed and name not in self.forced:
                figures = f"chi-square {each.strength:.1f}, where {needed:.1f} was needed"
                reason = f"It adds no more than chance to the other variables ({figures})."
                self.log.note(name, "significance", reason, value=each.strength)
                failed.append(name)
        return failed

    def _backwards(self) -> list[str]:
        rate, scores = np.average(self.outcomes.events, weights=self.outcomes.frequencies), {}
        for name in (name for name in self.shapes if name not in self.forced):
            each = self.shapes[name]
            counts = self.outcomes.count(each.effect.term.codes, len(each.homes))
            sizes = counts.sum(axis=1)
            values = each.by_fine_bin - np.average(each.by_fine_bin, weights=sizes)
            scores[name] = values @ counts[:, 1] / np.sqrt(rate * (1 - rate) * sizes @ values**2)
        failed = [name for name, z in scores.items() if z < AGAINST]
        for name in failed:
            reason = "Beside the other variables, its points would run against its own rates."
            self.log.note(name, "sign", reason, value=scores[name])
        return failed

    def _copies(self) -> list[str]:
        names = sorted(self.shapes, key=lambda name: name not in self.forced)
        columns = self._standardized([self._column(name) for name in names])
        correlation = columns @ columns.T
        words = "Its points would correlate {:.2f} with those of {}."
        return self.log.copies(names, correlation, correlation, NEAR_COPY, words)

    def _column(self, name: str) -> np.ndarray:
        each = self.shapes[name]
        return each.by_fine_bin[each.effect.term.codes[self.rows]]

    def _standardized(self, columns: list[np.ndarray]) -> np.ndarray:
        """Their products are then weighted correlations."""
        weights = self.smoother.frequencies[self.rows]
        matrix = np.reshape(columns, (len(columns), len(weights)))
        matrix = (matrix - (matrix @ weights / weights.sum())[:, None]) * np.sqrt(weights)
        return matrix / np.linalg.norm(matrix, axis=1, keepdims=True).clip(1e-9)

    def fitted(self, frame: pd.DataFrame) -> Fitted:
        columns = self._standardized([self._column(name) for name in self.shapes])
        parts = {}
        vifs = inflation(columns @ columns.T)
        for rank, ((name, each), vif) in enumerate(zip(self.shapes.items(), vifs, strict=True), 1):
            evidence, coefficient = evidence_of(each.counts, each.bins), None
            if each.effect.term.given:
                evidence, coefficient = self.candidates[name], min(each.effect.coef[0], 0)
            parts[name] = Part(evidence, each.values, coefficient, vif=vif)
            figures = f"chi-square {each.strength:,.1f}, where {self._needed(name, rank):.1f}"
            reason = f"It adds to the other variables ({figures} was needed)."
            self.log.keep(name, reason, value=each.strength, iv=evidence.iv, held=coefficient == 0)
        self._name_overlaps(columns, frame.iloc[self.rows])
        return self.log.fitted(parts, *self._intercept())

    def _name_overlaps(self, columns: np.ndarray, frame: pd.DataFrame) -> None:
        """A validator will ask why a variable that tells something alone was not needed."""
        for name, decision in list(self.log.decisions.items()):
            if decision.step not in ("significance", "sign") or not self.shapes:
                continue
            alone = self.candidates[name]
            woe = self._standardized([alone.bins.look_up(frame[name], alone.woe)])[0]
            closeness = np.abs(columns @ woe)
            if closeness.max() > OVERLAP:
                rival = list(self.shapes)[closeness.argmax()]
                reason = f"{decision.reason} It overlaps most with {rival}."
                self.log.decisions[name] = decision.changed(reason=reason, rival=rival)

    def _intercept(self) -> tuple[float, float]:
        """With its error. It alone is fitted again, which leaves the bins' shrinkage as it is."""
        smoother = self.smoother
        parts = [(each.effect.term, each.by_fine_bin) for each in self.shapes.values()]
        log_odds = smoother.log_odds(parts, smoother.intercept)
        shift = 0.0
        for _ in range(50):
            score, information = smoother.slopes(log_odds + shift).sum(axis=0)
            shift += np.clip(score / information, -1, 1)
            if abs(score) < 1e-6 * information:
                break
        return smoother.intercept + shift, information**-0.5
