import numpy as np
import pandas as pd
import pytest

from drivers_lib.edit import Editor, open_project

PARAMS = """\
# Simulated loans
notebook: scorecard
data: loans.csv
target: status   # as of March
target_category: bad
predictors: [age, income, home, grade]
challengers: false
"""


@pytest.fixture(scope="session")
def loans():
    rng = np.random.default_rng(0)
    rows = 2000
    age, home = rng.integers(18, 75, rows), rng.choice(["own", "rent", "<b>$boat$", "family"], rows)
    income = rng.lognormal(3, 0.5, rows).round(2)
    risk = 1.5 - age / 25 - income / 40 + 0.8 * (home == "rent")
    return pd.DataFrame(
        {
            "age": age,
            "income": np.select(
                [rng.random(rows) < 0.1, rng.random(rows) < 0.05], [np.nan, -1], income
            ),
            "home": home,
            "grade": rng.integers(1, 6, rows),
            "people": rng.integers(1, 9, rows),
            "late": np.where(rng.logistic(size=rows) < risk - 1, "yes", "no"),
            "status": np.where(rng.logistic(size=rows) < risk, "bad", "good"),
        }
    )


@pytest.fixture
def params(tmp_path, loans):
    loans.to_csv(tmp_path / "loans.csv", index=False)
    (tmp_path / "loans.yml").write_text(PARAMS)
    return tmp_path / "loans.yml"


@pytest.fixture
def project(params):
    return open_project(params)


@pytest.fixture
def session(project):
    return project.session


@pytest.fixture
def open_page(params):
    """Opens another page on the params at each call."""
    pages = []

    def opened():
        pages.append(Editor(open_project(params)))
        return pages[-1]

    yield opened
    for page in pages:
        page.close()
