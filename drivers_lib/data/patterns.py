"""Many column names as a few patterns, so that a draft for a wide file fits on a page."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from os.path import commonprefix
from typing import TypeVar

from drivers_lib.data.names import fold, matches
from drivers_lib.data.scales import battery_of

FEWEST = 3  # names that are worth a pattern
LONG_LIST = 50
ENDINGS = ("*", "[0-9]*", "[a-z]*", "?", "??")
Setting = TypeVar("Setting")


def as_patterns(names: list[str], barred: Collection[str]) -> dict[str, list[str]]:
    """In order, each pattern or lone name, with what it covers, which is no barred name."""
    numbered = {name: battery_of(name) for name in names if re.search(r"\d", name)}
    found = _by_battery(numbered, barred)
    if len(names) - sum(len(members) - 1 for members in found.values()) > LONG_LIST:
        stems = {name: re.split(r"[\d_. ]", fold(name))[0] for name in names}
        wider = _by_battery(stems, barred)
        taken = {name for members in wider.values() for name in members}
        found = {k: members for k, members in found.items() if not taken.issuperset(members)}
        found |= wider
    covering = {name: pattern for pattern, members in found.items() for name in members}
    return {covering.get(name, name): found.get(covering.get(name, ""), [name]) for name in names}


def by_pattern(setting: Mapping[str, Setting], columns: list[str]) -> dict[str, Setting]:
    """A setting by column, in which the columns of a battery that agree share one line."""
    alike = defaultdict(list)
    for name, value in setting.items():
        alike[repr(value)].append(name)
    return {
        pattern: setting[members[0]]
        for names in alike.values()
        for pattern, members in as_patterns(names, set(columns) - set(names)).items()
    }


def _by_battery(stems: dict[str, str], barred: Collection[str]) -> dict[str, list[str]]:
    batteries = defaultdict(list)
    for name, stem in stems.items():
        batteries[stem].append(name)
    found = {}
    for names in batteries.values():
        start = commonprefix(names)  # noqa: RUF071, since these are no paths
        if len(names) < FEWEST or set(start) & set("*?["):
            continue
        for pattern in (start + ending for ending in ENDINGS):
            members = matches(pattern, names)
            if len(members) >= FEWEST and not matches(pattern, barred):
                found[pattern] = members
                names = [name for name in names if name not in set(members)]
    return found
