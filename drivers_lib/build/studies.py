"""`drivers init`: a new study folder."""

import shutil
import tomllib
from pathlib import Path

from drivers_lib.build.clean_copies import clean_copy
from drivers_lib.core.bundle import BUNDLE, PACKAGE
from drivers_lib.core.errors import DriversError, listing

TEMPLATES = Path(__file__).parent / "templates"
STARTERS = {"Makefile": "study.mk", "brand.yml": "brand.yml", ".gitignore": "study.gitignore"}


def make_study(folder: Path) -> None:
    copies = {folder / path: BUNDLE / path for path in _examples()}
    copies |= {folder / name: TEMPLATES / source for name, source in STARTERS.items()}
    if taken := [path for path in copies if path.exists()]:
        raise DriversError(f"This would overwrite {listing(taken, most=3)}. Choose another folder.")
    for path, source in copies.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        if source.suffix == ".ipynb":
            path.write_bytes(clean_copy(source))
        else:
            shutil.copyfile(source, path)


def bundled_notebooks() -> list[Path]:
    return [BUNDLE / path for path in _examples() if path.suffix == ".ipynb"]


def _examples() -> list[Path]:
    """The bundled files. In a checkout, a client's files may lie beside them, and stay there."""
    if BUNDLE.is_relative_to(PACKAGE):
        files = sorted(BUNDLE.glob("*/*.*"))
        return [path.relative_to(BUNDLE) for path in files]
    project = tomllib.loads((BUNDLE / "pyproject.toml").read_text(encoding="utf-8"))
    build = project["tool"]["hatch"]["build"]
    listed = [*build["only-include"], *build["hooks"]["custom"]["notebooks"]]
    return [Path(name) for name in listed if name != PACKAGE.name]
