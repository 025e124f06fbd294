import pytest

from drivers_lib import DriversError
from drivers_lib.edit import open_project, read_values
from drivers_lib.scorecard.bins import BinFile
from drivers_lib.scorecard.editing import edits
from drivers_lib.show.editor.params_text import with_settings
from drivers_lib.show.scorecard.setup import prepare


def merge_first(project, name, bin=0):
    project.session.put(edits.merge(project.session.bins(name), bin))
    return project.session.bins(name)


def bins_in_report(params):
    setup = prepare(read_values(params))
    binner = setup.binner.fit(setup.training.X, setup.training.y, setup.training.weights)
    return {name: evidence.bins for name, evidence in binner.evidence_.items()}


def test_save_names_the_bin_file_and_the_report_uses_it(params, project):
    before, untouched = params.read_text(), bins_in_report(params)
    age, grade = merge_first(project, "age"), project.session.bins("grade").changed(locked=True)
    project.session.put(grade)
    assert project.save() == {"bins": "loans.bins.json"}
    assert params.read_text() == before + "bins: loans.bins.json\n"
    assert bins_in_report(params) == untouched | {"age": age, "grade": grade}
    assert open_project(params).session.state.variables == project.session.state.variables
    assert not project.session.unsaved and not project.session.store.drafts()
    merge_first(project, "income")
    assert project.save() == {}


def test_reset_hands_a_variable_back_to_the_params(params, project):
    untouched = bins_in_report(params)
    merge_first(project, "age")
    project.save()
    project.session.reset("age")
    project.save()
    assert bins_in_report(params) == untouched
    params.write_text(params.read_text() + "max_bins: 2\n")
    assert bins_in_report(params)["age"].regular == 2


def test_a_named_bin_file_need_not_exist(params):
    params.write_text(params.read_text() + "bins: reviewed/b.json\n")
    assert open_project(params).save() == {}
    assert BinFile.load(params.parent / "reviewed" / "b.json").target == "status"


def test_another_target_gets_its_own_bins_and_file(params):
    params.write_text(params.read_text().replace("[age, income, home, grade]", '["*"]'))
    project = open_project(params)
    edited = merge_first(project, "age")
    project.save()
    first = project.bin_file.read_text()
    project.choose_target("late")
    assert not project.session.edited("age")
    project.save()
    values = read_values(params)
    assert (values["target"], values["target_category"]) == ("late", "yes")
    assert values["exclude"] == ["status"]
    assert values["bins"].name == "loans.late-yes.bins.json"
    assert "target: late   # as of March" in params.read_text()
    assert (params.parent / "loans.bins.json").read_text() == first
    project.choose_target("status")
    assert project.session.bins("age") == edited


def test_the_weight_and_variables_reach_the_params(params, project):
    edited = merge_first(project, "age")
    project.session.choose(weight="people")
    project.session.use("grade", False)
    project.session.use("late", True)
    project.save()
    values = read_values(params)
    assert (values["weight"], values["exclude"]) == ("people", ["grade"])
    assert values["predictors"] == ["age", "income", "home", "grade", "late"]
    assert bins_in_report(params)["age"] == edited


def test_an_unfit_target_or_weight_changes_nothing(project):
    with pytest.raises(DriversError, match="needs two values"):
        project.choose_target("home")
    with pytest.raises(DriversError):
        project.session.choose(weight="home")
    assert not project.session.past


def test_without_a_category_the_rarer_value_is_proposed(params):
    params.write_text(params.read_text().replace("target_category: bad\n", ""))
    assert open_project(params).save()["target_category"] == "bad"


def test_unsaved_edits_come_back_from_each_closed_page(params):
    one, other = open_project(params), open_project(params)
    merge_first(one, "age")
    one.session.use("grade", False)
    merge_first(other, "income")
    restored = []
    for _ in range(2):
        session = open_project(params).session
        assert session.restore()
        restored.append((session.state.choice, session.state.variables))
        session.discard()
    assert all(
        (p.session.state.choice, p.session.state.variables) in restored for p in (one, other)
    )
    assert not open_project(params).session.restore()


def test_trying_another_target_loses_no_edit(params, project):
    edited, start = merge_first(project, "age"), project.session.state
    project.choose_target("late")
    assert len(project.session.store.drafts()) == 2
    project.choose_target("status")
    assert (project.session.state.choice, project.session.bins("age")) == (start.choice, edited)
    assert len(project.session.store.drafts()) == 1


def test_a_draft_never_passes_to_another_target(params, project):
    merge_first(project, "age")
    params.write_text(params.read_text().replace("status", "late").replace("bad", "'yes'"))
    assert not open_project(params).session.restore()
    with pytest.raises(DriversError, match="Someone changed target and target_category"):
        project.save()


@pytest.mark.parametrize("reopened", [False, True])
def test_save_never_overwrites_someone_elses_changes(params, reopened):
    ours, theirs, untouched = open_project(params), open_project(params), bins_in_report(params)
    our_age, our_home = merge_first(ours, "age"), merge_first(ours, "home")
    their_age, their_income = merge_first(theirs, "age", 1), merge_first(theirs, "income")
    theirs.save()
    if reopened:
        ours = open_project(params)
        ours.session.restore()
    with pytest.raises(DriversError, match="Someone else changed"):
        ours.save()
    assert bins_in_report(params) == untouched | {"age": their_age, "income": their_income}
    assert ours.session.merge() == ["age"]
    ours.save()
    saved = bins_in_report(params)
    assert (saved["age"], saved["income"], saved["home"]) == (their_age, their_income, our_home)
    ours.session.undo()
    assert (ours.session.bins("age"), ours.session.bins("income")) == (our_age, their_income)


@pytest.mark.parametrize(
    ("before", "settings", "after"),
    [
        ("a: 1", {"bins": "x #1.json"}, "a: 1\nbins: 'x #1.json'\n"),
        ("a: 1\r\n", {"b": "1"}, "a: 1\r\nb: '1'\r\n"),
        ("é: 1\nb:  # later\nc: 2\n", {"b": "x"}, "é: 1\nb: x  # later\nc: 2\n"),
        ('b: "old"  # why\n', {"b": None}, "b: null  # why\n"),
        ("b: [x,  # why\n  y]\n", {"b": ("x", "y", "z")}, "b: [x,  # why\n  y, z]\n"),
        ("b: [x, y]  # why\n", {"b": ()}, "b: []  # why\n"),
        ("b:\n  - x\n  - y # y\nc: 1\n", {"b": ("y", "z")}, "b:\n  - y # y\n  - z\nc: 1\n"),
        ("b:\n- x\nc: 1\n", {"b": ()}, "b:\nc: 1\n"),
        ("\ufeffa: 1\nb: x\n", {"b": "y"}, "\ufeffa: 1\nb: y\n"),
    ],
)
def test_params_keep_their_comments_and_layout(before, settings, after):
    assert with_settings(before, settings) == after


def test_params_that_cannot_be_changed_safely_are_left_to_the_user():
    with pytest.raises(DriversError, match="yourself: b: x"):
        with_settings("{a: 1}\n", {"b": "x"})
