"""A scorecard as one SELECT, with the same answers whatever the database's locale and types."""

import re
from collections.abc import Sequence
from functools import reduce

import numpy as np
from sqlglot import exp

from drivers_lib.core.errors import check_choice
from drivers_lib.scorecard import values as raw
from drivers_lib.scorecard.bins import Bins
from drivers_lib.scorecard.export import Export, split_table_name

DIALECTS = ("postgres", "sqlite", "duckdb", "spark", "databricks", "bigquery", "snowflake", "tsql")
ALIASES = {"postgresql": "postgres", "sqlserver": "tsql", "mssql": "tsql"}
# Under a column's own collation, 'é' might equal 'e'.
BINARY_COLLATIONS = {"postgres": '"C"', "duckdb": '"binary"', "tsql": "Latin1_General_100_BIN2"}
# These have four-byte floats, and print one as the decimal that it stands for.
HAS_REAL = ("postgres", "duckdb", "spark", "databricks")
# Unless told to trim spaces, these trim other blanks too.
TRIMS_MORE = ("duckdb", "bigquery")


def to_sql(export: Export, dialect: str, table: str) -> str:
    dialect = dialect.lower().replace(" ", "")
    dialect = ALIASES.get(dialect, dialect)
    check_choice("dialect", dialect, DIALECTS)
    cases = [_case(bins, entries, dialect) for bins, entries in export.parts]
    if export.total is None:
        named = zip(cases, export.woe_names(), strict=True)
        added = [exp.alias_(case, name, quoted=True) for case, name in named]
    else:
        terms = cases if cases and not export.base else [_number(export.base), *cases]
        total = reduce(lambda left, right: exp.Add(this=left, expression=right), terms)
        added = [exp.alias_(total, export.total, quoted=export.total != "score")]
    source = exp.Table(this=_path(table), alias=exp.TableAlias(this=exp.to_identifier("t")))
    everything = exp.Column(this=exp.Star(), table=exp.to_identifier("t"))
    query = exp.Select(expressions=[everything, *added]).from_(source, copy=False)
    text = query.sql(dialect=dialect, pretty=True, max_text_width=100, copy=False)
    return re.sub(r"\n +(THEN (?:NULL|[-+.e0-9]+))(?=\n)", r" \1", text) + "\n"  # one bin to a line


def _path(table: str) -> exp.Expr:
    """schema.table, with quotes around only the parts that had them or need them."""
    parts = [
        exp.to_identifier(text, quoted=quoted or None) if text else exp.Var(this="")
        for text, quoted in split_table_name(table)
    ]
    return exp.Dot.build(parts) if parts[1:] else parts[0]


def _case(bins: Bins, entries: Sequence[float], dialect: str) -> exp.Expr:
    # Qualified, since SQLite reads a quoted name that is no column as a string.
    column = exp.column(exp.to_identifier(bins.name, quoted=True), table="t")
    by_key = bins.bin_by_key()
    if bins.holds == "text":
        return _text_case(column, by_key, entries, _number(entries[bins.unseen]), dialect)
    exact, missing = bins.bin_by_number(), entries[bins.missing_goes_to]
    in_text = len(by_key) > 1
    value = _as_double(column, [*bins.cuts, *exact], dialect, in_text)
    ifs = [_when(_is_missing(column, value, dialect), missing)]
    if dialect == "sqlite":  # it casts any word to 0, where the others stop: give no score
        is_text = _call("TYPEOF", column.copy()).eq(exp.Literal.string("text"))
        ifs.append(exp.If(this=is_text.and_(value.neq(column)), true=exp.null()))
    ifs += [_when(value.eq(_number(number)), entries[bin]) for number, bin in exact.items()]
    ifs += [_when(value < _number(cut), entries[bin]) for bin, cut in enumerate(bins.cuts)]
    case = exp.Case(ifs=ifs, default=_number(entries[bins.otherwise]))
    return _text_case(column, by_key, entries, case, dialect) if in_text else case


def _when(test: exp.Expr, entry: float) -> exp.If:
    return exp.If(this=test, true=_number(entry))


def _number(value: float) -> exp.Expr:
    """A long decimal gets an exponent, which makes it a float and not a rounded DECIMAL."""
    text = raw.as_text(value)
    return exp.Literal.number(f"{text}e0" if len(text) > 15 and "e" not in text else text)


def _cast(value: exp.Expr, to: str) -> exp.Cast:
    return exp.Cast(this=value.copy(), to=exp.DataType.build(to))


def _call(function: str, *arguments: exp.Expr) -> exp.Expr:
    return exp.Anonymous(this=function, expressions=list(arguments))


def _as_double(column: exp.Expr, numbers: list[float], dialect: str, in_text: bool) -> exp.Expr:
    """The column as a number, such that a REAL 0.7 is not below the cut 0.7."""
    if dialect == "tsql" and not in_text:
        return column  # SQL Server compares in the column's own precision
    with np.errstate(over="ignore"):
        inexact = any(float(np.float32(number)) != number for number in numbers)
    return _cast(_cast(column, "text") if inexact and dialect in HAS_REAL else column, "double")


def _is_missing(column: exp.Expr, value: exp.Expr, dialect: str) -> exp.Expr:
    null = column.is_(exp.null())
    if dialect == "tsql":  # it has no NaN
        return null
    if dialect == "sqlite":  # nor has this, but it imports an empty cell as '', which casts to 0
        return null.or_(_call("LOWER", _call("TRIM", column.copy())).isin("", "nan"))
    if dialect == "bigquery":
        return null.or_(_call("IS_NAN", value.copy()))
    return null.or_(value.eq(_cast(exp.Literal.string("NaN"), "double")))


def _text_case(
    column: exp.Expr,
    by_key: dict[str, int],
    entries: Sequence[float],
    otherwise: exp.Expr,
    dialect: str,
) -> exp.Expr:
    folds = raw.folds(by_key)
    key = _key(column, folds, dialect, spaced=any(" " in text for text in by_key))
    if dialect == "sqlite" and not "".join(folds).isascii():
        # Its LOWER knows only ASCII, it has no TRANSLATE, and a REPLACE per letter nests too deep.
        globs = [(_string(_glob(text, folds), dialect), bin) for text, bin in by_key.items()]
        ifs = [_when(exp.Glob(this=key.copy(), expression=g), entries[bin]) for g, bin in globs]
        return exp.Case(ifs=ifs, default=otherwise)
    ifs = [_when(_string(text, dialect), entries[bin]) for text, bin in by_key.items()]
    return exp.Case(this=key, ifs=ifs, default=otherwise)


def _key(column: exp.Expr, folds: dict[str, str], dialect: str, *, spaced: bool) -> exp.Expr:
    """The SQL of `values.key`. Letters are listed, since LOWER depends on the locale."""
    text: exp.Expr = _cast(column, "nvarchar(4000)" if dialect == "tsql" else "text")
    if collation := BINARY_COLLATIONS.get(dialect):
        text = exp.Collate(this=text, expression=exp.Var(this=collation))
    character = {"sqlite": "CHAR", "tsql": "NCHAR"}.get(dialect, "CHR")
    blanks = [_call(character, _number(ord(blank))) for blank in raw.BLANKS]
    if dialect == "sqlite":
        for blank in blanks:
            text = _call("REPLACE", text, blank, _string(" ", dialect))
        text = _call("LOWER", text)
    else:
        old = _call("CONCAT", _string("".join(folds), dialect), *blanks)
        new = _string("".join(folds.values()) + " " * len(blanks), dialect)
        text = _call("TRANSLATE", text, old, new)
    if spaced:
        # Runs of spaces become one: mark each with a tab, of which none is left in the text.
        space, tab, nothing = _string(" ", dialect), blanks[0], _string("", dialect)
        marked = exp.DPipe(this=space.copy(), expression=tab.copy())
        joint = exp.DPipe(this=tab.copy(), expression=space.copy())
        for before, after in [(space, marked), (joint, nothing), (tab, nothing)]:
            text = _call("REPLACE", text, before.copy(), after.copy())
    trimmed = _call("TRIM", text, *([_string(" ", dialect)] if dialect in TRIMS_MORE else []))
    return _call("COALESCE", trimmed, _string("", dialect))


def _string(text: str, dialect: str) -> exp.Expr:
    return exp.National(this=text) if dialect == "tsql" else exp.Literal.string(text)


def _glob(key: str, folds: dict[str, str]) -> str:
    """A pattern that matches every spelling of the key, and nothing else."""
    pattern = ""
    for letter in key:
        others = "".join(old for old, new in folds.items() if new == letter and not old.isascii())
        pattern += f"[{letter}{others}]" if others or letter in "*?[" else letter
    return pattern
