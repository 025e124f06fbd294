"""`drivers new`: a params file drafted from a notebook's parameters and a look at the data."""

import ast
import json
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from drivers_lib.core.errors import listing
from drivers_lib.data.names import find_column
from drivers_lib.data.proposal import propose
from drivers_lib.data.table import column_names
from drivers_lib.report.notebooks import find_notebook, read_notebook
from drivers_lib.report.params import BUILD_KEYS

KEYWORDS = ("true", "false", "null", "yes", "no", "on", "off", "y", "n")


def draft_params(name: str, data: Path, target: str | None, reading: dict[str, Any]) -> str:
    notebook = read_notebook(
        find_notebook(name, Path() if name.endswith(".ipynb") else Path("params"))
    )
    proposal = propose(data, **reading)
    if target:
        layout = {key: value for key, value in reading.items() if key != "decimal"}
        target = find_column(target, column_names(data, **layout))
    found: dict[str, Any] = reading | {
        "data": _from_params(data),
        "target": target,
        "predictors": [column for column in proposal.predictors if column != target],
        "weight": proposal.weight,
        "missing_codes": proposal.missing_codes,
    }
    chosen = [f"notebook: {_inline(_from_params(Path(name)) if name.endswith('.ipynb') else name)}"]
    optional = []
    for key, parameter in (notebook.parameters | BUILD_KEYS).items():
        comment = f"  # {parameter.comment}" if parameter.comment else ""
        if key == "predictors":
            chosen += [
                f"predictors:{comment}",
                *(f"  - {_inline(column)}" for column in found[key]),
            ]
            chosen += [
                f"  # - {_inline(column)}  # left out: {' '.join(why.split())}"
                for column, why in proposal.left_out.items()
            ]
        elif isinstance(found.get(key), dict) and found[key]:
            chosen += [
                f"{key}:{comment}",
                *(f"  {_inline(k)}: {_inline(v)}" for k, v in found[key].items()),
            ]
        elif found.get(key):
            chosen.append(f"{key}: {_inline(found[key])}{comment}")
        elif key == "target":
            hint = f", such as {listing(map(_inline, proposal.targets), last='or')}" * bool(
                proposal.targets
            )
            chosen.append(f"target:  # CHOOSE the outcome{hint}")
        elif parameter.default is not None and key != "target_category":
            optional.append(f"# {key}: {_inline(_default(parameter.default))}{comment}")
        elif key != "notebook":
            chosen.append(f"{key}:{comment}")
    return "\n".join([*chosen, "", "# Other settings, with their defaults:", *optional, ""])


def _from_params(path: Path) -> str:
    """A path that holds in params/ for a file of this study, and anywhere for any other."""
    if Path("params").is_dir() and path.resolve().is_relative_to(Path.cwd().resolve()):
        return Path(os.path.relpath(path, "params")).as_posix()
    return path.resolve().as_posix()


def _default(source: str) -> Any:
    with suppress(ValueError):
        return ast.literal_eval(source)
    return source


def _inline(value: Any) -> str:
    """A value as YAML on one line: a plain word as it is, and all else as JSON."""
    is_word = isinstance(value, str) and re.fullmatch(r"([^\W\d]|\.?\./|/)[\w./-]*", value)
    return (
        value
        if is_word and value.lower() not in KEYWORDS
        else json.dumps(value, ensure_ascii=False)
    )
