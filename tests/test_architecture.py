import ast
import json
import re
import subprocess
import sys
import tomllib
from collections import Counter
from importlib import import_module

import pytest

from drivers_lib.build.studies import bundled_notebooks

METHODS = {"key_drivers", "components", "explanations", "scorecard"}
BELOW_METHODS = {"core", "data", "show"}
MAY_IMPORT = {
    "core": set(),
    "data": {"core"},
    "show": {"core"},
    **dict.fromkeys(METHODS, BELOW_METHODS),
    "explanations": {*BELOW_METHODS, "scorecard"},  # it explains saved scorecards
    "lessons": {*BELOW_METHODS, *METHODS},
    "edit": {*BELOW_METHODS, "scorecard", "build"},  # it reads a params file as a build does
    "export": {"core"},
    "build": {"core", "data", "export"},
}
DRAWING = ("drivers_lib.show", "matplotlib", "IPython", "ipywidgets")
READING = ("drivers_lib.data.formats", "drivers_lib.data.table", "drivers_lib.data.selection")


def imported(source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, "a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def modules(root, package):
    """The source of each file, by its path in the package."""
    folder = root / "drivers_lib" / package
    paths = (path for path in folder.rglob("*.py") if path.name != "preload.py")  # it imports all
    return {path.relative_to(folder).as_posix(): path.read_text("utf-8") for path in paths}


def test_every_package_has_a_rule(root):
    packages = {path.parent.name for path in root.glob("drivers_lib/*/__init__.py")}
    assert packages == set(MAY_IMPORT)


@pytest.mark.parametrize("package", sorted(MAY_IMPORT))
def test_imports_run_one_way(root, package):
    for path, source in modules(root, package).items():
        ours = {name.split(".")[1] for name in imported(source) if name.startswith("drivers_lib.")}
        assert ours <= MAY_IMPORT[package] | {package}, path


@pytest.mark.parametrize("package", sorted(METHODS))
def test_results_compute_and_sections_show(root, package):
    for path, source in modules(root, package).items():
        if path.startswith("sections/"):
            assert not [name for name in imported(source) if name.startswith(READING)], path
            assert not re.search(
                r"\.fit\(|\.load\(|load_study\((?!example)|show\.(text|table|chart|figure)\(",
                source,
            ), path
        else:
            drawing = (*DRAWING, f"drivers_lib.{package}.sections")
            assert not [name for name in imported(source) if name.startswith(drawing)], path
        if "_kernels" not in path:
            assert "@njit" not in source, path


def test_no_two_classes_share_a_name(root):
    sources = (source for package in MAY_IMPORT for source in modules(root, package).values())
    names = Counter(
        name for source in sources for name in re.findall(r"^class ([A-Z]\w+)", source, re.M)
    )
    assert not [name for name, uses in names.items() if uses > 1]


@pytest.mark.parametrize("path", bundled_notebooks(), ids=lambda path: path.stem)
def test_a_notebook_imports_public_names_only(path):
    cells = json.loads(path.read_bytes())["cells"]
    source = "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")
    assert "globals()" not in source
    for name in (name for name in imported(source) if name.startswith("drivers_lib")):
        package, _, last = name.rpartition(".")
        assert package.count(".") < 2 and last in public(import_module(package)), name


def test_importing_the_package_loads_no_library():
    code = "import sys, drivers_lib; print('numpy' in sys.modules)"
    said = subprocess.check_output([sys.executable, "-c", code], text=True, timeout=60)
    assert said.strip() == "False"


@pytest.fixture(scope="module")
def project(root):
    return tomllib.loads((root / "pyproject.toml").read_text(encoding="utf-8"))


def everywhere(project):
    """The dependencies, without the limits that stand in for one platform's missing wheels."""
    return [line for line in project["project"]["dependencies"] if not re.match(r"\S+<.* ;", line)]


def test_the_conda_environment_has_the_same_dependencies(root, project):
    listed = re.findall(r"^ +- (\w\S+)", (root / "environment.yml").read_text(), re.MULTILINE)
    as_on_pypi = {line.replace("matplotlib-base", "matplotlib") for line in listed}
    extras = project["project"]["optional-dependencies"]
    wanted = {*everywhere(project), *extras["lab"], *extras["editor"]}
    assert (
        as_on_pypi - {"conda-forge", "nodefaults", "python>=3.11,<3.14", "make", "pip", "pip:"}
        == wanted
    )


def test_every_dependency_is_pinned_by_name_alone(root, project):
    lines = [line for line in (root / "constraints.txt").read_text().splitlines() if line[0] != "#"]
    assert all(re.fullmatch(r"[\w.-]+==[\w.]+( ;.*)?", line) for line in lines)
    pinned = {line.partition("==")[0] for line in lines}
    assert {
        re.split("[<>]", line)[0].replace(".", "-") for line in project["project"]["dependencies"]
    } <= pinned


def test_every_dependency_has_a_lowest_version_for_ci_to_test(root, project):
    lowest = subprocess.check_output(
        [sys.executable, root / ".ci/lowest.py"], text=True, timeout=60
    )
    assert all(re.fullmatch(r"[\w.-]+==[\d.]+", line) for line in lowest.split())
    assert set(everywhere(project)) <= set(lowest.replace("==", ">=").split())


def test_the_wheel_lists_each_example_by_name(root, project):
    """A folder in that list would carry a client's files into the wheel."""
    listed = project["tool"]["hatch"]["build"]["only-include"]
    examples = [name for name in listed if name != "drivers_lib"]
    assert all((root / name).is_file() for name in examples)
    for name in examples:
        inputs = (
            re.findall(r"\.\./(data/[\w.]+)", (root / name).read_text()) if ".yml" in name else []
        )
        assert set(inputs) <= set(examples)


def public(package):
    return getattr(package, "__all__", None) or [name for name in dir(package) if name[0] != "_"]
