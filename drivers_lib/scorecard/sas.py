"""A scorecard as a SAS data step, for a UTF-8 session.

Text is always in single quotes, where & and % mean nothing, and never in a comment.
"""

import re
from collections.abc import Iterable, Sequence

from drivers_lib.core.errors import DriversError
from drivers_lib.scorecard import values as raw
from drivers_lib.scorecard.bins import Bins
from drivers_lib.scorecard.export import Export, split_table_name

NAME_BYTES, LIBRARY_BYTES = 32, 8
PLAIN_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]{0,31}")
NOT_IN_MEMBERS = '/\\*?"<>|:-.'
PIECE = 50  # letters in one literal, so that no line or literal passes SAS's 256 bytes
KEY, VALUE, PART = "_dl_key", "_dl_value", "_dl_part"


def to_sas(export: Export, table: str, out: str) -> str:
    if out.count(".") > 1 or not all(map(PLAIN_NAME.fullmatch, out.split("."))):
        raise DriversError(f"{out!r} is not a SAS data set's name, such as work.scored.")
    typed = [text for text, _ in split_table_name(table)]
    parts = _data_set(typed)
    source = ".".join(map(_name, parts))
    inputs = [bins.name for bins, _ in export.parts]
    outputs = export.woe_names() if export.total is None else [export.total]
    names = sas_names([*inputs, *outputs])
    longest = max((len(k.encode()) for b, _ in export.parts for k in b.bin_by_key()), default=0)
    body = [f"set {source};"]
    if inputs:
        # SAS would take an absent column for missing values; this makes it an error.
        body += [f"if 0 then set {source}(keep=", *(f"  {_name(names[n])}" for n in inputs), ");"]
    body += [f"length {KEY} $ {min(longest + 256, 32767)} {VALUE} {PART} 8;"]
    body += [f"drop {KEY} {VALUE} {PART};"]
    if export.total is not None:
        body += [f"{_name(names[export.total])} = {raw.as_text(export.base)};"]
    for place, (bins, entries) in enumerate(export.parts):
        body += ["", *_variable(bins, entries, _name(names[bins.name]))]
        result = _name(names[export.total or outputs[place]])
        body += [f"{result} = {result} + {PART};" if export.total else f"{result} = {PART};"]
    renamed = [(name, short) for name, short in names.items() if short != name]
    if parts != typed:
        renamed.insert(0, (".".join(typed), ".".join(parts)))
    notes = [
        f"/* {_harmless(name)} is called {_harmless(short)} here: SAS limits names. */"
        for name, short in renamed
    ]
    options = ["options validvarname=any;"]
    if not PLAIN_NAME.fullmatch(parts[-1]):
        options += ["options validmemname=extend;"]
    lines = [*notes, *options, f"data {out};", *(f"  {line}" for line in body)]
    return "\n".join([*map(str.rstrip, lines), "run;", ""])


def _data_set(parts: list[str]) -> list[str]:
    """The nearest name that SAS takes: a member, after at most one library."""
    *libraries, member = filter(None, parts)
    member = "".join(c if c.isprintable() and c not in NOT_IN_MEMBERS else "_" for c in member)
    member = _cut(member.strip(), NAME_BYTES) or "_"
    if not libraries:
        return [member]
    library = re.sub(r"^\d|\W", "_", libraries[-1], flags=re.ASCII)
    return [library[:LIBRARY_BYTES], member]


def sas_names(names: Iterable[str]) -> dict[str, str]:
    """Names of at most 32 bytes that differ in more than case. Valid ones are kept."""
    found: dict[str, str] = {}
    taken = {KEY, VALUE, PART}
    for name in sorted(names, key=lambda name: len(name.encode()) > NAME_BYTES):
        clean = "".join(letter if letter.isprintable() else "_" for letter in name).strip() or "_"
        short, copy = _cut(clean, NAME_BYTES), 1
        while short.lower() in taken:
            copy += 1
            short = _cut(clean, NAME_BYTES - len(f"_{copy}")) + f"_{copy}"
        taken.add(short.lower())
        found[name] = short
    return found


def _cut(text: str, size: int) -> str:
    return text.encode()[:size].decode(errors="ignore").rstrip()


def _harmless(text: str) -> str:
    return re.sub(r"[^\w .-]", "?", text)[:100]


def _name(name: str) -> str:
    return name if PLAIN_NAME.fullmatch(name) else _quoted(name) + "n"


def _quoted(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def _string(text: str) -> str:
    pieces = [text[start : start + PIECE] for start in range(0, len(text), PIECE)] or [" "]
    literals = [_quoted(p) if p.isprintable() else f"'{p.encode().hex()}'x" for p in pieces]
    return "\n      || ".join(literals)


def _variable(bins: Bins, entries: Sequence[float], column: str) -> list[str]:
    """Statements that leave the variable's entry in PART."""
    by_key, entry = bins.bin_by_key(), [raw.as_text(value) for value in entries]
    lines, tests = [], []
    if bins.holds == "text" or len(by_key) > 1:
        lines += _key(column, raw.folds(by_key))
        tests += [(f"{KEY} = {_string(text)}", entry[bin]) for text, bin in by_key.items()]
    else:
        tests += [(f"missing({column})", entry[bins.missing_goes_to])]
    if bins.holds == "numbers":
        number = KEY if lines else f"cats({column})"
        lines += [f"if vtype({column}) = 'N' then {VALUE} = {column};"]
        lines += [f"else {VALUE} = input({number}, ?? best32.);"]
        # An undeclared word reads as missing, which is less than any number: give no score.
        tests += [(f"missing({VALUE})", ".")]
        tests += [
            (f"{VALUE} = {raw.as_text(n)}", entry[b]) for n, b in bins.bin_by_number().items()
        ]
        tests += [(f"{VALUE} < {raw.as_text(cut)}", entry[b]) for b, cut in enumerate(bins.cuts)]
    whens = [f"  when ({test}) {PART} = {result};" for test, result in tests]
    return [*lines, "select;", *whens, f"  otherwise {PART} = {entry[bins.otherwise]};", "end;"]


def _key(column: str, folds: dict[str, str]) -> list[str]:
    """The SAS of `values.key`. TRANSLATE works on bytes, so other letters go through TRANWRD."""
    folds = folds | dict.fromkeys(raw.BLANKS, " ")
    plain = {old: new for old, new in folds.items() if old.isalpha() and old.isascii()}
    lines = [f"if missing({column}) then {KEY} = ' ';", f"else {KEY} = cats({column});"]
    if plain:
        lines += [f"{KEY} = translate({KEY}, '{''.join(plain.values())}', '{''.join(plain)}');"]
    for old, new in folds.items():
        if old not in plain:
            lines += [f"{KEY} = tranwrd({KEY}, {_string(old)}, {_string(new)});"]
    return [*lines, f"{KEY} = strip(compbl({KEY}));"]
