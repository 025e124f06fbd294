"""Spectra: their preprocessing, and where along them each predictor lies."""

from collections.abc import Mapping, Sequence
from typing import Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pydantic import Field, model_validator
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin

from drivers_lib.components.estimators import as_numbers
from drivers_lib.core.documents import Record
from drivers_lib.core.errors import DriversError
from drivers_lib.core.inputs import Rows, as_frame, as_weights

FEWEST_CHANNELS, SMOOTH = 26, 0.95  # so many columns, so correlated with the next, are a spectrum
Steps = Sequence[str | Mapping[str, int]]


class SpectralStep(Record):
    kind: Literal["snv", "msc", "savitzky_golay"]
    derivative: int | None = Field(None, ge=0)
    window: int | None = None
    order: int | None = None
    reference: tuple[float, ...] | None = None  # MSC's: the mean training spectrum

    @classmethod
    def typed(cls, step: object) -> Self:
        """From a step as params give it."""
        if isinstance(step, str) and step.lower() in ("snv", "msc"):
            return cls.checked({"kind": step.lower()})
        if not isinstance(step, Mapping) or not set(step) <= {"derivative", "window", "order"}:
            raise DriversError(
                f"preprocess has {step!r}, but a step is snv, msc, or such as "
                "{derivative: 2, window: 11, order: 2}."
            )
        usual = {"kind": "savitzky_golay", "derivative": 0, "window": 11, "order": 2}
        return cls.checked(usual | dict(step), "preprocess: ")

    @model_validator(mode="after")
    def _check(self) -> Self:
        window, order = self.window or 0, self.order or 0
        fits = window % 2 and self.derivative is not None and self.derivative <= order < window
        if self.kind == "savitzky_golay" and not fits:
            raise ValueError("window must be odd and above order, and order at least derivative")
        return self

    def apply(self, X: np.ndarray) -> np.ndarray:
        if X.shape[1] < (least := self.window or 3):
            raise DriversError(f"preprocess needs {least} or more predictors, not {X.shape[1]}.")
        if self.kind == "savitzky_golay":
            from scipy.signal import savgol_filter  # which is slow to import

            return savgol_filter(X, self.window, self.order, self.derivative)
        centred = X - X.mean(axis=1, keepdims=True)
        if self.kind == "snv":
            size, level = X.std(axis=1, ddof=1), 0.0
        else:
            level = float(np.mean(reference := np.array(self.reference)))
            size = centred @ (reference - level) / ((reference - level) @ (reference - level) or 1)
        flat = (np.ptp(X, axis=1) == 0) | (size == 0)
        return centred / np.where(flat, np.inf, size)[:, None] + level


def preprocessed(steps: Sequence[SpectralStep], X: np.ndarray) -> np.ndarray:
    """A missing channel is interpolated from its neighbours. A blank row stays blank."""
    if not len(X):
        return X
    if np.isnan(X).any():
        X = pd.DataFrame(X).interpolate(axis=1, limit_direction="both").to_numpy()
    blank = np.isnan(X[:, :1])
    X = np.nan_to_num(X)
    for step in steps:
        X = step.apply(X)
    return np.where(blank, np.nan, X)


class Preprocess(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Steps for spectra, in order: "snv", "msc", or a Savitzky-Golay filter such as
    {"derivative": 2, "window": 11, "order": 2}. The columns must be in the spectrum's order.

    >>> from drivers_lib import components
    >>> components.Preprocess(["snv"]).fit_transform([[1, 2, 3], [10, 30, 50]]).tolist()
    [[-1.0, 0.0, 1.0], [-1.0, 0.0, 1.0]]
    """

    def __init__(self, steps: Steps = ("snv",)) -> None:
        self.steps = steps

    def fit(self, X: Rows, y: object = None, sample_weight: ArrayLike | None = None) -> Self:
        values = as_numbers(as_frame(self, X, fitting=True))
        weights = as_weights(sample_weight, len(values)) * ~np.isnan(values).all(axis=1)
        self.steps_: list[SpectralStep] = []
        for step in map(SpectralStep.typed, self.steps):
            if step.kind == "msc":
                so_far = np.nan_to_num(preprocessed(self.steps_, values))
                step = step.changed(reference=np.average(so_far, 0, weights).tolist())
            self.steps_.append(step)
        return self

    def transform(self, X: Rows) -> np.ndarray:
        return preprocessed(self.steps_, as_numbers(as_frame(self, X, fitting=False)))


def spectral_axis(X: pd.DataFrame, ends: Sequence[float], *, known: bool) -> pd.Index | None:
    """Each column's wavelength or channel; None unless they are `known`, or look, to be spectra."""
    if ends:
        if len(ends) != 2 or ends[0] == ends[1]:
            raise DriversError("wavelengths must be the first and the last, such as [850, 1050].")
        return pd.Index(np.linspace(ends[0], ends[1], X.shape[1]), name="Wavelength")
    if not known:
        centred = (X - X.mean()).fillna(0).to_numpy()
        unit = centred / np.maximum(np.linalg.norm(centred, axis=0), 1e-300)
        if X.shape[1] < FEWEST_CHANNELS or np.median((unit[:, 1:] * unit[:, :-1]).sum(0)) < SMOOTH:
            return None
    named = pd.Index(X.columns.str.extract(r"(\d+(?:\.\d+)?)\D*$")[0].astype(float))
    if not named.is_unique or not (named.is_monotonic_increasing or named.is_monotonic_decreasing):
        return pd.RangeIndex(1, X.shape[1] + 1, name="Channel")
    return named.rename("Wavelength" if named.min() >= 100 else "Channel")
