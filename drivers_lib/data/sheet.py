"""A codebook as a sheet of labels and codes: reading one, and writing one to fill in."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import astuple, dataclass, field, fields, replace
from datetime import datetime
from pathlib import Path

from drivers_lib.core.errors import DriversError, check_choice, suggestion
from drivers_lib.data.cells import as_text
from drivers_lib.data.codebook import Kind
from drivers_lib.data.delimited import text_rows
from drivers_lib.data.formats import WORKBOOKS, clear_errors, open_source, read_blocks
from drivers_lib.data.header import SEARCHED, Grid
from drivers_lib.data.names import fold
from drivers_lib.data.numerals import plain
from drivers_lib.data.source import joined
from drivers_lib.data.typed import PACKAGES
from drivers_lib.data.workbooks import opened, rows_of

KINDS = list(map(str, Kind))
# Where a sheet has several headings for one thing, the earlier here wins.
_HEADINGS = {
    "column": "column name|variable name|variable|column|varname|var|field name|field|name",
    "label": "variable label|column label|label|question text|question|description",
    "kind": "kind",
    "type": "type",
    "code": "value|code|values|codes",
    "values": "value labels|value label|code labels|code label|answer|answers|meaning|labels",
    "missing": "missing|missing values|missing codes|missing value",
    "special": "special|special values|special codes",
    "worst": "worst",
    "best": "best",
    "unit": "unit|units",
}
_WIDTHS = (22, 50, 18, 60, 14, 14, 10, 10, 10)
_NUMBER = r"[-+]?\d+(?:\.\d+)?"
_QUOTED = re.compile(r'(^|[=:;,\n])\s*"((?:[^"]|"")*)"(?= *(?:$|[=:;,\r\n]))')
_FORMULA = r"'*[-=+@\t\r]"


@dataclass(frozen=True)
class Line:
    """What the sheet says about one column; empty where it says nothing."""

    column: str
    label: str = ""
    kind: str = ""  # one of KINDS
    values: dict[str, str] = field(default_factory=dict)  # from the code as typed to its label
    missing: list[str] = field(default_factory=list)
    special: list[str] = field(default_factory=list)
    worst: str = ""
    best: str = ""
    unit: str = ""


def read_sheet(path: Path) -> list[Line]:
    """A sheet with a row for each column, or a row for each code."""
    grid, top = _table(path)
    places, by_code = _places(grid[top], grid[top + 1 :])
    lines: dict[str, Line] = {}
    name = ""
    for number, row in enumerate(grid[top + 1 :], top + 2):
        cells = {what: row[j] for what, j in places.items() if j < len(row) and row[j]}
        if not cells or row == grid[top]:
            continue
        try:
            continued = by_code or set(cells) == {"values"}
            name = cells.get("column", name if continued else "")
            if not name:
                raise DriversError("it names no column. Type the column's name.")
            if by_code and places["values"] == places.get("label"):
                cells.pop("label" if "code" in cells else "values", None)
            line = _line(name, cells, by_code=by_code)
            lines[fold(name)] = _merged(lines.get(fold(name), Line(name)), line)
        except DriversError as error:
            raise DriversError(f"{path.name}, row {number}: {error}") from None
    return list(lines.values())


def _grids(path: Path) -> Iterator[Grid]:
    """Every row as it stands: a data file's reader would take a last row 'total' for a footer."""
    suffix = path.suffix.lower()
    if not path.is_file() or suffix in (*PACKAGES, ".parquet", ".pq"):
        source = open_source(path)
        cells = joined(list(read_blocks(source, source.columns, whole=True))).cells
        columns = [as_text(column).fill_null("").to_pylist() for column in cells.columns]
        yield [source.columns, *map(list, zip(*columns, strict=True))]
    elif suffix in WORKBOOKS:
        with opened(path) as book:
            for name in book.sheet_names:
                sheet = book.get_sheet_by_name(name, load_merged_cells=False)
                yield [list(map(plain, row)) for row in rows_of(path.name, sheet)]
    else:
        yield [[re.sub(f"^'(?={_FORMULA})", "", cell) for cell in row] for row in text_rows(path)]


def _table(path: Path) -> tuple[Grid, int]:
    """The sheet and the row that have the most of our headings."""
    with clear_errors(path.name):
        grids = [[[cell.strip() for cell in row] for row in grid] for grid in _grids(path)]
    found = [
        (len(places), grid, top)
        for grid in grids
        for top, row in enumerate(grid[:SEARCHED])
        if "column" in (places := _headed(row))
    ]
    if not found:
        raise DriversError(
            f"{path.name}, row 1: no heading says where the columns' names are. "
            "Write column above them."
        )
    return max(found, key=lambda each: each[0])[1:]


def _headed(row: list[str]) -> dict[str, int]:
    headings = [fold(re.sub(r"[\W_]+", " ", cell)) for cell in row]
    return {
        what: headings.index(known[0])
        for what, synonyms in _HEADINGS.items()
        if (known := [word for word in synonyms.split("|") if word in headings])
    }


def _places(headings: list[str], rows: Grid) -> tuple[dict[str, int], bool]:
    """Where each thing stands, and whether each code has a row of its own."""
    places = _headed(headings)
    if "code" not in places or "values" in places:
        return places, "code" in places
    code = places["code"]
    labels = [j for j, heading in enumerate(headings) if fold(heading) in ("label", "description")]
    paired = any(re.search(r"[=:;\n]", cell) for row in rows for cell in row[code : code + 1])
    if labels and not paired and fold(headings[code]) in ("value", "code"):
        others = _headed(["" if j == labels[-1] else cell for j, cell in enumerate(headings)])
        return places | others | {"values": labels[-1]}, True
    places["values"] = places.pop("code")
    return places, False


def _line(name: str, cells: dict[str, str], *, by_code: bool) -> Line:
    kind, other = (fold(re.sub("[-_]", " ", cells.get(what, ""))) for what in ("kind", "type"))
    if kind and kind not in KINDS:
        raise DriversError(f"{cells['kind']!r} is no kind. {suggestion(kind, KINDS)}")
    code, text = cells.get("code"), cells.get("values", "")
    lists = {what: _items(cells.get(what, "")) for what in ("missing", "special")}
    if by_code and code:
        values = {code: text} if text else {}
        for what in lists:
            if fold(cells.get(what)) in ("yes", "y", "x", "true"):
                lists[what] = [code]
            elif fold(cells.get(what)) in ("no", "n", "false"):
                lists[what] = []
    else:
        values = _pairs(text)
    return Line(
        name,
        cells.get("label", ""),
        kind or (other if other in KINDS else ""),
        values,
        lists["missing"],
        lists["special"],
        *(cells.get(what, "") for what in ("worst", "best", "unit")),
    )


def _merged(old: Line, new: Line) -> Line:
    said = {
        what: _agreed(f"the {what} of {old.column!r}", getattr(old, what), getattr(new, what))
        for what in ("label", "kind", "worst", "best", "unit")
    }
    values = dict(old.values)
    for code, label in new.values.items():
        values[code] = _agreed(f"the code {code} of {old.column!r}", values.get(code, ""), label)
    missing = list(dict.fromkeys(old.missing + new.missing))
    special = list(dict.fromkeys(old.special + new.special))
    return replace(old, values=values, missing=missing, special=special, **said)


def _agreed(what: str, old: str, new: str) -> str:
    if old and new and fold(old) != fold(new):
        raise DriversError(f"{what} is {new!r} here, but {old!r} earlier. Keep one of them.")
    return old or new


def _hidden(cell: str) -> str:
    """Quoted texts in hexadecimal, so that nothing in them is taken for a separator."""
    return _QUOTED.sub(lambda m: f"{m[1]}\0{m[2].encode().hex()}\0", cell)


def _shown(text: str) -> str:
    def unhidden(match: re.Match[str]) -> str:
        return bytes.fromhex(match[1]).decode().replace('""', '"')

    return re.sub("\0([0-9a-f]*)\0", unhidden, text.strip())


def _items(cell: str) -> list[str]:
    """The codes in '98; 99', '98, 99' or '99 = Refused'. SPSS writes None where there are none."""
    text = "" if cell == "None" else _hidden(cell)
    spaced = re.fullmatch(rf"{_NUMBER}( +{_NUMBER})+", text)
    pieces = re.split(" " if spaced else "[;\n]" if re.search("[;\n]", text) else ",", text)
    return [_shown(piece.partition("=")[0]) for piece in pieces if piece.strip()]


def _pairs(cell: str) -> dict[str, str]:
    text = "" if cell == "None" else _hidden(cell)
    if first := re.search("[=:]", text):
        sign, code = first[0], f"[^{first[0]}]+?"
    else:
        sign, code = r"(?:[-–.)]\s|\s)", _NUMBER
    # A comma ends a pair only where another follows, and so does a semicolon among lines.
    following = _NUMBER if re.match(_NUMBER, text) else r"[^\s,;=:]+"
    ends = "\n" if "\n" in text else ";"
    pairs: dict[str, str] = {}
    for piece in re.split(rf"{ends}|[,;|](?=\s*{following}\s*{sign})", text):
        if piece := piece.strip().rstrip(",;"):
            if not (pair := re.fullmatch(rf"({code})\s*{sign}\s*(.+)", piece)):
                raise DriversError(
                    f"{_shown(piece)[:60]!r} is no code with a label. "
                    "Write values as 1 = Poor; 2 = Fair."
                )
            typed = _shown(pair[1])
            pairs[typed] = _agreed(f"the code {typed}", pairs.get(typed, ""), _shown(pair[2]))
    return pairs


def sheet_bytes(lines: list[Line], suffix: str) -> bytes:
    """A sheet to fill in, with a row for each column."""
    check_choice("A codebook's suffix", suffix.lower(), (".xlsx", ".csv"))
    rows = [[each.name for each in fields(Line)]]
    rows += [list(map(_cell, astuple(line))) for line in lines]
    if suffix.lower() == ".xlsx":
        return _workbook(rows)
    # The apostrophe keeps a spreadsheet from taking text for a formula.
    guarded = ([re.sub(f"^(?={_FORMULA})", "'", cell) for cell in row] for row in rows)
    csv.writer(text := io.StringIO()).writerows(guarded)
    return text.getvalue().encode("utf-8-sig")


def _cell(said: str | list[str] | dict[str, str]) -> str:
    if isinstance(said, dict):
        return "; ".join(f"{_quoted(k, ',:')} = {_quoted(label)}" for k, label in said.items())
    if isinstance(said, list):
        return "; ".join(_quoted(code, ", ") for code in said)
    return said


def _quoted(text: str, also: str = "") -> str:
    if text in ("", "None") or text != text.strip().strip(",") or set(text) & set(f'{also};="\r\n'):
        return '"' + text.replace('"', '""') + '"'
    return text


def _workbook(rows: Grid) -> bytes:
    from xlsxwriter import Workbook

    with Workbook(buffer := io.BytesIO(), {"in_memory": True}) as book:
        book.set_properties({"created": datetime(2000, 1, 1)})
        sheet = book.add_worksheet("Codebook")
        text = book.add_format({"num_format": "@", "text_wrap": True, "valign": "top"})
        heading = book.add_format({"num_format": "@", "bold": True, "bottom": 1})
        for j, width in enumerate(_WIDTHS):
            sheet.set_column(j, j, width, text)
        for i, row in enumerate(rows):
            for j, cell in enumerate(row):
                if cell and sheet.write_string(i, j, cell, text if i else heading):
                    raise DriversError(
                        f"The codes of {row[0]!r} are too long for a workbook's cell. "
                        "Write the codebook as CSV."
                    )
        sheet.freeze_panes(1, 1)
        kind = rows[0].index("kind")
        choices = {"validate": "list", "source": KINDS}
        sheet.data_validation(1, kind, sheet.xls_rowmax - 1, kind, choices)
    return buffer.getvalue()
