"""What a report was made from. It is stated in the report, and a change to it forces a rebuild."""

import hashlib
import json
import re
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path

from drivers_lib.build.params import Params
from drivers_lib.core.bundle import PACKAGE
from drivers_lib.core.errors import DriversError
from drivers_lib.core.records import Provenance
from drivers_lib.export.description import Brand


def provenance(params: Params, files: Mapping[str, Path], brand: Brand) -> Provenance:
    seed = params.notebook.parameters.get("seed")
    default_seed = int(str(seed.default)) if seed and str(seed.default).isdigit() else None
    model = files.get(str(params.values.get("model_file")))
    libraries = _model_libraries(model) if model else []
    return {
        "inputs": [{"file": path.name, "sha256": file_hash(path)} for path in files.values()],
        "params": params.sha256,
        "notebook": text_hash(params.notebook.text),
        "brand": text_hash(repr(brand)) if brand != Brand() else None,
        "library": library_hash(),
        "seed": params.values.get("seed", default_seed),
        "packages": versions() | _installed([*params.notebook.imports, *libraries]),
    }


def _model_libraries(path: Path) -> list[str]:
    """What reads a model_file. A skops file may hold a model of either booster."""
    light, xg = ["lightgbm"], ["xgboost", "xgboost-cpu"]
    with path.open("rb") as file:
        return {b"t": light, b"{": xg}.get(file.read(1), ["skops", *light, *xg])


def fingerprint(made_from: Provenance) -> str:
    return text_hash(json.dumps(made_from, default=str))


def check_same_software(library: str, packages: Mapping[str, str]) -> None:
    """Run on a worker: refuse to build what would differ from a local build."""
    if library_hash() != library:
        raise DriversError(
            "A worker has another version of drivers-lib. Install the same one there."
        )
    here = versions() | _installed(packages)
    for name, version in packages.items():
        if here.get(name) != version:
            found = f"{name} {here[name]}" if name in here else f"no {name}"
            raise DriversError(
                f"A worker has {found}, and the build has {version}. Install that there."
            )


class Watch:
    """Inputs are hashed here and read by a kernel later. This notices any writing in between.

    A second hash would miss a file that was changed and changed back.
    """

    def __init__(self, paths: Iterable[Path]) -> None:
        self._seen = {path: _signature(path) for path in paths}

    def check(self) -> None:
        for path, seen in self._seen.items():
            if not path.exists() or _signature(path) != seen:
                raise DriversError(f"{path.name} changed during the build. Build again.")


def _signature(path: Path) -> tuple[int, ...]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


def file_hash(path: Path) -> str:
    return _hash_once(path, _signature(path))


@cache
def _hash_once(path: Path, signature: tuple[int, ...]) -> str:
    """Many reports may read one large file."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def text_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


@cache
def library_hash() -> str:
    sources = sorted(
        path.relative_to(PACKAGE).as_posix()
        for path in PACKAGE.rglob("*")
        if path.suffix in (".py", ".pyi", ".css", ".js", ".j2")
        and PACKAGE / "bundled" not in path.parents
    )
    return text_hash("".join(name + file_hash(PACKAGE / name) for name in sources))


@cache
def versions() -> dict[str, str]:
    """Python, the library and what it requires."""
    required = [line for line in metadata.requires("drivers-lib") or [] if "extra" not in line]
    names = ["drivers-lib", *(re.split(r"[^\w.-]", line)[0] for line in required)]
    return {"python": f"{sys.version_info.major}.{sys.version_info.minor}"} | _installed(names)


def _installed(names: Iterable[str]) -> dict[str, str]:
    found = {}
    for name in names:
        if name != "drivers_lib" and name not in sys.stdlib_module_names:
            with suppress(metadata.PackageNotFoundError):
                found[name] = metadata.version(name)
    return found
