import pytest

from drivers_lib import DriversError
from drivers_lib.build.yaml_files import read_yaml
from drivers_lib.edit.params_text import with_settings
from drivers_lib.edit.project import open_project, read_values
from drivers_lib.edit.sample import prepare
from drivers_lib.scorecard.bins import BinFile
from drivers_lib.scorecard.editing import edits


def merge_first(project, name, bin=0):
    project.session.put(edits.merge(project.session.bins(name), bin))
    return project.session.bins(name)


def bins_in_report(params):
    samples, card = prepare(read_values(params))
    binner = card.binner.fit(samples.training.X, samples.training.y, samples.training.weights)
    return {name: evidence.bins for name, evidence in binner.evidence_.items()}


def test_save_names_the_bin_file_and_the_report_uses_it(params, project):
    before, untouched = params.read_text(), bins_in_report(params)
    age, grade = merge_first(project, "age"), project.session.bins("grade").changed(locked=True)
    project.session.put(grade)
    assert project.save() == {"bins": "loans.bins.json"}
    assert params.read_text() == before + "bins: loans.bins.json\n"
    assert bins_in_report(params) == untouched | {"age": age, "grade": grade}
    assert open_project(params).session.state.variables == project.session.state.variables
    assert not project.session.unsaved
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
    assert "target: late     # as of March" in params.read_text()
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


def test_trying_another_target_loses_no_edit(project):
    edited, start = merge_first(project, "age"), project.session.state
    project.choose_target("late")
    project.choose_target("status")
    assert (project.session.state.choice, project.session.bins("age")) == (start.choice, edited)


def test_edits_under_one_category_outlast_a_save_under_another(params, project):
    edited = merge_first(project, "age")
    project.session.choose(target_category="good")
    other = merge_first(project, "income")
    project.save()
    project.session.choose(target_category="bad")
    project.save()
    assert bins_in_report(params)["age"] == edited
    assert BinFile.load(params.with_name("loans.bins.json")).variables == (other,)


def test_undo_goes_back_past_a_save(params, project):
    untouched = bins_in_report(params)
    merge_first(project, "age")
    project.save()
    project.session.undo()
    assert project.session.unsaved
    project.save()
    assert bins_in_report(params) == untouched


def test_a_script_never_saves_over_what_it_has_not_read(params, project):
    merge_first(project, "age")
    project.save()
    other = open_project(params)
    theirs = merge_first(other, "income")
    other.save()
    with pytest.raises(DriversError, match=r"loans\.bins\.json changed since it was read"):
        project.save()
    assert bins_in_report(params)["income"] == theirs


@pytest.mark.parametrize(
    ("before", "settings", "after"),
    [
        ("a: 1", {"bins": "x #1.json"}, "a: 1\nbins: 'x #1.json'\n"),
        ("a: 1\r\n", {"b": "1"}, "a: 1\r\nb: '1'\r\n"),
        ("é: 1\nb:  # later\nc: 2\n", {"b": "x"}, "é: 1\nb: x # later\nc: 2\n"),
        ('b: "old"  # why\n', {"b": "new"}, 'b: "new"  # why\n'),
        ("b: old # why\n", {"b": None}, "b:     # why\n"),
        ("b: [x,  # why\n  y]\n", {"b": ("x", "y", "z")}, "b:\n  - x # why\n  - y\n  - z\n"),
        ("b: [x,  # x\r\n  'y#']  # y\r\n", {"b": ("y#",)}, "# x\r\nb:\r\n  - 'y#' # y\r\n"),
        ("b: [x,  # why\n  ]\n", {"b": ("x", "y")}, "# why\nb: [x, y]\n"),
        ("b: [x, y]  # why\n", {"b": ()}, "b: []      # why\n"),
        ("b:\n  - x\n  - y # y\nc: 1\n", {"b": ("y", "z")}, "b:\n  - y # y\n  - z\nc: 1\n"),
        ("b:\n- x\n\n# c\nc: 1\n", {"b": ()}, "b: []\n\n# c\nc: 1\n"),
        ("\ufeffb: x\n", {"b": "y"}, "\ufeffb: y\n"),
    ],
)
def test_params_keep_their_comments_and_layout(before, settings, after):
    assert with_settings(before, settings) == after


def test_params_that_cannot_be_changed_safely_are_left_to_the_user():
    with pytest.raises(DriversError, match="yourself: b: x"):
        with_settings("{a: 1}\n", {"b": "x"})


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_the_examples_change_only_where_they_are_told_to(root, tmp_path, newline):
    for path in (root / "params").glob("*.yml"):
        text, values = path.read_text(encoding="utf-8").replace("\n", newline), read_yaml(path)
        changed = with_settings(text, {"notebook": "x", "bins": "b.json"})
        expected = text.replace(f"notebook: {values['notebook']}", "notebook: x")
        assert changed == f"{expected}bins: b.json{newline}"
        if isinstance(values.get("predictors"), list):
            names = [*values["predictors"], "a, b"]
            changed = with_settings(text, {"predictors": tuple(names)})
            (tmp_path / "p.yml").write_bytes(changed.encode())
            assert read_yaml(tmp_path / "p.yml") == values | {"predictors": names}
            assert changed.count("#") == text.count("#")
