"""A params file: its notebook, its values and the files that they name."""

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from drivers_lib.build.notebooks import Notebook, Parameter, find_notebook, read_notebook
from drivers_lib.build.yaml_files import parse_yaml, read_settings_file
from drivers_lib.core.errors import DriversError, suggestion

MIN_ROWS = 30
# Keys that the build reads itself, whatever the notebook.
BUILD_KEYS = {
    "notebook": Parameter("str", None, "a notebook's name, or the path of your own .ipynb"),
    "for_each": Parameter(
        "Column | None", "None", "build one report for each value of this column"
    ),
    "min_rows": Parameter(
        "int",
        str(MIN_ROWS),
        "with for_each, a value with fewer rows gets no report; benchmark makes it min_base",
    ),
    "brand": Parameter("str | None", "None", "a brand file, if not the study's brand.yml"),
    "headline": Parameter(
        "str | dict[str | float, str] | None", "None", "your own headline, or one by for_each value"
    ),
    "comments": Parameter(
        "dict[str, str | dict[str | float, str]]", "{}", "your own paragraph under a section's name"
    ),
    "leave_out": Parameter("list[str]", "[]", "sections that the report goes without"),
}


@dataclass(frozen=True)
class Params:
    path: Path
    notebook: Notebook
    values: dict[str, Any]  # as typed
    sha256: str  # of the bytes that those were read from, whatever the file holds by now
    ignored: dict[str, Parameter] = field(default_factory=dict)  # checked, but not passed on

    @property
    def name(self) -> str:
        return self.path.stem

    @property
    def folder(self) -> Path:
        return self.path.resolve().parent

    @property
    def declared(self) -> dict[str, Parameter]:
        return BUILD_KEYS | self.ignored | self.notebook.parameters

    def inputs(self) -> Iterator[tuple[str, str]]:
        """Each input file as typed, after the key that names it."""
        for key, value in self.values.items():
            if self.declared[key].is_input:
                typed: list[str] = []
                map_texts(value, typed.append)
                yield from ((key, path) for path in typed)


def read_params(path: Path) -> Params:
    """Read the file and check its keys. Checking the values takes longer: see `checks`."""
    content = read_settings_file(path)
    typed = parse_yaml(content)
    if not isinstance(typed.get("notebook"), str):
        raise DriversError("Name the notebook to run, as in 'notebook: key_drivers'.")
    notebook = read_notebook(find_notebook(typed["notebook"], path.parent))
    params = Params(path, notebook, typed, hashlib.sha256(content).hexdigest())
    for key in typed:
        if key not in params.declared:
            advice = suggestion(key, params.declared)
            raise DriversError(f"{key!r} is not a parameter of {notebook.name}. {advice}")
    if notebook.name == "scorecard.ipynb" and typed.get("model"):
        return _as_monitoring(params)
    if notebook.name == "key_drivers.ipynb" and typed.get("benchmark"):
        return _as_benchmark(params)
    return params


def _as_monitoring(params: Params) -> Params:
    """A scorecard's params that name a saved model are for the monitoring notebook."""
    for key in ("bins", "sample", "later_data", "holdout"):
        if params.values.get(key):
            raise DriversError(f"{key} is for building a scorecard: leave it out with model.")
    monitoring = read_notebook(find_notebook("monitoring", params.path.parent))
    return replace(params, notebook=monitoring, ignored=params.notebook.parameters)


def _as_benchmark(params: Params) -> Params:
    """Key drivers' params that set benchmark are for the notebook of that name."""
    if (typed := params.values["benchmark"]) is not True:
        raise DriversError(f"benchmark: expected true or false, not {typed!r:.80}.")
    if not params.values.get("for_each"):
        raise DriversError("benchmark needs for_each, the column of teams or branches to compare.")
    notebook = read_notebook(find_notebook("benchmark", params.path.parent))
    return replace(params, notebook=notebook, ignored=params.notebook.parameters)


def locate(folder: Path, typed: str) -> Path:
    path = folder / Path(typed).expanduser()
    return path.parent.resolve() / path.name  # a link keeps its name, whose ending is its format


def map_texts(value: Any, change: Callable[[str], Any]) -> Any:
    """Apply `change` to each text in a value, however deep. A mapping's keys only become text."""
    if isinstance(value, list):
        return [map_texts(item, change) for item in value]
    if isinstance(value, dict):
        return {str(key): map_texts(item, change) for key, item in value.items()}
    return change(value) if isinstance(value, str) else value
