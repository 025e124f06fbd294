"""The missing codes that a model needs in order to read raw rows as its study was read."""

import pyarrow as pa

from drivers_lib.data.formats import read_blocks
from drivers_lib.data.source import Source
from drivers_lib.data.study import Study
from drivers_lib.scorecard import values as raw


def raw_missing_codes(study: Study, source: Source) -> dict[str, list]:
    """The study's codes, and the texts that the reader took for gaps unasked, such as R's NA.

    Without those, deployed code would refuse NA, and a category #N/A would count as unseen.
    """
    codes = {name: list(study.missing_codes.get(name, [])) for name in study.X}
    for name, texts in _texts_in_gaps(study, source).items():
        known = {"", *map(raw.key, codes[name])}
        numeric = study.X[name].dtype == float
        words = {
            raw.key(t): raw.as_text(t) for t in texts if not (numeric and raw.numbers_among([t]))
        }
        codes[name] += [text for key, text in words.items() if key not in known]
    return {name: listed for name, listed in codes.items() if listed}


def _texts_in_gaps(study: Study, source: Source) -> dict[str, list[str]]:
    gaps = {k: column.index[column.isna()] for k, column in study.X.items() if column.hasnans}
    found: dict[str, set[str]] = {name: set() for name in gaps}
    for block in read_blocks(source, list(gaps), whole=False) if gaps else ():
        for name, rows in gaps.items():
            if (cells := block.cells[name]).type == pa.string_view():
                cells = cells.cast(pa.string())
            values = cells.filter(rows.get_indexer(block.rows) >= 0).unique().to_pylist()
            found[name].update(value for value in values if isinstance(value, str))
    return {name: sorted(texts) for name, texts in found.items()}
