"""`drivers new`, on simulated files that are as untidy as an agency's and a warehouse's."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from drivers_lib import DriversError, load_study
from drivers_lib.build.drafts import Request, draft_params
from drivers_lib.build.yaml_files import read_yaml

DRIVERS = str(Path(sys.executable).with_name("drivers"))
AGREE = ["Strongly disagree", "Disagree", "Neither agree nor disagree", "Agree", "Strongly agree"]
QUALITY = ["Poor", "Fair", "Good", "Very good", "Excellent"]
ROWS = np.arange(400)


@pytest.fixture
def survey(saved, ratings):
    frame = ratings().astype(int)
    frame = pd.DataFrame(
        {
            "Respondent ID": ROWS * 3 + 100,
            "overall": np.take(QUALITY, frame.overall - 1),
            "Staff: #1": np.where(ROWS < 9, "Don't know", np.take(AGREE, frame.a - 1)),
            "no": frame.b.mask(ROWS % 20 == 0, 99),
            "web": frame.c.where(ROWS < 250),
            "shop": frame.d.where(ROWS >= 250),
            "other": np.where(ROWS < 3, ROWS, np.nan),
            "wt": np.where(ROWS == 7, np.nan, 1 + ROWS % 2 / 4),
            "wt2": 1 + ROWS % 3 / 9,
        }
    )
    return saved(frame, "survey.csv")


@pytest.fixture
def loans(saved):
    random = np.random.default_rng(0)
    days, risk = pd.date_range("2024-01-01", periods=40).repeat(10), random.random(400)
    frame = pd.DataFrame(
        {
            "opened": days.strftime("%d%b%Y:00:00:00").str.upper(),
            "scored": days.strftime("%Y%m%d"),
            "branch": [f"B{row % 60}" for row in ROWS],
            "ratio": np.where(ROWS < 4, np.inf, risk),
            "term": np.where(ROWS % 3, "36 months", "60 months"),
            "status": np.where(random.random(400) < risk, "Bad", "Good"),
        }
    )
    return saved(frame, "loans.csv")


@pytest.fixture
def drafted(saved):
    def draft(notebook, data, target=None):
        return read_yaml(saved(draft_params(Request(notebook, [data], target, {}))[0], "draft.yml"))

    return draft


def test_a_surveys_draft(drafted, survey):
    assert drafted("key_drivers", survey, "OVERALL") == {
        "notebook": "key_drivers",
        "data": survey.as_posix(),
        "target": "overall",
        "predictors": ["Staff: #1", "no", "web"],
        "weight": "wt",
        "filter": {"wt": {"min": 0}},
        "missing_codes": {"Staff: #1": ["Don't know"], "no": [99]},
        "labels": {"overall": dict(enumerate(QUALITY, 1)), "Staff: #1": dict(enumerate(AGREE, 1))},
    }
    text = draft_params(Request("key_drivers", [survey], None, {}))[0]
    assert "CHOOSE the outcome, such as overall" in text
    assert "shop  # left out: it is seldom or never answered together with web" in text


def test_a_scorecard_takes_what_it_can_bin(drafted, loans):
    assert drafted("scorecard", loans, "status")["predictors"] == ["branch", "ratio", "term"]
    assert drafted("explain", loans, "status")["predictors"] == ["term"]
    assert "to predict: Bad or Good" in draft_params(Request("scorecard", [loans], "status", {}))[0]
    with pytest.raises(DriversError, match="Did you mean 'status'"):
        drafted("scorecard", loans, "statsu")


def test_each_draft_builds_once_the_target_is_chosen(survey, loans, tmp_path):
    (tmp_path / "params").mkdir()
    for notebook in ("key_drivers", "ccr_vs_pls", "explain", "scorecard"):
        data, target = (loans, "status") if notebook == "scorecard" else (survey, "overall")
        text = subprocess.check_output([DRIVERS, "new", notebook, data.name], cwd=tmp_path)
        text = text.replace(b"\ntarget:", f"\ntarget: {target}".encode())
        text = text.replace(b"\ntarget_category:", b"\ntarget_category: Bad")
        (tmp_path / f"params/{notebook}.yml").write_bytes(text)
    subprocess.run([DRIVERS, "build"], cwd=tmp_path, check=True)
    assert len(list(tmp_path.glob("reports/*/report.html"))) == 4


def test_bookkeeping_and_intentions_are_no_drivers(drafted, saved, ratings):
    frame = ratings().rename(columns={"a": "Easy to return items", "b": "Progress"})
    frame = frame.rename(columns={"c": "I intend to stay", "d": "Renewal process"})
    frame["Will you buy again?"] = np.where(ROWS % 3, "Yes", "No")
    drivers = ["Easy to return items", "Progress", "Renewal process"]
    assert drafted("key_drivers", saved(frame), "overall")["predictors"] == drivers
    frame = frame.assign(**{"Duration (in seconds)": ROWS % 97 * 9, "Finished": ROWS % 2})
    text, proposal = draft_params(Request("key_drivers", [saved(frame)], "overall", {}))
    assert proposal.predictors == drivers[::2]
    assert "Finished  # left out: it is the survey platform's bookkeeping" in text


@pytest.mark.parametrize(
    ("answers", "is_driver"),
    [
        (["Business", "Leisure"], True),
        (["1-2 nights", "3-6 nights", "7+ nights"], True),
        (["Yes", "No", "Maybe"], False),
        (["Stayed", "Left"], False),
        (AGREE, False),
    ],
)
def test_the_answers_say_whether_stay_is_an_intention(drafted, saved, ratings, answers, is_driver):
    path = saved(ratings().assign(Stay=np.resize(answers, 400)))
    assert ("Stay" in drafted("key_drivers", path, "overall")["predictors"]) == is_driver


def test_a_scorecards_draft_protects_sex_race_and_religion(drafted, saved):
    protected = ["sex", "ApplicantGender", "race1", "Religion", "black", "hispan", "married"]
    others = ["race2go", "race3go", "race4go", "in_essex", "grace_period", "black_list"]
    random = np.random.default_rng(0)
    frame = pd.DataFrame({k: random.choice(["A", "B"], 400) for k in [*protected, *others, "bad"]})
    draft = drafted("scorecard", saved(frame), "bad")
    assert draft["protected"] == protected
    assert list(load_study(draft["data"], "bad", draft["predictors"], ratings=False).X) == others
    assert "sex" in drafted("key_drivers", saved(frame), "bad")["predictors"]


@pytest.mark.parametrize(
    ("after", "before"),
    [
        (["paid_total", "total_rec_int", "recoveries", "balance"], ["loans_paid_off", "payment"]),
        ([], ["balance", "total_credit_limit", "months_since_last_payment"]),
    ],
)
def test_a_scorecards_draft_leaves_out_the_loans_own_repayments(drafted, saved, after, before):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({name: random.integers(0, 50, 400) for name in [*after, *before]})
    draft = drafted("scorecard", saved(frame.assign(bad=random.integers(0, 2, 400))), "bad")
    assert list(load_study(draft["data"], "bad", draft["predictors"], ratings=False).X) == before


def test_a_loan_file_gets_help_with_its_statuses_and_its_customers(saved):
    statuses = ["Fully Paid", "Fully Paid", "Charged Off", "Current", "Late (31-120 days)"]
    frame = pd.DataFrame({"loan_id": ROWS + 1000, "customer": ROWS // 4, "ratio": ROWS % 7 / 9})
    path = saved(frame.assign(loan_status=np.take(statuses, ROWS % 5)), "book.csv")
    assert "such as loan_status" in draft_params(Request("scorecard", [path], None, {}))[0]
    text = draft_params(Request("scorecard", [path], "loan_status", {}))[0]
    assert 'target_category:  # CHOOSE the bad statuses, such as ["Charged Off"], from' in text
    assert 'neither good nor bad, such as ["Current", "Late (31-120 days)"]' in text
    assert "\nid_column: customer " in text and "\n  - customer" not in text


def test_a_surveys_files_stay_its_waves_whatever_their_dates(saved, ratings):
    files = [
        saved(ratings().assign(day=pd.date_range(start, periods=40).repeat(10)), f"{name}.csv")
        for name, start in {"spring": "2026-03-15", "autumn": "2026-09-15"}.items()
    ]
    for given, date in ((files, None), (files[:1], "day")):
        assert draft_params(Request("key_drivers", given, "overall", {}))[1].date == date


def test_a_long_run_of_nines_is_proposed_as_a_code(saved):
    assets = np.where(ROWS % 50 == 0, 99_999_999, ROWS * 700)
    path = saved(pd.DataFrame({"assets": assets, "bad": ROWS % 2}), "book.csv")
    proposal = draft_params(Request("scorecard", [path], "bad", {}))[1]
    assert proposal.special_codes == {"assets": [99_999_999]}
