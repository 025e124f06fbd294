"""The executed notebook as the one result: made repeatable, and read for its records."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from nbformat import NotebookNode
from papermill.translators import PythonTranslator

from drivers_lib.build.execution import is_injected
from drivers_lib.core.errors import DriversError
from drivers_lib.core.records import MIME

Record = dict[str, Any]
WITHHELD = "# The settings stay in the params file, since they may name rows outside this report."


def records(notebook: NotebookNode, *kinds: str) -> list[Record]:
    return [bundle[MIME] for bundle in _bundles(notebook) if bundle[MIME]["kind"] in kinds]


def make_repeatable(notebook: NotebookNode, shown_values: Mapping[str, Any]) -> list[str]:
    """Remove times, random ids and this machine's paths. Returns the warnings, which hold paths."""
    warnings = []
    notebook.metadata.pop("papermill", None)
    notebook.metadata.pop("widgets", None)
    notebook.metadata["language_info"] = {"name": "python"}
    for position, cell in enumerate(notebook.cells):
        cell.id = f"cell-{position}"
        cell.metadata.pop("papermill", None)
        cell.metadata.pop("execution", None)
        if is_injected(cell):
            lines = (f"{k} = {PythonTranslator.translate(v)}" for k, v in shown_values.items())
            cell.source = "\n".join(lines) or WITHHELD
        if cell.cell_type == "code":
            warnings += [out.text.strip() for out in cell.outputs if out.get("name") == "stderr"]
            cell.outputs = [out for out in cell.outputs if out.get("name") != "stderr"]
            for place, output in enumerate(cell.outputs):
                _rename_styler(output.get("data", {}), f"T_{position}_{place}")
    return warnings


def number_exhibits(notebook: NotebookNode) -> None:
    """Give each table and figure its number, in its record and its caption."""
    seen: Counter[str] = Counter()
    for bundle in _bundles(notebook):
        record = bundle[MIME]
        if record["kind"] in ("table", "figure"):
            seen[record["kind"]] += 1
            record["number"] = f"{record['kind'].title()} {seen[record['kind']]}"
            caption = f"<figcaption><b>{record['number']}.</b> "
            bundle["text/html"] = bundle["text/html"].replace("<figcaption>", caption, 1)
    for name, uses in Counter(table["name"] for table in records(notebook, "table")).items():
        if uses > 1:
            raise DriversError(f"The notebook shows {uses} tables named {name!r}. Rename one.")


def _bundles(notebook: NotebookNode) -> Iterator[dict[str, Any]]:
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            if MIME in output.get("data", {}):
                yield output.data


def _rename_styler(bundle: dict[str, Any], name: str) -> None:
    if "Styler at 0x" in bundle.get("text/plain", ""):
        del bundle["text/plain"]
        bundle["text/html"] = re.sub(r'(?<=[#"])T_[0-9a-f]{5}', name, bundle["text/html"])
