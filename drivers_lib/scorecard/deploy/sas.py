"""A scorecard as a SAS data step.

Text is always in single quotes, where & and % mean nothing, and never in a comment.
"""

import re
from collections.abc import Iterable, Sequence

from drivers_lib.core.errors import DriversError
from drivers_lib.scorecard import values as raw
from drivers_lib.scorecard.deploy.export import Export, ExportPart, harmless, split_table_name
from drivers_lib.scorecard.reasons import MOST_REASONS, NO_REASON, reason_texts

NAME_BYTES, LIBRARY_BYTES = 32, 8
PLAIN_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]{0,31}")
NOT_IN_MEMBERS = '/\\*?"<>|:-.'
PIECE = 50  # letters in one literal, so that no line or literal passes SAS's 256 bytes
KEY, VALUE, PART, UTF8 = "_dl_key", "_dl_value", "_dl_part", "_dl_utf8"
STOP = [
    f"if {UTF8} = 0 then put 'ERROR: This scorecard has text that needs a UTF-8 session.';",
    f"if {UTF8} = 0 then abort cancel;",
]


def to_sas(export: Export, table: str, out: str) -> str:
    if out.count(".") > 1 or not all(map(PLAIN_NAME.fullmatch, out.split("."))):
        raise DriversError(f"{out!r} is not a SAS data set's name, such as work.scored.")
    typed = [text for text, _ in split_table_name(table)]
    parts = _data_set(typed)
    source = ".".join(map(_name, parts))
    inputs = [part.bins.name for part in export.parts]
    outputs = export.woe_names() if export.total is None else [export.total]
    details = _detail_names(export) if export.detail else {}
    names = sas_names([*inputs, *outputs, *details.values()])
    texts = [text for part in export.parts for text in [*part.keys, part.unit]]
    body = [f"set {source};"]
    if inputs:
        # SAS would take an absent column for missing values; this makes it an error.
        body += [f"if 0 then set {source}(keep=", *(f"  {_name(names[n])}" for n in inputs), ");"]
    body += [f"length {KEY} $ {min(_bytes(texts) + 256, 32767)} {VALUE} {PART} 8;"]
    body += [f"drop {KEY} {VALUE} {PART} {UTF8};", f"retain {UTF8};"]
    body += [f"if _n_ = 1 then {UTF8} = (getoption('encoding') = 'UTF-8');"]
    if export.detail:
        texts += [text for own in reason_texts(export.tables).values() for v in own for text in v]
    if not "".join([*texts, *names.values()]).isascii():
        body += STOP
    if export.total is not None:
        body += [f"{_name(names[export.total])} = {raw.as_text(export.base)};"]
    for place, part in enumerate(export.parts):
        entries = range(len(part.entries)) if export.detail else part.entries
        body += ["", *_variable(part, entries, _name(names[part.bins.name]))]
        result = _name(names[export.total or outputs[place]])
        if export.detail:
            body += [f"_dl_bin{place} = {PART};", f"drop _dl_bin{place} _dl_rank{place};"]
        else:
            body += [f"{result} = {result} + {PART};" if export.total else f"{result} = {PART};"]
    if export.detail:
        columns = {usual: _name(names[name]) for usual, name in details.items()}
        body += _detail(export, _name(names[outputs[0]]), columns)
    renamed = [(name, short) for name, short in names.items() if short != name]
    if parts != typed:
        renamed.insert(0, (".".join(typed), ".".join(parts)))
    notes = [
        f"/* {harmless(name)} is called {harmless(short)} here: SAS limits names. */"
        for name, short in renamed
    ]
    options = ["options validvarname=any;"]
    if not PLAIN_NAME.fullmatch(parts[-1]):
        options += ["options validmemname=extend;"]
    lines = [*(f"/* {line} */" for line in export.header()), *notes]
    lines += [*options, f"data {out};", *(f"  {line}" for line in body)]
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
    taken = {KEY, VALUE, PART, UTF8}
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


def _name(name: str) -> str:
    return name if PLAIN_NAME.fullmatch(name) else _quoted(name) + "n"


def _quoted(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def _string(text: str) -> str:
    pieces = [text[start : start + PIECE] for start in range(0, len(text), PIECE)] or [" "]
    literals = [_quoted(p) if p.isprintable() else f"'{p.encode().hex()}'x" for p in pieces]
    return "\n      || ".join(literals)


def _bytes(texts: Iterable[str]) -> int:
    return max((len(text.encode()) for text in texts), default=1)


def _select(target: str, tests: Iterable[tuple[str, object]], otherwise: object) -> list[str]:
    whens = [f"  when ({test}) {target} = {result};" for test, result in tests]
    if not whens:
        return [f"{target} = {otherwise};"]
    return ["select;", *whens, f"  otherwise {target} = {otherwise};", "end;"]


def _variable(part: ExportPart, entries: Sequence[float], column: str) -> list[str]:
    """Statements that leave the variable's entry in PART."""
    bins, entry = part.bins, [raw.as_text(value) for value in entries]
    lines = _key(column, part.folds)
    tests = [(f"{KEY} = {_string(text)}", entry[bin]) for text, bin in part.keys.items()]
    if bins.holds == "numbers":
        lines += [f"if vtype({column}) = 'N' then {VALUE} = {column};"]
        dressed = [f"index({KEY}, {_string(sign)})" for sign in part.signs]
        if part.thousands:
            dressed += [f"prxmatch('/^{part.grouped} *$/', {KEY})"]
        if dressed:
            bare = KEY
            for old, new in part.rewrites:
                bare = f"tranwrd({bare}, {_string(old)}, {_string(new)})"
            lines += [f"else if {' or '.join(dressed)} then {VALUE} ="]
            lines += [f"  input(compress({bare}), ?? best32.);"]
        lines += [f"else {VALUE} = input({KEY}, ?? best32.);"]
        # An undeclared word reads as missing, which is less than any number: give no score.
        tests += [(f"missing({VALUE})", ".")]
        tests += [
            (f"{VALUE} = {raw.as_text(n)}", entry[b]) for n, b in bins.bin_by_number().items()
        ]
        tests += [(f"{VALUE} < {raw.as_text(cut)}", entry[b]) for b, cut in enumerate(bins.cuts)]
    return [*lines, *_select(PART, tests, entry[bins.otherwise])]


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
    lines += [f"if {UTF8} = 0 then {KEY} = tranwrd({KEY}, 'a0'x, ' ');"]  # Latin-1's no-break space
    return [*lines, f"{KEY} = strip(compbl({KEY}));"]


def _detail_names(export: Export) -> dict[str, str]:
    endings, places = reason_texts(export.tables), range(1, MOST_REASONS + 1)
    names = ["probability", *(f"reason_{n}{ending}" for ending in endings for n in places)]
    names += ["score_grade", "unseen_values", "no_information"]
    names += [f"points_{part.bins.name}" for part in export.parts]
    return {name: export.column(name) for name in names}


def _detail(export: Export, score: str, out: dict[str, str]) -> list[str]:
    """Statements that turn the bins' numbers into every output."""
    scaling, unseen, blind = export.model.scaling, out["unseen_values"], out["no_information"]
    lines = ["", f"{unseen} = 0;", f"{blind} = {int(bool(export.parts))};"]
    for place, table in enumerate(export.tables):
        points, bins = out[f"points_{table.bins.name}"], sorted(table.bins.reachable)
        test = {bin: f"_dl_bin{place} = {bin}" for bin in bins}
        lines += ["", *_select(points, [(test[b], table.points[b]) for b in bins], ".")]
        lines += [f"{score} = {score} + {points};"]
        short = [(test[b], table.ranks[b]) for b in bins if table.ranks[b] != NO_REASON]
        lines += _select(f"_dl_rank{place}", short, NO_REASON)
        lines += [f"if {test[b]} then {unseen} = {unseen} + 1;" for b in bins if table.unseen[b]]
        lines += [f"if {test[b]} then {blind} = 0;" for b in bins if table.informs[b]]
    log_odds = f"({score} - {scaling.offset}) / {scaling.factor}"
    lines += ["", f"{out['probability']} = 1 / (1 + exp({log_odds}));"]
    starts = export.model.grades
    grades = [(f"{score} < {start}", len(starts) + 1 - n) for n, start in enumerate(starts)]
    lines += _select(out["score_grade"], [(f"missing({score})", "."), *grades], 1)
    ranks = [f"_dl_rank{place}" for place in range(len(export.parts))]
    ranks += [str(NO_REASON)] * MOST_REASONS
    for n in range(1, MOST_REASONS + 1):
        lines += ["", f"{PART} = smallest({n}", *(f"  , {rank}" for rank in ranks), ");"]
        for ending, texts in reason_texts(export.tables).items():
            tests = [(f"missing({score})", "' '"), (f"{PART} = {NO_REASON}", "' '")]
            for place, (table, own) in enumerate(zip(export.tables, texts, strict=True)):
                if len(set(own)) == 1:
                    tests += [(f"{PART} = _dl_rank{place}", _string(own[0]))]
                else:
                    pairs = zip(table.ranks, own, strict=True)
                    by_rank = {rank: text for rank, text in pairs if rank != NO_REASON}
                    tests += [(f"{PART} = {r}", _string(text)) for r, text in by_rank.items()]
            target = out[f"reason_{n}{ending}"]
            lines += [f"length {target} $ {_bytes(text for own in texts for text in own)};"]
            lines += _select(target, tests, "' '")
    return lines
