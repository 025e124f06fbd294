"""A study's outcome as a model takes it, and as a reader calls it."""

import numpy as np

from drivers_lib.core.errors import DriversError, listing
from drivers_lib.core.inputs import as_events
from drivers_lib.data.labels import key
from drivers_lib.data.study import Study

AS_A_SCALE = (
    "If they are the steps of a scale, number the words in labels, "
    "or list the column's codes in real_codes."
)


def outcome_of(study: Study, target_category: object) -> tuple[np.ndarray, str]:
    """The outcome as numbers. Of two values, those are 0 and 1, and the 1 comes in words too.

    `target_category` is a value or its label.
    """
    y, target = study.y, study.target
    labels = {value: study.value_label(target, value) for value in y.unique().tolist()}
    if len(labels) != 2 and target_category is None:
        if y.dtype != float or len(labels) == 1:
            raise DriversError(
                f"The target must be a number or have two values, but {target!r} holds "
                f"{listing(labels.values())}: check target, filter and missing_codes. " + AS_A_SCALE
            )
        return y.to_numpy(float), ""
    category = study.target_value(target_category)
    known = set(labels) == {0, 1} if category is None else key(category) in map(key, labels)
    events = as_events(y if known else y.map(labels), category)  # a refusal then lists the labels
    return events, f"“{study.label(target)}: {labels[y.iloc[events.argmax()]]}”"
