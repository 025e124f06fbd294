"""Dates and times in SPSS, Stata and SAS files."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from drivers_lib import load_study, read_table

DAY = 86_400
SPSS_DAY, SAS_DAY = 161_155, 23_380  # 5 January 2024
FORMATS = [
    ("sav", "DATETIME20", SPSS_DAY * DAY + 34_200, "2024-01-05 09:30:00"),
    ("sav", "DATETIME23.2", SPSS_DAY * DAY + 0.25, "2024-01-05 00:00:00.250000"),
    ("sav", "DATETIME20", 0, "1582-10-14"),
    ("sav", "EDATE10", SPSS_DAY * DAY + 34_200, "2024-01-05"),
    ("sav", "TIME8", 34_200, "09:30:00.000000"),
    ("sav", "TIME8", DAY + 34_200, "33:30:00.000000"),
    ("sav", "TIME8", -90, "-00:01:30.000000"),
    ("dta", "%td", SAS_DAY, "2024-01-05"),
    ("dta", "%tc", (SAS_DAY * DAY + 34_200) * 1000, "2024-01-05 09:30:00"),
    ("dta", "%tcHH:MM", (SAS_DAY * DAY + 34_200) * 1000, "09:30:00.000000"),
    ("xpt", "DATE9", SAS_DAY, "2024-01-05"),
    ("xpt", "YYMMDD10", -1, "1959-12-31"),
    ("xpt", "DATETIME20", SAS_DAY * DAY + 34_200, "2024-01-05 09:30:00"),
    ("xpt", "TIME8", 34_200, "09:30:00.000000"),
]
WRITERS = {"sav": pyreadstat.write_sav, "dta": pyreadstat.write_dta, "xpt": pyreadstat.write_xport}


def save(path, display_format, when, **options):
    frame = pd.DataFrame({"when": when, "x": np.arange(len(when)) % 7}, dtype=float)
    frame["y"] = frame.x + np.arange(len(when)) % 3
    write = WRITERS[path.suffix[1:]]
    write(frame, str(path), variable_format={"when": display_format}, **options)
    return path


@pytest.mark.parametrize(("suffix", "display_format", "number", "text"), FORMATS)
def test_a_value_beyond_the_calendar_is_missing(tmp_path, suffix, display_format, number, text):
    path = save(tmp_path / f"a.{suffix}", display_format, [number, 1e17, -1e17, 1e60, np.nan])
    when = read_table(path)["when"]
    assert when.iloc[0] == text
    assert when.iloc[1:].isna().all()


def test_declared_codes_are_missing_and_others_are_reported(tmp_path):
    usual = [SPSS_DAY * DAY] * 40
    codes = {"when": [{"lo": -1e15, "hi": 0}]}
    for odd, is_reported in [(-99, False), (-1e14, False), (1e14, True)]:
        path = save(tmp_path / "a.sav", "DATETIME20", [*usual, odd], missing_ranges=codes)
        study = load_study(path, "y", ["x"], filter={"when": ["2024-01-05"]}, ratings=False)
        assert read_table(path)["when"].count() == len(study.y) == 40
        assert any("1 to 9999" in note for note in study.account.notes) == is_reported
