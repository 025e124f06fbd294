"""What a worker does with a job: run the notebook, and hand it over for export."""

from pathlib import Path
from tempfile import TemporaryDirectory

from drivers_lib.build import kernel
from drivers_lib.build.execution import execute
from drivers_lib.build.jobs import Job
from drivers_lib.build.params import map_texts
from drivers_lib.build.provenance import check_same_software, text_hash
from drivers_lib.core.disclosure import shareable_settings
from drivers_lib.export.description import Built, ReportDescription
from drivers_lib.export.report import export_report


def build_report(job: Job) -> Built:
    if job.contents is not None:  # a worker may have joined the cluster since the build began
        check_same_software(job.provenance["library"], job.provenance["packages"])
    kernel.start_importing()
    with TemporaryDirectory(prefix="drivers-") as scratch:
        folder, files = _lay_out(job, Path(scratch))
        notebook = execute(job, _with_paths(job, files), folder, Path(scratch))
    return export_report(notebook, _describe(job))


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


def _describe(job: Job) -> ReportDescription:
    # report.ipynb keeps no absolute path.
    names = {typed: Path(typed).name if Path(typed).is_absolute() else typed for typed in job.files}
    settings = shareable_settings(_with_paths(job, names))
    title = job.values.get("title") or Path(job.notebook.name).stem
    declared = job.notebook.parameters.get("show_code")
    show_code = job.values.get("show_code", bool(declared and declared.default == "True"))
    return ReportDescription(title, job.subject, job.brand, job.provenance, settings, show_code)


def _with_paths(job: Job, paths: dict[str, str]) -> dict[str, object]:
    return {
        key: map_texts(value, paths.__getitem__) if job.notebook.parameters[key].is_input else value
        for key, value in job.values.items()
    }
