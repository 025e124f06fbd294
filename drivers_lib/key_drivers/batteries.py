"""Short labels for a battery, whose questions repeat one long stem before each item."""

import re
from collections import Counter
from dataclasses import replace

from drivers_lib.data.study import Study

# A question's number, its stem up to the last separator, and the item.
PARTS = re.compile(r"(?:\S*\d\S*\s+)?(?P<stem>.{25,})(?:\s[-–—]|[:?])\s+(?P<item>\w.*)")
FEWEST_ITEMS = 3


def without_stems(study: Study) -> Study:
    """Label each item by its own words, unless another driver would then read the same."""
    labels = {name: study.label(name) for name in study.X.columns}
    parts = {name: match for name, label in labels.items() if (match := PARTS.fullmatch(label))}
    stems = Counter(match["stem"] for match in parts.values())
    items = {name: m["item"] for name, m in parts.items() if stems[m["stem"]] >= FEWEST_ITEMS}
    uses = Counter((labels | items).values())
    short = {name: item for name, item in items.items() if uses[item] == 1}
    return replace(study, labels=replace(study.labels, columns=study.labels.columns | short))
