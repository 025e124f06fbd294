"""How each database writes names and values, and reads a raw cell as the library does."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from sqlglot import exp

from drivers_lib.core.errors import check_choice
from drivers_lib.scorecard import values as raw
from drivers_lib.scorecard.deploy.export import ExportPart, split_table_name

DIALECTS = ("postgres", "sqlite", "duckdb", "spark", "databricks", "bigquery", "snowflake", "tsql")
ALIASES = {"postgresql": "postgres", "sqlserver": "tsql", "mssql": "tsql"}
SPARKS = ("spark", "databricks")
# Under a column's own collation, 'é' might equal 'e'.
BINARY_COLLATIONS = {"postgres": '"C"', "duckdb": '"binary"', "tsql": "Latin1_General_100_BIN2"}
# These have four-byte floats, and print one as the decimal that it stands for.
HAS_REAL = ("postgres", "duckdb", *SPARKS)
# Unless told to trim spaces, these trim other blanks too.
TRIMS_MORE = ("duckdb", "bigquery")
# What REGEXP_REPLACE needs to replace every match, where it can find runs of blanks.
EVERY_MATCH = {"postgres": ", 'g'", "duckdb": ", 'g'", **dict.fromkeys([*SPARKS, "bigquery"], "")}
IS_TEXT = {
    "postgres": "CAST(PG_TYPEOF({}) AS TEXT) IN ('text', 'character varying', 'character')",
    "sqlite": "TYPEOF({}) = 'text'",
    "snowflake": "IS_VARCHAR(TO_VARIANT({}))",
    "tsql": "CAST(SQL_VARIANT_PROPERTY({}, 'BaseType') AS VARCHAR(30)) LIKE '%char'",
    **dict.fromkeys(["duckdb", "bigquery", *SPARKS], "LOWER(TYPEOF({})) IN ('varchar', 'string')"),
}
NEWLINE = "\ud800"  # stands for a line break within quotes, so that indenting leaves it alone
BLANK_RUNS = r"[ \t\n\r\xA0]+"


def number(value: float) -> str:
    """A long decimal gets an exponent, which makes it a float and not a rounded DECIMAL."""
    text = raw.as_text(value)
    return f"{text}e0" if len(text) > 15 and "e" not in text else text


@dataclass(frozen=True)
class Dialect:
    name: str
    table: str  # as SQL
    capitals: bool  # whether the columns are stored in capitals

    @classmethod
    def of(cls, name: str, table: str) -> Self:
        name = name.lower().replace(" ", "")
        name = ALIASES.get(name, name)
        check_choice("dialect", name, DIALECTS)
        parts = split_table_name(table)
        path = (exp.to_identifier(t, quoted=q or None).sql(name) if t else "" for t, q in parts)
        # A Snowflake table that was made with a quoted small name has such columns too.
        last, quoted = parts[-1]
        capitals = name == "snowflake" and not (quoted and last != last.upper())
        return cls(name, ".".join(path).replace("\n", NEWLINE), capitals)

    def quoted(self, name: str) -> str:
        if self.capitals and re.fullmatch(r"[A-Za-z_][\w$]*", name, re.ASCII):
            name = name.upper()
        return exp.to_identifier(name, quoted=True).sql(self.name).replace("\n", NEWLINE)

    def column(self, part: ExportPart) -> str:
        """Qualified, since SQLite reads a quoted name that is no column as a string."""
        return f"t.{self.quoted(part.bins.name)}"

    def string(self, text: str) -> str:
        literal = exp.National(this=text) if self.name == "tsql" else exp.Literal.string(text)
        written = literal.sql(self.name).replace("\n", NEWLINE)
        # Spark fills in ${variables} even within quotes.
        return written.replace("${", "$\\{") if self.name in SPARKS else written

    def cast(self, value: str, to: str) -> str:
        to = "nvarchar(4000)" if (self.name, to) == ("tsql", "text") else to
        return f"CAST({value} AS {exp.DataType.build(to).sql(self.name)})"

    def least(self, values: Sequence[str]) -> str:
        if self.name == "tsql":
            rows = ",\n".join(f"  ({value})" for value in values)
            return f"(SELECT MIN(v) FROM (VALUES\n{rows}\n) AS candidates (v))"
        rows = ",\n".join(f"  {value}" for value in values)
        return f"{'MIN' if self.name == 'sqlite' else 'LEAST'}(\n{rows}\n)"

    def tidied(self, part: ExportPart) -> str:
        """The SQL of `values.key`. Letters are listed, since LOWER depends on the locale."""
        text, folds = self.cast(self.column(part), "text"), part.folds
        if part.is_plain_number:
            return f"COALESCE(LOWER(TRIM({text})), '')"
        if collation := BINARY_COLLATIONS.get(self.name):
            text += f" COLLATE {collation}"
        text = self._single_spaced(text, runs=any(" " in key for key in part.keys))
        if self.name == "sqlite":
            text = f"LOWER({text})"
        elif folds:
            old, new = self.string("".join(folds)), self.string("".join(folds.values()))
            text = f"TRANSLATE({text}, {old}, {new})"
        spaces = ", ' '" if self.name in TRIMS_MORE else ""
        return f"COALESCE(TRIM({text}{spaces}), '')"

    def _single_spaced(self, text: str, *, runs: bool) -> str:
        if self.name in EVERY_MATCH:
            return f"REGEXP_REPLACE({text}, {self.string(BLANK_RUNS)}, ' '{EVERY_MATCH[self.name]})"
        character = {"sqlite": "CHAR", "tsql": "NCHAR"}.get(self.name, "CHR")
        swaps = [(f"{character}({ord(blank)})", "' '") for blank in raw.BLANKS]
        if runs:  # mark each space with a tab, of which none is left in the text
            tab, then = swaps[0][0], "+" if self.name == "tsql" else "||"
            swaps += [("' '", f"' ' {then} {tab}"), (f"{tab} {then} ' '", "''"), (tab, "''")]
        for old, new in swaps:
            text = f"REPLACE({text}, {old}, {new})"
        return text

    def is_among(self, tidied: str, keys: Sequence[str]) -> str:
        folds = {old: new for old, new in raw.folds(keys).items() if not old.isascii()}
        if self.name == "sqlite" and folds:
            # Its LOWER knows only ASCII, it has no TRANSLATE, and REPLACEs would nest too deep.
            globs = [self.string(_glob(key, folds)) for key in keys]
            return "\n    OR ".join(f"{tidied} GLOB {pattern}" for pattern in globs)
        return is_in(tidied, [self.string(key) for key in keys])

    def as_number(self, part: ExportPart, tidied: str) -> list[tuple[str | None, str]]:
        """Tests and results. A word gives an error or NULL, and a REAL 0.7 is not below 0.7."""
        column, bins = self.column(part), part.bins
        whens: list[tuple[str | None, str]] = []
        if dressed := self._dressed(part, tidied):
            bare = tidied
            for old, new in part.rewrites:
                bare = f"REPLACE({bare}, {self.string(old)}, {self.string(new)})"
            if self.name == "sqlite":
                dressed = f"({dressed}) AND {self.cast(bare, 'double')} = {bare}"
            whens.append((dressed, self.cast(bare, "double")))
        if self.name == "sqlite":  # it casts any word to 0
            read = self.cast(tidied, "double")
            return [*whens, (f"TYPEOF({column}) <> 'text'", column), (f"{read} = {tidied}", read)]
        if self.name == "tsql" and part.is_plain_number:
            return [(None, column)]  # SQL Server compares in the column's own precision
        with np.errstate(over="ignore"):
            inexact = any(float(np.float32(n)) != n for n in [*bins.cuts, *bins.bin_by_number()])
        source = tidied if inexact and self.name in HAS_REAL else column
        return [*whens, (None, self.cast(source, "double"))]

    def _dressed(self, part: ExportPart, tidied: str) -> str:
        """The test for a cell that needs the part's rewrites. Not every database has patterns."""
        tests = [f"{tidied} <> REPLACE({tidied}, {self.string(sign)}, '')" for sign in part.signs]
        if part.thousands == ",":
            tests += [f"{tidied} LIKE '%,___'", f"{tidied} LIKE '%,___.%'"]
        elif part.thousands:
            digits, is_text = f"REPLACE({tidied}, '-', '')", IS_TEXT[self.name]
            tests += [
                f"{tidied} LIKE '%.%.%'",
                f"({is_text.format(self.column(part))} AND {digits} LIKE '%.___'\n"
                f"      AND {digits} NOT LIKE '0.%' AND {digits} NOT LIKE '%____.%')",
            ]
        return "\n    OR ".join(tests)


def is_in(column: str, literals: Sequence[str]) -> str:
    if len(literals) == 1:
        return f"{column} = {literals[0]}"
    lines = [literals[0]]
    for literal in literals[1:]:
        if len(lines[-1]) + len(literal) > 60:
            lines.append(literal)
        else:
            lines[-1] += f", {literal}"
    return f"{column} IN (" + ",\n    ".join(lines) + ")"


def _glob(key: str, folds: dict[str, str]) -> str:
    """A pattern that matches every spelling of the key, and nothing else."""
    pattern = ""
    for letter in key:
        others = "".join(old for old, new in folds.items() if new == letter)
        pattern += f"[{letter}{others}]" if others or letter in "*?[" else letter
    return pattern
