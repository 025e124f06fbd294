"""A report's data section: what was read, what was left out, and each variable at a glance."""

import numpy as np
import pandas as pd

from drivers_lib import show
from drivers_lib.core.disclosure import FEWEST_PEOPLE, common_values, is_scale, shown_range
from drivers_lib.core.errors import listing
from drivers_lib.data.account import Account, LeftOut
from drivers_lib.data.codebook import Entry, Origin
from drivers_lib.data.codes import holds
from drivers_lib.data.numerals import plain
from drivers_lib.data.phrases import filter_words
from drivers_lib.data.study import Study
from drivers_lib.show import count, number
from drivers_lib.show.tables import Columns

MOST_STEPS = 12  # a column with up to this many values shows each of them
BARS = "·▁▂▃▄▅▆▇"
MOST_CATEGORIES = 6
MOST_VARIABLES = 120
SOURCES = {
    Origin.PARAMS: "The settings",
    Origin.SHEET: "The codebook sheet",
    Origin.FILE: "The file",
    Origin.WORDING: "Its wording",
    Origin.VALUES: "The answers",
    Origin.ASSUMED: "Assumed",
    Origin.UNCLEAR: "Unclear",
}


@show.section
def describe_data(study: Study) -> show.Exhibits:
    """What was read, what was left out, and each variable's distribution.

    >>> from drivers_lib import describe_data, example_data, load_study
    >>> study = load_study(example_data("call_centre.csv"), "overall", ["Q2*"])
    >>> describe_data(study).tables["data_variables"].frame["variable"].tolist()
    ['overall', 'Q20', 'Q22']
    """
    yield _reading(study)
    yield _rows(study)
    yield from _columns(study)
    yield _codebook(study)
    yield _variables(study)


@show.section
def describe_columns(study: Study) -> show.Exhibits:
    """The codebook alone, with no distribution, for a report on few people.

    >>> from drivers_lib import describe_columns, example_data, load_study
    >>> study = load_study(example_data("call_centre.csv"), "overall", ["Q2*"])
    >>> list(describe_columns(study).tables)
    ['codebook']
    """
    yield _codebook(study)


def _reading(study: Study) -> show.Text:
    account = study.account
    parts = [f"{account.file} was read as {account.form}.", *account.notes, _footers(account)]
    for start, columns in account.remarks.items():
        parts.append(f"{start} {listing(map(study.label, columns), most=4)}.")
    return show.Text(*parts)


def _footers(account: Account) -> str:
    if not account.footers:
        return ""
    rows = [f"{row:,}" for row in sorted(set(account.footers))]
    noun = "rows" if len(rows) > 1 else "row"
    # A row's number would tell the size of the whole file.
    place = "" if account.conditions else f" ({noun} {listing(rows, most=5)})"
    return f"Totals or notes under the table were left out{place}."


def _rows(study: Study) -> show.Text:
    account, used = study.account, len(study.X)
    # What lies outside the filter is no part of this report, not even its size.
    rows = account.rows_read - account.rows_left_out.get(LeftOut.FILTER, 0)
    lost = [
        f"{count(amount, 'row')} with {reason.lower()}"
        for reason, amount in account.rows_left_out.items()
        if reason != LeftOut.FILTER
    ]
    return show.Text(
        f"It has {count(rows, 'row')}{filter_words(study, ' in which')}.",
        f"Leaving out {listing(lost)} leaves {used:,}." if lost else "All of them are used.",
        _weighting(study),
    )


def _weighting(study: Study) -> str:
    if study.weights is None:
        return ""
    weights = study.weights
    effective = weights.sum() ** 2 / (weights**2).sum()
    return (
        f"The weights (“{study.label(str(weights.name))}”) run from {number(weights.min(), '.3g')} "
        f"to {number(weights.max())}, and make the sample as precise as {count(effective, 'row')} "
        "of equal weight."
    )


def _columns(study: Study) -> show.Exhibits:
    by_codes: dict[str, list[str]] = {}
    for name, codes in study.account.codes_met.items():
        by_codes.setdefault(listing(map(plain, codes), most=10), []).append(study.label(name))
    everywhere = study.X.shape[1] + bool(study.target)
    coded = [
        f"{codes} in {'every variable' if len(names) == everywhere else listing(names, most=4)}"
        for codes, names in by_codes.items()
    ]
    left_out = [f"{study.label(k)} {why}" for k, why in study.account.columns_left_out.items()]
    if coded:
        yield show.Text(f"Read as no answer: {'; '.join(coded)}.")
    if left_out:
        yield show.Text(f"Left out of the predictors: {'; '.join(left_out)}.")


def _codebook(study: Study) -> show.Table:
    entries, table = study.codebook.values(), study.codebook.to_frame()
    # Only the codes that occur: the settings may name other clients.
    met = [study.account.codes_met.get(entry.name, []) for entry in entries]
    table = table.assign(
        meaning=[" · ".join(filter(None, [entry.label, entry.recipe])) for entry in entries],
        scale=list(map(_scale, entries)),
        missing=[", ".join(map(plain, codes)) for codes in met],
        special=[", ".join(_special(study, entry)) for entry in entries],
        shown_source=table["source"].map(SOURCES),
    )
    optional = {"meaning": "Meaning", "kind": "Kind", "scale": "Worst to best", "unit": "Unit"}
    optional |= {"missing": "No answer", "special": "Special codes", "shown_source": "Known from"}
    layout = {"column": "Column"} | {k: v for k, v in optional.items() if table[k].any()}
    note = "“Known from” is about the direction where there is one, and otherwise the kind."
    if (more := len(table) - MOST_VARIABLES) > 0:
        kinds = listing(table["kind"][MOST_VARIABLES:].unique())
        note += f" Not listed: {count(more, 'more column')}, of the kind {kinds}."
    shown = table.head(MOST_VARIABLES)
    return show.Table("codebook", shown, "How each column was understood", layout, note=note)


def _scale(entry: Entry) -> str:
    if entry.best is None:
        return {0: "", 1: "Higher is better", -1: "Lower is better"}[entry.direction]
    return f"{_step(entry, entry.worst)} to {_step(entry, entry.best)}"


def _special(study: Study, entry: Entry) -> list[str]:
    held = study.X.get(entry.name)
    codes = [] if held is None else [code for code in entry.special if holds(held, [code]).any()]
    return [_step(entry, code) for code in codes]


def _variables(study: Study) -> show.Table:
    columns = [*([study.y] if study.target else []), *(each for _, each in study.X.items())]
    shown = pd.DataFrame([_summary(study, column) for column in columns[:MOST_VARIABLES]])
    note = "Unweighted, among the rows with an answer."
    if not all(is_scale(column) for column in columns if column.dtype == float):
        note += f" Except on a scale, Low and High are the {FEWEST_PEOPLE}th answers from each end."
    if shown.distribution.str.contains(BARS[-1]).any():
        note += " Each bar is one step of the scale."
    if len(columns) > MOST_VARIABLES:
        rest = study.X.iloc[:, MOST_VARIABLES - len(columns) :]
        ends = pd.DataFrame(shown_range(each) for _, each in rest.select_dtypes("number").items())
        span = f"{number(ends.min(axis=None))} to {number(ends.max(axis=None))}"
        note += f" Not listed: {count(rest.shape[1], 'more predictor')}, with values from {span}"
        note += f" and {rest.isna().to_numpy().mean():.1%} missing."
    layout: Columns = {
        "label": "Variable",
        "missing": ("Missing", ".1%"),
        "min": "Low",
        "max": "High",
        "mean": ("Mean", ",.2f" if shown["mean"].dropna().abs().between(0.1, 1e4).all() else ""),
        "distribution": "Distribution",
    }
    return show.Table("data_variables", shown, "The variables, in the rows used", layout, note=note)


def _summary(study: Study, column: pd.Series) -> dict[str, object]:
    name, answers = str(column.name), column.dropna()
    numeric = column.dtype == float
    finite = answers[np.isfinite(answers)] if numeric else pd.Series(dtype=float)
    low, high = shown_range(study.once_each(column)) if numeric else (np.nan, np.nan)
    return {
        "variable": name,
        "label": study.label(name),
        "missing": 1 - len(answers) / len(column),
        "min": low,
        "max": high,
        "mean": finite.mean(),
        "distribution": _steps(study, answers) if numeric else _categories(study, answers),
    }


def _steps(study: Study, answers: pd.Series) -> str:
    if answers.head(1000).nunique() > MOST_STEPS or answers.nunique() > MOST_STEPS:
        return _quartiles(answers)
    counts, name = answers.value_counts().sort_index(), str(answers.name)
    if len(common_values(study.once_each(answers))) < len(counts) and not is_scale(answers):
        return _quartiles(answers)
    steps = {value: _step(study.codebook[name], value) for value in counts.index}
    low, high = counts.index[[0, -1]]
    if len(counts) < 4 or high - low >= MOST_STEPS or (counts.index % 1).any():
        return " · ".join(
            _share(steps[value], rows, len(answers)) for value, rows in counts.items()
        )
    heights = counts.reindex(np.arange(low, high + 1), fill_value=0) / counts.max()
    bars = "".join(BARS[int(np.ceil(height * (len(BARS) - 1)))] for height in heights)
    return f"{steps[low]} {bars} {steps[high]}"


def _quartiles(answers: pd.Series) -> str:
    if len(answers) < 2 * FEWEST_PEOPLE:
        return ""
    quartiles = np.quantile(answers, [0.25, 0.5, 0.75], method="inverted_cdf")
    return f"Quartiles {listing(map(number, quartiles))}"


def _step(entry: Entry, value: object) -> str:
    label = entry.value_label(value)
    said = label != plain(value) and any(map(str.isalnum, label))
    return f"{number(value)} ({label})" if said else number(value)


def _categories(study: Study, answers: pd.Series) -> str:
    common = common_values(study.once_each(answers)).index
    counts = [
        (study.value_label(str(answers.name), value), rows)
        for value, rows in answers.value_counts()[common].nlargest(100).items()
    ]
    counts.sort(key=lambda pair: (-pair[1], pair[0]))
    named = counts[:MOST_CATEGORIES]
    if others := answers.nunique() - len(named):
        words = count(others, "other") if named else count(others, "category", "categories")
        named.append((words, len(answers) - sum(rows for _, rows in named)))
    return " · ".join(_share(label, rows, len(answers)) for label, rows in named)


def _share(label: str, rows: int, total: int) -> str:
    share = rows / total
    return f"{label}:\u00a0{'<1%' if share < 0.01 else format(share, '.0%')}"
