"""The folder of reports, without running a notebook."""

import errno
import json
import os
import shutil
import stat
from contextlib import closing
from pathlib import Path

import pytest

from drivers_lib import DriversError
from drivers_lib.build.shelf import Shelf, clean

FILES = ("report.html", "tables.xlsx", "slides.pptx", "model.json")
posix = pytest.mark.skipif(os.name != "posix", reason="POSIX permissions and links")


def put(reports, version, name="a", files=FILES, **options):
    with closing(Shelf(reports)) as shelf:
        shelf.mark(name, state="built")
        shelf.put(name, {file: f"{file} {version}".encode() for file in files}, **options)


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_text("utf-8") for path in files}


def report(version):
    return {file: f"{file} {version}" for file in FILES}


def kept(reports):
    return sorted(contents(reports / "_kept").values())


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.fixture
def reports(tmp_path):
    (folder := tmp_path / "reports").mkdir()
    put(folder, 1)
    return folder


def test_untouched_files_are_replaced_and_cleaned_without_a_word(reports, capsys):
    put(reports, 2)
    assert contents(reports / "a") == report(2)
    clean(reports)
    assert not list(reports.iterdir())
    assert not capsys.readouterr().out


def test_each_annotated_deck_is_kept_outside_the_clients_folder(reports, capsys):
    deck = reports / "a/slides.pptx"
    for version in (2, 3):
        dates = deck.stat()
        deck.write_text(f"annotations {version}")  # of the same size, and with the same date
        os.utime(deck, ns=(dates.st_atime_ns, dates.st_mtime_ns))
        put(reports, version)
        assert contents(reports / "a") == report(version)
        place = Path(capsys.readouterr().out.strip().partition("is now ")[2])
        assert place.read_text() == f"annotations {version}"
    assert "_kept/" in (reports / "index.html").read_text("utf-8")
    clean(reports)
    assert kept(reports) == ["annotations 2", "annotations 3"]


def test_clean_leaves_changed_files_and_the_next_build_keeps_them(reports, capsys):
    mine = {"model.json": "approved", "notes.txt": "notes", ".approved.model.json": "copy"}
    for file, text in mine.items():
        (reports / "a" / file).write_text(text)
    clean(reports)
    assert contents(reports / "a") == mine
    assert f"model.json and notes.txt in {reports / 'a'}" in capsys.readouterr().out
    put(reports, 2)
    assert contents(reports / "a") == mine | report(2)
    assert kept(reports) == ["approved"]
    assert "a/model.json in" in capsys.readouterr().out


def test_no_pdf_is_destroyed_or_outlives_its_report(reports):
    pdf = reports / "a/report.pdf"
    pdf.write_text("printed by hand")
    put(reports, 1, files=["report.pdf"], keep_others=True)
    assert contents(reports / "a") == report(1) | {"report.pdf": "report.pdf 1"}
    put(reports, 2)
    assert contents(reports / "a") == report(2)
    put(reports, 2, files=["report.pdf"], keep_others=True)
    pdf.write_text("signed")
    put(reports, 3)
    assert contents(reports / "a") == report(3)
    assert kept(reports) == ["printed by hand", "signed"]


def test_an_edited_index_is_kept(reports):
    edited = (reports / "index.html").read_text("utf-8") + "<p>Mine</p>"
    (reports / "index.html").write_text(edited, "utf-8")
    put(reports, 2)
    assert kept(reports) == [edited]


@pytest.mark.parametrize(
    "ledger",
    [None, "", '{"a": {"sta', "[]", '{"a": {"files": 3}}', '{"a": {"files": ["../../mine.txt"]}}'],
)
def test_without_a_ledger_only_what_differs_is_kept(reports, ledger):
    (reports / ".drivers.json").unlink()
    if ledger is not None:
        (reports / ".drivers.json").write_text(ledger)
    (reports.parent / "mine.txt").touch()
    (reports / "a/slides.pptx").write_text("annotated")
    put(reports, 1)
    assert contents(reports / "a") == report(1)
    assert [text for text in kept(reports) if "<html" not in text] == ["annotated"]
    assert (reports.parent / "mine.txt").exists()


def test_clean_without_a_ledger_removes_no_report(reports, capsys):
    (reports / ".drivers.json").unlink()
    clean(reports)
    assert contents(reports / "a") == report(1)
    assert f"in {reports / 'a'}" in capsys.readouterr().out


@pytest.mark.parametrize("cleaning", [False, True])
def test_the_files_of_release_010_go_to_one_folder_with_one_line(reports, capsys, cleaning):
    shutil.copytree(reports / "a", reports / "b")
    entry = {"state": "built", "fingerprint": "f", "files": FILES, "title": "T", "headline": "H"}
    ledger = dict.fromkeys("ab", entry | {"problem": ""})
    (reports / ".drivers.json").write_text(json.dumps(ledger))
    (reports / "b/slides.pptx").write_text("annotated")
    if cleaning:
        clean(reports)
        assert [path.name for path in reports.iterdir()] == ["_kept"]
    else:
        with closing(Shelf(reports)) as shelf:
            for name in "ab":
                shelf.put(name, {file: text.encode() for file, text in report(2).items()})
        assert contents(reports / "b") == report(2)
    [folder] = (reports / "_kept").iterdir()
    assert (folder / "b/slides.pptx").read_text() == "annotated"
    [line] = capsys.readouterr().out.splitlines()
    assert str(folder) in line
    put(reports, 3)
    assert not capsys.readouterr().out


def interfere(monkeypatch, error, when):
    for function in ("rename", "replace"):

        def move(source, target, real=getattr(os, function)):  # noqa: B008
            if when(Path(source), Path(target)):
                raise error
            real(source, target)

        monkeypatch.setattr(os, function, move)


@pytest.mark.parametrize("locked", FILES)
@pytest.mark.parametrize("action", [lambda reports: put(reports, 2), clean], ids=["put", "clean"])
def test_a_locked_file_leaves_the_folder_wholly_old(reports, monkeypatch, locked, action):
    if action is not clean:
        (reports / "a/tables.xlsx").write_text("edited")
    before = contents(reports / "a")
    interfere(monkeypatch, PermissionError(), lambda *paths: reports / "a" / locked in paths)
    with pytest.raises(DriversError, match=f"{locked} is open in another program"):
        action(reports)
    assert contents(reports / "a") == before
    assert not (reports / "_kept").exists()
    monkeypatch.undo()
    put(reports, 2)
    assert contents(reports / "a") == report(2)
    assert kept(reports) == ([] if action is clean else ["edited"])


def test_an_interruption_amid_the_new_files_brings_back_the_old(reports, monkeypatch):
    interfere(monkeypatch, KeyboardInterrupt(), lambda source, _: source.name == "new.model.json")
    with pytest.raises(KeyboardInterrupt):
        put(reports, 2)
    assert contents(reports / "a") == report(1)
    assert not Shelf(reports).is_current("a", "")


@posix
def test_what_was_private_stays_private(reports):
    put(reports, 1, "t/x")
    (reports / "t").chmod(0o700)
    (reports / "t/x/model.json").chmod(0o600)
    (reports / "t/x/slides.pptx").write_text("annotated")
    (reports / "t/x/slides.pptx").chmod(0o640)
    put(reports, 2, "t/x")
    assert mode(reports / "t/x/model.json") == 0o600
    assert mode(reports / "t/x/slides.pptx") == 0o640
    assert [mode(folder) for folder in reports.glob("_kept/*/t")] == [0o700]
    clean(reports)
    put(reports, 3, "t/x")
    assert mode(reports / "t") == 0o700


@posix
def test_a_link_is_never_written_through(reports, tmp_path):
    approved = (reports / "a/model.json").rename(tmp_path / "approved.json")
    (reports / "a/model.json").symlink_to(approved)
    put(reports, 2)
    assert approved.read_text() == "model.json 1"
    assert contents(reports / "a") == report(2)
    assert [link.readlink() for link in reports.glob("_kept/*/a/*")] == [approved]


@posix
def test_a_reports_folder_may_be_a_link_to_another_disk(reports, tmp_path, monkeypatch):
    (reports / "a").symlink_to((reports / "a").rename(tmp_path / "share"))
    (reports / "a/slides.pptx").write_text("annotated")
    interfere(monkeypatch, OSError(errno.EXDEV, ""), lambda _, target: "_kept" in target.parts)
    put(reports, 2)
    assert contents(tmp_path / "share") == report(2)
    assert kept(reports) == ["annotated"]
