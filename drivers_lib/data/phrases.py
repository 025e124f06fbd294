"""A study and its columns in a client's words, for a report's first screen and its slides."""

from drivers_lib.core.errors import listing
from drivers_lib.data.codebook import Entry, Kind
from drivers_lib.data.numerals import plain
from drivers_lib.data.study import Study


def filter_words(study: Study, start: str = "Only where") -> str:
    rules = [f"{study.label(name)} is {rule}" for name, rule in study.account.conditions.items()]
    return f"{start} {listing(rules, most=20)}" if rules else ""


def subtitle(study: Study, predictors: str) -> str:
    """What the data are, with `predictors` counted as the method does."""
    weighted = "" if study.weights is None else "weighted"
    facts = [f"{len(study.X):,} cases", predictors, weighted, span(study), filter_words(study)]
    return " · ".join(filter(None, facts))


def base_line(study: Study, cases: str = "") -> str:
    """What an exhibit rests on, if not on all the study's cases."""
    weighted = "" if study.weights is None else ", weighted"
    parts = [f"Base: {cases or f'{len(study.X):,} cases'}{weighted}", filter_words(study)]
    return " ".join(f"{part}." for part in parts if part)


def scale_words(entry: Entry) -> str:
    """Such as "on a scale of 1 to 5, where 1 is “Very good”"; empty unless it is a rating."""
    if entry.kind is not Kind.RATING or not entry.ends:
        return ""
    low, high = entry.ends
    words = f"on a scale of {plain(low)} to {plain(high)}"
    if entry.is_backward:
        return f"{words}, where {plain(low)} is {_end(entry, low) or 'best'}"
    return words


def way_words(entry: Entry, sign: float) -> str:
    """How a prediction goes with a predictor, to follow "the prediction".

    A worded end is named, since "rises" would mislead where 1 is "Very good".
    """
    if entry.ends and (end := _end(entry, entry.ends[1] if sign > 0 else entry.ends[0])):
        return f"is higher {'toward' if entry.kind is Kind.RATING else 'for'} {end}"
    if entry.kind is Kind.FLAG and entry.ends == (0, 1):
        return f"is {'higher' if sign > 0 else 'lower'} where it applies"
    return "rises with it" if sign > 0 else "falls as it rises"


def _end(entry: Entry, value: float) -> str:
    label = entry.value_label(value)
    return "" if label == plain(value) else f"“{label}”"


def span(study: Study) -> str:
    """The first and last wave or period, unless the filter says which they are."""
    times = study.spec.times
    if not times or times[0] in study.account.conditions:
        return ""
    held = study.kept[times[0]].dropna().drop_duplicates().sort_values().tolist()
    ends = (study.value_label(times[0], each) for each in held[:1] + held[-1:])
    return " to ".join(dict.fromkeys(ends))
