"""Finding a notebook, and reading what it declares: its parameters and its imports."""

import ast
import io
import json
import re
import tokenize
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from drivers_lib.build.old_copies import usable
from drivers_lib.core.bundle import BUNDLE
from drivers_lib.core.errors import DriversError, suggestion


@dataclass(frozen=True)
class Parameter:
    """One line of the parameters cell, in source text."""

    annotation: str
    default: str | None  # None where a value is required
    comment: str

    @property
    def is_input(self) -> bool:
        return bool(re.search(r"\bPath\b", self.annotation))


@dataclass(frozen=True)
class Notebook:
    name: str
    text: str
    parameters: dict[str, Parameter]
    imports: list[str]


def find_notebook(name: str, folder: Path) -> Path:
    """A path from `folder`; or a name, among the study's notebooks and then the bundled ones."""
    if name.endswith(".ipynb"):
        if not (path := folder / name).is_file():
            raise DriversError(f"notebook: there is no file {name!r}.")
    else:
        homes = [BUNDLE / "notebooks", folder.absolute().parent / "notebooks"]
        known = {path.stem: path for home in homes for path in sorted(home.glob("*.ipynb"))}
        if name not in known:
            raise DriversError(f"notebook: there is no {name!r}. {suggestion(name, known)}")
        path = known[name]
    return usable(path, read_notebook(path).text)


def read_notebook(path: Path) -> Notebook:
    try:
        return _parse(path.name, path.read_text(encoding="utf-8"))
    except (ValueError, KeyError, TypeError, SyntaxError, tokenize.TokenError) as error:
        raise DriversError(f"{path.name} cannot be read as a notebook: {error}") from error


@cache
def _parse(name: str, text: str) -> Notebook:
    parameters: dict[str, Parameter] = {}
    imports = set()
    for cell in json.loads(text)["cells"]:
        if cell["cell_type"] == "code":
            source = "".join(cell["source"])
            imports.update(re.findall(r"^\s*(?:from|import) (\w+)", source, re.MULTILINE))
            if "parameters" in cell["metadata"].get("tags", []):
                parameters |= _parameters(source)
    return Notebook(name, text, parameters, sorted(imports))


def _parameters(source: str) -> dict[str, Parameter]:
    tokens = tokenize.generate_tokens(io.StringIO(source).readline)
    comments = {t.start[0]: t.string.strip("# ") for t in tokens if t.type == tokenize.COMMENT}
    found = {}
    for node in ast.parse(source).body:
        match node:
            case ast.AnnAssign(target=ast.Name(id=name), annotation=declared, value=value):
                annotation = ast.unparse(declared)
            case ast.Assign(targets=[ast.Name(id=name)], value=value):
                annotation = "Any"
            case _:
                continue
        lines = range(node.lineno, (node.end_lineno or 0) + 1)  # a formatter may have wrapped it
        comment = " ".join(comments[line] for line in lines if line in comments)
        found[name] = Parameter(annotation, ast.unparse(value) if value else None, comment)
    return found
