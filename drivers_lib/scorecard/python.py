"""A scorecard as Python source that needs no library."""

from pprint import pformat

from drivers_lib.scorecard import values as raw
from drivers_lib.scorecard.export import Export

LOOK_UP = """

def _cell(row, name):
    try:
        return row[name]
    except LookupError:  # a header may differ in letter case or spaces, or start with a BOM
        words = name.casefold().split()
        same = [key for key in row.keys() if str(key).lstrip("\\ufeff").casefold().split() == words]
        if len(same) != 1:
            raise
        return row[same[0]]


def _look_up(rule, value):
    text = str(value)
    if value is None or text in ("<NA>", "NaT") or value != value:
        text = ""
    words = text.translate(str.maketrans(rule["letters"])).split(" ")
    key = " ".join(word for word in words if word)
    if key in rule["text"]:
        return rule["text"][key]
    if "numbers" not in rule:
        return rule["otherwise"]
    number = float({"True": 1, "False": 0}.get(text, text))
    if number != number:
        return rule["text"][""]
    if number in rule["numbers"]:
        return rule["numbers"][number]
    for cut, entry in rule["below"]:
        if number < cut:
            return entry
    return rule["otherwise"]

"""
SCORE = '''
def score(row):
    """The total points of one row, a mapping from column name to raw value."""
    return {base!r} + sum(_look_up(rule, _cell(row, name)) for name, rule in RULES.items())
'''
WOE = '''
def woe(row):
    """Each variable's weight of evidence for one row, a mapping from column name to raw value."""
    return {name: _look_up(rule, _cell(row, name)) for name, rule in RULES.items()}
'''


def to_python(export: Export) -> str:
    rules = {}
    for bins, entries in export.parts:
        by_key = bins.bin_by_key()
        rule: dict[str, object] = {
            "letters": raw.folds(by_key) | dict.fromkeys(raw.BLANKS, " "),
            "text": {key: entries[bin] for key, bin in by_key.items()},
        }
        if bins.holds == "numbers":
            rule["numbers"] = {n: entries[bin] for n, bin in bins.bin_by_number().items()}
            rule["below"] = list(zip(bins.cuts, entries, strict=False))
        rules[bins.name] = rule | {"otherwise": entries[bins.otherwise]}
    table = pformat(rules, width=92, sort_dicts=False).replace("\n", "\n        ")
    function = WOE if export.total is None else SCORE.format(base=export.base)
    return f"RULES = {table}\n{LOOK_UP}{function}"
