"""Every file of a report, read from its executed notebook."""

import json
import re
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from papermill.translators import PythonTranslator

from drivers_lib.core.errors import DriversError
from drivers_lib.core.records import INJECTED, MIME, Shown
from drivers_lib.export.description import Built, ReportDescription
from drivers_lib.export.excel import workbook
from drivers_lib.export.html import report_html
from drivers_lib.export.own_words import apply_own_words
from drivers_lib.export.slides.deck import deck
from drivers_lib.export.word.report import report_docx

WITHHELD = "# The settings stay in the params file, since they may name rows outside this report."


def export_report(notebook: NotebookNode, about: ReportDescription) -> Built:
    """The notebook is changed in place into what report.ipynb holds."""
    warnings = _make_repeatable(notebook, about.settings)
    warnings += apply_own_words(notebook, about.own_words)
    notebook.metadata["provenance"] = about.provenance
    records = _numbered_records(notebook)
    titles = ((each["title"], each["subtitle"]) for each in records if each["kind"] == "title")
    title, subtitle = next(titles, (about.title, ""))
    title = ": ".join(filter(None, [title, about.subject]))
    tables = [each for each in records if each["kind"] == "table"]
    results = {"tables": {t["name"]: t["rows"] for t in tables}, "provenance": about.provenance}
    files = {
        "report.html": report_html(notebook, title, about).encode(),
        "report.docx": report_docx(notebook, title, about),
        "report.ipynb": nbformat.v4.writes(notebook).encode(),
        "results.json": json.dumps(results, ensure_ascii=False, indent=1).encode(),
        "tables.xlsx": workbook(title, tables, about.brand),
    }
    if any(each.get("slide") for each in records):
        files["slides.pptx"] = deck(title, subtitle, records, about.brand)
    for attachment in (each for each in records if each["kind"] == "attachment"):
        name = attachment["filename"]
        if name in files or name in ("", "..") or Path(name).name != name:
            raise DriversError(f"An attachment needs a plain file name of its own, not {name!r}.")
        files[name] = attachment["content"].encode()
    headline = next((each["headline"] for each in records if each["kind"] == "findings"), "")
    return Built(title, headline, files, warnings)


def _make_repeatable(notebook: NotebookNode, settings: Mapping[str, object]) -> list[str]:
    """Remove times, random ids and this machine's paths. Returns the warnings, which hold paths."""
    warnings = []
    notebook.metadata.pop("papermill", None)
    notebook.metadata.pop("widgets", None)
    notebook.metadata["language_info"] = {"name": "python"}
    for position, cell in enumerate(notebook.cells):
        cell.id = f"cell-{position}"
        cell.metadata.pop("papermill", None)
        cell.metadata.pop("execution", None)
        if INJECTED in cell.metadata.get("tags", []):
            lines = (f"{k} = {PythonTranslator.translate(v)}" for k, v in settings.items())
            cell.source = "\n".join(lines) or WITHHELD
        if cell.cell_type == "code":
            warnings += [out.text.strip() for out in cell.outputs if out.get("name") == "stderr"]
            cell.outputs = [out for out in cell.outputs if out.get("name") != "stderr"]
            for place, output in enumerate(cell.outputs):
                _rename_styler(output.get("data", {}), f"T_{position}_{place}")
    return warnings


def _numbered_records(notebook: NotebookNode) -> list[Shown]:
    """The records in order. Each table and figure gets its number, there and in its caption."""
    outputs = (output for cell in notebook.cells for output in cell.get("outputs", []))
    bundles = [output.data for output in outputs if MIME in output.get("data", {})]
    records: list[Shown] = [bundle[MIME] for bundle in bundles]
    seen: Counter[str] = Counter()
    for record, bundle in zip(records, bundles, strict=True):
        if record["kind"] == "table" or record["kind"] == "figure":
            seen[record["kind"]] += 1
            record["number"] = f"{record['kind'].title()} {seen[record['kind']]}"
            tag = "<summary>" if record.get("folded") else "<figcaption>"
            caption = f"{tag}<b>{record['number']}.</b> "
            bundle["text/html"] = bundle["text/html"].replace(tag, caption, 1)
    for name, uses in Counter(each["name"] for each in records if each["kind"] == "table").items():
        if uses > 1:
            raise DriversError(f"The notebook shows {uses} tables named {name!r}. Rename one.")
    return records


def _rename_styler(bundle: dict[str, str], name: str) -> None:
    if "Styler at 0x" in bundle.get("text/plain", ""):
        del bundle["text/plain"]
        bundle["text/html"] = re.sub(r'(?<=[#"])T_[0-9a-f]{5}', name, bundle["text/html"])
