"""A table's name as users type it: parts joined by dots, each bare or in any dialect's quotes."""

import re
from typing import NamedTuple

from drivers_lib.core.errors import DriversError

PART = re.compile(
    r"""\s* (?: (?P<quoted> "(?:[^"]|"")+" | `(?:[^`]|``)+` | \[(?:[^\]]|\]\])+\] )
              | (?P<bare> [^.]*? ) )
        \s* \.""",
    re.VERBOSE,
)


class Part(NamedTuple):
    text: str
    quoted: bool


def split_table_name(name: str) -> list[Part]:
    """The parts, without their quotes. One in the middle may be empty, as in dwh..applicants."""
    parts = []
    for match in PART.finditer(f"{name}."):
        if quoted := match["quoted"]:
            closer = quoted[-1]
            parts.append(Part(quoted[1:-1].replace(closer * 2, closer), quoted=True))
        else:
            parts.append(Part(match["bare"], quoted=False))
    if not (parts[0].text and parts[-1].text):
        raise DriversError(f"{name!r} is not a table's name, such as risk.applicants.")
    return parts
