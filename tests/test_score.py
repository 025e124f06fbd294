import csv
import os
import stat
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pyreadstat
import pytest
from typer.testing import CliRunner

from drivers_lib import DriversError, Scorecard, WoEBinner, load_study, read_table, score
from drivers_lib.cli import app


@pytest.fixture(scope="module")
def loans():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"income": rng.normal(30, 9, 900).round(2)})
    frame["home"] = rng.choice(["01", "02", "rent"], 900)
    frame["bad"] = rng.logistic(size=900) > (frame.income - 25) / 6 + 1.5 * (frame.home == "01")
    frame.loc[::9, "income"] = 999
    frame["id"] = [f"{10**18 + row}" if row % 2 else f"00{row}" for row in range(900)]
    frame["note"] = ["", "=1+1", 'a, "b"\nc'] * 300
    return frame


@pytest.fixture(scope="module")
def model(loans, tmp_path_factory):
    card = Scorecard(missing_codes=[999]).fit(loans[["income", "home"]], loans.bad)
    assert len(card.model_.names) == 2
    card.save(path := tmp_path_factory.mktemp("model") / "model.json")
    return path


def as_typed(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False)


@pytest.mark.parametrize("out", ["out.csv", "out.csv.gz"])
def test_rows_stay_as_they_were_in_any_chunks(loans, model, tmp_path, monkeypatch, out):
    monkeypatch.setattr(score, "CHUNK_ROWS", 7)
    new = loans.assign(home=["Astronaut"] * 10 + [" RENT"] * 10 + list(loans.home[20:]))
    new.to_csv(tmp_path / "in.csv", index=False)
    arguments = ["score", model, tmp_path / "in.csv", "-o", tmp_path / out]
    said = CliRunner().invoke(app, list(map(str, arguments))).output
    assert "Scored 900 rows" in said
    assert "home: 10 with a value not seen" in said
    scored = as_typed(tmp_path / out)
    pd.testing.assert_frame_equal(scored[new.columns], as_typed(tmp_path / "in.csv"))
    card = Scorecard.load(model)
    assert list(scored.score.astype(int)) == list(card.points(new))
    assert scored.probability.astype(float).to_numpy() == pytest.approx(
        card.predict_proba(new)[:, 1]
    )
    assert set(scored.reason_1) == {"income", "home", ""}


def test_parquet_keeps_its_types_and_its_own_score(loans, model, tmp_path):
    new = loans.assign(id=np.arange(900) + 2**62, Score="old", day=pd.Timestamp("2026-01-02"))
    new.to_parquet(tmp_path / "in.parquet")
    score.score_file(model, tmp_path / "in.parquet", tmp_path / "out.parquet")
    scored = pd.read_parquet(tmp_path / "out.parquet")
    pd.testing.assert_frame_equal(scored[new.columns], pd.read_parquet(tmp_path / "in.parquet"))
    assert list(scored.new_score) == list(Scorecard.load(model).points(new))


def test_a_european_file_scores_as_the_clean_one(loans, model, tmp_path):
    loans.rename(columns=str.upper).to_csv(tmp_path / "in.csv", sep=";", decimal=",", index=False)
    score.score_file(model, tmp_path / "in.csv", tmp_path / "out.csv")
    scored, card = pd.read_csv(tmp_path / "out.csv", sep=";", decimal=","), Scorecard.load(model)
    assert list(scored.score) == list(card.points(loans))
    assert list(scored.INCOME) == list(loans.income)
    assert list(scored.probability) == pytest.approx(card.predict_proba(loans)[:, 1])


def test_a_labelled_file_scores_as_it_was_trained(loans, tmp_path):
    coded = loans[["income", "bad"]].astype(float).assign(home=pd.factorize(loans.home)[0] + 1.0)
    names = {"home": {1: "Owner", 2: "Family", 3: "Tenant"}}
    pyreadstat.write_sav(
        coded, tmp_path / "in.sav", variable_value_labels=names, missing_ranges={"income": [999]}
    )
    study = load_study(tmp_path / "in.sav", "bad", ["*"], ratings=False)
    card = Scorecard(missing_codes=study.missing_codes).fit(study.X, study.y)
    card.save(tmp_path / "model.json")
    tally = score.score_file(tmp_path / "model.json", tmp_path / "in.sav", tmp_path / "out.csv")
    assert not tally.unseen
    assert list(pd.read_csv(tmp_path / "out.csv").score) == list(card.points(study.X))
    assert list(card.points(coded)) == list(card.points(study.X))


def scores(card, data):
    card.save(data.with_name("model.json"))
    score.score_file(data.with_name("model.json"), data, data.with_name("out.csv"))
    return pd.read_csv(data.with_name("out.csv")).score.tolist()


@pytest.mark.parametrize("stored", ["REAL", "DECIMAL(9, 2)", "DECIMAL(38, 10)"])
def test_parquets_other_numbers_score_as_in_sql(tmp_path, stored):
    rates, path = np.arange(1, 100) / 100, tmp_path / "in.parquet"
    X = pd.DataFrame({"rate": np.tile(rates, 100)})
    bad = np.random.default_rng(0).random(len(X)) < X.rate
    binner = WoEBinner(variables={"rate": {"cuts": list(rates[9::10])}})
    card = Scorecard(binner).fit(X, bad)
    with duckdb.connect() as database:
        database.execute(f"CREATE TABLE applicants (rate {stored})")
        database.executemany("INSERT INTO applicants VALUES (?)", [[str(rate)] for rate in rates])
        database.table("applicants").write_parquet(str(path))
        in_sql = [row[-1] for row in database.sql(card.to_sql("duckdb")).fetchall()]
    assert scores(card, path) == in_sql == card.points(X[:99]).tolist()
    assert read_table(path).rate.tolist() == rates.tolist()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_python_finds_the_columns_that_the_command_does(loans, model, tmp_path, encoding):
    path, card, code = tmp_path / "in.csv", Scorecard.load(model), {}
    new = loans.rename(columns={"income": "income ", "home": " Home"})
    new.to_csv(path, index=False, encoding=encoding)
    exec(card.to_python(), code)
    with path.open(encoding="utf-8", newline="") as file:
        assert [code["score"](row) for row in csv.DictReader(file)] == scores(card, path)
    with pytest.raises(KeyError, match="income"):
        code["score"]({"home": "rent"})


def save_percentages(frame, name, folder):
    """As a spreadsheet saves cells that it shows as 45%, in a workbook and as CSV."""
    shown = frame.assign(**{name: frame[name].map("{}%".format)})
    shown.to_csv(folder / "in.csv", index=False)
    with pd.ExcelWriter(folder / "in.xlsx", engine="xlsxwriter") as writer:
        frame.assign(**{name: frame[name] / 100}).to_excel(writer, index=False)
        writer.sheets["Sheet1"].set_column(0, 0, None, writer.book.add_format({"num_format": "0%"}))
    return folder / "in.csv", folder / "in.xlsx"


@pytest.mark.parametrize("trained_on", [0, 1])
def test_percentages_score_alike_from_csv_and_from_a_workbook(tmp_path, trained_on):
    used = np.tile(np.arange(100), 10)
    frame = pd.DataFrame({"used": used, "bad": np.random.default_rng(0).random(1000) < used / 100})
    files = save_percentages(frame, "used", tmp_path)
    table = read_table(files[trained_on])
    binner = WoEBinner(variables={"used": {"cuts": list(table.used[[7, 29, 57]])}})
    card = Scorecard(binner, units=table.attrs["units"]).fit(table[["used"]], table.bad)
    assert len(set(expected := card.points(table).tolist())) == 4
    assert scores(card, files[0]) == scores(card, files[1]) == expected
    assert Scorecard.load(tmp_path / "model.json").units == table.attrs["units"]


def test_a_model_without_units_takes_numbers_as_they_are_read(tmp_path):
    card = Scorecard.load(Path(__file__).parent / "scorecard" / "model_v1.json")
    frame = pd.DataFrame({"age": [25, 60], "home": "rent"})
    text, workbook = save_percentages(frame, "age", tmp_path)
    assert scores(card, text) == card.points(frame).tolist()
    assert scores(card, workbook) == [226 + 237] * 2


def test_a_failure_loses_nothing(loans, model, tmp_path, monkeypatch):
    monkeypatch.setattr(score, "CHUNK_ROWS", 100)
    loans.assign(income=[*loans.income[:800], *["lots"] * 100]).to_csv(tmp_path / "in.csv")
    (tmp_path / "out.csv").write_text("earlier")
    with pytest.raises(DriversError, match="row 802 holds 'lots'"):
        score.score_file(model, tmp_path / "in.csv", tmp_path / "out.csv")
    with pytest.raises(DriversError, match="would replace"):
        score.score_file(model, tmp_path / "in.csv", tmp_path / "in.csv")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.csv", "out.csv"]
    assert (tmp_path / "out.csv").read_text() == "earlier"


@pytest.mark.skipif(os.name != "posix", reason="POSIX permissions and links")
@pytest.mark.parametrize("mode", [0o600, 0o640, 0o444])
@pytest.mark.parametrize("out", ["old.csv", "link.csv", "link.csv.gz", "old.parquet"])
def test_a_replaced_file_is_never_more_readable(loans, model, tmp_path, monkeypatch, out, mode):
    loans.to_csv(tmp_path / "in.csv", index=False)
    old = tmp_path / out.replace("link", "target")
    old.touch()
    old.chmod(mode)
    if os.geteuid() == 0:
        os.chown(old, 12345, 12345)
    before = old.stat()
    if out.startswith("link"):
        (tmp_path / out).symlink_to(old)
    drafts, real = [], score.read_chunks

    def chunks(*arguments, **options):
        yield from real(*arguments, **options)
        drafts.extend(stat.S_IMODE(draft.stat().st_mode) for draft in tmp_path.glob(".*"))

    monkeypatch.setattr(score, "read_chunks", chunks)
    score.score_file(model, tmp_path / "in.csv", tmp_path / out)
    assert drafts == [0o600]
    after = old.stat()
    assert (after.st_mode, after.st_uid, after.st_gid) == (
        before.st_mode,
        before.st_uid,
        before.st_gid,
    )
    assert len((pd.read_parquet if old.suffix == ".parquet" else pd.read_csv)(old)) == 900


def test_the_commonest_unseen_values_are_named_but_no_rare_one(loans, model, tmp_path):
    loans.assign(home=["Si"] * 896 + ["Palace"] * 4).to_csv(data := tmp_path / "new.csv")
    said = CliRunner().invoke(app, ["score", str(model), str(data), "-o", str(tmp_path / "o.csv")])
    assert "home: 900 with a value not seen in training, such as “Si”, given" in said.output
