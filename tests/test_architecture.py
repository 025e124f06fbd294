import ast
import re
import subprocess
import sys
import tomllib

import pytest

import drivers_lib

METHODS = {"shapley", "components", "scorecard"}
MAY_IMPORT = {
    "core": set(),
    "data": {"core"},
    **{method: {"core"} for method in METHODS},
    "show": {"core", "data", *METHODS},
    "report": {"core", "data"},
}


def imports(folder):
    for path in folder.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                assert node.level == 0, f"{path} has a relative import"
                yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("package", sorted(MAY_IMPORT))
def test_imports_run_one_way(root, package):
    names = list(imports(root / "drivers_lib" / package))
    ours = {name.split(".")[1] for name in names if name.startswith("drivers_lib.")}
    assert ours <= MAY_IMPORT[package] | {package}
    assert package == "show" or not any(name.startswith("matplotlib") for name in names)


def test_importing_the_package_loads_no_library():
    code = "import sys, drivers_lib; print('numpy' in sys.modules)"
    said = subprocess.check_output([sys.executable, "-c", code], text=True, timeout=60)
    assert said.strip() == "False"


@pytest.mark.parametrize("name", drivers_lib.__all__)
def test_public_names_resolve(name):
    assert getattr(drivers_lib, name).__name__ == name


@pytest.fixture(scope="module")
def project(root):
    return tomllib.loads((root / "pyproject.toml").read_text(encoding="utf-8"))


def test_the_conda_environment_has_the_same_dependencies(root, project):
    listed = re.findall(r"^ +- (\w\S+)", (root / "environment.yml").read_text(), re.MULTILINE)
    as_on_pypi = {line.replace("matplotlib-base", "matplotlib") for line in listed}
    extras = project["project"]["optional-dependencies"]
    wanted = {*project["project"]["dependencies"], *extras["lab"], *extras["editor"]}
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
    assert set(project["project"]["dependencies"]) <= set(lowest.replace("==", ">=").split())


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
