import base64
import re

import numpy as np
import pandas as pd
import pytest

from drivers_lib import DriversError, Scorecard, load_study, shapley_values
from drivers_lib.core.records import MIME
from drivers_lib.explanations.result import analyse
from drivers_lib.explanations.sections import figures
from drivers_lib.explanations.sections import report as sections
from drivers_lib.explanations.subject import Scale, text_columns
from drivers_lib.show import exhibit
from drivers_lib.show.charts import image_html

SMALL = {"background_size": 10, "sample_size": 30}


@pytest.fixture(scope="module")
def people():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "id": [f"person-{n}" for n in range(300)],
            "income": rng.normal(size=300).round(6),
            "age": np.where(rng.random(300) < 0.1, np.nan, rng.uniform(20, 80, 300).round(6)),
            "branch": rng.choice(["01", "02"], 300),
            "job": ["Astronaut", *rng.choice(["Clerk", "Cook"], 299)],
        }
    )
    signal = 2 * table.income + 2 * (table.branch == "02") + rng.normal(size=300)
    return table.assign(spend=signal, status=np.where(signal > 1, "bad", "good"))


@pytest.fixture
def study(people, tmp_path):
    people.to_csv(tmp_path / "people.csv", index=False)
    names = ["income", "age", "branch", "job"]
    return lambda target, **options: load_study(
        tmp_path / "people.csv", target, names, keep=["id"], **options
    )


@pytest.fixture
def report(monkeypatch):
    """All that a reader could find: the page, the pictures' source and the records."""
    shown = []
    monkeypatch.setattr(exhibit, "display", lambda bundle, raw: shown.append(bundle))

    def render(result):
        for name in ("summary", "cases", "overall", "quality", "pitfalls", "method"):
            getattr(sections, name)(result)
        page = "".join(bundle["text/html"] + str(bundle.get(MIME)) for bundle in shown)
        picture = re.compile(r'base64,([^"]+)')
        return picture.sub(lambda found: base64.b64decode(found[1]).decode(), page)

    return render


def test_with_no_rows_chosen_nobody_is_shown(study, people, report):
    result = analyse(study("spend"), model="linear", id_column="id", sample_size=300)
    page = report(result)
    assert "made up" in page and "person-" not in page and "Astronaut" not in page
    assert result.cases.merge(people, on=["income", "age"]).empty
    assert result.importance.predictor.iloc[0] == "income"


@pytest.mark.parametrize("draw", [figures.beeswarm, figures.dependence])
def test_a_picture_does_not_keep_the_order_of_the_rows(people, draw):
    def picture(rows):
        X = rows[["income", "age"]]
        return image_html(draw(X.fillna(0).round(), X, list(X), Scale("Spend", ".1f")), "")

    assert picture(people) == picture(people[::-1])


@pytest.mark.parametrize(
    ("model", "reading"), [("boosting", "background"), ("logistic", "refit"), ("svm", "background")]
)
def test_a_chosen_row_is_explained_by_its_lattice(study, people, model, reading):
    options = {"model": model, "reading": reading, "target_category": "bad"} | SMALL
    result = analyse(study("status"), rows=["person-7"], id_column="id", **options)
    assert result.cases.income.tolist() == [people.income[7]]
    values = result.local.values.iloc[0]
    np.testing.assert_allclose(shapley_values(result.games[0]), values, atol=1e-12)
    chance = result.subject.estimator.predict_proba(result.cases)[0, 1]
    assert values.sum() + result.local.base_value == pytest.approx(chance)


def test_a_saved_scorecard_is_explained_by_its_points(study, people, tmp_path, report):
    card = Scorecard(target_category="bad").fit(people[["income", "branch"]], people.status)
    card.save(path := tmp_path / "model.json")
    loaded = study("status", ratings=False, text=text_columns(path))
    result = analyse(loaded, scorecard=path, rows=["person-7"], id_column="id", **SMALL)
    points = card.model_.points_by_variable(people)
    assert result.local.method == "closed form"
    np.testing.assert_allclose(result.local.values.iloc[0], points.iloc[7] - points.mean())
    assert "id person-7" in (page := report(result)) and "person-8" not in page


def test_a_row_without_an_outcome_is_explained_but_not_fitted(people, tmp_path):
    path, names = tmp_path / "open.csv", ["income", "job"]
    people.assign(spend=people.spend.mask(people.index == 7)).to_csv(path, index=False)
    study, everyone = (load_study(path, target, names) for target in ("spend", None))
    result = analyse(study, model="linear", rows=[9], everyone=everyone, **SMALL)
    assert len(result.subject.X) == 299 and result.cases.income.tolist() == [people.income[7]]
    expected = result.subject.estimator.predict(people.loc[[7], names])
    np.testing.assert_allclose(result.local.predictions, expected)


def test_new_applicants_get_the_scorecards_points(study, people, tmp_path, report):
    card = Scorecard(target_category="bad").fit(people[["income", "branch"]], people.status)
    card.save(path := tmp_path / "model.json")
    (tmp_path / "new.csv").write_text("id,income,branch\nA,,02\nB,,03\nC,,Harbour\n")
    loaded = study("status", text=text_columns(path), labels={"branch": {"01": "Harbour"}})
    result = analyse(loaded, scorecard=path, new_data=tmp_path / "new.csv", id_column="id", **SMALL)
    expected = card.points(pd.DataFrame({"income": np.nan, "branch": ["02", "03", "01"]}))
    np.testing.assert_allclose(result.local.predictions[["id A", "id B", "id C"]], expected)
    assert result.local.base_value == pytest.approx(card.points(people).mean())
    assert "No row with an outcome has “branch: 03”" in report(result)


@pytest.mark.parametrize(
    ("target", "options", "message"),
    [
        ("spend", {"rows": [9999]}, "Row 9999"),
        ("spend", {"model": "logistic"}, "set model to linear"),
        ("spend", {"sample_size": 0}, "sample_size must be"),
        ("status", {}, "target_category"),
        ("status", {"scorecard": "model.json", "reading": "refit"}, "cannot be refitted"),
    ],
)
def test_mistakes_are_named(study, target, options, message):
    with pytest.raises(DriversError, match=message):
        analyse(study(target), **options)
