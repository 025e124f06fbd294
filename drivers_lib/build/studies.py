"""`drivers init` and `drivers copy`: the bundled files that a study starts with."""

import re
import tomllib
from os.path import lexists
from pathlib import Path

from drivers_lib.build.clean_copies import clean_copy
from drivers_lib.core.bundle import BUNDLE, PACKAGE
from drivers_lib.core.errors import DriversError, listing, suggestion
from drivers_lib.core.files import write_new

TEMPLATES = Path(__file__).parent / "templates"
STARTERS = {"Makefile": "study.mk", "brand.yml": "brand.yml", ".gitignore": "study.gitignore"}


def make_study(folder: Path) -> None:
    copies = {folder / path: BUNDLE / path for path in _examples() if path.suffix != ".ipynb"}
    copies |= {folder / name: TEMPLATES / source for name, source in STARTERS.items()}
    if taken := [path for path in copies if lexists(path)]:
        raise DriversError(f"This would overwrite {listing(taken, most=3)}. Choose another folder.")
    for path, source in copies.items():
        write_new(path, source.read_bytes())


def copy_notebook(name: str, study: Path) -> list[Path]:
    """Returns the new files: the notebook, and any data of its example that the study lacked."""
    known = {path.stem: path for path in bundled_notebooks()}
    if name not in known:
        raise DriversError(f"There is no notebook {name!r}. {suggestion(name, known)}")
    if not (study / "params").is_dir():
        raise DriversError("Run this in a study's folder, which holds params/.")
    copy, content = study / "notebooks" / known[name].name, clean_copy(known[name])
    if lexists(copy):
        raise DriversError(f"{copy} exists already. Move it away first.")
    named = {Path(path) for path in re.findall(r"\.\./(data/[\w.]+)", content.decode())}
    lacking = [path for path in _examples() if path in named and not lexists(study / path)]
    for path in lacking:
        write_new(study / path, (BUNDLE / path).read_bytes())
    write_new(copy, content)
    return [copy, *(study / path for path in lacking)]


def bundled_notebooks() -> list[Path]:
    return [BUNDLE / path for path in _examples() if path.suffix == ".ipynb"]


def _examples() -> list[Path]:
    """The bundled files. In a checkout, a client's files may lie beside them, and stay there."""
    if BUNDLE.is_relative_to(PACKAGE):
        return [path.relative_to(BUNDLE) for path in sorted(BUNDLE.glob("*/*.*"))]
    project = tomllib.loads((BUNDLE / "pyproject.toml").read_text(encoding="utf-8"))
    build = project["tool"]["hatch"]["build"]
    listed = [*build["only-include"], *build["hooks"]["custom"]["notebooks"]]
    return [Path(name) for name in listed if name != PACKAGE.name]
