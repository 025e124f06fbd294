"""Which rows are a report's own, and what is said of them."""

import pandas as pd
import pyreadstat
import pytest

from drivers_lib import DriversError, load_study
from drivers_lib.core.records import MIME
from drivers_lib.data.selection import for_another_file, select_rows, value_counts
from drivers_lib.data.spec import DataSpec


def coded(codes, separator=","):
    rows = [f"{code}{separator}{n % 5}{separator}{n % 3}" for n, code in enumerate(codes * 6)]
    return "\n".join([separator.join(["code", "x", "y"]), *rows, ""])


@pytest.mark.parametrize(
    ("codes", "separator"),
    [
        (["1.1", "1.10", "1.2"], ","),
        (["1,1", "1,10"], ";"),
        (["01", "1", "10"], ","),
        (["007", "07", "7"], ","),
    ],
)
def test_codes_that_are_one_number_stay_apart(saved, codes, separator):
    path = saved(coded(codes, separator))
    labels = {"code": {codes[0]: "First"}}
    counts = value_counts(DataSpec(path, labels=labels), "code")
    assert {value: label for value, label, _ in counts} == {c: c for c in codes} | labels["code"]
    for typed in [*codes, "First"]:
        study = load_study(path, "y", ["x"], filter={"code": [typed]}, labels=labels)
        assert len(study.X) == 6
    assert load_study(path, "y", ["x"], keep=["code"]).kept["code"].nunique() == len(codes)


def test_a_whole_number_is_the_same_code_with_a_decimal_zero(saved):
    assert value_counts(DataSpec(saved(coded(["1", "1.0", "2"]))), "code")[0] == (1, "1", 12)


def test_a_number_that_could_be_two_codes_needs_quotes(saved):
    with pytest.raises(DriversError, match=r"1\.1 could be '1\.1' or '1\.10'\. Put quotes"):
        load_study(saved(coded(["1.1", "1.10"])), "y", ["x"], filter={"code": [1.10]})


@pytest.mark.parametrize(
    ("rule", "words"),
    [([4], "4"), (4, "4"), ([4, None], "4 or missing"), ([], "in an empty list"), (["9"], "9")],
)
def test_a_filter_that_no_row_meets(saved, rule, words):
    with pytest.raises(DriversError, match=f"^filter leaves no rows .* 'code' is {words}.$"):
        load_study(saved(coded(["1", "2"])), "y", ["x"], filter={"code": rule})


def test_a_filter_on_identifiers_names_nobody(saved):
    path = saved("id,x,y\n" + "".join(f"p{n},{n % 5},{n % 3}\n" for n in range(40)))
    study = load_study(path, "y", ["x"], filter={"id": ["p1", "p2", "p3"]})
    assert study.account.conditions == {"id": "one of 3 rare values"}


def test_the_data_section_shows_nobodys_extreme(saved, shown):
    rows = [f"{1000 + n},{[100, 200][n % 2]},{n % 5 + 1}\n" for n in range(60)]
    path = saved("income,grade,y\n" + "".join(rows) + "765432,765433,9\n")
    bundles = shown(load_study(path, "y", ["income", "grade"], ratings=False))
    assert "765" not in repr(bundles)
    y, income, _ = bundles[-1][MIME]["rows"]
    assert (income["min"], income["max"], y["max"]) == (1004, 1056, 9)


def rows_in_another_file(first, second, rule, **settings):
    spec = for_another_file(DataSpec(first, filter={"code": rule}, **settings), second)
    return select_rows(spec).inside.tolist()


@pytest.mark.parametrize("codes", [["1.1", "1.10"], ["1", "01"], ["01", "1"]])
def test_a_second_file_with_only_one_of_two_lookalikes(saved, codes):
    first, second = saved(coded(codes)), saved(coded(codes[1:]), "second.csv")
    assert all(rows_in_another_file(first, second, codes[1:]))
    with pytest.raises(DriversError, match="leaves no rows"):
        rows_in_another_file(first, second, codes[:1])


@pytest.mark.parametrize(
    ("rule", "labels"), [([1], {}), ("Acme", {}), ("Ours", {"code": {1: "Ours", 2: "Theirs"}})]
)
def test_files_that_number_the_clients_differently_are_matched_by_label(tmp_path, rule, labels):
    frame, paths = pd.DataFrame({"code": [1.0, 2, 2]}), [tmp_path / "a.sav", tmp_path / "b.sav"]
    for path, names in zip(paths, [["Acme", "Bolt"], ["Bolt", "Acme"]], strict=True):
        pyreadstat.write_sav(
            frame, str(path), variable_value_labels={"code": dict(enumerate(names, 1))}
        )
    assert rows_in_another_file(*paths, rule, labels=labels) == [False, True, True]


@pytest.mark.parametrize(
    ("cells", "labels"),
    [
        (["Q4 2023", "Q1 2024"], ["2023 Q4", "2024 Q1"]),
        (["Oct-2015", "Jan-2016"], ["Oct 2015", "Jan 2016"]),
        (["2024-02-01", "2024-03-01"], ["Feb 2024", "Mar 2024"]),
        (["2023-01-01", "2024-01-01"], ["2023", "2024"]),
        (["2024-02-01", "2024-02-15"], ["2024-02-01", "2024-02-15"]),
    ],
)
def test_dates_that_stand_for_periods_are_named_and_selected_so(saved, ratings, cells, labels):
    path = saved(ratings().assign(when=[cells[0]] * 150 + [cells[1]] * 250))
    found = value_counts(DataSpec(path), "when")
    assert [label for _, label, _ in found] == labels
    for typed in (found[0][0], labels[0], cells[0]):
        study = load_study(path, "overall", ["a"], filter={"when": [typed]})
        assert len(study.y) == 150 and study.account.conditions["when"] == labels[0]
