"""The labels of one item asked about several brands: the words that they share, and the rest."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from os.path import commonprefix

from drivers_lib.data.names import fold
from drivers_lib.data.scales import battery_of

SEPARATOR = re.compile(r"\s[-–—|/]\s|[:?\[\]]")
_EDGES = " -–—|/:,"
_TOKEN = re.compile(r"[\w'’&+]+|\W")
_DETERMINER = re.compile(r"(?i)\b(a|the|this|my|our|your)$")
_NUMBER = re.compile(r"([^\W\d]{0,3}\d[\w.]*?)([.):]?)(?:\s+|$)")


@dataclass(frozen=True)
class Wording:
    """Each brand's label is `before`, its own part of `names`, and `after`."""

    before: str
    names: dict[str, str]  # by brand; empty where the labels are the same
    after: str

    @property
    def item(self) -> str:
        """The item's own words. Within a sentence, "this brand" takes the name's place."""
        before, after = self.before.rstrip(), self.after.lstrip()
        if before.endswith(("(", "[")) and after.startswith((")", "]")):
            before, after = before[:-1], after[1:]
        elif any(self.names.values()) and (
            before[-1:].isalnum() or (after[:1].isalnum() and before[-1:] != "]")
        ):
            words = "brand" if _DETERMINER.search(before) else "this brand"
            return f"{self.before}{words if before else words.capitalize()}{self.after}".strip()
        parts = (part.strip(_EDGES) for part in (before, after))
        worded = (part for part in parts if re.search(r"\w", part))
        return " - ".join(re.sub(r"^\[([^\[\]]*)\]$", r"\1", part) for part in worded)


def spelling(name: str) -> str:
    """One form for Coca-Cola and Coca Cola, and for Arnold's and Arnolds."""
    return re.sub(r"[^\w+]", "", fold(name))


def unnumbered(label: str, column: str) -> str:
    """Without the question's number. A brand such as O2 is none."""
    label = " ".join(label.split())
    found = _NUMBER.match(label)
    if found and (found[2] in (".", ")") or battery_of(found[1]) == battery_of(column)):
        return label[found.end() :].lstrip(_EDGES)
    return label


def wordings(
    items: Mapping[str, Mapping[str, str]], brands: Iterable[str] = ()
) -> dict[str, Wording]:
    """From each item's labels by brand. The file may spell the `brands` in its own way."""
    found = {item: _parted(labels) for item, labels in items.items() if labels}
    words = {fold(word) for brand in brands for word in _TOKEN.findall(brand) if word.isalnum()}
    for _ in range(3):  # the words that all the brands' names may share, as in "Burger Chef"
        found = _widened(found, words)
    return found


def _parted(labels: Mapping[str, str]) -> Wording:
    first = next(iter(labels.values()))
    if len(labels) == 1:
        (brand,) = labels
        if name := re.search(rf"(?i)(?<!\w){re.escape(brand)}(?!\w)", first):
            return Wording(first[: name.start()], {brand: name[0]}, first[name.end() :])
    if len(set(map(spelling, labels.values()))) == 1:
        return Wording(first, {}, "")
    tokens = {brand: _TOKEN.findall(label) for brand, label in labels.items()}
    folded = [[token.casefold() for token in each] for each in tokens.values()]
    start = len(commonprefix(folded))  # noqa: RUF071, since these are no paths
    end = len(commonprefix([each[start:][::-1] for each in folded]))  # noqa: RUF071
    names = {brand: "".join(each[start : len(each) - end]) for brand, each in tokens.items()}
    own = _TOKEN.findall(first)
    return Wording("".join(own[:start]), names, "".join(own[len(own) - end :]))


def _widened(found: dict[str, Wording], words: set[str]) -> dict[str, Wording]:
    """A word beside the name is part of it if a brand has it, or every item has it as a name."""
    branded = {item: each for item, each in found.items() if each.names}
    left = {k: re.search(r"([\w'’]+)[ -]?$", each.before) for k, each in branded.items()}
    right = {k: re.match(r"[ -]?([\w'’]+)", each.after) for k, each in branded.items()}

    def taken(beside: dict[str, re.Match[str] | None], item: str) -> str:
        if not (word := beside[item]):
            return ""
        everywhere = len(beside) > 1 and all(m and m[1] == word[1] for m in beside.values())
        # Pepsi beside Pepsi Max leaves nothing over.
        bare = not all(branded[item].names.values())
        is_name = word[1][0].isupper() and (everywhere or fold(word[1]) in words)
        return word[0] if is_name or bare else ""

    wider = {}
    for item, each in branded.items():
        start = taken(left, item)
        end = "" if start else taken(right, item)
        names = {brand: start + name + end for brand, name in each.names.items()}
        wider[item] = Wording(each.before.removesuffix(start), names, each.after.removeprefix(end))
    return found | wider
