"""Every file of a report, read from its executed notebook."""

import json
from pathlib import Path

import nbformat

from drivers_lib.core.errors import DriversError
from drivers_lib.export.description import Built, ReportDescription
from drivers_lib.export.excel import workbook
from drivers_lib.export.executed import make_repeatable, numbered_records
from drivers_lib.export.html import report_html
from drivers_lib.export.slides.deck import deck


def export_report(notebook: nbformat.NotebookNode, about: ReportDescription) -> Built:
    """The notebook is changed in place into what report.ipynb holds."""
    warnings = make_repeatable(notebook, about.settings)
    notebook.metadata["provenance"] = about.provenance
    records = numbered_records(notebook)
    titles = ((each["title"], each["subtitle"]) for each in records if each["kind"] == "title")
    title, subtitle = next(titles, (about.title, ""))
    title = ": ".join(filter(None, [title, about.subject]))
    tables = [each for each in records if each["kind"] == "table"]
    results = {"tables": {t["name"]: t["rows"] for t in tables}, "provenance": about.provenance}
    files = {
        "report.html": report_html(notebook, title, about).encode(),
        "report.ipynb": nbformat.writes(notebook).encode(),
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
