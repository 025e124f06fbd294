"""Finding, for a draft, the columns that ask the same questions about several brands."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np
import pandas as pd

from drivers_lib.data.brand_labels import spelling, unnumbered, wordings
from drivers_lib.data.codebook import Codebook
from drivers_lib.data.names import ANY_BRAND, matches, words_of
from drivers_lib.data.predictors import UNFIT
from drivers_lib.data.proposal import Proposal, is_outcome
from drivers_lib.data.scales import battery_of

MOST_BRANDS = 60
MOST_TRIES = 20  # outcomes to try, when none was named
MOST_ROWS = 2000
LEAD = 0.1  # in correlation, of a brand's own items over the other brands'
_PART = re.compile(r"\d+|[^\W\d_]+")
_NO_BRAND = re.compile(
    r"(?i)\b(none( of (these|them|the above))?|(don.?t|do not) know|not sure|no brand)\W*$"
)
_THEME = re.compile(r"\{brand\}[\W_]*[^\W\d]{0,2}\d*")  # as in trust_a and value_a
_TIME = re.compile(r"\b(pre|post|before|after|wave ?\d*|[tw]\d|(19|20)\d\d|min|max)\b")


@dataclass(frozen=True)
class ColumnFamily:
    """Columns whose names differ in one part, the code."""

    template: str
    columns: dict[str, str]  # by code
    labels: dict[str, str]  # by code, without the question's number
    names: dict[str, str]  # by code, what its label alone says; empty if no label names a brand

    @property
    def first(self) -> str:
        return next(iter(self.columns.values()))

    @property
    def battery(self) -> str:
        """Q5_*_{brand} for Q5_7_{brand}: the template, with any number after the question's."""
        question = len(battery_of(self.template)) if self.template[0] != "{" else 0
        return self.template[:question] + re.sub(r"\d+", "*", self.template[question:])


@dataclass(frozen=True)
class GridBrand:
    name: str
    target: str  # its code in the outcome's name
    predictors: str
    guessed_from: str = ""  # the outcome's name for it, if only the order pairs the two


@dataclass(frozen=True)
class Grid:
    outcome: ColumnFamily
    drivers: dict[str, list[ColumnFamily]]  # by pattern
    others: dict[str, list[ColumnFamily]]  # further questions about the same brands
    brands: list[GridBrand]
    left_out: list[str]  # the brands that lack the outcome or the drivers

    def brand_of(self, column: str | None) -> str | None:
        """The brand whose outcome this is, unless it was left out."""
        own = (each.name for each in self.brands if self.outcome.columns[each.target] == column)
        return next(own, None)

    @property
    def templates(self) -> dict[str, str]:
        """By column, the stacked column that it goes into."""
        found = {self.outcome.columns[each.target]: self.outcome.template for each in self.brands}
        for family in (family for each in self.drivers.values() for family in each):
            found |= {family.columns[each.predictors]: family.template for each in self.brands}
        return found

    @property
    def columns(self) -> set[str]:
        """All that are about a brand, those left out too."""
        rest = (each for part in (self.drivers, self.others) for v in part.values() for each in v)
        return {name for family in (self.outcome, *rest) for name in family.columns.values()}


def find_grid(proposal: Proposal) -> Grid | None:
    """The grid that the target is in; or without a target, that of the likeliest outcome."""
    families = _families(proposal)
    if proposal.target:
        outcomes = [each for each in families if proposal.target in each.columns.values()]
    else:
        sizes, likely = Counter(each.battery for each in families), set(proposal.targets)
        outcomes = sorted(
            families, key=lambda f: (likely.isdisjoint(f.columns.values()), sizes[f.battery])
        )[:MOST_TRIES]
    for outcome in outcomes:
        if grid := _by_labels(outcome, families, proposal):
            return grid
    grids = [found for each in outcomes if (found := _by_answers(each, families, proposal))]
    return max(grids, key=lambda found: round(found[0], 1))[1] if grids else None


def _families(proposal: Proposal) -> list[ColumnFamily]:
    found: dict[str, dict[str, str]] = defaultdict(dict)
    for name in proposal.frame.columns:
        entry = proposal.book[name]
        if entry.kind in UNFIT or _NO_BRAND.search(entry.label) or set(name) & set("*?[{"):
            continue
        question = re.match(r"[^\W\d_]{1,2}\d+", name)
        for part in _PART.finditer(name):
            before, after = name[: part.start()], name[part.end() :]
            # Neither the Q nor the 5 of Q5_1 is a brand.
            if not (question and part.end() <= question.end()):
                found[before + ANY_BRAND + after][part[0]] = name
    sized = {k: columns for k, columns in found.items() if 1 < len(columns) <= MOST_BRANDS}
    return [_family(template, columns, proposal.book) for template, columns in sized.items()]


def _family(template: str, columns: dict[str, str], book: Codebook) -> ColumnFamily:
    labelled = {code: name for code, name in columns.items() if book[name].label not in ("", name)}
    labels = {code: unnumbered(book[name].label, name) for code, name in labelled.items()}
    names = wordings({template: labels})[template].names if len(labels) > 1 else {}
    return ColumnFamily(template, columns, labels, names)


def _by_labels(
    outcome: ColumnFamily, families: list[ColumnFamily], proposal: Proposal
) -> Grid | None:
    named = {spelling(k) for k in outcome.names.values() if re.search(r"[^\W\d]", k)}
    related = [
        each
        for each in families
        if each is not outcome
        and (shared := len(named & set(map(spelling, each.names.values())))) > 1
        and 2 * shared >= min(len(named), len(each.names))
    ]
    if len(related) < 2:
        return None
    # The drivers are the longest battery, and others like it; or else the single questions.
    sizes = Counter(each.battery for each in related)
    model = max(related, key=lambda each: (sizes[each.battery], len(each.names)))
    alike = (each for each in related if (sizes[each.battery] > 2) == (sizes[model.battery] > 2))
    drivers = [each for each in alike if _agree(each, model)]
    whole = wordings({each.template: each.labels for each in (outcome, *drivers)})
    ours, theirs = whole[outcome.template].names, whole[model.template].names
    # Two columns that are both labelled "Other" cannot be told apart.
    twice = [k for each in (ours, theirs) for k, uses in Counter(each.values()).items() if uses > 1]
    brands = [each for each in _matched(ours, theirs) if each.name not in twice]
    lost = [name for code, name in ours.items() if code not in [b.target for b in brands]]
    lost += [name for code, name in theirs.items() if code not in [b.predictors for b in brands]]
    return _grid(outcome, drivers, related, brands, lost, proposal)


def _agree(one: ColumnFamily, other: ColumnFamily) -> bool:
    codes = one.names.keys() & other.names.keys()
    return all(spelling(one.names[code]) == spelling(other.names[code]) for code in codes)


def _matched(ours: dict[str, str], theirs: dict[str, str]) -> list[GridBrand]:
    """By name. Where those that match stand in the same places, the rest pair by theirs."""
    codes = {spelling(name): code for code, name in theirs.items()}
    pairs = {code: codes[spelling(name)] for code, name in ours.items() if spelling(name) in codes}
    in_order = dict(zip(ours, theirs, strict=False))
    if len(ours) == len(theirs) and pairs.items() <= in_order.items():
        return [
            GridBrand(theirs[other], code, other, "" if code in pairs else ours[code])
            for code, other in in_order.items()
        ]
    return [GridBrand(theirs[other], code, other) for code, other in pairs.items()]


def _by_answers(
    outcome: ColumnFamily, families: list[ColumnFamily], proposal: Proposal
) -> tuple[float, Grid] | None:
    """Names such as trust_1 prove nothing. In a grid, an outcome follows its brand's items."""
    codes = list(outcome.columns)
    related = [
        each
        for each in families
        if each is not outcome
        and not (each.names or _THEME.fullmatch(each.template))
        and each.columns.keys() >= set(codes)
    ]
    words = " ".join(word for name in outcome.columns.values() for word in words_of(name))
    if outcome.names or len(related) < 2 or _TIME.search(words):
        return None
    frame = proposal.frame.head(MOST_ROWS)
    closeness = np.mean([_closeness(frame, outcome, each) for each in related], axis=0)
    leads = np.diag(closeness) - (closeness - np.eye(len(codes))).max(axis=1)
    if leads.min() < max(LEAD, 2 / np.sqrt(len(frame))):
        return None
    brands = [GridBrand(code, code, code) for code in codes]
    grid = _grid(outcome, related, related, brands, [], proposal)
    return (float(leads.mean()), grid) if grid else None


def _closeness(frame: pd.DataFrame, outcome: ColumnFamily, item: ColumnFamily) -> np.ndarray:
    """How closely each brand's outcome, a row, follows each brand's item."""
    names = [*outcome.columns.values(), *(item.columns[code] for code in outcome.columns)]
    columns = (frame[name] for name in names)
    numbers = [k if k.dtype == float else k.cat.codes.where(k.notna()) for k in columns]
    table = pd.concat(numbers, axis=1).corr(min_periods=30).abs().fillna(0).to_numpy()
    return table[: len(outcome.columns), len(outcome.columns) :]


def _grid(
    outcome: ColumnFamily,
    drivers: list[ColumnFamily],
    related: list[ColumnFamily],
    brands: list[GridBrand],
    lost: list[str],
    proposal: Proposal,
) -> Grid | None:
    sizes = Counter(each.battery for each in drivers)
    usable = [
        each
        for each in drivers
        if all(brand.predictors in each.columns for brand in brands)
        and (sizes[each.battery] > 2 or not is_outcome(proposal.book[each.first]))
    ]
    if len(usable) < 2 or len(brands) < 2:
        return None
    rest = [each for each in related if each not in usable]
    codes, columns = [brand.predictors for brand in brands], list(proposal.frame.columns)
    chosen, others = (_as_patterns(each, outcome, codes, columns) for each in (usable, rest))
    return Grid(outcome, chosen, others, brands, lost)


def _as_patterns(
    families: list[ColumnFamily], outcome: ColumnFamily, codes: list[str], columns: list[str]
) -> dict[str, list[ColumnFamily]]:
    """A battery is one pattern, if that matches nothing else."""
    batteries = defaultdict(list)
    for family in families:
        batteries[family.battery].append(family)
    found = {}
    for pattern, members in batteries.items():
        own = {name for each in (outcome, *members) for name in each.columns.values()}
        matched = {k for code in codes for k in matches(pattern.replace(ANY_BRAND, code), columns)}
        if len(members) > 2 and matched <= own:
            found[pattern] = members
        else:
            found |= {each.template: [each] for each in members}
    return found
