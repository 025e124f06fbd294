import numpy as np
import pandas as pd
import pyreadstat
import pytest

from drivers_lib import DriversError, load_study
from drivers_lib.data import source as limits
from drivers_lib.data.formats import open_source
from drivers_lib.data.table import Hints, load, texts_where_missing
from drivers_lib.data.waves import append

NAN = np.nan
STEPS = ["Very poor", "Poor", "Fair", "Good", "Very good"]
SCALE = dict(enumerate(STEPS, 1))
BRANDS = {1: "Acme", 2: "Bolt", 3: "Core"}


@pytest.fixture
def waves(tmp_path):
    """Text is a CSV file, a frame a workbook, and (values, labels, missing) an SPSS column Q."""

    def opened(stem, content):
        if isinstance(content, str):
            (path := tmp_path / f"{stem}.csv").write_text(content)
        elif isinstance(content, pd.DataFrame):
            content.to_excel(path := tmp_path / f"{stem}.xlsx", index=False)
        else:
            values, labels, *missing = content
            pyreadstat.write_sav(
                pd.DataFrame({"Q": values, "x": 1.0}),
                path := tmp_path / f"{stem}.sav",
                column_labels={"Q": f"Question {stem}"},
                variable_value_labels={"Q": labels} if labels else None,
                missing_ranges={"Q": missing} if missing else None,
            )
        return open_source(path)

    def appended(*contents, wave="wave"):
        files = zip(["May", "June", "July"], "abc", contents, strict=False)
        return append({name: opened(stem, content) for name, stem, content in files}, wave)

    return appended


def csv(*cells):
    return "Q,x\n" + "".join(f"{cell},1\n" for cell in cells)


def read(source, name="Q", **hints):
    table = load(source, [name], Hints(**hints))
    table.refuse_doubts([name])
    return table.frame[name].tolist()


def test_columns_match_by_name_and_waves_keep_their_order(waves):
    wave = type("Name", (str,), {})("wave")
    source = waves("Q,my age\n1,30\n2,40\n", "MY  AGE,new\n50,u\n", wave=wave)
    assert source.columns == ["Q", "my age", "new", "wave"] and source.columns[-1] is wave
    assert source.name == "a.csv and b.csv"
    frame = load(source, ["wave", "my age", "Q"], Hints()).frame
    assert frame["wave"].cat.ordered and list(frame["wave"].cat.categories) == ["May", "June"]
    np.testing.assert_equal(frame[["Q", "my age"]].to_numpy(), [[1, 30], [2, 40], [NAN, 50]])
    assert frame.index.is_unique and frame.index.is_monotonic_increasing
    assert source.where("Q", frame.index[-1]) == "b.csv, column 'Q', row 2"
    assert source.notes == ["b.csv lacks Q: missing in its rows."]
    assert read(source, "wave") == ["May", "May", "June"]


def test_a_column_named_as_the_waves_is_refused(waves):
    with pytest.raises(DriversError, match=r"b\.csv has a column 'wave' already"):
        waves(csv(1), "Q,WAVE\n1,2\n")


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ([([1.234], {}), "Q;x\n1.234,5;1\n2,5;1\n", csv(0.5)], [1.234, 1234.5, 2.5, 0.5]),
        ([pd.DataFrame({"Q": [1.234], "x": 1}), "Q;x\n1.234;1,5\n"], [1.234, 1234]),
        (["Q;x\n1,234;1,5\n", "Q;x\n2,345;1,5\n"], [1.234, 2.345]),
        ([([1, 99], {99: "Refused"}, 99), ([99, 98], {}, 98)], [1, NAN, 99, NAN]),
        ([([1, 9], SCALE, 9), ([9, 2], SCALE, 9)], [1, NAN, NAN, 2]),
        ([([1], SCALE), ([1, 2, 5], dict(enumerate(STEPS[::-1], 1)))], [1, 5, 4, 1]),
        ([([1], SCALE), ([0, 4], dict(enumerate(STEPS)))], [1, 1, 5]),
        ([([2], {1: "Poor", 7: "Good"}), ([1, 2], {1: "Good", 7: "Poor"})], [2, 7, 6]),
        ([([2], {1: "Cold", 7: "Hot"}), ([1, 2], {1: "Hot", 7: "Cold"})], [2, 7, 6]),
        ([([3], SCALE), ([3], SCALE | {3: "Average"})], [3, 3]),
        ([([9], SCALE | {9: "No opinion"}), ([8], SCALE | {8: "No opinion"})], [9, 9]),
        ([csv("good", "Don't know"), ([1], SCALE | {9: "Don't know"}, 9)], [4, NAN, 1]),
        ([([1], {1: "Poor", 5: "Good"}), csv("Poor", 2, 3, 4, "Good")], [1, 1, 2, 3, 4, 5]),
        ([csv("1 - Poor", 2, "5 - Good"), csv("1 - Good", 2, "5 - Poor")], [1, 2, 5, 5, 4, 1]),
        ([([1], SCALE), csv("2 - Poor", "4 - Good")], [1, 2, 4]),
        ([([1], BRANDS), csv(2, 3)], [1, 2, 3]),
        ([([1], {}), csv("01", "02")], [1, 1, 2]),
        ([(["N"], {"N": "North"}), (["X"], {"X": "North"}), csv("north")], ["N", "N", "N"]),
    ],
)
def test_the_same_answer_is_the_same_value(waves, files, expected):
    np.testing.assert_equal(read(waves(*files)), expected)


def test_categories_are_matched_by_label(waves):
    later = {1: "Bolt", 2: "Acme", 3: "Dart", 4: "Echo"}
    source = waves(([1, 3], BRANDS), ([1, 2, 3, 4], later), csv("Dart", "Fern"))
    assert source.value_labels["Q"] == BRANDS | {4: "Echo", 5: "Dart"}
    assert read(source) == [1, 3, 2, 1, 5, 4, 5, 6] == read(source)
    assert source.value_labels["Q"][6] == "Fern"
    assert source.labels["Q"] == "Question b"
    assert source.notes == ["Answers were recoded by their labels in Q."]


@pytest.mark.parametrize(
    ("first", "second", "difference"),
    [
        (([1], SCALE), ([1], SCALE | {6: "Excellent"}), "5 steps and 6 steps"),
        (([1], {1: "Poor", 5: "Good"}), ([1], {1: "Poor", 10: "Good"}), "5 steps and 10 steps"),
        (([1], {1: "Poor", 5: "Good"}), ([1], {1: "Good", 5: "Very bad"}), "5 = 'very bad'"),
        (([1], {1: "18-24", 2: "65+"}), ([1], {1: "18-29", 2: "65+"}), "18-29"),
        (([1], SCALE), csv("Good", "Superb"), "'Superb' in the second is no step"),
        (([1], BRANDS), ([3], {1: "Bolt", 2: "Acme"}), "'3' has no label"),
        (([1], BRANDS), csv("red", "blue"), "unrelated words"),
        (csv(1, 2), csv("red", "blue"), "numbers in the first and words"),
        (csv("45%"), pd.DataFrame({"Q": [0.45, 1], "x": 1}), "percentages in the first"),
    ],
)
def test_unsafe_differences_are_refused_only_when_read(waves, first, second, difference):
    source = waves(first, second)
    assert set(read(source, "x")) == {1}
    with pytest.raises(DriversError, match=rf"'Q' differs between a\.\w+ and b\..*{difference}"):
        read(source)


def test_a_doubt_names_the_rows_own_file(waves):
    with pytest.raises(DriversError, match=r"b\.csv, column 'Q', row 2 .* other rows are in kg"):
        read(waves(csv("5 kg"), csv("9 lb")))
    with pytest.raises(DriversError, match=r"b\.csv, column 'Q', row 2 .* fraction or thousands"):
        read(waves(csv(1.5), "Q;x\n1.234;1\n"))
    source = waves(([1.5], {}), "Q;x\n2,5;1\n3,5;1\n4,5;1\nskipped;1\n")
    with pytest.raises(DriversError, match=r"b\.csv, column 'Q', row 5 holds 'skipped'"):
        read(source)
    frame = load(source, ["Q"], Hints(codes={"Q": ["skipped"]})).frame
    assert frame["Q"].sum() == 12 and texts_where_missing(source, frame) == {"Q": ["skipped"]}


def test_a_bare_total_in_an_earlier_file_is_caught(waves):
    with pytest.raises(DriversError, match=r"a\.csv, row 8 is the sum"):
        read(waves(csv(*[10] * 6, 60), csv(1, 2)))


def test_limits_hold_for_the_total(waves, monkeypatch):
    monkeypatch.setitem(limits.LIMITS, "rows", 3)
    with pytest.raises(DriversError, match=r"a\.csv and b\.csv has more than 3 rows"):
        read(waves(csv(1, 2), csv(3, 4)))


@pytest.mark.parametrize(
    ("first", "second", "refused"),
    [
        (["Rate: price", "Rate: staff"], ["Rate: staff", "Rate: price"], True),
        (["Q. The price", "Staff"], ["Q. The range", "Staff"], True),
        (["Price", "Staff"], ["Our pricing", "Range"], False),
        (["Q", "Staff"], ["Price", "Staff"], False),
        (["Rate this", "Rate this"], ["Rate this shop", "Rate this"], False),
    ],
)
def test_a_column_must_ask_the_same_question(tmp_path, first, second, refused):
    sources = {}
    for name, labels in {"a": first, "b": second}.items():
        frame, path = pd.DataFrame({"Q": [1.0], "x": 1.0}), tmp_path / f"{name}.sav"
        pyreadstat.write_sav(frame, path, column_labels=labels)
        sources[name] = open_source(path)
    if refused:
        with pytest.raises(DriversError, match=r"'Q' differs between a.sav and b.sav: it asks"):
            read(append(sources, "wave"))
    else:
        assert read(append(sources, "wave")) == [1, 1]


def test_a_bare_rating_must_keep_its_ends(saved, ratings):
    def loaded(first, second, **settings):
        files = [saved(first, "a.csv"), saved(second, "b.csv")]
        return len(load_study(files, "overall", ["a", "b"], **settings).y)

    five = ratings()
    longer = five.assign(a=ratings(high=10).a)
    for files in [(five, longer), (longer, five)]:
        with pytest.raises(DriversError, match=r"'a' differs .* up to 5 in the first and 10"):
            loaded(*files)
    assert loaded(five[:20], longer) == 420
    assert loaded(five, longer, kinds={"a": "number"}) == 800
    assert loaded(five.clip(upper=4), five) == 800
    coded = five.assign(a=np.where(five.index < 80, 6 + five.index % 2, five.a))
    assert loaded(five, coded, missing_codes={"a": [6, 7]}) == 800
    random = np.random.default_rng(0)
    assert loaded(*(five.assign(a=random.poisson(mean, 400)) for mean in (1, 3))) == 800
