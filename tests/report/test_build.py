import json
import os
import signal
import subprocess
import sys

import nbformat
import psutil
import pytest

from drivers_lib.build import provenance
from drivers_lib.build.sources import read_source
from drivers_lib.export.description import Brand


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_only_a_change_of_content_rebuilds(study):
    study.params("a"), study.params("b", seed=1)
    assert "2 built" in study.run("build")
    rows = json.loads(study.read("a/results.json"))["tables"]["means"]
    assert [row["mean"] for row in rows] == pytest.approx(
        list(study.frame[["a", "b"]].mean()), abs=1e-15
    )

    study.save()  # a new date, and the same content
    assert "2 up to date" in study.run("build")
    imports = study.run("build", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    assert not any(f" {heavy}\n" in imports for heavy in ("numpy", "pandas", "papermill"))

    study.params("b", seed=2)
    assert "1 built, 1 up to date" in study.run("build")
    study.frame.loc[0, "a"] = 1
    study.save()
    assert "2 built" in study.run("build")
    (study.reports / "a/tables.xlsx").unlink()
    (study.reports / "a/mine.txt").write_text("kept")
    assert "1 built, 1 up to date" in study.run("build")

    study.run("clean")
    assert [path.name for path in study.reports.rglob("*")] == ["a", "mine.txt"]


def test_notebook_library_brand_and_versions_are_in_the_fingerprint(study, monkeypatch):
    def fingerprint(logo=b""):
        brand = Brand(logo=logo)
        source = read_source(study.params("a"), study.reports)
        return provenance.fingerprint(provenance.provenance(source.params, source.files, brand))

    seen = [fingerprint(), fingerprint(), fingerprint(logo=b"x")]
    study.notebook("means", "1")
    seen.append(fingerprint())
    monkeypatch.setattr(provenance, "library_hash", lambda: "other")
    seen.append(fingerprint())
    newer = provenance.versions() | {"numpy": "99"}
    monkeypatch.setattr(provenance, "versions", lambda: newer)
    seen.append(fingerprint())
    assert seen[0] == seen[1]
    assert len(set(seen)) == 5


def test_failures_keep_the_old_report_and_spare_the_others(study):
    study.params("mistake")
    study.run("build")
    before = study.read("mistake/report.html")
    study.params("mistake", filter={"a": {"min": 99}})
    study.params("typo", sede=1)
    study.params("waits", data="../reports/mistake/rows.csv")
    study.params("sound")
    said = study.run("build", fails=True)
    assert "Traceback" not in said
    assert "Did you mean 'seed'?" in said
    assert "output of mistake, which failed" in said
    assert "1 built, 3 failed" in said
    assert study.read("mistake/report.html") == before
    assert study.read("index.html").count('<article class="failed">') == 3
    for name in ("mistake", "typo", "waits"):
        (study.folder / f"params/{name}.yml").unlink()
    study.run("build")
    assert "typo" not in study.read("index.html")
    assert study.read("mistake/report.html") == before


def test_a_kernel_starts_with_the_libraries_that_a_report_imports(study):
    check = """
before = set(sys.modules)
from drivers_lib import ShapleyRegression, describe_data
from drivers_lib.key_drivers import analyse, summary
cold = {name.split(".")[0] for name in set(sys.modules) - before}
assert not cold & {"matplotlib", "numba", "scipy", "sklearn"}, cold
assert "drivers_lib.key_drivers.result" in before and "drivers_lib.cli" not in before
"""
    study.notebook("warm", check)
    study.params("a", notebook="warm")
    assert "1 built" in study.run("build")


def test_a_broken_notebook_is_named(study):
    cells = {
        "bug": "1 / 0",
        "quits": "sys.exit(0)",
        "dies": "os._exit(1)",
        "hangs": "time.sleep(999)",
    }
    for name, cell in cells.items():
        study.notebook(name, cell)
        study.params(name, notebook=name)
    said = study.run("build", "--timeout", 4, "-j", 2, fails=True)
    for cause in ("ZeroDivisionError", "called sys.exit", "kernel died", "limit of 4 seconds"):
        assert cause in said
    assert not list(study.reports.glob("*/report.html"))


def test_a_cell_for_looking_around_leaves_no_output(study):
    study.notebook("means", "1 / 0")
    notebook = nbformat.read(path := study.folder / "notebooks/means.ipynb", 4)
    notebook.cells[-1].metadata.tags = ["skip-execution"]
    notebook.cells[-1].outputs = [nbformat.v4.new_output("stream", text="Saved rows")]
    nbformat.write(notebook, path)
    study.params("a", show_code=True)
    study.run("build")
    assert "Saved rows" not in study.read("a/report.html") + study.read("a/report.ipynb")


def test_no_state_passes_between_reports(study):
    study.notebook("leaky", "assert not hasattr(pd, 'seen')\npd.seen = True")
    for name in "ab":
        study.params(name, notebook="leaky")
    assert "2 built" in study.run("build", "-j", 1)


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX signals")
@pytest.mark.parametrize("ending", [signal.SIGINT, getattr(signal, "SIGKILL", None)])
def test_a_stopped_build_leaves_nothing_running_and_resumes(study, eventually, ending):
    study.held_notebook()
    for name in "ab":
        study.params(name, notebook="held", title=name)
    (study.folder / "b.hold").touch()
    build = study.start("build", "-j", 1)
    eventually(
        lambda: (study.folder / "b.pid").exists() and '"built"' in study.read(".drivers.json")
    )
    started = [process.pid for process in psutil.Process(build.pid).children(recursive=True)]
    assert int((study.folder / "b.pid").read_text()) in started
    build.send_signal(ending)
    assert "Traceback" not in build.communicate()[1]
    assert build.returncode != 0
    eventually(lambda: all(map(is_gone, started)))
    assert not (study.reports / "b").exists()
    (study.folder / "b.hold").unlink()
    assert "1 built, 1 up to date" in study.run("build")


def test_a_second_build_waits_for_the_first(study, held_build):
    second = study.start("build")
    assert "Waiting for another build" in second.next_line()
    (study.folder / "a.hold").unlink()
    assert "1 built" in held_build.communicate()[0]
    assert "1 up to date" in second.communicate()[0]


def test_each_value_gets_a_folder_that_holds_nothing_of_the_others(study):
    markets = list(study.frame.market.unique())
    labels = {
        "market": {"Northia": "Acme North", "Südland/../x": "Bolt South"},
        "a": {0: "Bolt branch"},
    }
    study.params("t", for_each="market", filter={"market": markets}, labels=labels, show_code=True)
    assert "2 built" in study.run("build")
    assert sorted(path.name for path in (study.reports / "t").iterdir()) == [
        "acme-north",
        "bolt-south",
    ]
    for file in ("report.html", "report.ipynb", "results.json"):
        assert not any(
            name in study.read(f"t/acme-north/{file}") for name in ("dland", "Bolt", "Tiny")
        )
    assert "There are 45 rows." in study.read("t/acme-north/report.html")
    index = study.read("index.html")
    assert "Too few rows: 5" in index
    assert f"The mean is {study.frame.y[:45].mean():.2f}." in index
    assert "3 up to date" in study.run("build")

    study.params("t", for_each="market", filter={"market": ["Northia"]})
    study.run("build")
    assert [path.name for path in (study.reports / "t").iterdir()] == ["northia"]


def test_a_users_own_index_is_not_overwritten(study):
    study.params("a")
    (study.folder / "index.html").write_text("mine")
    assert "not a build's index" in study.run("build", "-o", ".", fails=True)
    assert (study.folder / "index.html").read_text() == "mine"


def test_plain_papermill_and_nbconvert_work_too(root, tmp_path):
    def run(*arguments):
        subprocess.run(
            [sys.executable, "-m", *arguments],
            cwd=root,
            check=True,
            capture_output=True,
            timeout=300,
        )

    executed = str(tmp_path / "plain.ipynb")
    run(
        "papermill",
        "--cwd",
        "params",
        "-f",
        "params/call_centre.yml",
        "notebooks/key_drivers.ipynb",
        executed,
    )
    run("nbconvert", "--to", "html", executed)
    assert 'class="headline"' in (tmp_path / "plain.html").read_text(encoding="utf-8")


def test_a_batch_does_its_shared_work_once(shares_work):
    shares_work("-j", "2")


def test_a_worker_finds_its_kernel_without_the_debugger():
    """Importing it walks sys.modules, which races with the thread that imports the writers."""
    code = (
        "import sys, pathlib, tempfile; from drivers_lib.build import worker\n"
        "folder = pathlib.Path(tempfile.mkdtemp())\n"
        "with worker._kernel_manager(folder, folder, {}) as manager: manager.kernel_spec\n"
        "folder.rmdir(); sys.exit('debugpy' in sys.modules or 'ipykernel' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_a_kernel_that_dies_as_it_starts_is_reported(study):
    """The kernel moves to the params file's folder, which here is gone."""
    code = (
        "import pathlib, types; from drivers_lib.build import worker\n"
        "from drivers_lib.export.description import Brand\n"
        "book = types.SimpleNamespace(text=pathlib.Path('notebooks/means.ipynb').read_text())\n"
        "job = worker.Job(book, {}, {}, pathlib.Path('gone'), Brand(), {}, 60)\n"
        "worker.build_report(job)"
    )
    ended = subprocess.run(
        [sys.executable, "-c", code], cwd=study.folder, capture_output=True, text=True, check=False
    )
    assert "DriversError: The kernel died" in ended.stderr


def test_a_workers_client_starts_no_thread_that_could_outlive_its_sockets(tmp_path):
    from drivers_lib.build import worker

    client = worker._Client(transport="ipc", ip=str(tmp_path / "socket"), hb_port=1)
    client.start_channels()
    try:
        assert client.shell_channel.is_alive()
        assert not client.hb_channel.is_alive()
    finally:
        client.stop_channels()
