import os
from functools import partial
from pathlib import Path
from runpy import run_path

import numpy as np
import pandas as pd
import pytest


@pytest.fixture(scope="session")
def loans():
    """Simulated applicants, with gaps, a code, ties and noise. 1 is a default."""
    rng = np.random.default_rng(0)
    rows = 3000
    X = pd.DataFrame(
        {
            "age": rng.integers(18, 80, rows).astype(float),
            "ratio": rng.random(rows).round(2),
            "home": rng.choice(["own", "rent", "family", "other"], rows),
            "noise": rng.normal(size=rows),
        }
    )
    risk = -0.04 * (X["age"] - 30) + 2 * X["ratio"] + (X["home"] == "rent") - 1.5
    y = pd.Series(rng.random(rows) < 1 / (1 + np.exp(-risk)), name="default").astype(int)
    X.loc[rng.random(rows) < 0.03 + 0.1 * y, "ratio"] = np.nan
    X.loc[rng.random(rows) < 0.03, "age"] = 999
    return X, y


@pytest.fixture(scope="session")
def counted():
    """Builds X and y from {value: (non-targets, targets)}."""

    def build(counts):
        values = [value for value, pair in counts.items() for _ in range(sum(pair))]
        y = np.concatenate([np.repeat([0, 1], pair) for pair in counts.values()])
        return pd.DataFrame({"x": values}), y

    return build


@pytest.fixture(scope="session")
def engines():
    return run_path(str(Path(__file__).with_name("engines.py")))


@pytest.fixture(scope="session")
def java(pytestconfig):
    """Once these tests are asked for, a missing library or JVM fails them."""
    if not os.environ.get("DRIVERS_JAVA"):
        assert pytestconfig.option.markexpr != "java", "these tests need DRIVERS_JAVA=1"
        pytest.skip("DRIVERS_JAVA is not set")


@pytest.fixture(scope="session")
def spark(java, tmp_path_factory):
    from pyspark.sql import SparkSession

    settings = {
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1",  # it starts sooner
        "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("spark")),
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        session = SparkSession.builder.master("local[1]").config(map=settings).getOrCreate()
    yield session
    session.stop()


@pytest.fixture(scope="session")
def same_detail():
    """Checks an engine's detailed output against `expected`: raw rows, or their results."""

    def check(found, card, expected):
        if "probability" not in expected:
            points = card.model_.points_by_variable(expected).add_prefix("points_")
            expected = card.score_rows(expected).table.join(points)
        if "reason_1" not in found:  # PMML has codes alone, which are names unless they were set
            codes = {v.reason.wording: v.reason.code or v.name for v in card.model_.variables}
            reasons = expected.loc[:, "reason_1":"reason_4"].astype(object).map(codes.get)
            others = expected.filter(regex="^(?!reason_|points_)")
            expected = others.join(reasons.add_suffix("_code"))
        assert len(found.columns) == len(expected.columns)
        # Some engines shorten a long name.
        points = [frame.filter(regex="^points_").astype(float) for frame in (found, expected)]
        assert points[0].to_numpy() == pytest.approx(points[1].to_numpy(), abs=1e-9)
        for name, column in expected.filter(regex="^(?!points_)").items():
            if name.startswith("reason"):
                texts = [c.astype(object).fillna("").tolist() for c in (found[name], column)]
                assert texts[0] == texts[1], name
            else:
                assert np.allclose(found[name].astype(float), column, rtol=1e-12, atol=0), name

    return check


ON_JAVA = [pytest.param(name, marks=pytest.mark.java) for name in ("spark", "spark_ansi", "pmml")]


@pytest.fixture(params=["sqlite", "duckdb", "postgres", "sas", "python", *ON_JAVA])
def engine(request, engines):
    """A function from engines.py."""
    if request.param.startswith("spark"):
        ansi = request.param == "spark_ansi"
        return partial(engines["in_spark"], request.getfixturevalue("spark"), ansi)
    if request.param == "pmml":
        request.getfixturevalue("java")
    return engines[f"in_{request.param}"]
