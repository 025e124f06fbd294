"""One set of codes for a column whose value labels differ between waves."""

import re
from collections.abc import Iterable, Mapping
from itertools import combinations, groupby

from drivers_lib.core.errors import DriversError, listing
from drivers_lib.data.labels import key
from drivers_lib.data.ladders import FULL_SCALE
from drivers_lib.data.names import fold
from drivers_lib.data.numerals import plain
from drivers_lib.data.vocabulary import are_ordered, means_no_answer

Code = float | str
Named = dict[Code, str]
Moves = dict[Code, Code]  # from a file's own code, by `key`, to the common one
LONGEST_SCALE = 100
_SMALL_WORDS = re.compile(r"\b(an?|the|of|to|in|on|for|with|and|or|is|are|was|do|how|our|your?)\b")


def mismatch(column: str, first: str, second: str, difference: str) -> DriversError:
    return DriversError(
        f"The column {column!r} differs between {first} and {second}: {difference}. "
        "Make the files agree, or leave the column out."
    )


def refuse_other_question(column: str, files: Mapping[str, Mapping[str, str]]) -> None:
    """`files` has each file's question labels, by column. Mere rewording passes."""
    asked = {file: labels for file, labels in files.items() if _question(column, labels)}
    for (first, ours), (second, theirs) in combinations(asked.items(), 2):
        one, other = _question(column, ours), _question(column, theirs)
        if one != other and (
            _stems(one).isdisjoint(_stems(other))
            or _has_moved(one, ours, theirs)
            or _has_moved(other, theirs, ours)
        ):
            difference = (
                f"it asks {ours[column]!r} in the first and {theirs[column]!r} in the second "
                "(if that is one question, name it in labels)"
            )
            raise mismatch(column, first, second, difference)


def _question(column: str, labels: Mapping[str, str]) -> str:
    """A label's words, without the column's name before them, as in 'Q1. Price'."""
    text = re.sub(rf"^{re.escape(fold(column))}(?=$| ?[-–.:)])", "", fold(labels.get(column, "")))
    return " ".join(re.findall(r"\w+", text))


def _stems(question: str) -> set[str]:
    """Price and Pricing share one. In scripts without spaces, each character is one."""
    words = re.findall(r"[\u0e00-\u0e7f\u3040-\u9fff]|\w+", _SMALL_WORDS.sub("", question))
    return {word[:4] for word in words}


def _has_moved(question: str, old: Mapping[str, str], new: Mapping[str, str]) -> bool:
    return any(_question(name, new) == question != _question(name, old) for name in new)


class CommonCodes:
    """The first labelled file's codes, with the labels that later files add."""

    def __init__(self, column: str, files: dict[str, Named]) -> None:
        self.column = column
        self.first = next(file for file, named in files.items() if named)
        self.labels = dict(files[self.first])
        self.taken = {key(code) for named in files.values() for code in named}
        self.moves = {file: self._add(file, named) for file, named in files.items()}

    def recodes(self, file: str) -> bool:
        return any(old != key(new) for old, new in self.moves[file].items())

    def new_code(self, label: str) -> float:
        code = max((code for code in self.taken if isinstance(code, float)), default=0.0) + 1
        self.taken.add(code)
        self.labels[code] = label
        return code

    def _add(self, file: str, named: Named) -> Moves:
        ours, theirs = steps(self.labels), steps(named)
        moves: Moves = {}
        if _are_scales(ours, theirs):
            moves |= self._aligned(file, ours, theirs)
        known = {wording(code, label): code for code, label in self.labels.items()}
        used = {key(code): wording(code, label) for code, label in self.labels.items()}
        for code, label in named.items():
            if key(code) not in moves:
                words = wording(code, label)
                if used.get(key(code)) == words:
                    moves[key(code)] = key(code) if key(code) in self.labels else known[words]
                elif words in known:
                    moves[key(code)] = known[words]
                else:
                    moves[key(code)] = self.new_code(label) if key(code) in used else code
            self.labels.setdefault(moves[key(code)], label)
        return moves

    def _aligned(self, file: str, ours: dict[float, str], theirs: dict[float, str]) -> Moves:
        """Each step of their scale as a step of ours, the unlabelled ones too."""
        low, high, start, end = min(ours), max(ours), min(theirs), max(theirs)
        codes = {words: code for code, words in ours.items()}
        shared = {code: codes[words] for code, words in theirs.items() if words in codes}
        whole = [start + step for step in range(int(end - start) + 1)]
        if high - low == end - start:
            straight = {code: low + code - start for code in [*whole, *theirs]}
            turned = {code: high - code + start for code in straight}
            if ours == theirs or _is_reworded(ours, theirs, shared, straight):
                return dict(straight.items())
            if shared.items() <= turned.items() and start in shared and end in shared:
                return dict(turned.items())
        complete = len(ours) >= FULL_SCALE or len(ours) == high - low + 1 == len(whole)
        if complete and len(shared) == len(ours) == len(theirs):
            return dict(shared.items())
        if high - low != end - start:
            difference = f"its scale has {plain(high - low + 1)} steps and {len(whole)} steps"
        else:
            first, second = (
                listing((f"{plain(code)} = {words!r}" for code, words in each.items()), most=7)
                for each in (ours, theirs)
            )
            difference = f"one scale has {first}, and the other {second}"
        raise mismatch(self.column, self.first, file, difference)


def wording(code: Code, label: str) -> str:
    """A label without its own number, so that '5 - Good' is 'Good'."""
    return re.sub(rf"^{re.escape(plain(code))} ?[-–=:.)] ?(?=[^\d ])", "", fold(label))


def steps(named: Named) -> dict[float, str]:
    """In order, the worded codes that could be a scale's steps: not 9 = No opinion after 5."""
    answers = {
        code: wording(code, label)
        for code, label in named.items()
        if isinstance(code, float) and not means_no_answer(wording(code, label))
    }
    runs = groupby(enumerate(sorted(answers)), lambda pair: pair[1] - pair[0])
    codes = max(([code for _, code in run] for _, run in runs), key=len, default=[])
    if len(codes) < 3:
        codes = [c for c in sorted(answers) if abs(c) <= LONGEST_SCALE and not 90 < abs(c) < 100]
    return {code: answers[code] for code in codes if answers[code] != plain(code)}


def is_rating(labels: Iterable[str]) -> bool:
    """As `is_scale`, but Store 1 and Store 2 are names."""
    labels = list(labels)
    return are_ordered(labels) and len({re.sub(r"(?<=[^\W\d]) ?\d+$", "", x) for x in labels}) > 1


def _are_scales(ours: dict[float, str], theirs: dict[float, str]) -> bool:
    if len(ours) < 2 or len(theirs) < 2:
        return False
    # Two labels far apart are the ends of a scale, whatever their words.
    ends = all(len(each) == 2 and max(each) - min(each) > 3 for each in (ours, theirs))
    if ends and set(ours.values()) == set(theirs.values()):
        return True
    return is_rating(ours.values()) or is_rating(theirs.values())


def _is_reworded(
    ours: dict[float, str],
    theirs: dict[float, str],
    shared: dict[float, float],
    straight: dict[float, float],
) -> bool:
    """Whether most steps agree. A band with other limits, 18-29 for 18-24, is no rewording."""
    pairs = [(ours[straight[c]], words) for c, words in theirs.items() if straight[c] in ours]
    same_figures = all(re.findall(r"\d+", a) == re.findall(r"\d+", b) for a, b in pairs)
    return same_figures and shared.items() <= straight.items() and 2 * len(shared) >= len(pairs)
