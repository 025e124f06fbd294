"""A study's copies of the bundled notebooks."""

import json
import shutil

import nbformat
import pytest

from drivers_lib import DriversError
from drivers_lib.build import notebooks
from drivers_lib.build.notebooks import find_notebook

OLD = "from drivers_lib.show.data import section"


def test_a_copy_brings_its_data_and_takes_the_place_of_ours(study, root):
    shutil.rmtree(study.folder / "notebooks")
    assert "data/cars.csv" in study.run("copy", "learn_ccr_pls")
    copy = study.folder / "notebooks/learn_ccr_pls.ipynb"
    assert find_notebook("learn_ccr_pls", study.folder / "params") == copy
    assert (study.folder / "data/cars.csv").read_bytes() == (root / "data/cars.csv").read_bytes()


def test_copying_overwrites_nothing(study):
    (data := study.folder / "data/cars.csv").write_text("mine")
    study.run("copy", "learn_ccr_pls")
    (copy := study.folder / "notebooks/learn_ccr_pls.ipynb").write_text("mine")
    assert "exists already" in study.run("copy", "learn_ccr_pls", fails=True)
    assert copy.read_text() == data.read_text() == "mine"


def test_copying_needs_a_known_name_and_a_study(study):
    assert "Did you mean 'key_drivers'?" in study.run("copy", "keydrivers", fails=True)
    (study.folder / "params").rmdir()
    assert "a study's folder" in study.run("copy", "key_drivers", fails=True)


@pytest.mark.parametrize(("name", "step"), [("key_drivers", "key_drivers"), ("mine", "NOTEBOOK")])
def test_an_old_copy_gets_one_line_with_the_upgrade_step(study, name, step):
    study.notebook(name, OLD)
    params = study.params("a", notebook=name)
    for command in (["build"], ["new", name, "data/survey.csv"], ["edit", params]):
        said = study.run(*command, fails=True).replace("1 failed: reports/index.html\n", "")
        assert f"run 'drivers copy {step}'" in said
        assert said.count("\n") == 1


def test_an_ordinary_import_error_keeps_its_message(study):
    study.notebook("key_drivers", "import absent_package")
    study.notebook("mine", "from drivers_lib.absent import thing")
    study.params("a", notebook="key_drivers"), study.params("b", notebook="mine")
    said = study.run("build", fails=True)
    assert "No module named 'absent_package'" in said
    assert "No module named 'drivers_lib.absent'" in said
    assert "drivers copy" not in said


def test_an_old_copy_gives_way_to_ours_unless_it_was_changed(study, root, monkeypatch):
    study.notebook("key_drivers", OLD)
    path, params = study.folder / "notebooks/key_drivers.ipynb", study.folder / "params"
    shipped = notebooks.digest(json.loads(path.read_bytes())["cells"])
    monkeypatch.setattr(notebooks, "UNCHANGED", {shipped})
    notebook = nbformat.read(path, 4)
    notebook.cells[2].source = "title = 'Other example settings'"
    notebook.cells[3].outputs = [nbformat.v4.new_output("stream", text="It was run")]
    notebook.cells.append(nbformat.v4.new_code_cell())
    nbformat.write(notebook, path)
    assert find_notebook("key_drivers", params) == root / "notebooks/key_drivers.ipynb"
    notebook.cells.append(nbformat.v4.new_markdown_cell("My own words"))
    nbformat.write(notebook, path)
    with pytest.raises(DriversError, match="earlier release"):
        find_notebook("key_drivers", params)
