import json

import pytest

from drivers_lib import DriversError
from drivers_lib.edit.project import open_project, read_values
from drivers_lib.scorecard.bins import BinFile
from drivers_lib.scorecard.editing import edits


def merge(holder, name, bin=0):
    holder.session.put(edits.merge(holder.session.bins(name), bin))
    return holder.session.bins(name)


def saved(params):
    return {bins.name: bins for bins in BinFile.load(read_values(params)["bins"]).variables}


def add_line(params, line):
    params.write_text(f"{params.read_text()}{line}\n")


def test_a_choice_saved_in_one_page_outlasts_a_save_in_an_older_one(params, open_page):
    first, second = open_page(), open_page()
    first.context.session.use("grade", False)
    first.save.click()
    second.take_over.click()
    second.context.session.use("home", False)
    second.save.click()
    assert read_values(params)["exclude"] == ["grade", "home"]


def test_a_second_page_is_read_only_and_takes_over_with_the_draft(params, open_page):
    first = open_page()
    age = merge(first.context, "age")
    second = open_page()
    assert "read-only" in second.notice.value and second.save.disabled
    assert all(widget.disabled for widget in second.context.editing)
    with pytest.raises(DriversError, match="Another page"):
        second.context.session.discard()
    income = merge(first.context, "income")
    second.take_over.click()
    assert not second.variable.locked.disabled
    second.save.click()
    assert saved(params) == {"age": age, "income": income}


def test_a_cell_that_runs_again_takes_over_from_its_own_kernel_only(open_page, monkeypatch):
    first = open_page()
    age, second = merge(first.context, "age"), open_page()
    second._ipython_display_()
    assert not second.save.disabled and second.context.session.bins("age") == age
    monkeypatch.setattr("drivers_lib.edit.page.editor.PROCESS", "another kernel")
    third = open_page()
    third._ipython_display_()
    assert third.save.disabled and second.desk.owned


def test_a_page_that_was_taken_over_can_write_nothing(params, open_page):
    first, second = open_page(), open_page()
    merge(first.context, "age")
    second.take_over.click()
    session, draft, text = first.context.session, first.desk.draft.read_text(), params.read_text()
    state, save = session.state, first.context.project.save
    for step in (session.undo, session.discard, lambda: session.use("age", False), save):
        with pytest.raises(DriversError, match="Another page"):
            step()
    assert (session.state, first.desk.draft.read_text(), params.read_text()) == (state, draft, text)
    assert not list(params.parent.glob("*.json"))


def test_a_draft_holds_only_the_edits(params, loans, open_page):
    loans = loans.assign(home=["castle"] * 3 + [*loans["home"][3:]])
    loans.to_csv(params.with_name("loans.csv"), index=False)
    page = open_page()
    income = merge(page.context, "income")
    draft = page.desk.draft.read_text()
    page.close()
    add_line(params, "max_bins: 3")
    page = open_page()
    assert page.context.session.bins("age").regular <= 3
    page.save.click()
    assert saved(params) == {"income": income} and not page.desk.draft.exists()
    for text in (draft, page.context.project.bin_file.read_text()):
        assert "castle" not in text and str(loans["income"].max()) not in text


def test_params_changed_by_hand_are_taken_in_and_not_overwritten(params, open_page):
    page = open_page()
    age = merge(page.context, "age")
    page.context.session.use("grade", False)
    add_line(params, "exclude: [home,  # why\n  income]")
    text = params.read_text()
    page.save.click()
    assert "nothing was saved" in page.context.complaint.value and params.read_text() == text
    assert page.take_over.description == "Reload"
    page.take_over.click()
    add_line(params, "# A comment needs no reload")
    page.save.click()
    assert read_values(params)["exclude"] == ["home", "income", "grade"]
    assert saved(params) == {"age": age}
    assert "home # why" in params.read_text() and "# A comment" in params.read_text()


def test_a_bin_file_changed_meanwhile_is_taken_in_with_a_warning(params, open_page):
    page = open_page()
    page.save.click()
    ours, script = merge(page.context, "age"), open_project(params)
    theirs = {"age": merge(script, "age", 1), "income": merge(script, "income")}
    script.save()
    page.save.click()
    assert saved(params) == theirs
    page.take_over.click()
    assert "age was also changed in the bin file" in page.notice.value
    page.save.click()
    assert saved(params) == theirs | {"age": ours}


def test_taking_over_broken_params_leaves_the_draft_alone(params, open_page):
    first, second, text = open_page(), open_page(), params.read_text()
    age = merge(first.context, "age")
    add_line(params, "max_bins: [")
    second.take_over.click()
    assert "Line" in second.context.complaint.value and second.save.disabled
    params.write_text(text)
    second.take_over.click()
    assert second.context.session.bins("age") == age and not second.save.disabled


def test_edits_wait_under_their_own_category(params, open_page):
    page = open_page()
    age = merge(page.context, "age")
    page.context.session.choose(target_category="good")
    page.save.click()
    assert "status = bad are unsaved" in page.notice.value and not saved(params)
    page.close()
    page = open_page()
    assert not page.context.session.edited("age")
    page.context.session.choose(target_category="bad")
    page.save.click()
    assert saved(params) == {"age": age}


def test_a_draft_of_the_first_release_comes_back(params, project, open_page):
    age, old = merge(project, "age"), params.with_name(".loans.0123abcd.draft")
    variables = [bins.model_dump(mode="json") for bins in project.session.state.variables.values()]
    fields = {"choices": {"exclude": ["grade"]}, "outcome": ["status", "bad"], "base": None}
    old.write_text(text := json.dumps(fields | {"variables": variables}))
    add_line(params, "max_bins: 3")
    page = open_page()
    page.save.click()
    assert saved(params) == {"age": age} and read_values(params)["exclude"] == ["grade"]
    assert [path.read_text() for path in page.desk.folder.glob("set-aside-*")] == [text]


@pytest.mark.parametrize("damaged", [False, True])
def test_a_draft_that_cannot_be_used_is_set_aside(params, loans, open_page, damaged):
    page = open_page()
    merge(page.context, "age")
    page.context.session.choose(weight="people")
    page.close()
    if damaged:
        page.desk.draft.write_text("{")
    text = page.desk.draft.read_text()
    loans.drop(columns="people").to_csv(params.with_name("loans.csv"), index=False)
    page = open_page()
    [copy] = page.desk.folder.glob("set-aside-*")
    assert copy.name in page.notice.value and copy.read_text() == text
    assert page.context.session.edited("age") != damaged
