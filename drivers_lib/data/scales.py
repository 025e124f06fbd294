"""Putting the words of a rating scale in order, so that a draft can give them numbers."""

import re
from collections.abc import Mapping

from drivers_lib.data.names import fold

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
