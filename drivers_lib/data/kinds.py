"""What a column is, from its labels and its values, where nobody has said."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from drivers_lib.data.choices import choices_in
from drivers_lib.data.codebook import Codebook, Entry, Kind, Origin
from drivers_lib.data.codes import columns_of
from drivers_lib.data.dates import are_dates
from drivers_lib.data.ladders import Scale, numbered
from drivers_lib.data.leanings import leaning
from drivers_lib.data.names import fold, words_of
from drivers_lib.data.numerals import lookalikes, plain
from drivers_lib.data.scales import (
    MOST_STEPS,
    Tally,
    customary_codes,
    looks_rated,
    tally,
    with_ends,
)
from drivers_lib.data.vocabulary import are_bands, is_scale, means_no_answer, yes_among

MOST_LEVELS = 50  # of a categorical driver among ratings
SAMPLE = 200  # distinct texts that are enough to rule a kind out
_DATE_LIKE = re.compile(
    r"\d[-/.]\d|\d{4}|(?i:(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|q\d)\w*\W*\d)"
)
_MAYBE_MIDDLE = ("not sure", "unsure")
ID_WORDS = frozenset(
    {"id", "uid", "uuid", "respid", "respnum", "respondent", "caseid", "serial", "record"}
    | {"rowid", "rownames"}
)


def described(frame: pd.DataFrame, book: Codebook, ordinal: frozenset[str]) -> Codebook:
    """Every column with its kind, and a rating with its ends. The file calls some `ordinal`."""
    texts = {k: frame[k].cat.categories for k in frame.select_dtypes("category").columns}
    worded = _worded_scales(texts, book)
    found, answers = Codebook(), {}
    for name, column in columns_of(frame):
        if name in texts:
            found[name] = _of_texts(column, book[name], worded.get(name, {}))
        else:
            answers[name] = tally(column.to_numpy(), max(MOST_STEPS, len(book[name].values) + 1))
            found[name] = _of_numbers(column, book[name], answers[name], name in ordinal)
    open_kinds = [name for name in answers if "kind" not in book[name].origins]
    return with_ends(_with_batteries(frame, open_kinds, found), answers)


def _worded_scales(texts: dict[str, pd.Index], book: Codebook) -> dict[str, Scale]:
    few = {
        name: categories.tolist()
        for name, categories in texts.items()
        if len(categories) <= MOST_LEVELS and _may_be(book[name], Kind.RATING)
    }
    found = numbered({k: [t for t in few[k] if not _is_no_answer(t, book[k])] for k in few})
    scales = list({tuple(steps.items()): steps for steps in found.values()}.values())
    rest = (name for name in few if name not in found and len(few[name]) <= MOST_STEPS)
    return found | {name: _nearly(few[name], scales) for name in rest}


def _nearly(texts: list[str], scales: list[Scale]) -> Scale:
    """Another question's scale, if these answers are on it but for a slip or two."""
    answers = {fold(text) for text in texts if not means_no_answer(text)}
    for steps in scales:
        if len(strays := answers - set(map(fold, steps.values()))) <= 2 < len(answers - strays):
            return steps
    return {}


def _may_be(entry: Entry, kind: Kind) -> bool:
    return "kind" not in entry.origins or entry.kind is kind


def _is_no_answer(text: str, entry: Entry) -> bool:
    return means_no_answer(text) and fold(text) not in map(fold, entry.real)


def _of_texts(column: pd.Series, entry: Entry, steps: Scale) -> Entry:
    texts = column.cat.categories
    first = list(map(str, texts[:SAMPLE].tolist()))
    if any(map(_DATE_LIKE.search, first)) and are_dates(column):
        return entry.told(Origin.VALUES, kind=Kind.DATE)
    few = texts.tolist() if len(texts) <= MOST_LEVELS else []
    blanks = [text for text in few if _is_no_answer(text, entry)]
    answers = [text for text in few if text not in blanks]
    if steps or (entry.kind is Kind.RATING and entry.values):
        if len(steps or _steps(entry)) % 2 == 0:  # it may be the middle step, so it is asked about
            blanks = [text for text in blanks if fold(text) not in _MAYBE_MIDDLE]
        values = {} if entry.values else {float(step): text for step, text in steps.items()}
        entry = entry.told(Origin.WORDING, values=values)
        entry = entry.told(Origin.FILE, kind=Kind.RATING, missing=blanks)
        return _by_steps(entry, _steps(entry))
    if len(answers) == 2 and _may_be(entry, Kind.FLAG) and (yes := yes_among(answers)):
        ends = tuple(sorted(answers, key=lambda text: text == yes))
        return entry.told(Origin.VALUES, kind=Kind.FLAG, ends=ends, missing=blanks, more=1)
    if "kind" not in entry.origins and _lists_choices(column, first):
        return entry.told(Origin.VALUES, kind=Kind.MULTIPLE)
    if column.cat.ordered or (len(answers) > 1 and are_bands(answers)):
        return entry.told(Origin.VALUES, kind=Kind.ORDERED)
    rows = int(column.count())
    if len(texts) == rows >= 10 or len(texts) > max(20, rows / 2):
        wordy = texts[:200].str.count(" ").to_numpy().mean() > 2
        return entry.told(Origin.VALUES, kind=Kind.TEXT if wordy else Kind.ID)
    return entry.told(Origin.VALUES, kind=Kind.CATEGORY)


def _lists_choices(column: pd.Series, first: list[str]) -> bool:
    has_separators = any(mark in "".join(first) for mark in ",;|")
    if not has_separators or column.cat.ordered or lookalikes(first):  # 1,1 beside 1,10 is a code
        return False
    return bool(choices_in(column))


def _of_numbers(column: pd.Series, entry: Entry, counts: Tally | None, ordinal: bool) -> Entry:
    blanks = _labelled_blanks(entry, counts) if entry.values else []
    coded = entry.told(Origin.FILE, special=blanks)
    if counts is not None:
        counts = counts.without(coded.special)
    held = set() if counts is None else set(counts.values)
    if counts is not None and (kind := _kind_by_labels(coded, held, ordinal)):
        if kind is Kind.CATEGORY and len(held) > 2:  # among names, "Don't know" is one more
            return entry.told(entry.origins["values"], kind=kind)
        return _by_steps(coded.told(entry.origins["values"], kind=kind), _steps(coded))
    if entry.ends and (np.ptp(entry.ends) <= 10 or entry.ends == (0, 100)):
        kind = Kind.FLAG if np.ptp(entry.ends) == 1 else Kind.RATING
        return coded.told(entry.origins["ends"], kind=kind)
    if held and (held <= {0, 1} or held == {1, 2}):
        ends = (1.0, 2.0) if 2 in held else (0.0, 1.0)
        return coded.told(Origin.VALUES, kind=Kind.FLAG, ends=ends)
    if counts is not None and looks_rated(entry, counts):
        return coded.told(Origin.VALUES, kind=Kind.RATING)
    if _is_row_number(column):
        return coded.told(Origin.VALUES, kind=Kind.ID)
    is_dated = np.fmin.reduce(column.to_numpy(), initial=np.inf) >= 10_000 and are_dates(column)
    return coded.told(Origin.VALUES, kind=Kind.DATE if is_dated else Kind.NUMBER)


def _labelled_blanks(entry: Entry, counts: Tally | None) -> list[float]:
    """Labelled codes that are no answers: by their words, or by lying apart from the others."""
    labels = {code: text for code, text in entry.values.items() if isinstance(code, float)}
    negative = [code for code in labels if code < 0]
    # A scale from -2 to 2 reaches as far each way.
    highest = max([*labels, *([np.inf] if counts is None else counts.values)], default=0)
    apart = negative if negative and -min(negative) != highest else []
    if counts is not None and len(labels) < len(counts.values):
        apart += [code for code in customary_codes(counts) if code in labels]
    worded = [code for code, text in labels.items() if means_no_answer(text)]
    steps = [code for code in labels if code not in [*worded, *apart]]
    if steps and fold(labels.get((min(steps) + max(steps)) / 2)) in _MAYBE_MIDDLE:
        worded.remove((min(steps) + max(steps)) / 2)
    real = list(map(plain, entry.real))
    return sorted(code for code in {*worded, *apart} if plain(code) not in real)


def _steps(entry: Entry) -> dict[float, str]:
    """The labels of the real answers, in order."""
    blanks = {plain(code) for code in (*entry.missing, *entry.special)}
    codes = (code for code in entry.values if isinstance(code, float))
    return {code: entry.values[code] for code in sorted(codes) if plain(code) not in blanks}


def _kind_by_labels(entry: Entry, answers: set[float], ordinal: bool) -> Kind | None:
    steps = _steps(entry)
    words = [
        re.sub(rf"^{plain(k)}$|^{plain(k)} ?[-–=:.)] ?(?=\D)", "", t) for k, t in steps.items()
    ]
    complete = answers <= set(steps) and not entry.real
    if len(steps) < 2:
        return None
    if complete and len(steps) == 2 and np.ptp(list(steps)) == 1:
        is_flag = yes_among(words) or is_scale(words)
        return Kind.FLAG if is_flag or re.match(r"(?i)not?\b", words[0]) else Kind.CATEGORY
    if complete and all(words) and are_bands(words):
        return Kind.ORDERED
    if is_scale(steps.values()):
        return Kind.RATING
    if not complete or not all(re.search(r"\w", word) for word in words):
        return None
    return Kind.ORDERED if ordinal else Kind.CATEGORY


def _by_steps(entry: Entry, steps: dict[float, str]) -> Entry:
    """The ends, and the direction, that labelled steps show."""
    origin = entry.origins["values"] if entry.is_stated("values") else Origin.FILE
    if entry.kind not in (Kind.RATING, Kind.FLAG) or len(steps) < 2:
        return entry
    entry = entry.told(Origin.WORDING, ends=(min(steps), max(steps)))
    if yes := len(steps) == 2 and yes_among(list(steps.values())):
        return entry.told(origin, more=1 if yes == steps[max(steps)] else -1)
    if leans := leaning(steps):
        return entry.told(origin, more=leans.direction, direction=leans.firm * leans.direction)
    return entry


def by_place(entry: Entry, answers: set[float]) -> Entry:
    """Codes that are not a scale's steps, as some platforms export them, give way to labels."""
    steps = _steps(entry)
    in_codes = entry.is_stated("ends") and set(entry.ends) <= set(steps)
    if entry.kind is not Kind.RATING or in_codes or not answers <= set(steps):
        return entry
    shown = [re.match(r"\d+(?=$| ?[-–=:(] ?\D)", text) for text in steps.values()]
    places = [float(each[0]) for each in shown if each]
    if len(set(places)) < len(steps):
        whole = numbered({entry.name: list(steps.values())}).get(entry.name, {})
        place_of = {text: float(place) for place, text in whole.items()}
        places = [place_of[text] for text in steps.values() if text in place_of]
        in_order = places in (sorted(places), sorted(places, reverse=True))
        # With a step unlabelled, the file knows its scale better than we do.
        if len(places) < len(steps) or (
            in_order and (len(whole) > len(steps) or np.ptp(list(steps)) == len(steps) - 1)
        ):
            return entry
    if places == list(steps):
        return entry
    values = dict(sorted(zip(places, steps.values(), strict=True)))
    entry = replace(entry, values=values, places=dict(zip(steps, places, strict=True)))
    if entry.is_stated("ends"):  # as the labels give them, such as 0 to 10
        return entry
    origins = {k: v for k, v in entry.origins.items() if k not in ("ends", "more", "direction")}
    return _by_steps(replace(entry, ends=(), more=1, direction=0, origins=origins), values)


def _with_batteries(frame: pd.DataFrame, names: list[str], book: Codebook) -> Codebook:
    """Questions whose labels we cannot read are ratings if they share them, and agree as such."""
    named = {
        name: tuple(_steps(entry).items())
        for name in names
        if (entry := book[name]).kind in (Kind.CATEGORY, Kind.ORDERED)
        and not are_bands(_steps(entry).values())
    }
    for labels, uses in Counter(named.values()).items():
        battery = [name for name in named if named[name] == labels]
        answers = frame[battery].where(frame[battery].isin(dict(labels).keys()))
        if uses > 1 and len(labels) > 2 and _differ_by_little(answers.head(5000).to_numpy()):
            for name in battery:
                entry = replace(book[name], kind=Kind.RATING)
                entry = entry.told(Origin.FILE, special=_labelled_blanks(entry, None))
                book[name] = _by_steps(entry, _steps(entry))
    return book


def _differ_by_little(answers: np.ndarray) -> bool:
    """On a scale, one person's differing answers lie closer together than two people's do."""
    first, second = answers[:, :-1], answers[:, 1:]
    own, others = (np.abs(first - each) for each in (second, np.roll(second, 1, axis=0)))
    own, others = own[own > 0], others[others > 0]
    if min(len(own), len(others)) < 20:
        return False
    return bool(others.mean() - own.mean() > 3 * others.std() * np.sqrt(2 / len(own)))


def _is_row_number(column: pd.Series) -> bool:
    """Whole numbers that are named as identifiers, or that just count the rows."""
    values, words = column.to_numpy(), words_of(str(column.name))
    if len(values) < 10 or (values[:1000] != np.floor(values[:1000])).any():
        return False
    if not ID_WORDS.isdisjoint(words[-1:]):  # a customer may have several rows
        return len(np.unique(values[:1000])) > min(len(values), 1000) / 50
    named = not ID_WORDS.isdisjoint(words) or words[-1:] in (["no"], ["nr"], ["number"])
    counting = len(values) > 30 and values[0] in (0, 1) and (np.diff(values) == 1).all()
    return bool(counting or (named and column.is_unique))
