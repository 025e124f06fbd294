"""A scorecard as one query in named steps, with the same answers in any locale and column type."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from drivers_lib.scorecard.deploy.dialects import NEWLINE, SPARKS, Dialect, is_in, number
from drivers_lib.scorecard.deploy.export import Export, ExportPart, by_entry
from drivers_lib.scorecard.reasons import MOST_REASONS, NO_REASON, reason_texts

Columns = dict[str, str]  # the SQL of each, by name
Test = tuple[str | None, object]  # a WHEN and its THEN; None for the ELSE


@dataclass(frozen=True)
class QueryStep:
    """It adds working columns, whose names start with _, for the later steps to read."""

    name: str
    purpose: str
    columns: Columns


def to_sql(export: Export, dialect: str, table: str) -> str:
    sql = Dialect.of(dialect, table)
    parts = dict(zip(_short_names(export.parts), export.parts, strict=True))
    if export.total is None:
        steps = _binning(sql, parts, "woe")
        outputs = dict(zip(export.woe_names(), steps[-1].columns, strict=True))
    elif export.detail:
        steps, outputs = _detail(sql, export, parts)
    else:
        steps = _binning(sql, parts, "points")
        outputs = {export.total: _sum(steps[-1].columns, export.base)}
    outputs = {name if name == "score" else sql.quoted(name): outputs[name] for name in outputs}
    steps = [step for step in steps if step.columns]
    if not steps:
        query = f"{_select(outputs, 't.*')}\nFROM {sql.table} AS t"
    elif sql.name in ("postgres", "tsql"):
        query = _lateral(sql, steps, outputs)
    elif sql.name != "sqlite":
        query = _chained(sql, steps, outputs)
    elif export.total is None:
        own = (_subquery(_binning(sql, {n: parts[n]}, "woe"), f"_woe_{n}") for n in parts)
        query = f"{_select(dict(zip(outputs, own, strict=True)), 't.*')}\nFROM {sql.table} AS t"
    else:
        query = _in_sqlite(sql, steps, outputs)
    header = "".join(f"-- {line}\n" for line in export.header())
    return header + query.replace(NEWLINE, "\n") + "\n"


def _short_names(parts: Sequence[ExportPart]) -> list[str]:
    """Names for working columns, which need no quotes in any database."""
    names = [re.sub(r"\W+", "_", p.bins.name, flags=re.ASCII).lower()[:40] for p in parts]
    if len(set(names)) == len(names):
        return names
    return [f"{place}_{name}" for place, name in enumerate(names, 1)]


def _case(tests: Iterable[Test], subject: str = "") -> str:
    lines = [f"WHEN {test} THEN {result}" if test else f"ELSE {result}" for test, result in tests]
    if lines[0].startswith("ELSE"):
        return lines[0].removeprefix("ELSE ")
    return "\n".join([f"CASE {subject}".strip(), *(f"  {line}" for line in lines), "END"])


def _sum(terms: Iterable[str], base: float = 0) -> str:
    return "\n  + ".join([number(base), *terms]).removeprefix("0\n  + ")


def _binning(sql: Dialect, parts: dict[str, ExportPart], entry: str) -> list[QueryStep]:
    """The steps from raw cells to each variable's entry."""
    tidied, numbers, entries = {}, {}, {}
    for name, part in parts.items():
        bins, text, value = part.bins, f"_text_{name}", f"_number_{name}"
        tidied[text] = sql.tidied(part)
        groups = by_entry(part.keys, part.entries).items()
        tests: list[Test] = [(sql.is_among(text, own), number(result)) for result, own in groups]
        last = number(part.entries[bins.otherwise])
        if bins.holds == "numbers":
            read = _case([(tests[0][0], "NULL"), *sql.as_number(part, text)])
            numbers[value] = read if part.signs or part.thousands else re.sub(r"\n *", " ", read)
            for result, codes in by_entry(bins.bin_by_number(), part.entries).items():
                tests.append((is_in(value, list(map(number, codes))), number(result)))
            for cut, result in zip(bins.cuts, part.entries, strict=False):
                tests.append((f"{value} < {number(cut)}", number(result)))
            # With no ELSE, a word that the database reads as NULL gets no score.
            rest = f">= {number(bins.cuts[-1])}" if bins.cuts else "IS NOT NULL"
            tests.append((f"{value} {rest}", last))
        else:
            tests.append((None, last))
        entries[f"_{entry}_{name}"] = _case(tests)
    what = {"points": "points", "woe": "weight of evidence", "bin": "bin, by its number"}[entry]
    return [
        QueryStep(
            "cleaned_text", "Each cell as text: small letters, single spaces, no NULL", tidied
        ),
        QueryStep(
            "cleaned_numbers", "Numbers, without their units. A missing one is NULL", numbers
        ),
        QueryStep("binned", f"Each variable's {what}. '' is missing, and ELSE is unseen", entries),
    ]


def _detail(
    sql: Dialect, export: Export, parts: dict[str, ExportPart]
) -> tuple[list[QueryStep], Columns]:
    tables = dict(zip(parts, export.tables, strict=True))
    numbered = {name: replace(p, entries=range(len(p.entries))) for name, p in parts.items()}
    looked_up, unseen, informs = {}, [], []
    for name, table in tables.items():
        bin, bins = f"_bin_{name}", sorted(table.bins.reachable)
        short = [b for b in bins if table.ranks[b] != NO_REASON]
        points = [(str(b), number(table.points[b])) for b in bins]
        ranks = [*((str(b), table.ranks[b]) for b in short), (None, NO_REASON)]
        names = [(str(b), sql.string(table.names[b])) for b in bins]
        looked_up[f"_points_{name}"] = _case(points, bin)
        looked_up[f"_name_{name}"] = _case(names, bin)
        looked_up[f"_rank_{name}"] = _case(ranks, bin)
        if own := [str(b) for b in bins if table.unseen[b]]:
            unseen.append(f"CASE WHEN {is_in(bin, own)} THEN 1 ELSE 0 END")
        informs.append(is_in(bin, [str(b) for b in bins if not table.informs[b]]))
    purpose = f"Each bin's points, name, and rank by shortfall: 1 is the largest, {NO_REASON} none"
    total = {"_score": _sum((f"_points_{name}" for name in parts), export.base)}
    steps = [*_binning(sql, numbered, "bin"), QueryStep("looked_up", purpose, looked_up)]
    steps.append(QueryStep("totalled", "The score", total))
    none, before = str(NO_REASON), ""
    for n in range(1, MOST_REASONS + 1) if parts else ():
        later = [f"CASE WHEN _rank_{v} > {before} THEN _rank_{v} ELSE {none} END" for v in parts]
        among = later if before else [f"_rank_{v}" for v in parts]
        least = f"NULLIF({sql.least([*among, none])}, {none})"
        if not before:
            least = f"CASE WHEN _score IS NOT NULL THEN {least} END"
        before = f"_reason_{n}"
        steps.append(QueryStep(f"ranked_{n}", f"The rank of reason {n}, if any", {before: least}))

    scaling, starts = export.model.scaling, export.model.grades
    log_odds = f"({sql.cast('_score', 'double')} - {number(scaling.offset)})"
    outputs = {"probability": f"1 / (1 + EXP({log_odds} / {number(scaling.factor)}))"}
    for ending, texts in reason_texts(export.tables).items():
        said = [sql.string(own[0]) for own in texts]
        said = [f"_name_{name}" for name in parts] if ending == "_bin" else said
        tests: list[Test] = [(f"_rank_{v}", text) for v, text in zip(parts, said, strict=True)]
        for n in range(1, MOST_REASONS + 1):
            reason = _case(tests, f"_reason_{n}") if tests else sql.cast("NULL", "text")
            outputs[f"reason_{n}{ending}"] = reason
    grades = [(f"_score < {number(start)}", len(starts) + 1 - n) for n, start in enumerate(starts)]
    outputs["score_grade"] = _case([*grades, ("_score IS NOT NULL", 1)])
    outputs["unseen_values"] = _sum(unseen)
    blind = [("\n    AND ".join(informs), 1)] if informs else []
    outputs["no_information"] = _case([*blind, (None, 0)])
    outputs |= {f"points_{part.bins.name}": f"_points_{name}" for name, part in parts.items()}
    return steps, {str(export.total): "_score"} | {export.column(n): outputs[n] for n in outputs}


def _select(columns: Columns, *kept: str) -> str:
    items = [*kept, *(f"{sql} AS {name}" for name, sql in columns.items())]
    return "SELECT\n" + _indented(",\n".join(items))


def _indented(sql: str) -> str:
    return "  " + sql.replace("\n", "\n  ")


def _block(step: QueryStep, query: str) -> str:
    return "(\n" + _indented(f"-- {step.purpose}.\n{query}") + "\n)"


def _chained(sql: Dialect, steps: Sequence[QueryStep], outputs: Columns) -> str:
    """Each step hands on all the columns, and the last SELECT leaves the working ones out."""
    source, kept, blocks = sql.table, ["t.*"], []
    if sql.name in SPARKS:  # EXCEPT needs Spark 4
        kept, original = ["t.*", "STRUCT(t.*) AS _row"], "t._row.*"
    else:
        working = ",\n".join(name for step in steps for name in step.columns)
        word = "EXCEPT" if sql.name == "bigquery" else "EXCLUDE"
        original = f"t.* {word} (\n{_indented(working)}\n)"
    for step in steps:
        query = f"{_select(step.columns, *kept)}\nFROM {source} AS t"
        blocks.append(f"{step.name} AS {_block(step, query)}")
        source, kept = step.name, ["t.*"]
    return "WITH " + ",\n".join(blocks) + f"\n{_select(outputs, original)}\nFROM {source} AS t"


def _lateral(sql: Dialect, steps: Sequence[QueryStep], outputs: Columns) -> str:
    """For databases whose * can leave nothing out."""
    join, end = (
        ("APPLY", "") if sql.name == "tsql" else ("JOIN LATERAL", "\nOFFSET 0 -- computed once")
    )
    joins = [f"CROSS {join} {_block(s, _select(s.columns) + end)} AS {s.name}" for s in steps]
    return "\n".join([_select(outputs, "t.*"), f"FROM {sql.table} AS t", *joins])


def _subquery(steps: Sequence[QueryStep], result: str) -> str:
    """One value from the row's own chain of steps, each of which is computed once."""
    blocks, source = [], ""
    for step in (step for step in steps if step.columns):
        kept = ["*"] if source else []
        query = f"{_select(step.columns, *kept)}{source}\nLIMIT 1 OFFSET 0"
        blocks.append(f"{step.name} AS {_block(step, query)}")
        source = f"\nFROM {step.name}"
    return "(\n" + _indented("WITH " + ",\n".join(blocks) + f"\nSELECT {result}{source}") + "\n)"


def _in_sqlite(sql: Dialect, steps: Sequence[QueryStep], outputs: Columns) -> str:
    """It has no lateral join, so several results leave their subquery as one JSON array."""
    source = f"FROM {sql.table} AS t"
    if len(outputs) == 1:
        return f"{_select({n: _subquery(steps, v) for n, v in outputs.items()}, 't.*')}\n{source}"
    packed = _subquery(steps, "JSON_ARRAY(\n" + _indented(",\n".join(outputs.values())) + "\n)")
    unpacked = {name: f"JSON_EXTRACT(r.value, '$[{n}]')" for n, name in enumerate(outputs)}
    return f"{_select(unpacked, 't.*')}\n{source}, JSON_EACH(JSON_ARRAY(JSON({packed}))) AS r"
