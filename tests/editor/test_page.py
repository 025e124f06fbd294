import doctest
import re
import shutil
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from threading import Event

import psutil
import pytest

from drivers_lib import DriversError
from drivers_lib.edit import open_project
from drivers_lib.edit.server import _notebook_for, _server, edit

DRIVERS = Path(sys.executable).with_name("drivers")


def test_widgets_pass_entries_on_and_show_text_as_text(open_page):
    editor = open_page()
    session, panel = editor.context.session, editor.variable
    editor.study.rows.items[editor.study.names.index("home")].open.click()
    assert "&lt;b&gt;$boat$" in panel.charts.value and "<b>$" not in panel.detail.value
    panel.settings.fields["treatment"].value = "interval"
    assert "holds text" in editor.context.complaint.value
    assert panel.settings.fields["treatment"].value == "auto" and not session.past
    panel.table.rows.items[0].woe.value = "0.25"
    panel.edits.rows.items[0].reason.value = "Policy"
    assert session.bins("home").overrides[0].reason == "Policy"
    for tab, code in [("SQL", "THEN 0.25"), ("SAS", "= 0.25;")]:
        panel.tab.value = tab
        assert code in panel.detail.value
    editor.fitter.shutdown()
    assert f"{session.state.assess().gini:.3f}" in editor.gini.value


def test_every_category_is_listed_in_its_bin(params, loans, open_page):
    homes = [f"place {row % 300}" for row in range(len(loans))]
    loans.assign(home=homes).to_csv(params.with_name("loans.csv"), index=False)
    editor = open_page()
    editor.study.rows.items[editor.study.names.index("home")].open.click()
    groups = editor.context.session.bins("home").groups
    assert max(map(len, groups)) > 100
    for row, group in zip(editor.variable.table.rows.items, groups, strict=False):
        assert re.findall(r"place \d+", row.name.value) == sorted(group)


def test_a_bin_without_validation_rows_leaves_the_charts_whole(open_page):
    editor = open_page()
    editor.study.rows.items[editor.study.names.index("age")].open.click()
    editor.variable.table.new_cut.value = "1"
    sizes = re.findall(r"--(?:low|high|value): ([^;\"]+)", editor.variable.charts.value)
    assert editor.context.session.bins("age").cuts[0] == 1 and sizes and "nan" not in sizes


def test_a_project_shows_its_variables(params):
    params.write_text(params.read_text() + "labels: {age: <Age>}\n")
    project = open_project(params)
    shown = project._repr_html_()
    assert "&lt;Age&gt;" in shown and f"{project.session.review('age').training.iv:.3f}" in shown


def test_the_docstrings_example_runs(root, monkeypatch):
    monkeypatch.chdir(root)
    failed, tried = doctest.testmod(sys.modules[open_project.__module__])
    assert tried and not failed


def test_no_ping_can_cut_a_page_off(params):
    pytest.importorskip("voila")
    from jupyter_server.base.websocket import WebSocketMixin

    server = _server(_notebook_for(params, params.parent), None, "token")
    connection = WebSocketMixin()
    connection.settings = server.tornado_settings
    assert connection.ping_interval == 0
    assert not server.config.MappingKernelManager.get("cull_connected")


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
    server = psutil.Popen([DRIVERS, "edit", params, "--no-browser"], stdout=subprocess.PIPE)
    try:
        line = ThreadPoolExecutor(1).submit(server.stdout.readline).result(timeout=120)
        address = re.search(r"http://127\.0\.0\.1:\S+", line.decode())[0]
        yield address, server
        token, family = address.split("=")[1], [server, *server.children(recursive=True)]
        # A closed page's kernel may be ending just now, which process_iter allows for.
        commands = [p.info["cmdline"] for p in psutil.process_iter(["cmdline"]) if p in family]
        assert commands[1:] and not any(token in " ".join(words or ()) for words in commands)
    finally:
        family = [server, *server.children(recursive=True)]
        server.terminate()
        left = psutil.wait_procs(family, timeout=30)[1]
        for process in left:
            process.kill()
        server.stdout.close()
    assert not left


def test_two_tabs_a_killed_owner_and_a_stopped_editor(page, params):
    pytest.importorskip("voila")
    from playwright.sync_api import expect

    expect.set_options(timeout=90_000)
    first, second = page, page.context.browser.new_page()
    with serving(params) as (address, server):
        first.goto(address, timeout=90_000)
        first.get_by_label("Use grade").uncheck(timeout=90_000)
        expect(first.locator(".dl-status")).to_have_text("Unsaved edits")
        kernels = server.children()

        second.goto(address, timeout=90_000)
        expect(second.locator(".dl-banner")).to_contain_text("read-only")
        expect(second.get_by_label("Use age")).to_be_disabled()
        second.get_by_role("button", name="Take over").click()
        expect(second.get_by_label("Use grade")).to_be_enabled()
        expect(second.get_by_label("Use grade")).not_to_be_checked()
        expect(first.locator(".dl-status")).to_have_text("Read-only")
        expect(first.get_by_role("button", name="Save")).to_be_disabled()

        first.get_by_role("button", name="Take over").click()
        expect(first.locator(".dl-status")).to_have_text("Unsaved edits")
        for kernel in kernels:
            kernel.kill()
        expect(first.locator("#stopped")).to_contain_text("The editor has stopped")
        first.reload(timeout=90_000)
        expect(first.locator(".dl-status")).to_have_text("Unsaved edits")
        first.get_by_role("button", name="Save").click()
        expect(first.locator(".dl-status")).to_have_text("Saved")
        expect(second.locator("#stopped")).to_have_count(0)
    for tab in (first, second):
        expect(tab.locator("#stopped")).to_contain_text("The editor has stopped")
    assert "exclude: [grade]" in params.read_text()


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

    with serving(params) as (address, _):
        home = address.split("?")[0]
        assert "/login" in page.request.get(home, max_redirects=0).headers["location"]
        open_duration(address)
        expect(page.locator(".dl-gini")).to_contain_text("Validation Gini")
        expect(page.locator(".drivers")).to_have_count(0)  # the cell for looking around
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

    subprocess.run([DRIVERS, "build"], cwd=tmp_path, check=True, timeout=600)
    report = (tmp_path / "reports" / "german_credit" / "report.html").read_text(encoding="utf-8")
    assert "Two-year loans are priced apart" in report and "[23.5, " in report
    assert "Merged " not in report


def test_points_are_blank_until_the_fit_has_caught_up_with_an_edit(open_page):
    editor, held = open_page(), Event()
    editor.study.rows.items[editor.study.names.index("age")].open.click()
    table = editor.variable.table
    editor.fitter.submit(int).result()
    assert all(row.points.value.isdigit() for row in table.drawn)  # the empty bin for missing too
    editor.fitter.submit(held.wait, 60)
    table.drawn[0].merge.click()
    meanwhile = {row.points.value for row in table.drawn}
    held.set()
    editor.fitter.shutdown()
    points = editor.context.session.state.assess().points["age"]
    assert meanwhile == {""} and table.drawn[0].points.value == f"{points[0]:.0f}"
