"""The missing codes that a model needs in order to read raw rows as its study was read."""

from drivers_lib.data.codes import names_nobody
from drivers_lib.data.study import Study
from drivers_lib.data.table import texts_where_missing
from drivers_lib.scorecard import values as raw


def raw_missing_codes(study: Study) -> dict[str, list]:
    """The study's codes, and the texts that the reader took for gaps unasked, such as R's NA.

    Without those, deployed code would refuse NA, and a category #N/A would count as unseen.
    """
    codes = {name: list(study.missing_codes.get(name, [])) for name in study.X.columns}
    if study.spec.for_each:  # a word may be another client's name; this client's come back below
        codes = {name: list(filter(names_nobody, listed)) for name, listed in codes.items()}
    for name, texts in texts_where_missing(study.spec.open(), study.X).items():
        known = {"", *map(raw.key, codes[name])}
        numeric = study.X[name].dtype == float
        words = {
            raw.key(t): raw.as_text(t) for t in texts if not (numeric and raw.numbers_among([t]))
        }
        codes[name] += [text for key, text in words.items() if key not in known]
    return {name: listed for name, listed in codes.items() if listed}
