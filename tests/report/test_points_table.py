"""A reader with only the printed points table gets the model's scores."""

import re
import shutil
import subprocess

import pandas as pd
import pytest

from drivers_lib import Scorecard, read_table

PREDICTORS = ["age", "native_country", "occupation", "capital_gain"]


def holds(label, value):
    """Read a bin's name as the note under the table says to."""
    if pd.isna(value):
        return label.startswith("Missing")
    if isinstance(value, str):
        return value in re.split("; " if "; " in label else ", ", label)
    if between := re.fullmatch(r"\[(.+), (.+)\)", label):
        return float(between[1]) <= value < float(between[2])
    if label[0] in "<≥":
        return (value < float(label[2:])) == (label[0] == "<")
    return False


def test_the_page_and_the_pdf_list_every_category(study, root, page):
    data = root / "data/adult.csv.gz"
    settings = {"target": "income", "target_category": ">50K", "challengers": False}
    settings |= {"predictors": PREDICTORS, "include": PREDICTORS, "max_bins": 3}
    study.params("adult", notebook="scorecard", data=str(data), **settings)
    study.run("build", "--pdf")
    page.goto((study.reports / "adult/report.html").as_uri())
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    rows = page.locator("figure", has_text="Points for every bin").locator("tbody tr")
    table = pd.DataFrame([row.locator("td").all_inner_texts()[:3] for row in rows.all()])
    table[0] = table[0].replace("", None).ffill()

    def points(variable, value):
        own = table[table[0] == variable]
        found = own[[holds(label, value) for label in own[1]]]
        (shown,) = found[2] if len(found) else own[2][own[1].str.contains("nseen")]
        return int(shown.replace("−", "-"))

    people = read_table(data, columns=PREDICTORS).groupby("native_country", dropna=False).head(5)
    assert ((people["native_country"] == "Mexico") & people["age"].notna()).any()
    by_hand = [sum(points(*cell) for cell in row.items()) for _, row in people.iterrows()]
    card = Scorecard.load(study.reports / "adult/model.json")
    assert by_hand == card.points(people).tolist()

    if not shutil.which("pdftotext"):
        pytest.skip("no pdftotext")
    command = ["pdftotext", "-raw", study.reports / "adult/report.pdf", "-"]
    printed = subprocess.run(command, capture_output=True, text=True, timeout=60).stdout
    printed = re.sub(r"\s", "", printed.partition("Points for every bin")[2].partition("[a, b)")[0])
    (country,) = (v.bins for v in card.model_.variables if v.name == "native_country")
    assert max(map(len, country.groups)) > 12
    assert all(name in printed for group in country.groups for name in group)
