"""What differs on Windows and macOS, imitated here."""

import os
import pickle
import subprocess
import sys
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path, PurePosixPath, PureWindowsPath
from types import SimpleNamespace

import pytest

from drivers_lib import cli
from drivers_lib.build import run, worker
from drivers_lib.build.swap import Keeper, swap
from drivers_lib.build.yaml_files import read_yaml
from drivers_lib.core import files
from drivers_lib.core.errors import DriversError
from drivers_lib.export.pdf import find_browser


def piped(folder, *arguments, stdout=subprocess.PIPE):
    command = [Path(sys.executable).with_name("drivers"), *arguments]
    windows = os.environ | {"PYTHONIOENCODING": "cp1252"}
    return subprocess.run(
        command, cwd=folder, env=windows, stdout=stdout, stderr=subprocess.PIPE, timeout=120
    )


def test_piped_output_keeps_every_letter(tmp_path):
    made, refused = piped(tmp_path, "init", "Łódź"), piped(tmp_path, "init", "Łódź")
    assert made.returncode == 0 and "Made Łódź" in made.stdout.decode()
    assert refused.returncode == 1 and "Łódź" in refused.stderr.decode()
    assert piped(tmp_path, "--help").returncode == 0


def test_a_draft_redirected_to_a_file_can_be_read(tmp_path):
    rows = "".join(f"{row % 5},{row % 7},{row % 3}\n" for row in range(60))
    (tmp_path / "a.csv").write_text(f"満足,Größe,Łatwość\n{rows}", "utf-8")
    with (tmp_path / "a.yml").open("wb") as file:
        piped(tmp_path, "new", "key_drivers", "a.csv", "--target", "満足", stdout=file)
    assert read_yaml(tmp_path / "a.yml")["target"] == "満足"


def test_a_suggested_command_has_windows_quotes(monkeypatch):
    monkeypatch.setattr(cli, "sys", SimpleNamespace(platform="win32"))
    assert cli._quoted(PureWindowsPath(r"C:\My work\a.yml")) == r'"C:\My work\a.yml"'
    assert cli._quoted(PureWindowsPath(r"params\a.yml")) == "params/a.yml"


@pytest.mark.parametrize(
    ("variable", "place"),
    [
        ("ProgramFiles(x86)", "Microsoft/Edge/Application/msedge.exe"),
        ("LocalAppData", "Google/Chrome/Application/chrome.exe"),
    ],
)
def test_a_windows_browser_is_found(variable, place, tmp_path, monkeypatch):
    browser = tmp_path / place
    browser.parent.mkdir(parents=True)
    browser.touch(0o755)
    monkeypatch.delenv("DRIVERS_BROWSER", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv(variable, str(tmp_path))
    assert Path(find_browser()) == browser


def hold_files(monkeypatch, tries):
    """Windows refuses this many moves."""
    error = PermissionError()
    error.winerror = 32
    refusals = [error] * tries

    def refusing(move):
        def attempt(source, target):
            if refusals:
                raise refusals.pop()
            return move(source, target)

        return attempt

    monkeypatch.setattr(files, "time", SimpleNamespace(sleep=lambda _: None))
    for name in ("rename", "replace"):
        monkeypatch.setattr(Path, name, refusing(getattr(Path, name)))


def test_a_file_that_is_held_for_a_moment_is_waited_for(tmp_path, monkeypatch):
    hold_files(monkeypatch, 2)
    files.write_text(tmp_path / "ledger", "new")
    hold_files(monkeypatch, 2)
    swap(tmp_path, {"report": b"new"}, [], [], Keeper(tmp_path))
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"new", b"new"]


def test_a_file_that_stays_open_is_named(tmp_path, monkeypatch):
    hold_files(monkeypatch, 100)
    with pytest.raises(DriversError, match="ledger is open in another program"):
        files.write_text(tmp_path / "ledger", "new")


@pytest.fixture
def sent(root, tmp_path, monkeypatch):
    """The job that a build hands to a cluster."""
    jobs = []

    def submit(_, job):
        jobs.append(job)
        future = Future()
        future.set_exception(DriversError("This cluster runs nothing."))
        return future

    @contextmanager
    def cluster(address):
        yield SimpleNamespace(submit=submit), 1

    monkeypatch.setattr(run, "dask_cluster", cluster)
    options = run.BuildOptions(tmp_path, 1, False, False, "mock", 60, whole_study=False)
    run.build([root / "params/call_centre.yml"], options)
    return jobs[0]


def test_a_job_for_a_cluster_holds_no_path_of_this_system(sent):
    assert type(Path()).__name__.encode() not in pickle.dumps(sent).replace(b"PurePosixPath", b"")


@pytest.mark.parametrize("typed", [r"C:\Users\ann\a.csv", r"\\server\ann\a.csv", "/ann/a.csv"])
def test_a_worker_names_an_input_from_any_system_without_its_folder(typed, sent, tmp_path):
    place = PurePosixPath(PureWindowsPath(typed).as_posix())
    job = replace(sent, values={"data": typed}, files={typed: place}, contents={typed: b"1"})
    assert Path(worker._lay_out(job, tmp_path)[1][typed]).name == "a.csv"
    assert worker._describe(job).settings["data"] == "a.csv"
