"""Tables: shown as HTML, and recorded at full precision for JSON, Excel and slides."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal

import pandas as pd
from markupsafe import Markup

from drivers_lib.core.records import LIGHTS, ShownColumn
from drivers_lib.show.exhibit import Exhibit, Record, captioned
from drivers_lib.show.numbers import number

# A field's heading, alone or with a format spec: "Driver", or ("Share", ".1%").
Field = str | tuple[str, str]
Columns = Mapping[Any, Field]  # Any, since a mapping's keys cannot be a wider type


class Fields(dict[str, Field]):
    """A method's registry: how each of its fields is headed and written, in any table."""

    def pick(self, *entries: str | Columns) -> dict[Hashable, Field]:
        """A table's columns, in order: fields by name, and mappings for any that differ here."""
        picked: dict[Hashable, Field] = {}
        for entry in entries:
            picked.update({entry: self[entry]} if isinstance(entry, str) else entry)
        return picked


@dataclass(eq=False)
class Table(Exhibit):
    """The fields of `frame` that `columns` names; or else all, after an index that holds names.

    results.json gets every field, under `name`. `marks` has a flag for each row of a field, set
    where that cell should stand out; "green", "amber" or "red" gives it that colour. With `slide`,
    the table gets a slide, titled by `finding`.
    """

    name: str
    frame: pd.DataFrame
    caption: str
    columns: Columns | None = None
    _: KW_ONLY
    marks: Mapping[Any, Iterable[object]] | None = None
    finding: str = ""
    note: str = ""
    base: str = ""  # who it rests on, if not those that the title names
    slide: bool | Literal["appendix"] = False  # or one in the deck's appendix
    folded: bool = False  # on the page, under its caption

    def __post_init__(self) -> None:
        index = self.frame.index
        has_names = index.dtype.kind not in "iu" or index.name is not None
        if self.columns is None and has_names and index.name not in self.frame.columns:
            self.frame = self.frame.reset_index()
            self.columns = {k: "" if k == "index" else str(k) for k in self.frame.columns}

    def render(self) -> tuple[Markup, Record]:
        columns = self.columns or {field: str(field) for field in self.frame}
        layout = [self._column(field, entry) for field, entry in columns.items()]
        shown = {k: getattr(self, k) for k in ("caption", "finding", "note", "base", "folded")}
        record: Record = {"kind": "table", "name": self.name, **shown, "slide": self.slide}
        record |= {"columns": layout, "rows": self.frame.to_dict("records")}
        return captioned("table", _html(layout), **shown), record

    def _column(self, field: Hashable, entry: Field) -> ShownColumn:
        header, spec = (entry, "") if isinstance(entry, str) else entry
        values = self.frame[field]
        marks = (self.marks or {}).get(field, [False] * len(values))
        return ShownColumn(
            field=str(field),
            header=header,
            format=spec,
            numeric=bool(spec) or values.dtype.kind in "iuf",
            cells=[number(value, spec) for value in values],
            marked=[str(mark) if mark in LIGHTS else bool(mark) for mark in marks],
        )


def _cell(words: str, style: str, mark: bool | str) -> Markup:
    if isinstance(mark, str):
        light = Markup('<td class="{} light" style="background: {}">{}</td>')
        return light.format(style, LIGHTS[mark], words)
    return Markup('<td class="{}">{}</td>').format(f"{style} marked" if mark else style, words)


def _html(layout: list[ShownColumn]) -> Markup:
    head, body = [], []
    for column in layout:
        longest = max(map(len, column["cells"]), default=0)
        style = "number" if column["numeric"] else "short" if longest <= 18 else "long"
        head.append(Markup('<th scope="col" class="{}">{}</th>').format(style, column["header"]))
        cells = zip(column["cells"], column["marked"], strict=True)
        body.append([_cell(words, style, mark) for words, mark in cells])
    rows = "".join(f"<tr>{''.join(cells)}</tr>" for cells in zip(*body, strict=True))
    return Markup(f"<table><thead><tr>{''.join(head)}</tr></thead><tbody>{rows}</tbody></table>")
