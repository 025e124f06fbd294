"""Finding a notebook, and reading what it declares: its parameters and its imports."""

import ast
import hashlib
import io
import json
import re
import tokenize
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from drivers_lib.core.bundle import BUNDLE, PACKAGE
from drivers_lib.core.errors import DriversError, suggestion

# Release 0.1.0 copied every notebook into every study. These are their digests.
UNCHANGED = {
    *("91e7b0fe16ce", "686a6d927650", "baa6e6b077ab", "6a16d976915b", "7487018b2d2a"),
    *("ce8e72d014cd", "6e76333cd364", "4a89acca310e", "693399eb7250"),
}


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
    return _usable(path)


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


def _usable(path: Path) -> Path:
    """The notebook itself, or the bundled one in the place of an old copy that nobody changed."""
    bundled, cells = BUNDLE / "notebooks" / path.name, json.loads(read_notebook(path).text)["cells"]
    code = "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")
    is_copy = bundled.exists() and not bundled.samefile(path)
    if is_copy and digest(cells) in UNCHANGED:
        return bundled
    for module in re.findall(r"^(?:from|import) drivers_lib\.([\w.]+)", code, re.MULTILINE):
        place = PACKAGE.joinpath(*module.split("."))
        is_gone = not (place.with_suffix(".py").exists() or (place / "__init__.py").exists())
        # A renamed copy is known by its sections, which were in show/.
        if is_gone and (is_copy or module.startswith("show.")):
            name = path.stem if is_copy else "NOTEBOOK"
            raise DriversError(
                f"{path.name} is a copy from an earlier release, and drivers_lib.{module} is gone. "
                f"Move it away, run 'drivers copy {name}', and make your changes again."
            )
    return path


def digest(cells: list[dict]) -> str:
    """Of what a build would use. Running and saving a notebook doesn't change it."""
    parts = [("".join(cell["source"]), cell["metadata"].get("tags", [])) for cell in cells]
    used = [(text, tags) for text, tags in parts if text and "injected-parameters" not in tags]
    return hashlib.sha256(json.dumps(used).encode()).hexdigest()[:12]
