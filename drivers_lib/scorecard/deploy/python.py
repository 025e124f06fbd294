"""A scorecard as Python source that needs no library."""

from pprint import pformat

from drivers_lib.scorecard import values as raw
from drivers_lib.scorecard.deploy.export import Export, ExportPart
from drivers_lib.scorecard.reasons import MOST_REASONS, NO_REASON, reason_texts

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


def _is_dressed(rule, key):
    if any(sign in key for sign in rule["signs"]):
        return True
    if not rule["thousands"]:
        return False
    whole = key.lstrip("-").split(rule["point"])[0]
    groups = whole.split(rule["thousands"])
    return len(groups) > 1 and len(groups[0]) <= 3 == len(groups[-1]) and whole[0] in "123456789"


def _bin(rule, value):
    text = str(value)
    if value is None or text in ("<NA>", "NaT") or value != value:
        text = ""
    words = text.translate(str.maketrans(rule["letters"])).split(" ")
    key = " ".join(word for word in words if word)
    if key in rule["text"]:
        return rule["text"][key]
    if "numbers" not in rule:
        return rule["otherwise"]
    if "signs" in rule and isinstance(value, str) and _is_dressed(rule, key):
        text = key
        for old, new in rule["rewrites"]:
            text = text.replace(old, new)
    number = float({"True": 1, "False": 0}.get(text, text))
    if number != number:
        return rule["text"][""]
    if number in rule["numbers"]:
        return rule["numbers"][number]
    for place, cut in enumerate(rule["cuts"]):
        if number < cut:
            return place
    return rule["otherwise"]


def _look_up(name, row):
    return RULES[name]["entries"][_bin(RULES[name], _cell(row, name))]

"""
SCORE = '''
def score(row):
    """The total points of one row, a mapping from column name to raw value."""
    return {base!r} + sum(_look_up(name, row) for name in RULES)
'''
WOE = '''
def woe(row):
    """Each variable's weight of evidence for one row, a mapping from column name to raw value."""
    return {name: _look_up(name, row) for name in RULES}
'''
DETAIL = '''

def detail(row):
    """One row's score, probability, reasons, grade and flags, and each variable's points."""
    bins = [(rule, _bin(rule, _cell(row, name))) for name, rule in RULES.items()]
    total = score(row)
    odds = {scaling.base_odds!r} * 2 ** ((total - {scaling.base_score!r}) / {scaling.pdo!r})
    found = {{"score": total, "probability": 1 / (1 + odds)}}
    short = [(rule, bin) for rule, bin in bins if rule["ranks"][bin]]
    short.sort(key=lambda pair: pair[0]["ranks"][pair[1]])
    for ending in {endings!r}:
        texts = [rule["reason" + ending][bin] for rule, bin in short] + [None] * {most}
        found.update({{f"reason_{{n + 1}}{{ending}}": texts[n] for n in range({most})}})
    found["score_grade"] = 1 + sum(total < start for start in {grades!r})
    found["unseen_values"] = sum(rule["unseen"][bin] for rule, bin in bins)
    informed = any(rule["informs"][bin] for rule, bin in bins) or not bins
    found["no_information"] = int(not informed)
    found.update({{"points_" + name: _look_up(name, row) for name in RULES}})
    return found
'''


def to_python(export: Export) -> str:
    rules = {part.bins.name: _rule(part) for part in export.parts}
    function = WOE if export.total is None else SCORE.format(base=export.base)
    if export.detail:
        model, texts = export.model, reason_texts(export.tables)
        for place, (rule, table) in enumerate(zip(rules.values(), export.tables, strict=True)):
            rule["ranks"] = [None if rank == NO_REASON else rank for rank in table.ranks.tolist()]
            rule |= {f"reason{ending}": own[place] for ending, own in texts.items()}
            rule |= {"unseen": table.unseen.tolist(), "informs": table.informs.tolist()}
        function += DETAIL.format(
            scaling=model.scaling, endings=list(texts), most=MOST_REASONS, grades=model.grades
        )
    header = "".join(f"# {line}\n" for line in export.header())
    source = pformat(rules, width=92, compact=True, sort_dicts=False).replace("\n", "\n        ")
    return f"{header}\nRULES = {source}\n{LOOK_UP}{function}"


def _rule(part: ExportPart) -> dict[str, object]:
    """What finds the number of a value's bin, and each bin's entry."""
    bins = part.bins
    rule: dict[str, object] = {"letters": part.folds | dict.fromkeys(raw.BLANKS, " ")}
    rule["text"] = bins.bin_by_key()
    if part.signs or part.thousands:
        rule |= {"signs": part.signs, "thousands": part.thousands, "point": part.decimal_mark}
        rule["rewrites"] = part.rewrites
    if bins.holds == "numbers":
        rule |= {"numbers": bins.bin_by_number(), "cuts": bins.cuts}
    return rule | {"otherwise": bins.otherwise, "entries": part.entries}
