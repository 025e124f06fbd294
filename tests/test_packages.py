"""What leaves a checkout that has been used on a client's data."""

import json
import shutil
import subprocess
import sys
import tarfile
import zipfile

import nbformat
import pytest

from drivers_lib.build.clean_copies import SHIPPED, clean_copy, settings_record
from drivers_lib.build.studies import bundled_notebooks

NOTEBOOKS = bundled_notebooks()
CLIENT = "Zyxcorp"


def run(folder, *arguments):
    subprocess.run([sys.executable, *arguments], cwd=folder, check=True, timeout=120)


def use_on_a_clients_data(path):
    notebook, new = nbformat.read(path, 4), nbformat.v4
    notebook.metadata.papermill = {"parameters": {"title": CLIENT}}
    notebook.metadata.widgets = {"state": CLIENT}
    notebook.metadata.kernelspec.name = CLIENT
    for cell in notebook.cells:
        cell.metadata.papermill = {"input_path": CLIENT}
        if cell.cell_type == "code":
            cell.execution_count, cell.outputs = 1, [new.new_output("stream", text=CLIENT)]
        if any("parameters" in tag for tag in cell.metadata.setdefault("tags", [])):
            cell.source = cell.source.replace('""', repr(CLIENT)) + f"\ndata = '{CLIENT}.sav'"
    error = new.new_markdown_cell(CLIENT, metadata={"tags": ["papermill-error-cell-tag"]})
    notebook.cells.insert(0, error)
    nbformat.write(notebook, path)


@pytest.fixture(scope="module")
def used(root, tmp_path_factory):
    checkout = tmp_path_factory.mktemp("checkout")
    for folder in ("drivers_lib", "data", "notebooks", "params"):
        shutil.copytree(root / folder, checkout / folder, ignore=shutil.ignore_patterns("__pyc*"))
        if folder != "drivers_lib":
            (checkout / folder / f"{CLIENT}.ipynb").write_text(CLIENT)
    for file in ("pyproject.toml", "hatch_build.py", "README.md", "LICENSE"):
        shutil.copy(root / file, checkout)
    for notebook in NOTEBOOKS:
        use_on_a_clients_data(checkout / "notebooks" / notebook.name)
    return checkout


def files_in(folder):
    paths = filter(lambda path: path.is_file(), folder.rglob("*"))
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def check_examples(files, home=""):
    assert not [name for name in files if CLIENT in name or CLIENT.encode() in files[name]]
    assert not [name for name in files if "mobi" in name]
    assert {f"{home}data/call_centre.csv", f"{home}params/call_centre.yml"} <= set(files)
    for notebook in NOTEBOOKS:
        copy = files[f"{home}notebooks/{notebook.name}"]
        assert json.loads(copy) == json.loads(notebook.read_bytes())


def built(checkout, target, folder):
    pytest.importorskip("hatchling")
    run(checkout, "-m", "hatchling", "build", "--target", target, "--directory", folder)
    [package] = folder.iterdir()
    return package


def check_wheel(checkout, folder):
    with zipfile.ZipFile(built(checkout, "wheel", folder)) as wheel:
        check_examples(
            {name: wheel.read(name) for name in wheel.namelist()}, "drivers_lib/bundled/"
        )


def test_a_new_study_and_its_copies_hold_only_the_examples(used, tmp_path):
    run(used, "-c", "from drivers_lib.cli import main; main()", "init", tmp_path)
    assert not (tmp_path / "notebooks").exists()
    copy = "import sys; from drivers_lib.build.studies import Path, copy_notebook\n"
    copy += "for name in sys.argv[2:]: copy_notebook(name, Path(sys.argv[1]))"
    run(used, "-c", copy, tmp_path, *(notebook.stem for notebook in NOTEBOOKS))
    check_examples(files_in(tmp_path))


def test_the_wheel_holds_only_the_examples(used, tmp_path):
    check_wheel(used, tmp_path)


def test_the_sdist_holds_only_the_examples_and_makes_a_wheel(used, tmp_path):
    with tarfile.open(built(used, "sdist", tmp_path / "sdist")) as sdist:
        sdist.extractall(tmp_path / "unpacked", filter="data")
    [unpacked] = (tmp_path / "unpacked").iterdir()
    check_examples(files_in(unpacked))
    check_wheel(unpacked, tmp_path / "wheel")


def test_a_deleted_example_cell_comes_back(root, tmp_path):
    original = root / "notebooks/key_drivers.ipynb"
    notebook = nbformat.read(original, 4)
    notebook.cells = [
        c for c in notebook.cells if c.metadata.get("tags") != ["injected-parameters"]
    ]
    nbformat.write(notebook, tmp_path / original.name)
    assert json.loads(clean_copy(tmp_path / original.name)) == json.loads(original.read_bytes())


def test_the_record_of_shipped_settings_is_current():
    advice = "If the notebooks' settings are meant to ship: python docs/make_params_page.py"
    assert json.loads(SHIPPED.read_bytes()) == json.loads(settings_record(NOTEBOOKS)), advice
