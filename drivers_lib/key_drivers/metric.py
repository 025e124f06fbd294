"""How answers become the score that a client knows: a mean, a top box, or a Net Promoter Score."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Self

import numpy as np

from drivers_lib.core.errors import DriversError
from drivers_lib.core.outcome import Outcome
from drivers_lib.data.codebook import Entry, Kind
from drivers_lib.data.scales import asks_to_recommend

PROMOTERS_FROM, DETRACTORS_TO = 9, 6


class Measure(StrEnum):
    MEAN = "mean"
    TOP_BOX = "top_box"  # also the share who say yes
    NPS = "nps"


@dataclass(frozen=True)
class Metric:
    measure: Measure
    ends: tuple = ()  # of the scale, if there is one
    backward: bool = False  # whether the answers are turned first, so that high means more
    good: int = 0  # 1 if a higher score is better, -1 if a lower one is, and 0 if nobody knows
    is_flag: bool = False  # so that turning it only finds its yes

    @classmethod
    def of_driver(cls, entry: Entry, measure: Measure) -> Self:
        """Ratings are top boxes beside an outcome that is reported as one, and otherwise means."""
        backward, is_flag = entry.is_backward, entry.kind is Kind.FLAG
        if is_flag and ("more" in entry.origins or entry.ends == (0, 1)):
            backward = entry.more < 0
        boxed = is_flag or (entry.kind is Kind.RATING and measure is Measure.TOP_BOX)
        ends = entry.ends if entry.kind in (Kind.FLAG, Kind.RATING) else ()
        good = -entry.direction if backward else entry.direction
        measure = Measure.TOP_BOX if boxed and ends else Measure.MEAN
        return cls(measure, ends, backward, good, is_flag)

    @classmethod
    def of_outcome(cls, outcome: Outcome, entry: Entry, asked: Measure | None, aim: int) -> Self:
        """`aim` is 1 if higher values of the outcome are better. A goal turns no scale."""
        if outcome.two_valued:
            if asked is Measure.NPS:
                raise DriversError("metric is nps, but the outcome has two values or a top_box.")
            return cls(Measure.TOP_BOX, (0, 1), good=aim)
        ends = entry.ends if entry.kind is Kind.RATING else ()
        usual = Measure.NPS if ends == (0, 10) and asks_to_recommend(entry) else Measure.MEAN
        if asked is Measure.NPS and ends not in ((0, 10), (1, 10)):
            raise DriversError(
                f"metric is nps, but {entry.name!r} is not on a scale from 0 to 10. "
                f"If it is, set scales: {{{entry.name!r}: {{worst: 0, best: 10}}}}."
            )
        if asked is Measure.TOP_BOX and not ends:
            raise DriversError(f"metric is top_box, but {entry.name!r} is no rating: set top_box.")
        return cls(asked or usual, ends, entry.is_backward, -aim if entry.is_backward else aim)

    @property
    def is_reversed(self) -> bool:
        return self.backward and not self.is_flag

    def named(self, label: str) -> str:
        """What to call it beside a score, which may not be in the file's own codes."""
        return f"{label} (reversed scale)" if self.is_reversed else label

    @property
    def limits(self) -> tuple[float, float]:
        """The least and the most that a score can be."""
        if self.measure is Measure.MEAN:
            return self.ends or (-np.inf, np.inf)
        return (-100, 100) if self.measure is Measure.NPS else (0, 1)

    @property
    def box_from(self) -> float:
        """The top box is the top two steps, or on a short scale the top one."""
        low, high = self.ends
        return high - (high - low) / 10 if high - low > 10 else high - (high - low > 2)

    def points(self, answers: np.ndarray) -> np.ndarray:
        """What each answer counts for: the score is the weighted mean of these."""
        if self.backward:
            answers = sum(self.ends) - answers
        if self.measure is Measure.MEAN:
            return answers
        if self.measure is Measure.TOP_BOX:
            points = 1.0 * (answers >= self.box_from)
        else:
            points = 100.0 * (answers >= PROMOTERS_FROM) - 100.0 * (answers <= DETRACTORS_TO)
        return np.where(np.isnan(answers), np.nan, points)
