"""The San Francisco airport survey, as published and as cleaned."""

import numpy as np
import pandas as pd
import pytest

from drivers_lib import DriversError, ShapleyRegression, load_study, read_table
from drivers_lib.data.proposal import propose

DRIVERS = ["Q7*", "Q9B*", "Q9Air*", "Q9Rental", "Q9Food", "Q9Restroom", "Q1*"]


@pytest.fixture
def as_coded(reference):
    return reference / "surveys/sfo2018_as_coded.csv"


def test_the_published_file_gives_the_clean_files_shapley_values(reference, as_coded):
    study = load_study(as_coded, "Q7ALL", DRIVERS, missing_codes=[0, 6, "BLANK"])
    clean = pd.read_csv(reference / "surveys/sfo2018.csv").dropna(subset="overall")
    X = clean.loc[:, "art":]
    assert study.X.shape == (2625, 23)
    np.testing.assert_array_equal(study.X, X)
    ours, theirs = (
        ShapleyRegression().fit(study.X, study.y),
        ShapleyRegression().fit(X, clean.overall),
    )
    np.testing.assert_allclose(ours.shapley_, theirs.shapley_, rtol=1e-12)
    assert ours.r2_ == pytest.approx(0.62, abs=0.01)


@pytest.mark.parametrize(
    ("drivers", "codes", "message"),
    [
        (DRIVERS, [], "column 'Q7ALL', row 6 holds 'BLANK'.*missing_codes"),
        (DRIVERS, ["BLANK"], r"add \[0, 6\] to missing_codes"),
        (["Q7FOOD"], ["BLANK"], r"add \[0, 6\] to missing_codes"),
        ([*DRIVERS, "netpro"], ["BLANK", 0, 6, 11], "column 'NETPRO'.*per column"),
    ],
)
def test_undeclared_codes_are_refused(as_coded, drivers, codes, message):
    with pytest.raises(DriversError, match=message):
        load_study(as_coded, "Q7ALL", drivers, missing_codes=codes)


def test_a_small_segment_is_refused_too(as_coded):
    with pytest.raises(DriversError, match=r"\[0, 6\]"):
        load_study(as_coded, "Q7ALL", DRIVERS, missing_codes=["BLANK"], filter={"BAREA": "E"})


def test_the_proposal_finds_the_codes(as_coded):
    proposal = propose(as_coded)
    assert list(proposal.left_out) == ["RESPNUM", "WEIGHT"]
    assert "Q7ALL" in proposal.targets
    found = [proposal.missing_codes[name] for name in ("Q7ART", "Q7ALL", "NETPRO")]
    assert found == [[0, 6], ["BLANK"], [11]]


def test_clean_files_read_as_pandas_reads_them_and_are_not_refused(reference):
    for path in sorted(reference.glob("*/*.csv*")):
        if "as_coded" not in path.name:
            theirs = pd.read_csv(path)
            ours = read_table(path).astype(theirs.dtypes.to_dict())
            pd.testing.assert_frame_equal(ours, theirs, rtol=1e-12)
            assert propose(path).missing_codes == {}
