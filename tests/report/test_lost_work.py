"""Through the real commands: nothing is destroyed, and nothing is misstated."""

import hashlib
import json
import os

import pytest
from filelock import FileLock
from typer.testing import CliRunner

from drivers_lib import DriversError
from drivers_lib.build import provenance
from drivers_lib.build.sources import read_source, read_sources
from drivers_lib.cli import app
from drivers_lib.export.description import Brand


def sha256(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


def test_a_value_that_leaves_takes_only_the_builds_files(study):
    study.frame["market"] = ["north", "south", "west"] * 30
    study.save()
    study.params("t", for_each="market")
    study.run("build")
    for market in ("north", "south"):
        (study.reports / f"t/{market}/slides.pptx").write_text(f"notes on {market}")
    study.frame["market"] = ["north"] * 85 + ["west"] * 5
    study.save()
    said = study.run("build")
    assert [path.name for path in (study.reports / "t/south").iterdir()] == ["slides.pptx"]
    assert study.read("t/south/slides.pptx") == "notes on south"
    assert "left     slides.pptx in" in said
    assert not (study.reports / "t/west").exists()  # it now has too few rows
    [deck] = study.reports.glob("_kept/*/t/north/slides.pptx")
    assert deck.read_text() == "notes on north"
    assert str(deck.relative_to(study.folder)) in said


def test_what_changes_during_the_wait_for_the_lock_is_built(study):
    study.params("a", title="Before")
    study.reports.mkdir()
    with FileLock(study.reports / ".drivers.lock"):
        build = study.start("build")
        assert "Waiting" in build.next_line()
        params = study.params("a", title="Afterwards")
        study.notebook("means", "show.title(title + ' anew')")
        (study.folder / "brand.yml").write_text("client: Acme")
    assert "1 built" in build.communicate()[0]
    assert "Afterwards anew" in study.read("a/report.html")
    assert "Acme" in study.read("a/report.html")
    assert json.loads(study.read("a/results.json"))["provenance"]["params"] == sha256(params)


def test_the_hash_of_the_params_is_of_what_was_read(study):
    path = study.params("a", title="Before")
    source, read = read_source(path, study.reports), sha256(path)
    study.params("a", title="Afterwards")
    assert provenance.provenance(source.params, source.files, Brand())["params"] == read


def test_edits_during_a_run_never_give_a_report_with_wrong_hashes(study, eventually):
    study.held_notebook()
    data = study.folder / "data/survey.csv"
    original, dates = data.read_bytes(), data.stat()
    (study.folder / "data/other.csv").write_bytes(original)
    study.params("a", notebook="held", title="a")
    stated = sha256(study.params("b", notebook="held", title="b", data="../data/other.csv"))
    (study.folder / "a.hold").touch()
    build = study.start("build", "-j", 1)
    eventually((study.folder / "a.pid").exists)
    data.write_bytes(b"y\n1\n")
    data.write_bytes(original)  # the kernel may have read either
    os.utime(data, ns=(dates.st_atime_ns, dates.st_mtime_ns))
    study.params("b", notebook="held", title="Edited", data="../data/other.csv")
    study.notebook("held", "show.title('Edited')")
    (study.folder / "brand.yml").write_text("client: Edited")
    (study.folder / "a.hold").unlink()
    assert "survey.csv changed during the build" in build.communicate()[1]
    assert not (study.reports / "a").exists()
    assert "Edited" not in study.read("b/report.html")
    made_from = json.loads(study.read("b/results.json"))["provenance"]
    assert (made_from["params"], made_from["brand"]) == (stated, None)
    assert "2 built" in study.run("build")


def test_a_deleted_params_file_takes_its_report_off_the_list(study):
    a, b = study.params("a"), study.params("b")
    (study.folder / "more").mkdir()
    elsewhere = study.params("c").rename(study.folder / "more/c.yml")
    study.run("build", a, b, elsewhere)

    def offered():
        return [name for name in "abc" if f"{name}/report.html" in study.read("index.html")]

    a.unlink()
    study.run("build")
    assert offered() == ["b", "c"]
    assert (study.reports / "a/results.json").exists()  # another report may read it
    study.params("a")
    assert "2 up to date" in study.run("build")
    assert offered() == ["a", "b", "c"]
    a.unlink(), b.unlink()
    assert "no .yml file" in study.run("build", fails=True)
    assert offered() == ["c"]
    study.run("clean")
    assert not list(study.reports.iterdir())


def test_clean_waits_for_a_running_build(study, held_build):
    clean = study.start("clean")
    assert "Waiting for another build" in clean.next_line()
    (study.folder / "a.hold").unlink()
    assert "1 built" in held_build.communicate()[0]
    assert clean.communicate() == ("", "")
    assert not list(study.reports.iterdir())


def test_no_report_may_take_the_folder_of_kept_files(study):
    with pytest.raises(DriversError, match="Rename it"):
        read_sources([study.params("_kept")], study.reports)


@pytest.fixture
def new(study, monkeypatch):
    monkeypatch.chdir(study.folder)

    def run(*options, target="y"):
        arguments = ["new", "notebooks/means.ipynb", "data/survey.csv", "--target", target]
        return CliRunner().invoke(app, [*arguments, *options])

    return run


@pytest.mark.parametrize(
    ("out", "data"),
    [
        ("params/mine.yml", "../data/survey.csv"),
        ("mine.yml", "data/survey.csv"),
        ("waves/2/mine.yml", "../../data/survey.csv"),
    ],
)
def test_new_writes_paths_that_hold_where_the_file_is(study, new, out, data):
    assert f"drivers build {out}" in new("-o", out).output
    source = read_source(study.folder / out, study.reports)
    assert source.files == {data: study.folder / "data/survey.csv"}


def test_new_overwrites_nothing_and_writes_nothing_on_failure(study, new):
    before = study.params("mine").read_text()
    assert "exists already" in str(new("-o", "params/mine.yml").exception)
    assert (study.folder / "params/mine.yml").read_text() == before
    assert isinstance(new("-o", "more/mine.yml", target="nothing").exception, DriversError)
    assert not (study.folder / "more").exists()
    assert "data: ../data/survey.csv" in new().output
