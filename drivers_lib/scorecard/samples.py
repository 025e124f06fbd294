"""The sets of rows that a scorecard is built on and judged on."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from drivers_lib.core.display import Displayed
from drivers_lib.core.errors import DriversError, listing
from drivers_lib.core.outcome import Outcome
from drivers_lib.data.codes import as_list, holds
from drivers_lib.data.selection import for_another_file
from drivers_lib.data.study import Study
from drivers_lib.scorecard.rows import Sample, as_trained, read_later

HOLDOUT = 0.3
MOST_SAMPLES = 12
TRAINING_WORDS = ["train", "training", "dev", "development"]
MOST_PEOPLE = 1e9  # what numpy's hypergeometric draw accepts


@dataclass(frozen=True, repr=False)
class Samples(Displayed):
    _overview = "scorecard.sections.summary:of_samples"

    study: Study
    training: Sample
    held_out: tuple[Sample, ...]  # a later file comes last; none if `holdout` is 0
    target_category: object  # as the data have it
    weight_kind: str
    origin: str  # how the samples were made, in words

    @property
    def main(self) -> Sample | None:
        """The held-out sample that gets the detail: the later file, or else the largest."""
        return max(self.held_out, key=lambda sample: (sample.later, len(sample.X)), default=None)


def split(
    study: Study,
    target_category: object = None,
    *,
    holdout: float | None = None,
    sample: str | None = None,
    training_values: object = None,
    later_data: str | Path | None = None,
    weight_kind: str = "frequency",
    seed: int = 0,
) -> Samples:
    """A study's rows as `training` and `held_out` samples, each with its X, y and weights.

    `sample` names a column that the study keeps. docs/scorecard.md has the rest.

    >>> from drivers_lib import scorecard
    >>> study = scorecard.example().samples.study
    >>> scorecard.split(study, "bad", holdout=0.2).training.X.shape
    (800, 5)
    """
    if not study.target:
        raise DriversError("target is required, unless model names a scorecard to monitor.")
    if holdout is None:
        holdout = 0 if sample or later_data else HOLDOUT
    if not 0 <= holdout <= 0.9:
        raise DriversError(f"holdout must be a share from 0 to 0.9, not {holdout:g}.")
    if sample and holdout:
        raise DriversError("Set sample or holdout, not both.")
    outcome = Outcome.of_two(study.y, study.target_value(target_category))
    weights = None if study.weights is None else study.weights.to_numpy()
    whole = Sample("Training", study.X, study.y, outcome.values, weights)
    if sample:
        parts = _split_by_column(whole, study, sample, training_values)
        origin = f"The column {study.label(sample)} says which sample each row is in."
        if blank := study.kept[sample].isna().sum():
            origin += f" It is blank in {blank:,} of them, which are not used."
    elif holdout:
        parts = split_at_random(whole, holdout, seed, weight_kind)
        origin = f"A random {holdout:.0%} of each outcome's cases was held out."
    else:
        parts, origin = [whole], f"All of {study.account.file} was used for training."
    if later_data:
        entries = [study.codebook[name] for name in study.X.columns]
        later, _ = read_later(
            for_another_file(study.spec, later_data),
            [
                as_trained(
                    e.name,
                    is_text=study.X[e.name].dtype != float,
                    values=e.values,
                    missing=e.missing,
                    special=e.special,
                    unit=e.cell_unit,
                )
                for e in entries
            ],
            missing_codes=study.missing_codes,
            target=study.target,
            classes=whole.classes,
        )
        parts.append(later.part("Later", ~np.isnan(later.events)))
        origin += f" The later sample is the rows of {Path(later_data).name} with an outcome."
    for part in parts:
        if not 0 < part.events.sum() < len(part.events):
            raise DriversError(
                f"The sample {part.name!r} lacks one of the target's two values. "
                "Check holdout, sample and later_data."
            )
    return Samples(study, parts[0], tuple(parts[1:]), outcome.yes, weight_kind, origin)


def split_at_random(whole: Sample, share: float, seed: int, weight_kind: str) -> list[Sample]:
    """Training and hold-out samples with the same rate of targets."""
    rng = np.random.default_rng(seed)
    tally = weight_kind == "frequency" and _is_tally(whole)
    units = np.asarray(whole.weights if tally else np.ones(len(whole.X))).astype(np.int64)
    held = np.zeros_like(units)
    # Whichever class is the target, the same rows are held out.
    for rows in (whole.events == whole.events[0], whole.events != whole.events[0]):
        held[rows] = rng.multivariate_hypergeometric(units[rows], round(share * units[rows].sum()))
    training = replace(whole, weights=(units - held).astype(float)) if tally else whole
    hold_out = replace(whole, weights=held.astype(float) if tally else whole.weights, random=True)
    return [training.part("Training", units > held), hold_out.part("Hold-out", held > 0)]


def _is_tally(sample: Sample) -> bool:
    """Whether the rows are cells of a table of counts, so that it is people who must be dealt.

    Rows that mostly differ stay whole: a row in both samples would flatter the hold-out.
    """
    weights = sample.weights
    if weights is None or (weights % 1).any() or weights.sum() >= MOST_PEOPLE:
        return False
    return bool(np.average(sample.X.duplicated(keep=False), weights=weights) > 0.5)


def _split_by_column(whole: Sample, study: Study, name: str, training: object) -> list[Sample]:
    """The training rows, then a sample for each other value of the column."""
    if name not in study.kept:
        raise DriversError(f"The study lacks {name!r}: load it with keep=[{name!r}].")
    column = study.kept[name]
    labels = {v: study.value_label(name, v) for v in sorted(column.dropna().unique().tolist())}
    wanted = TRAINING_WORDS if training is None else as_list(training)
    words = {str(value).casefold() for value in wanted}
    trains = holds(column, [*wanted, *(v for v in labels if labels[v].casefold() in words)])
    if not trains.any():
        raise DriversError(
            f"The column {name!r} holds {listing(labels.values())}: "
            "set training_values to those that mark the training rows."
        )
    others = sorted(column[~trains].dropna().unique().tolist())
    if not 0 < len(others) <= MOST_SAMPLES:
        raise DriversError(
            f"sample: {name!r} must have 1 to {MOST_SAMPLES} values besides training_values, "
            f"but has {len(others):,}."
        )
    names = {
        v: f"{study.label(name)} {text}" if text.isdecimal() else text for v, text in labels.items()
    }
    held = [whole.part(f"Hold-out ({names[v]})", (column == v).to_numpy()) for v in others]
    return [whole.part("Training", trains), *held]
