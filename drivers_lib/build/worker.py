"""What a worker does with a job: run the notebook, and read every file of the report from it."""

import json
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import nbformat

from drivers_lib.build import kernel
from drivers_lib.build.execution import execute
from drivers_lib.build.jobs import Built, Job
from drivers_lib.build.params import map_texts
from drivers_lib.build.provenance import check_same_software, text_hash
from drivers_lib.core.disclosure import shareable_settings
from drivers_lib.core.errors import DriversError
from drivers_lib.export.excel import workbook
from drivers_lib.export.executed import make_repeatable, number_exhibits, records
from drivers_lib.export.html import report_html
from drivers_lib.export.slides.deck import deck


def build_report(job: Job) -> Built:
    if job.contents is not None:  # a worker may have joined the cluster since the build began
        check_same_software(job.provenance)
    kernel.start_importing()
    with TemporaryDirectory(prefix="drivers-") as scratch:
        folder, files = _lay_out(job, Path(scratch))
        notebook = execute(job, _with_paths(job, files), folder, Path(scratch))
    warnings = make_repeatable(notebook, _shareable(job))
    number_exhibits(notebook)
    notebook.metadata["provenance"] = job.provenance

    untitled = {"title": job.values.get("title") or Path(job.notebook.name).stem, "subtitle": ""}
    opening = [*records(notebook, "title"), untitled][0]
    title = ": ".join(filter(None, [opening["title"], job.subject]))
    findings, tables = records(notebook, "findings"), records(notebook, "table")
    results = {"tables": {t["name"]: t["rows"] for t in tables}, "provenance": job.provenance}
    made = {
        "report.html": report_html(notebook, title, job).encode(),
        "report.ipynb": nbformat.writes(notebook).encode(),
        "results.json": json.dumps(results, ensure_ascii=False, indent=1).encode(),
        "tables.xlsx": workbook(title, tables, job.brand),
    }
    story = records(notebook, "findings", "caution", "table", "figure")
    if any(record.get("slide") for record in story):
        made["slides.pptx"] = deck(title, opening["subtitle"], story, job.brand)
    for attachment in records(notebook, "attachment"):
        name = attachment["filename"]
        if name in made or name in ("", "..") or Path(name).name != name:
            raise DriversError(f"An attachment needs a plain file name of its own, not {name!r}.")
        made[name] = attachment["content"].encode()
    return Built(title, findings[0]["headline"] if findings else "", made, warnings)


def _lay_out(job: Job, scratch: Path) -> tuple[Path, dict[str, str]]:
    """The kernel's folder, and where the kernel finds each input."""
    if job.contents is None:
        return job.folder, {typed: str(path) for typed, path in job.files.items()}
    files = {}
    for typed, content in job.contents.items():
        # Files that were side by side stay so.
        path = scratch / text_hash(str(job.files[typed].parent))[:8] / job.files[typed].name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content)
        files[typed] = str(path)
    return scratch, files


def _shareable(job: Job) -> Mapping[str, Any]:
    """The values as report.ipynb keeps them, with no absolute path."""
    names = {typed: Path(typed).name if Path(typed).is_absolute() else typed for typed in job.files}
    return shareable_settings(_with_paths(job, names))


def _with_paths(job: Job, paths: dict[str, str]) -> dict[str, Any]:
    return {
        key: map_texts(value, paths.__getitem__) if job.notebook.parameters[key].is_input else value
        for key, value in job.values.items()
    }
