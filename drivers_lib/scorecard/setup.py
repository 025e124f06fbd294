"""From the scorecard notebook's parameters to its study, its samples and its unfitted scorecard."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from drivers_lib.core.errors import DriversError
from drivers_lib.core.outcome import Outcome
from drivers_lib.data.names import fold
from drivers_lib.data.selection import for_another_file
from drivers_lib.data.spec import READING
from drivers_lib.data.study import Study, load_study
from drivers_lib.scorecard.binner import WoEBinner, check_names
from drivers_lib.scorecard.estimator import Scorecard
from drivers_lib.scorecard.later import read_later
from drivers_lib.scorecard.model import Scaling
from drivers_lib.scorecard.raw_codes import raw_missing_codes
from drivers_lib.scorecard.samples import Sample, split_at_random, split_by_column
from drivers_lib.scorecard.selection import Rules
from drivers_lib.scorecard.settings import BinSettings
from drivers_lib.scorecard.sharing import for_own_rows

HOLDOUT = 0.3
LOADING = ("weight", "filter", "missing_codes", "real_codes", "labels", *READING)
BINNING = [name for name in BinSettings.model_fields if name not in ("cuts", "groups", "order")]
MODELLING = [name for name in Scaling.model_fields | Rules.model_fields if name != "random_state"]


@dataclass(frozen=True)
class Setup:
    """Fit with `card.fit(training.X, training.y, training.weights)`."""

    study: Study
    training: Sample
    held_out: tuple[Sample, ...]  # a later file comes last; none if `holdout` is 0
    binner: WoEBinner  # unfitted; knows the target category, missing codes and kind of weight
    card: Scorecard  # unfitted, around that binner
    split: str  # how the samples were made, in words
    bin_file: Path | None

    @property
    def main(self) -> Sample | None:
        """The held-out sample that gets the detail: the later file, or else the largest."""
        return max(self.held_out, key=lambda sample: (sample.later, len(sample.X)), default=None)


def prepare(parameters: Mapping[str, Any], folder: str | Path = ".") -> Setup:
    """Take the notebook's parameters by name; those left out have their defaults.

    Paths are relative to `folder`. The bin file is not read until the binner is fitted.
    """
    params = {key: value for key, value in parameters.items() if value is not None}
    for key in ("data", "later_data", "bins"):
        if key in params:
            params[key] = Path(folder, Path(params[key]).expanduser())
    for key in ("target", "predictors"):
        if not params.get(key):
            raise DriversError(f"{key} is required, unless model names a scorecard to monitor.")
    study = load_study(
        params["data"],
        params["target"],
        params["predictors"],
        keep=[params["sample"]] if "sample" in params else [],
        ratings=False,
        text=params.get("categorical", ()),
        **_among(params, LOADING),
    )
    # A filter can leave a column nothing to bin, in one report of a batch or in all.
    left_out = set(map(fold, study.account.columns_left_out))
    params["exclude"] = [name for name in params.get("exclude", ()) if fold(name) not in left_out]
    variables = params.get("variables", {})
    params["variables"] = {k: v for k, v in variables.items() if fold(k) not in left_out}
    binner = _binner(study, params)
    if study.spec.for_each:
        binner = for_own_rows(binner, study.X)
    samples, split = _samples(study, binner, params)
    for sample in samples:
        if not 0 < sample.events.sum() < len(sample.events):
            raise DriversError(
                f"The sample {sample.name!r} lacks one of the target's two values. "
                "Check holdout, sample and later_data."
            )
    card = Scorecard(
        binner,
        labels={name: study.label(name) for name in [*study.X, study.target]},
        random_state=params.get("seed", 0),
        **_among(params, MODELLING),
    )
    return Setup(study, samples[0], tuple(samples[1:]), binner, card, split, params.get("bins"))


def _among(params: Mapping[str, Any], keys: Any) -> dict[str, Any]:
    return {key: params[key] for key in keys if key in params}


def _binner(study: Study, params: Mapping[str, Any]) -> WoEBinner:
    names = {fold(name): name for name in study.X}
    variables = {
        name if name in study.X else names.get(fold(name), name): settings
        for name, settings in params["variables"].items()
    }
    check_names("variables", variables, study.X.columns)
    return WoEBinner(
        target_category=study.target_value(params.get("target_category")),
        missing_codes=raw_missing_codes(study),
        variables=variables,
        **_among(params, [*BINNING, "bins", "weight_kind"]),
    )


def _samples(
    study: Study, binner: WoEBinner, params: Mapping[str, Any]
) -> tuple[list[Sample], str]:
    weights = None if study.weights is None else study.weights.to_numpy()
    events = Outcome.of_two(study.y, binner.target_category).values
    whole = Sample("Training", study.X, study.y, events, weights)
    share = params.get("holdout", 0 if params.keys() & {"sample", "later_data"} else HOLDOUT)
    if not 0 <= share <= 0.9:
        raise DriversError(f"holdout must be a share from 0 to 0.9, not {share:g}.")
    if "sample" in params:
        if share:
            raise DriversError("Set sample or holdout, not both.")
        name = params["sample"]
        samples = split_by_column(whole, study, name, params.get("training_values"))
        split = f"The column {study.label(name)} says which sample each row is in."
        if blank := study.kept[name].isna().sum():
            split += f" It is blank in {blank:,} of them, which are not used."
    elif share:
        frequencies = binner.weight_kind == "frequency"
        samples = split_at_random(whole, share, params.get("seed", 0), frequencies=frequencies)
        split = f"A random {share:.0%} of each outcome's cases was held out."
    else:
        samples, split = [whole], f"All of {study.account.file} was used for training."
    if "later_data" in params:
        samples.append(_later(study, whole, params))
        split += f" The later sample is the rows of {params['later_data'].name} with an outcome."
    return samples, split


def _later(study: Study, whole: Sample, params: Mapping[str, Any]) -> Sample:
    later, _ = read_later(
        for_another_file(study.spec, params["later_data"]),
        weight=params.get("weight"),
        is_text={name: study.X[name].dtype != float for name in study.X},
        missing_codes=study.missing_codes,
        target=study.target,
        classes=study.y.iloc[[whole.events.argmin(), whole.events.argmax()]].tolist(),
    )
    return later.part("Later", ~np.isnan(later.events))
