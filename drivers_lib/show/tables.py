"""Tables: shown as HTML, and recorded at full precision for JSON, Excel and slides."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
from markupsafe import Markup

from drivers_lib.show.numbers import number
from drivers_lib.show.output import exhibit

# A field's header, alone or with a format spec: {"label": "Driver", "share": ("Share", ".1%")}
Columns = Mapping[Any, str | tuple[str, str]]
# A field, and one flag for each row, set where that cell should stand out.
Marks = Mapping[Any, Any]


def table(
    name: str,
    frame: pd.DataFrame,
    caption: str,
    columns: Columns | None = None,
    *,
    marks: Marks | None = None,
    finding: str = "",
    note: str = "",
    slide: bool = False,
) -> None:
    """Show the fields of `frame` that `columns` names, or all; the index is ignored.

    results.json gets every field, under `name`. With `slide`, the table gets a slide,
    whose title is the `finding`.
    """
    layout = _layout(frame, columns, marks)
    record = {"kind": "table", "name": name, "caption": caption, "finding": finding, "note": note}
    record_data = {"slide": slide, "columns": layout, "rows": frame.to_dict("records")}
    exhibit(record | record_data, _html(layout))


def _layout(
    frame: pd.DataFrame, columns: Columns | None, marks: Marks | None
) -> list[dict[str, Any]]:
    layout = []
    for field, entry in (columns or {field: str(field) for field in frame}).items():
        header, spec = (entry, "") if isinstance(entry, str) else entry
        layout.append(
            {
                "field": str(field),
                "header": header,
                "format": spec,
                "numeric": bool(spec) or frame[field].dtype.kind in "iuf",
                "cells": [number(value, spec) for value in frame[field]],
                "marked": list(map(bool, (marks or {}).get(field, [False] * len(frame)))),
            }
        )
    return layout


def _html(layout: list[dict[str, Any]]) -> Markup:
    head, body = [], []
    for column in layout:
        longest = max(map(len, column["cells"]), default=0)
        style = "number" if column["numeric"] else "short" if longest <= 18 else "long"
        head.append(Markup('<th scope="col" class="{}">{}</th>').format(style, column["header"]))
        body.append(
            [
                Markup('<td class="{}">{}</td>').format(style + " marked" * marked, cell)
                for cell, marked in zip(column["cells"], column["marked"], strict=True)
            ]
        )
    rows = "".join(f"<tr>{''.join(cells)}</tr>" for cells in zip(*body, strict=True))
    return Markup(f"<table><thead><tr>{''.join(head)}</tr></thead><tbody>{rows}</tbody></table>")
