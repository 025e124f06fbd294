import re
import shutil
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest

from drivers_lib import DriversError
from drivers_lib.edit import edit
from drivers_lib.show.editor.page import Editor

DRIVERS = Path(sys.executable).with_name("drivers")


def test_widgets_pass_entries_on_and_show_text_as_text(project):
    editor = Editor(project)
    session, panel = project.session, editor.variable
    editor.study.rows.items[editor.study.names.index("home")].button.click()
    assert "&lt;b&gt;$boat$" in panel.charts.value and "<b>$" not in panel.detail.value
    panel.table.rows.items[0].woe.value = "0.25"
    panel.edits.rows.items[0].reason.value = "Policy"
    assert session.bins("home").overrides[0].reason == "Policy"
    for tab, code in [("SQL", "THEN 0.25"), ("SAS", "= 0.25;")]:
        panel.tab.value = tab
        assert code in panel.detail.value
    panel.settings.fields["treatment"].value = "interval"
    assert "holds text" in editor.controls.complaint.value
    assert panel.settings.fields["treatment"].value == "auto" and len(session.past) == 2
    editor.fitter.shutdown()
    assert f"{session.state.assess().gini:.3f}" in editor.gini.value


def test_mistakes_stop_the_command_before_it_serves(params, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(DriversError, match="pip install"):
        patch.setitem(sys.modules, "voila", None)
        edit(params)
    params.write_text(params.read_text().replace("income", "incme"))
    with pytest.raises(DriversError, match="Did you mean 'income'"):
        edit(params)


def test_a_port_in_use_is_one_line(params):
    pytest.importorskip("voila")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        command = [DRIVERS, "edit", params, "--no-browser", "--port", str(taken.getsockname()[1])]
        result = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert result.returncode == 1 and "is not free" in result.stderr.splitlines()[-1]


@contextmanager
def serving(params):
    with psutil.Popen([DRIVERS, "edit", params, "--no-browser"], stdout=subprocess.PIPE) as server:
        try:
            address = re.search(r"http://127\.0\.0\.1:\S+", server.stdout.readline().decode())[0]
            yield address
            family = [server, *server.children(recursive=True)]
            token = address.split("=")[1]
            assert family[1:] and not any(token in " ".join(p.cmdline()) for p in family)
        finally:
            server.terminate()
    assert not psutil.wait_procs(family, timeout=20)[1]


def test_edit_undo_save_reopen_and_rebuild(page, root, tmp_path):
    pytest.importorskip("voila")
    from playwright.sync_api import expect

    for name in ("params/german_credit.yml", "data/german_credit.csv.gz"):
        (tmp_path / name).parent.mkdir()
        shutil.copy(root / name, tmp_path / name)
    params = tmp_path / "params" / "german_credit.yml"
    expect.set_options(timeout=90_000)
    page.set_default_timeout(90_000)
    requests = []
    page.on("request", lambda request: requests.append(request.url))

    def click(name):
        page.get_by_role("button", name=name).first.click()

    def enter(label, text):
        page.get_by_label(label).fill(text)
        page.keyboard.press("Enter")

    def open_duration(address):
        page.goto(address)
        click("Duration in months")
        expect(page.locator("h2")).to_contain_text("Duration")

    with serving(params) as address:
        home = address.split("?")[0]
        assert "/login" in page.request.get(home, max_redirects=0).headers["location"]
        open_duration(address)
        expect(page.locator(".dl-gini")).to_contain_text("Validation Gini")
        enter("Add a cut at", "two years")
        expect(page.get_by_role("alert")).to_contain_text("is not a number")
        expect(page.get_by_role("button", name="Undo")).to_be_disabled()
        enter("Add a cut at", "23.5")
        enter("Reason for edit 1", "Two-year loans are priced apart")
        click("Merge")
        expect(page.get_by_label("Reason for edit 2")).to_be_visible()
        click("Undo")
        expect(page.get_by_label("Reason for edit 2")).to_be_hidden()

        open_duration(address)
        expect(page.locator(".dl-status")).to_have_text("Unsaved edits")
        click("Save")
        expect(page.locator(".dl-banner")).to_contain_text("Saved german_credit.bins.json")
        open_duration(address)
        expect(page.locator(".dl-status")).to_have_text("Saved")
        expect(page.get_by_label("Reason for edit 1")).to_have_value(re.compile("Two-year"))
    assert all(url.startswith((home, "data:")) for url in requests)

    subprocess.run([DRIVERS, "build"], cwd=tmp_path, check=True)
    report = (tmp_path / "reports" / "german_credit" / "report.html").read_text(encoding="utf-8")
    assert "Two-year loans are priced apart" in report and "[23.5, " in report
    assert "Merged " not in report
