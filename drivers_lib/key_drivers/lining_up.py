"""Whether the columns paired for an item ask the same thing, on one scale, of the right brands."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from itertools import permutations

import pandas as pd

from drivers_lib.data.brand_labels import SEPARATOR, Wording, spelling, unnumbered, wordings
from drivers_lib.data.codebook import Codebook, Entry, Kind, Origin
from drivers_lib.data.codes import holds
from drivers_lib.data.columns import Columns
from drivers_lib.data.names import ANY_BRAND, fold, words_of
from drivers_lib.data.numerals import plain
from drivers_lib.data.scales import battery_of
from drivers_lib.key_drivers.pairing import Pairing

LONGEST_NAME = 5  # words
FEWEST = 10  # answers that show a step to be in use
SHORTEST_SCALE = 4
TRUST = list(Origin)


def item_labels(
    items: list[Pairing], stated: Codebook, in_file: Mapping[str, str]
) -> dict[str, str]:
    """Each item's own words, once the labels have shown nothing wrong with the pairing."""
    brands = list(items[0].columns)
    # A label in the params must not hide that the file gives the column to another brand.
    refuse_wrong_brands(items, in_file)
    best = {name: label for item in items for name, label in _most_trusted(item, stated).items()}
    ours = {item.name: _unnumbered(item, best) for item in items}
    found = wordings(ours, brands)
    refuse_wrong_brands(items, best)
    _refuse_other_items(items, found, ours)
    labels = {}
    for item in items:
        first, wording = stated[item.columns[brands[0]]], found.get(item.name)
        if wording and not wording.names and first.origins.get("label") is Origin.PARAMS:
            labels[item.name] = first.label
        else:
            labels[item.name] = (wording.item if wording else "") or _bare_name(item)
    return labels


def _bare_name(item: Pairing) -> str:
    parts = (part.strip("_.- ") for part in item.template.split(ANY_BRAND))
    return "_".join(filter(None, parts)) or item.name


def _unnumbered(item: Pairing, labels: Mapping[str, str]) -> dict[str, str]:
    """A label that only repeats the column's name says nothing."""
    worded = {k: name for k, name in item.columns.items() if labels.get(name, name) != name}
    return {brand: unnumbered(labels[name], name) for brand, name in worded.items()}


def _most_trusted(item: Pairing, stated: Codebook) -> dict[str, str]:
    entries = [stated[name] for name in item.columns.values() if stated[name].label]
    best = min((entry.origins["label"] for entry in entries), key=TRUST.index, default=None)
    return {entry.name: entry.label for entry in entries if entry.origins["label"] is best}


def _quoted(item: Pairing, labels: Mapping[str, str]) -> dict[str, str]:
    return {k: f"“{' '.join(labels[c].split())}”" for k, c in item.columns.items() if c in labels}


def refuse_wrong_brands(items: list[Pairing], labels: Mapping[str, str]) -> None:
    found = wordings({item.name: _unnumbered(item, labels) for item in items}, items[0].columns)
    owners = {spelling(brand): brand for brand in items[0].columns}
    labelled = {(battery_of(k), spelling(unnumbered(text, k))): k for k, text in labels.items()}
    for item in (item for item in items if item.name in found):
        wording = found[item.name]
        for brand, name in wording.names.items():
            if spelling(name) == spelling(brand):
                continue
            expected = spelling(wording.before + brand + wording.after)
            own = labelled.get((battery_of(item.columns[brand]), expected))
            other = owners.get(spelling(name)) or _named_instead(brand, wording)
            if other and other != brand:
                fault = f"{brand} was given a column of {other}"
            elif own:
                fault = f"the column labelled for {brand} is {own}"
            else:
                continue
            raise item.misfit(fault, "Check the codes.", _quoted(item, labels))
        if not any(map(SEPARATOR.search, wording.names.values())):
            # The file's own spellings of the brands, unless these are the words of items.
            uses = Counter(map(spelling, wording.names.values()))
            once = {spelling(name): k for k, name in wording.names.items() if name}
            owners = {name: k for name, k in once.items() if uses[name] == 1} | owners


def _named_instead(brand: str, wording: Wording) -> str | None:
    """The brand that this one's label names, and whose own label does not."""
    words = {k: set(words_of(name)) for k, name in wording.names.items()}
    if words[brand] & set(words_of(brand)):
        return None
    typed = {other: set(words_of(other)) for other in words if other != brand}
    named = (k for k, own in typed.items() if own <= words[brand] and not own <= words[k])
    return next(named, None)


def _refuse_other_items(
    items: list[Pairing], found: Mapping[str, Wording], labels: Mapping[str, Mapping[str, str]]
) -> None:
    """What differs between the brands' labels must be their names, and nothing more."""
    labelled = [item for item in items if item.name in found]
    asked = Counter(battery_of(item.template) for item in labelled)
    uses = Counter((k, spelling(name)) for each in found.values() for k, name in each.names.items())
    for item in labelled:
        names = found[item.name].names
        odd = [
            name
            for brand, name in names.items()
            if spelling(name) != spelling(brand) and uses[brand, spelling(name)] == 1
        ]
        wordy = any(SEPARATOR.search(name) or len(name.split()) > LONGEST_NAME for name in odd)
        sentences = len(odd) == len(names) and all(fold(k) in fold(n) for k, n in names.items())
        if odd and (wordy or sentences or asked[battery_of(item.template)] > 1):
            raise item.misfit(
                "their labels differ by more than the brand",
                f"Check the names; if they do ask the same, give {item.template!r} one label in "
                "labels.",
                {brand: f"“{label}”" for brand, label in labels[item.name].items()},
            )


def refuse_other_scales(item: Pairing, wide: Columns) -> None:
    """Only on clear evidence: a brand may well never get some step, or a yes."""
    answered = [name for name in item.columns.values() if wide.frame[name].count()]
    for one, other in permutations(answered, 2):
        if fault := _difference(wide, one, other):
            what, setting = fault
            notes = {brand: _scale(wide, name) for brand, name in item.columns.items()}
            cure = f"If they are alike, give {item.template!r} its {setting}."
            raise item.misfit(f"their {what} differ", cure, notes)


def _difference(wide: Columns, one: str, other: str) -> tuple[str, str] | None:
    """What differs, and the setting that could make them agree."""
    a, b = wide.book[one], wide.book[other]
    x, y = wide.table.frame[one], wide.table.frame[other]
    if one in wide.table.doubts or other in wide.table.doubts:
        return None  # stray words have their own message
    told = all(each.origins["kind"] in (Origin.PARAMS, Origin.SHEET) for each in (a, b))
    if (x.dtype == float) != (y.dtype == float) or (told and a.kind is not b.kind):
        return "kinds", "kind in kinds"
    if holds(wide.frame[other].dropna(), a.missing).any() and x.dtype == float:
        return "missing codes", "missing_codes"
    if x.dtype != float:
        ours, theirs = (set(map(fold, each.cat.categories)) for each in (x, y))
        apart = min(len(ours - theirs), len(theirs - ours)) > 1 and len(ours & theirs) < 2
        return ("scales", "labels") if apart and a.ends and b.ends else None
    if _labels_clash(a, b):
        return "scales", "labels"
    if a.is_stated("ends") and b.is_stated("ends"):
        return ("scales", "scales") if (a.ends, a.direction) != (b.ends, b.direction) else None
    return ("scales", "scales") if _stops_short(a, b, wide.frame[one], wide.frame[other]) else None


def _labels_clash(a: Entry, b: Entry) -> bool:
    ours, theirs = ({k: spelling(text) for k, text in e.values.items()} for e in (a, b))
    if {*ours, *theirs} <= {0, 1}:  # a tick is often labelled with its brand
        return a.more != b.more
    moved = {text: code for code, text in ours.items() if text}
    return any(
        ours.get(code, text) != text or (code not in ours and text in moved)
        for code, text in theirs.items()
    )


def _stops_short(a: Entry, b: Entry, x: pd.Series, y: pd.Series) -> bool:
    """Whether x ends at a well-used step, which y goes far beyond. Answers thin out first."""
    if a.kind not in (Kind.RATING, Kind.FLAG) or not a.ends:
        return False
    x, y = x[x.between(*a.ends)], y[y.between(*b.ends)] if b.ends else y.dropna()
    if a.kind is b.kind is Kind.FLAG:
        return a.ends != b.ends and len({*x, *y}) > 2
    # Labels may name steps that nobody chose.
    top = a.ends[1] if a.values or a.is_stated("ends") else x.max()
    if top < SHORTEST_SCALE and a.ends != (0, 1):  # a brand may just be disliked
        return False
    well_used = (x == top).sum() >= max(FEWEST, len(x) / 20)
    return bool(well_used and (y > top + 1).sum() >= max(FEWEST, len(y) / 10))


def _scale(wide: Columns, name: str) -> str:
    entry, answers = wide.book[name], wide.frame[name].dropna()
    if not len(answers):
        return "empty"
    if answers.dtype != float and not entry.ends:
        return "text"
    ends = entry.ends or sorted(k for k in entry.values if isinstance(k, float))
    if entry.origins.get("ends") is Origin.VALUES and answers.dtype == float:
        ends = [answers.min(), answers.max()]
    steps = [
        plain(end) + (f" “{entry.values[end]}”" if end in entry.values else "")
        for end in (*ends[:1], *ends[-1:])[:: entry.direction or 1]
    ]
    missing = ", ".join(plain(code) for code in entry.missing if not isinstance(code, str))
    facts = [entry.kind, " to ".join(steps), missing and f"missing {missing}"]
    return ", ".join(filter(None, facts))


def merged(name: str, entries: list[Entry]) -> Entry:
    """All that is said of any brand's column. Their values are yet to be seen, together."""
    found = Entry(name)
    for origin in Origin:
        for entry in entries:
            facts = (fact for fact, source in entry.origins.items() if source is origin)
            found = found.told(origin, **{fact: getattr(entry, fact) for fact in facts})
    ticks = {spelling(each.values.get(1, "")) for each in entries if each.values}
    if len(ticks) > 1 and set(found.values) <= {0, 1}:
        return replace(found, values={})
    return found
