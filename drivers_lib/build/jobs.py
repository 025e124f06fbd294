"""One report's worth of work, as a worker receives it and as it comes back."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from drivers_lib.build.notebooks import Notebook
from drivers_lib.export.brand import Brand


@dataclass(frozen=True)
class Job:
    notebook: Notebook
    values: dict[str, Any]  # checked; input paths are as typed
    files: dict[str, Path]  # where each typed path is, on the machine that started the build
    folder: Path  # the params file's, and so the kernel's
    brand: Brand
    provenance: dict[str, Any]
    timeout: int  # seconds for any one cell
    subject: str = ""  # with for_each, such as "Region: North"
    for_each: str = ""  # and that value's column
    contents: dict[str, bytes] | None = None  # of the files, for a worker with no shared disk


@dataclass(frozen=True)
class Built:
    title: str
    headline: str
    files: dict[str, bytes] = field(repr=False)
    warnings: list[str]


class NotebookFailure(Exception):
    """A cell failed, and not by a mistake in data or params. Later lines are its traceback."""
