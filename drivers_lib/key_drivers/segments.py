"""The same analysis in each segment or wave, and which shares really differ between them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from drivers_lib.core.display import Displayed
from drivers_lib.core.errors import DriversError
from drivers_lib.key_drivers.analysis import Analysis
from drivers_lib.key_drivers.uncertainty import Bootstrap, Shares, bootstrap, real_differences

MOST_SEGMENTS = 26
FEWEST_RESPONDENTS = 20
SMALL_BASE, FEWEST_TESTED, FEWEST_PER_COLUMN = 100, 50, 5


@dataclass(frozen=True)
class Segment:
    value: object
    analysis: Analysis
    shares: Bootstrap

    @property
    def testable(self) -> bool:
        """On a smaller base, overfitting evens out the shares, which passes for a difference."""
        needed = max(FEWEST_TESTED, FEWEST_PER_COLUMN * self.analysis.layout.width)
        return round(self.analysis.information()) >= needed

    @property
    def small_base(self) -> bool:
        return round(self.analysis.design.effective_size) < SMALL_BASE or not self.testable


@dataclass(frozen=True, repr=False)
class Comparison(Displayed):
    _overview = "key_drivers.sections.segments:comparison_overview"

    segments: list[Segment]
    left_out: dict[object, str]  # each value that could not be analysed, and why

    def shares(self, *, groups: bool = False) -> list[Shares]:
        return [each.shares.groups if groups else each.shares.drivers for each in self.segments]

    def table(self, *, groups: bool = False) -> pd.DataFrame:
        """The shares, with a column for each segment."""
        shares = zip(self.segments, self.shares(groups=groups), strict=True)
        return pd.DataFrame({each.value: pd.Series(s.estimate, s.names) for each, s in shares})

    def bases(self) -> pd.DataFrame:
        """Each segment's size, outcome and fit, and its first driver."""
        return pd.DataFrame(
            {
                "segment": each.value,
                "respondents": each.analysis.design.people,
                "effective": each.analysis.design.effective_size,
                "outcome": each.analysis.design.mean_outcome,
                "r2": each.analysis.r2,
                "leader": each.analysis.layout.drivers[each.analysis.shapley.argmax()],
                "small_base": each.small_base,
                "tested": each.testable,
            }
            for each in self.segments
        )

    def higher(self, *, groups: bool = False) -> np.ndarray:
        """`higher_than`, among the segments that are large enough to test."""
        return higher_than(self.shares(groups=groups), [each.testable for each in self.segments])


def compare_segments(
    analysis: Analysis,
    column: pd.Series | np.ndarray,
    resamples: int | None = None,
    min_base: int = 0,
) -> Comparison:
    """`column` has an entry for each row given to `fit`; a gap is in no segment."""
    design = analysis.design
    values = pd.Categorical(column)[design.positions].remove_unused_categories()
    if len(values.categories) > MOST_SEGMENTS:
        raise DriversError(
            f"segment has {len(values.categories):,} values, and the limit is {MOST_SEGMENTS}: "
            "choose a column with fewer."
        )
    count = design.default_resamples if resamples is None else resamples
    segments, left_out, fewest = [], {}, max(FEWEST_RESPONDENTS, min_base)
    for code, value in enumerate(values.categories):
        part = design.part(values.codes == code)
        if part.people < fewest:
            left_out[value] = f"Its base is under {fewest}."
            continue
        try:
            within = type(analysis)(part, analysis.settings)
        except DriversError as refusal:
            left_out[value] = str(refusal)
        else:
            segments.append(Segment(value, within, bootstrap(within, count)))
    return Comparison(segments, left_out)


def higher_than(shares: list[Shares], tested: list[bool] | None = None) -> np.ndarray:
    """(segments, segments, players): whether the first segment's share is clearly the higher.

    All segments were resampled together, so the test allows for respondents that they share.
    """
    estimates = np.array([each.estimate for each in shares])
    usable = np.ones(len(shares)) if tested is None else tested
    a, b = np.nonzero(np.triu(np.outer(usable, usable), 1))
    differs = np.zeros((len(shares), *estimates.shape), dtype=bool)
    if not len(a):
        return differs
    errors = [(shares[i].draws - shares[j].draws).std(axis=0) for i, j in zip(a, b, strict=True)]
    freedoms = np.array([[each.freedom] for each in shares])
    differs[a, b] = differs[b, a] = real_differences(
        estimates[a] - estimates[b], np.array(errors), np.minimum(freedoms[a], freedoms[b])
    )
    return differs & (estimates[:, None] > estimates)
