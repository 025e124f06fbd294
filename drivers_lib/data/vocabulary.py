"""The words by which answers show what they are."""

import re
from collections.abc import Iterable

_NO_ANSWER = re.compile(
    r"(i )?(do ?n.?t know|do not know|can.?t say|not applicable|does not apply|no answer|refus"
    r"|prefer not|not (asked|answered|stated)|wei(ß|ss) nicht|keine angabe|ne sai[st] pas|no sabe)"
    r"|(n/a|dk|dk/na|missing)$",
    re.I,
)
_GRADED = re.compile(
    r"\d|\b(very|somewhat|fairly|quite|slightly|extremely|strongly|neither|neutral|not at all|never"
    r"|always|often|rarely|poor|good|excellent|low|high|better|worse|more|less|(dis)?agree"
    r"|(un)?likely|(dis)?satisfied|important|definitely|sehr|eher|gut|nie|très|plutôt|pas du tout"
    r"|muy|poco|nada|molto|muito|zeer|helemaal|mycket|bardzo)\b",
    re.I,
)


def means_no_answer(text: str) -> bool:
    return bool(_NO_ANSWER.match(text))


def is_scale(labels: Iterable[str]) -> bool:
    """Whether value labels are the steps of a rating, and not names such as North and South."""
    graded = [bool(_GRADED.search(label)) for label in labels if not means_no_answer(label)]
    return sum(graded) >= 2 and 3 * sum(graded) >= len(graded)
