import pytest

from drivers_lib import DriversError
from drivers_lib.build.brands import read_brand
from drivers_lib.build.checks import checked_values
from drivers_lib.build.planning import folder_names
from drivers_lib.build.sources import read_source, read_sources, stages
from drivers_lib.build.yaml_files import read_yaml


def check(study, **values):
    source = read_source(study.params("a", **values), study.reports)
    source.check_files()
    return checked_values(source.params, source.files)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"tagret": "y"}, "'tagret' is not a parameter of means.ipynb. Did you mean 'target'?"),
        ({"notebook": "meens"}, "Did you mean 'means'?"),
        ({"data": "../data/survy.csv"}, "Did you mean 'survey.csv'?"),
        ({"target": "markte"}, "Did you mean 'market'?"),
        ({"target": None}, "target is required: the outcome."),
        ({"predictors": ["a", "Q7*"]}, "Q7*"),
        ({"predictors": "a"}, "predictors: expected a list"),
        ({"filter": {"markt": ["x"]}}, "Did you mean 'market'?"),
        ({"for_each": "markets"}, "Did you mean 'market'?"),
        ({"seed": "many"}, "seed: expected a whole number, not 'many'."),
        ({"seed": True}, "seed: expected a number"),
        ({"method": "medain"}, "Did you mean 'median'?"),
    ],
)
def test_a_mistake_gets_one_line(study, values, message):
    with pytest.raises(DriversError) as caught:
        check(study, **values)
    assert message in str(caught.value)
    assert "\n" not in str(caught.value)


def test_values_take_their_declared_types_and_the_datas_spelling(study):
    values = check(study, target=" Y", title=2026, show_code="yes")
    assert (values["target"], values["title"], values["show_code"]) == ("y", "2026", True)


def test_a_default_may_hold_equals_and_hash(study):
    title = read_source(study.params("a"), study.reports).params.declared["title"]
    assert (title.default, title.comment) == ("'a = b # c'", "the title")


def test_yaml_is_read_as_typed(tmp_path):
    (path := tmp_path / "a.yml").write_text("\ufeffa: NO\r\nb: 010\nc: 1e-3\nd: 2026-01-02\n")
    assert read_yaml(path) == {"a": "NO", "b": 10, "c": 0.001, "d": "2026-01-02"}


ALIASES = "a0: &a0 [x]\n" + "".join(
    f"a{i + 1}: &a{i + 1} [{', '.join([f'*a{i}'] * 30)}]\n" for i in range(7)
)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a: 1\na: 2", 'Line 2: found duplicate key "a"'),
        ("title: Q1: results", "Line 1"),
        ("predictors: [*]", "quotes"),
        ("- a", "must hold settings"),
        ("a: " + "[" * 5000, "nested deeper"),
        ("a: &a [*a]", "nested deeper"),
        (ALIASES, "100,000 values"),
        ("a: " + "x" * 600_000, "larger than the limit"),
        ("a: !!python/object/apply:os.getcwd []", "Line 1"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_yaml_is_refused(tmp_path, text, message):
    (path := tmp_path / "a.yml").write_text(text)
    with pytest.raises(DriversError, match=message):
        read_yaml(path)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("colours: []", "Did you mean 'colors'"),
        ("colors: #112233", "quotes"),
        ("logo: a.png", "no file"),
    ],
)
def test_a_brands_mistake_names_its_file(study, text, message):
    (study.folder / "brand.yml").write_text(text)
    with pytest.raises(DriversError, match=rf"brand\.yml: .*{message}"):
        read_brand(read_source(study.params("a"), study.reports).params)


def test_a_report_follows_the_one_whose_output_it_reads(study):
    study.params("first")
    second = study.params("second", data="../reports/first/rows.csv")
    sources, _ = read_sources([second], study.folder / "elsewhere")
    assert [[s.params.name for s in stage] for stage in stages(sources)] == [["first"], ["second"]]
    assert [*sources["second"].files.values()] == [study.folder / "elsewhere/first/rows.csv"]
    study.params("first", data="../reports/second/rows.csv")
    with pytest.raises(DriversError, match="wait on their own outputs"):
        stages(read_sources([second], study.reports)[0])


def test_folders_are_safe_and_distinct():
    labels = ["A/B", "a b", "A-B", "..", "", "CON", "東京", "x" * 300, "x" * 301, "North"]
    names = folder_names(list(enumerate(labels)))
    assert len({name.casefold() for name in names}) == len(labels)
    assert all(
        name.replace("-", "").replace("_", "").isalnum() and len(name) < 64 for name in names
    )
    assert names[-1] == "north"
    assert "con" not in names


def test_labels_may_mix_words_and_numbers_as_keys(study):
    study.notebook("keys", "show.findings(str(labels))")
    labels = "labels: {market: {label: Market, 1: North, 2.5: South}}"
    text = f"notebook: keys\ndata: ../data/survey.csv\ntarget: y\n{labels}\n"
    (study.folder / "params/keys.yml").write_text(text)
    study.run("build")
    assert all(word in study.read("keys/report.html") for word in ("Market", "North", "South"))
