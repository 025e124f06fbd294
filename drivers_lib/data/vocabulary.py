"""The words by which answers show what they are: no answer, or the steps of a rating scale."""

import re
from collections.abc import Iterable, Mapping

from drivers_lib.data.names import fold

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
# The steps of known scales, in order, so that a draft can give them numbers.
_MOST = "strongly|very|extremely|completely|totally|highly"
_MILD = "somewhat|slightly|fairly|quite|rather|mostly|moderately|tend to"
_MIDDLE = "neutral|undecided|neither( .+)?"
_POLES = [
    ("disagree", "agree"),
    ("(dis|un)satisfied", "satisfied"),
    ("unlikely", "likely"),
    ("unimportant", "important"),
    ("difficult", "easy"),
    ("unhappy", "happy"),
]
_DEGREES = "not very|not so", "slightly", "somewhat", "moderately|fairly", "very", "extremely"
# Each ladder lists its steps from the lowest up.
_LADDERS = [
    *(
        [
            *(f"({_MOST}) {low}|{low} ({_MOST})", low, f"({_MILD}) {low}|{low} ({_MILD})"),
            _MIDDLE,
            *(f"({_MILD}) {high}|{high} ({_MILD})", high, f"({_MOST}) {high}|{high} ({_MOST})"),
        ]
        for low, high in _POLES
    ),
    *(
        [f"not at all {high}|not {high} at all", *(f"({step}) {high}" for step in _DEGREES)]
        for _, high in _POLES
    ),
    [
        *("very (poor|bad)|terrible", "poor|bad", f"fair|average|ok|{_MIDDLE}"),
        *("good", "very good", "excellent", "outstanding"),
    ],
    ["never", "rarely|seldom", "occasionally", "sometimes", "often", "very often", "always"],
]
FULL_SCALE = 5


def means_no_answer(text: str) -> bool:
    return bool(_NO_ANSWER.match(text))


def is_scale(labels: Iterable[str]) -> bool:
    """Whether value labels are the steps of a rating, and not names such as North and South."""
    graded = [bool(_GRADED.search(label)) for label in labels if not means_no_answer(label)]
    return sum(graded) >= 2 and 3 * sum(graded) >= len(graded)


def numbered(answers: Mapping[str, list[str]]) -> dict[str, dict[int, str]]:
    """For each column whose answers are all steps of a known scale, those steps from 1 up."""
    ordered = {name: steps for name, words in answers.items() if (steps := _in_order(words))}
    scales = sorted(dict.fromkeys(ordered.values()), key=len)
    return {name: dict(enumerate(_whole(steps, scales), 1)) for name, steps in ordered.items()}


def _in_order(words: list[str]) -> tuple[str, ...]:
    for ladder in _LADDERS if 2 < len(words) < 8 else ():
        steps = {
            place: word
            for place, step in enumerate(ladder)
            for word in words
            if re.fullmatch(step, fold(word))
        }
        if len(steps) == len(words):
            return tuple(steps.values())
    return ()


def _whole(steps: tuple[str, ...], scales: list[tuple[str, ...]]) -> tuple[str, ...]:
    """A step that nobody chose for one question shows in the others of its battery."""
    words = set(map(fold, steps))
    fuller = (s for s in scales if len(s) >= FULL_SCALE and words <= set(map(fold, s)))
    return next(fuller, steps)
