"""One report's worth of work, as a worker receives it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from drivers_lib.build.notebooks import Notebook
from drivers_lib.core.records import Provenance
from drivers_lib.export.brand import Brand


@dataclass(frozen=True)
class Job:
    notebook: Notebook
    values: dict[str, Any]  # of the types that the notebook declares; input paths are as typed
    files: dict[str, Path]  # where each typed path is, on the machine that started the build
    folder: Path  # the params file's, and so the kernel's
    brand: Brand
    provenance: Provenance
    timeout: int  # seconds for any one cell
    subject: str = ""  # with for_each, such as "Region: North"
    for_each: str = ""  # and that value's column
    contents: dict[str, bytes] | None = None  # of the files, for a worker with no shared disk


class NotebookFailure(Exception):
    """A cell failed, and not by a mistake in data or params. Later lines are its traceback."""
