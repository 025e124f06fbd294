"""What the page's one script needs to work the sliders and to sort long tables."""

import json
import math
import re
from base64 import b64encode
from hashlib import sha256
from importlib.resources import files

from markupsafe import Markup, escape

from drivers_lib.core.records import ShownColumn, ShownTable
from drivers_lib.export.blocks import PageBlock

SCRIPT = Markup(files(__package__).joinpath("templates/page.js").read_text(encoding="utf-8"))
SCRIPT_HASH = b64encode(sha256(SCRIPT.encode()).digest()).decode()  # no other script may run
MOST_UNSORTED = 8  # rows

SortKey = tuple[float, tuple[str | int, ...]]


def with_controls(block: PageBlock) -> PageBlock:
    record = block.record
    if record and record["kind"] == "sliders":
        return _carrying(block, "<form", "record", record)
    if record and record["kind"] == "table" and _can_be_sorted(record):
        ranks = [_ranks(column, record["rows"]) for column in record["columns"]]
        return _carrying(block, "<table", "ranks", ranks)
    return block


def _carrying(block: PageBlock, tag: str, name: str, value: object) -> PageBlock:
    attribute = escape(json.dumps(value, separators=(",", ":")))
    return PageBlock(block.html.replace(tag, f'{tag} data-{name}="{attribute}"', 1), block.record)


def _can_be_sorted(table: ShownTable) -> bool:
    """A row with no first cell belongs to the row above it."""
    columns = table["columns"]
    return len(table["rows"]) > MOST_UNSORTED and bool(columns) and all(columns[0]["cells"])


def _ranks(column: ShownColumn, rows: list[dict[str, object]]) -> list[int | None]:
    """Each row's place by its raw value, or None if it has none."""
    cells = zip(rows, column["cells"], strict=True)
    keys = [_key(row[column["field"]], cell, column["numeric"]) for row, cell in cells]
    places = {key: place for place, key in enumerate(sorted(set(filter(None, keys))))}
    return [places[key] if key else None for key in keys]


def _key(value: object, cell: str, numeric: bool) -> SortKey | None:
    if isinstance(value, int | float):
        return value, ()
    if value is None or cell in ("", "–"):  # in a record, an infinite number is None too
        return {"∞": (math.inf, ()), "−∞": (-math.inf, ())}.get(cell)
    # A section may have written its numbers out, as in "−3.2 ▼".
    if numeric and (found := re.search(r"[−-]?\d[\d,]*(\.\d+)?", cell)):
        return float(found[0].replace("−", "-").replace(",", "")), ()
    parts = re.split(r"(\d+)", cell.casefold())  # so that Q2 comes before Q10
    return math.inf, tuple(int(part) if part.isdecimal() else part for part in parts)
