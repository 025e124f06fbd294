"""What either way of fitting is told, and what it gives: log-odds by bin, and its decisions."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
from pydantic import Field

from drivers_lib.core.documents import Record
from drivers_lib.scorecard.evidence import Evidence

FitMethod = Literal["joint", "woe"]
Step = Literal[
    "selected", "forced", "excluded", "iv", "correlation", "significance", "sign", "size"
]


class Rules(Record):
    fit_method: FitMethod = "woe"  # as in files that do not say
    include: tuple[str, ...]
    exclude: tuple[str, ...]
    max_variables: int | None = Field(default=None, ge=1)
    min_iv: float = Field(default=0.02, ge=0)  # these three are the classic fit's
    max_correlation: float = Field(default=0.8, gt=0, le=1)
    max_p_value: float = Field(default=0.25, gt=0, le=1)
    random_state: int = Field(ge=0)


class Decision(Record):
    variable: str
    iv: float
    selected: bool
    step: Step
    reason: str
    value: float | None = None  # the correlation, p-value, chi-square or coefficient that decided
    rival: str | None = None  # the variable that it was too close to, which ends the reason
    leak: bool = False


@dataclass(frozen=True)
class Part:
    evidence: Evidence
    log_odds: np.ndarray  # what each bin adds to those of the target
    coefficient: float | None  # of its WoE, if it has one
    standard_error: float | None = None
    vif: float | None = None


@dataclass(frozen=True)
class Fitted:
    parts: dict[str, Part]  # by falling IV, as are the decisions
    intercept: float
    intercept_error: float
    decisions: dict[str, Decision]


class Log:
    """The decision on each candidate."""

    def __init__(self, candidates: Mapping[str, Evidence], rules: Rules) -> None:
        self.candidates, self.forced = candidates, rules.include
        self.iv = {name: variable.iv for name, variable in candidates.items()}
        self.decisions: dict[str, Decision] = {}
        for name in rules.exclude:
            self.note(name, "excluded", "Forced out.")

    def ranking(self) -> list[str]:
        return sorted(self.iv, key=lambda name: -round(self.iv[name], 12))

    def open(self) -> list[str]:
        """The undecided variables, by falling IV, but the forced ones first."""
        names = (name for name in self.ranking() if name not in self.decisions)
        return sorted(names, key=lambda name: name not in self.forced)

    def note(self, name: str, step: Step, reason: str, **details: object) -> None:
        fields = {"variable": name, "iv": self.iv[name], "selected": step in ("selected", "forced")}
        self.decisions[name] = Decision.checked(fields | {"step": step, "reason": reason} | details)

    def flat(self, name: str) -> None:
        step: Step = "forced" if name in self.forced else "iv"
        self.note(name, step, "All rows have the same WoE, so it tells nothing.")

    def copies(
        self, names: list[str], values: np.ndarray, closeness: np.ndarray, limit: float, words: str
    ) -> list[str]:
        """Notes those too close to an earlier one that stays. `words` take the value and rival."""
        kept: list[int] = []
        for place, name in enumerate(names):
            if name in self.forced or not (closeness[place, kept] > limit).any():
                kept.append(place)
                continue
            nearest = kept[closeness[place, kept].argmax()]
            value, rival = values[place, nearest], names[nearest]
            self.note(name, "correlation", words.format(value, rival), value=value, rival=rival)
        return [name for place, name in enumerate(names) if place not in kept]

    def keep(
        self, name: str, reason: str, *, value: float | None, iv: float, held: bool = False
    ) -> None:
        """`held` says that its coefficient would have the wrong sign."""
        self.iv[name] = iv
        if name not in self.forced:
            self.note(name, "selected", reason, value=value)
        elif held:
            reason = "Forced in, but held at zero: its coefficient would have the wrong sign."
            self.note(name, "forced", reason, value=value)
        else:
            self.note(name, "forced", "Forced in.")

    def fitted(self, parts: Mapping[str, Part], intercept: float, error: float) -> Fitted:
        """A variable that stays without a part gives every bin the same points."""
        decisions = {name: self.decisions[name] for name in self.ranking()}
        kept = (self.candidates[name] for name in decisions if decisions[name].selected)
        every = {v.name: parts.get(v.name) or Part(v, np.zeros(len(v.rows)), 0.0) for v in kept}
        return Fitted(every, intercept, error, decisions)


def inflation(correlation: np.ndarray) -> np.ndarray:
    """Variance inflation factors. A faint ridge keeps those of two forced copies finite."""
    filled = correlation.copy()
    np.fill_diagonal(filled, 1 + 1e-12)
    return np.linalg.inv(filled).diagonal()
