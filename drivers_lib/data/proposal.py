"""A first look at a data file, from which `drivers new` drafts the params."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from typing import Unpack

import numpy as np
import pandas as pd

from drivers_lib.core.errors import DriversError
from drivers_lib.data import echoes
from drivers_lib.data.codebook import Codebook, Entry, Kind, Origin
from drivers_lib.data.codes import columns_of
from drivers_lib.data.columns import Columns, load_columns
from drivers_lib.data.dates import as_dates
from drivers_lib.data.formats import Reading
from drivers_lib.data.lending import known_after_lending, protected_among
from drivers_lib.data.names import Made, find_column, fold, words_of
from drivers_lib.data.numerals import plain
from drivers_lib.data.predictors import UNFIT, unfit
from drivers_lib.data.repeats import likely_ids
from drivers_lib.data.scales import FAR_CODES, asks_to_recommend
from drivers_lib.data.spec import PERIOD, DataSpec, Files
from drivers_lib.data.suspects import suspect_codes
from drivers_lib.data.vocabulary import means_no_answer

WEIGHT_WORDS = frozenset(["weight", "weights", "wt", "wgt", "wght", "gewicht", "poids", "peso"])
# Beginnings of words, the likeliest first.
TARGET_WORDS = (
    *("target", "outcome", "overall", "osat", "csat", "default", "bad", "churn", "nps", "netpro"),
    *("recommend", "satisf", "loyal", "gesamt", "price", "y", "status", "all"),
)
NON_ANSWERS = ("blank", "none", "-", "--", "?", "skipped", "unknown", "not sure")
MOST_STATUSES = 20
SHORTEST_TRACKER = pd.Timedelta(days=27)  # one survey's fieldwork has no trend
_OVERALL = re.compile(r"^(overall|osat|csat)$|overall sat|satisf.* overall")
_INTENT = re.compile(
    r"\b(re ?purchase|rebuy)\b"
    r"|\b(will you|would you|i will|i would|(likely|likelihood|inten[dt]\w*|plan) (are you )?to)"
    r"( \w+)? (renew|return|stay|come back|continue|.*\bagain)\b|\b(buy|purchase|visit) again\b"
)
_INTENT_OR_NOUN = ("renew", "renewed", "return", "stay")  # Stay may also be Business or Leisure
# Survey platforms' own columns, without spaces and signs. The second kind may also be questions.
_PLATFORM = re.compile(
    r"durationinseconds|location(latitude|longitude|accuracy)|distributionchannel|userlanguage"
    r"|recipient(firstname|lastname|email)|externalreference|externaldatareference|ipaddress"
    r"|q(recaptcha|relevantid|ballotbox|totalduration)\w*|\w+(firstclick|lastclick|pagesubmit)"
    r"|q\d+clickcount|collectorid|customdata\d*|lastpage|startlanguage|interviewtime|useragent"
    r"|sys(respnum|elapsedtime|\w*status)|qtime|loi|lengthofinterview|timetaken|networkid"
)
_PLATFORM_TOO = re.compile(r"status|progress|finished|duration|seed|language|browser|referr?er")
_OTHER_DATES = re.compile(r"birth|\bdob\b|earliest|\blast\b|\bnext\b|\bdue\b|maturity|closed?\b")


@dataclass(frozen=True)
class Proposal:
    frame: pd.DataFrame  # every column, as a study would read it
    book: Codebook
    target: str | None  # as the file spells it
    targets: list[str]  # the likeliest first
    predictors: list[str]  # the likely targets too: a study drops its own
    left_out: dict[str, str]  # with the reason
    protected: list[str]  # of a scorecard, and among those left out
    weight: str | None
    date: str | None
    day_is_open: bool  # whether the dates could be day first or month first
    identifier: str | None
    missing_codes: dict[str, list]
    special_codes: dict[str, list]

    @property
    def outcomes(self) -> list[str]:
        """The two values of the target, unless they are 0 and 1."""
        held = self.frame[self.target].dropna().unique().tolist() if self.target else []
        values = sorted(map(plain, held))
        return values if len(values) == 2 and values != ["0", "1"] else []

    @property
    def statuses(self) -> list[str]:
        """The target's values, by their labels and the commonest first, if it has over two."""
        if not (self.target and 2 < self.frame[self.target].nunique() <= MOST_STATUSES):
            return []
        held = self.frame[self.target].value_counts().index
        return [self.book[self.target].value_label(value) for value in held]

    @property
    def labels(self) -> dict[str, dict[int, str]]:
        """The numbers that worded scales were given, for the user to check."""
        entries = (self.book[name] for name in [*self.predictors, *filter(None, [self.target])])
        return {
            entry.name: {int(step): words for step, words in entry.values.items()}
            for entry in entries
            if _is_worded(entry)
        }

    @property
    def barred(self) -> list[str]:
        """The columns left out that a pattern must not match: a study skips the others itself."""
        entries = (self.book.get(name) for name in self.left_out if name != self.weight)
        kept = (entry.name for entry in entries if entry and entry.kind not in UNFIT)
        twice = [name for name in self.left_out if name not in self.book]
        return [*twice, *(name for name in kept if self.frame[name].nunique() > 1)]


def _is_worded(entry: Entry) -> bool:
    return entry.origins.get("values") is Origin.WORDING


def propose(
    data: Files, target: str | None = None, *, ratings: bool = True, **reading: Unpack[Reading]
) -> Proposal:
    """`ratings=False` is for a scorecard, which bins words, gaps and infinity as they are."""
    spec = DataSpec(data, **reading)
    source = spec.open()
    target = target and find_column(target, source.columns)
    uses = Counter(source.columns)
    reasons = {k: "shares its name with another column" for k in sorted(uses) if uses[k] > 1}
    names = [name for name in uses if name not in reasons and not isinstance(name, Made)]

    def read(codes: dict[str, list]) -> Columns:
        coded = replace(spec, missing_codes=codes)
        return load_columns(coded, source, answers=names, raw=not ratings)

    found = read({})
    strays: dict[str, list] = {k: list(doubt.words) for k, doubt in found.table.doubts.items()}
    if codes := {name: each for name, each in strays.items() if each and all(map(_is_blank, each))}:
        found = read(codes)
    frame, book = found.frame, found.book
    weights = [name for name in names if name != target and _is_weight(frame[name])]
    reasons |= {k: _unfit(column, book[k], ratings=ratings) for k, column in columns_of(frame)}
    reasons |= {name: f"is unclear. {doubt.advice}" for name, doubt in found.table.doubts.items()}
    if ratings:
        reasons |= dict.fromkeys(_bookkeeping(names), "is the survey platform's bookkeeping")
    ids = [name for name in names if book[name].kind is Kind.ID]
    if not ratings:  # a customer who recurs is no predictor, and matters more than a loan's id
        ids = [name for name in likely_ids(frame, ids) if name != target]
        reasons |= {name: reasons[name] or UNFIT[Kind.ID] for name in ids}
    reasons |= dict.fromkeys(weights, "is a weight")
    usable = [name for name in names if not reasons[name] or name == target]
    targets = _likely_targets(frame[usable], book, ratings=ratings)
    # Any rating serves to show where a scale breaks its trend.
    judges = [target, *targets, *frame[usable].select_dtypes(float).columns[::-1]]
    judge = next(filter(None, judges), None) if ratings else None
    special = {} if ratings else _special_codes(frame[[k for k in usable if k != target]])
    for suspect in suspect_codes(frame[usable], judge, book):
        if suspect.value not in special.get(suspect.column, []):
            codes.setdefault(suspect.column, []).append(int(suspect.value))
    if codes:
        found = read(codes)
        frame, book = found.frame, found.book
    # Once labels number a scale's words, the others among them must be declared.
    codes |= {k: list(e.missing) for k, e in book.items() if e.missing and _is_worded(e)}
    reasons |= _echoes(frame[usable], book, target, ratings=ratings)
    chosen = [name for name in usable if not reasons[name] and name != target]
    screened = {} if ratings else {name: book[name].label for name in chosen}
    reasons |= dict.fromkeys(known_after_lending(screened), "seems to be known only after lending")
    reasons |= dict.fromkeys(protected := protected_among(screened), "is protected")
    # A survey's files are its waves, which calendar periods would cut across.
    date, day_is_open = (None, False) if ratings and spec.times else _date(frame, book)
    return Proposal(
        frame,
        book,
        target,
        targets,
        [name for name in chosen if not reasons[name]],
        {name: f"it {why}" for name, why in reasons.items() if why and name != target},
        protected,
        next(iter(weights), None),
        date,
        day_is_open,
        next(iter(ids), None),
        {name: codes[name] for name in usable if name in codes},
        special,
    )


def _is_blank(text: str) -> bool:
    return text.casefold() in NON_ANSWERS or means_no_answer(text)


def _bookkeeping(names: list[str]) -> list[str]:
    bare = {name: "".join(words_of(name)) for name in names}
    sure = [name for name in names if _PLATFORM.fullmatch(bare[name])]
    return [*sure, *(name for name in names if sure and _PLATFORM_TOO.fullmatch(bare[name]))]


def _is_weight(column: pd.Series) -> bool:
    """A car's weight is no case weight: those average about 1, or their name says what they are."""
    words = words_of(str(column.name))
    if column.dtype != float or WEIGHT_WORDS.isdisjoint(w.rstrip("0123456789") for w in words):
        return False
    stated = not {"case", "sample", "sampling", "survey", "final", "design"}.isdisjoint(words)
    return bool(column.min() >= 0 and (stated or 0.7 < column.mean() < 1.4))


def _unfit(column: pd.Series, entry: Entry, *, ratings: bool) -> str:
    if reason := unfit(column, entry, ratings=ratings):
        return reason
    if ratings and column.dtype == float and np.isinf(column).any():
        return "holds infinite values"
    # To a scorecard, a missing value is a value too.
    return "has one value" if column.nunique(dropna=ratings) == 1 else ""


def _echoes(
    frame: pd.DataFrame, book: Codebook, target: str | None, *, ratings: bool
) -> dict[str, str]:
    reasons = echoes.seldom_answered(frame, target, pairs=ratings)
    others = frame.drop(columns=[*reasons, target], errors="ignore")
    if ratings:
        reasons |= echoes.totals(others, book)
    if target and ratings:
        rivals = (name for name, column in columns_of(others) if _is_rival(column, book[name]))
        reasons |= dict.fromkeys(rivals, "is another outcome")
        reasons = echoes.stray_codes(frame[target], others, book) | reasons
    return reasons | (echoes.recodes_of(frame[target], others) if target else {})


def _is_rival(column: pd.Series, entry: Entry) -> bool:
    if entry.kind is Kind.RATING and is_outcome(entry):
        return True
    words = " ".join(words_of(entry.label or entry.name))
    if words not in _INTENT_OR_NOUN:
        return entry.kind is not Kind.NUMBER and bool(_INTENT.search(words))
    answers = (fold(entry.value_label(value)) for value in column.dropna().unique())
    says_so = any(re.match(rf"(yes|no|{words}(ed|ing)?)\b", answer) for answer in answers)
    return entry.kind in (Kind.RATING, Kind.FLAG) or says_so


def is_outcome(entry: Entry) -> bool:
    words = " ".join(words_of(entry.label or entry.name))
    return asks_to_recommend(entry) or bool(_OVERALL.search(words))


def _special_codes(frame: pd.DataFrame) -> dict[str, list]:
    """Codes such as -7 or 9999 in columns of counts and amounts, as credit bureaus send them."""
    found = {}
    for name, column in columns_of(frame.select_dtypes(float)):
        negative = np.unique(column[column < 0])
        is_coded = len(negative) <= 4 and not (negative % 1).any() and (column > 0).any()
        # A scale from -2 to 2 is as long below zero as above it.
        near = len(negative) and negative[-1] == -1 and column.max() <= 1 - negative[0]
        highest = column[~column.isin(FAR_CODES)].abs().max()
        far = [code for code in FAR_CODES if abs(code) > 3 * highest and (column == code).any()]
        if codes := {*(negative if is_coded and not near else ()), *far}:
            found[name] = sorted(map(int, codes))
    return found


def _date(frame: pd.DataFrame, book: Codebook) -> tuple[str | None, bool]:
    """The first date of each row's own event, if they span enough time to show a trend."""
    if PERIOD in map(fold, frame.columns):
        return None, False
    for entry in (entry for entry in book.values() if entry.kind is Kind.DATE):
        if _OTHER_DATES.search(" ".join(words_of(f"{entry.name} {entry.label}"))):
            continue
        for day_first in (None, True):
            try:
                days = as_dates(frame[entry.name], day_first).cat.categories
            except DriversError:
                continue
            if days[-1] - days[0] > SHORTEST_TRACKER or day_first:
                return entry.name, day_first is not None
            break
    return None, False


def _likely_targets(frame: pd.DataFrame, book: Codebook, *, ratings: bool) -> list[str]:
    ranks: dict[str, int] = {}
    for name, column in columns_of(frame):
        words = [
            word.lstrip("q0123456789") or word for word in words_of(f"{name} {book[name].label}")
        ]
        is_amount = ratings and column.dtype == float and book[name].kind is not Kind.CATEGORY
        is_status = not ratings and "status" in words and column.nunique() <= MOST_STATUSES
        if is_amount or is_status or column.nunique() == 2:
            for place, start in enumerate(TARGET_WORDS):
                if any(w == start or (len(start) > 3 and w.startswith(start)) for w in words):
                    ranks.setdefault(name, place)
    return sorted(ranks, key=ranks.__getitem__)[:3]
