"""What may leave in a folder. Markers are planted in simulated data, and every file is searched."""

import base64
import html
import io
import json
import re
import zipfile

import numpy as np
import pandas as pd
import pytest

from drivers_lib import Scorecard

CLIENTS = {"1.1": "Acmeco", "1.10": "Globex", "01": "Initek", "1": "Umbrel"}
FOLDERS = ["acmeco", "globex"]  # the other two have too few rows
LONER, RICHEST = "Lighthousekeeper", 973518.25
RATINGS = ["q1", "q2", "q3"]


def rows_of(code, rows, seed):
    """Every text in a client's rows starts with its name, and its incomes end in its cents."""
    rng, name = np.random.default_rng(seed), CLIENTS[code]
    table = pd.DataFrame(rng.integers(1, 6, (rows, 3)), columns=RATINGS)
    table["client"], table["id"] = code, [f"{name}-case-{seed}-{n}" for n in range(rows)]
    table["branch"] = [f"{name}-{side}" for side in rng.choice(["east", "west"], rows)]
    table["hobby"] = rng.choice(["chess", "golf"], rows)
    table["income"] = rng.integers(1000, 9000, rows) + cents(name)
    table["debt"] = rng.normal(size=rows).round(2).astype(object)
    risk = table["debt"].astype(float) + 2 * table["branch"].str.endswith("east") - 1
    table["overall"] = (table["q1"] + table["q2"] + rng.normal(size=rows)).round().clip(2, 10)
    table["risk"] = np.where(risk + rng.logistic(size=rows) > 0, "bad", "good")
    table.loc[3, "debt"] = f"{name}-withheld"
    return table


def cents(name):
    return [0.125, 0.375, 0.625, 0.875][list(CLIENTS.values()).index(name)]


@pytest.fixture(scope="module")
def built(shared_study):
    study = shared_study
    sizes = zip(CLIENTS, [400, 400, 20, 20], strict=True)
    table = pd.concat(rows_of(code, rows, seed) for seed, (code, rows) in enumerate(sizes))
    table.loc[7, ["hobby", "income"]] = LONER, RICHEST  # one person of each client
    table.to_csv(study.folder / "data/all.csv", index=False)
    for name, size in {"new": 4, "later": 150}.items():
        more = pd.concat(rows_of(code, size, 9 + seed) for seed, code in enumerate(CLIENTS))
        more.to_csv(study.folder / f"data/{name}.csv", index=False)

    names = list(CLIENTS.values())
    words = [f"{name}-withheld" for name in names]
    groups = [[f"{name}-{side}" for name in names] for side in ("east", "west")]
    card = Scorecard(target_category="bad", missing_codes=words, include=["client"])
    card.fit(table[["client", "branch", "debt"]], table["risk"]).save(study.folder / "card.json")
    note = {"action": f"Moved {groups[0][1]}", "reason": f"{names} asked for it"}
    branch = {"name": "branch", "holds": "text", "ordered": False, "groups": groups}
    bins = [branch | {"notes": [note], "settings": {"groups": groups}}]
    document = {"format": "drivers-lib bins", "version": 1, "variables": bins}
    (study.folder / "bins.json").write_text(json.dumps(document))

    shared = {"data": "../data/all.csv", "for_each": "client", "labels": {"client": CLIENTS}}
    shared |= {"missing_codes": {"debt": words, "branch": [f"{name}-shut" for name in names]}}
    shared |= {"filter": {"branch": [*groups[0], *groups[1]]}, "show_code": True}
    shared["headline"] = {name: f"For {name} alone" for name in names}
    shared["comments"] = {"summary": {code: f"{name}-remark" for code, name in CLIENTS.items()}}
    survey = shared | {"target": "overall", "predictors": [*RATINGS, "branch", "hobby", "income"]}
    loans = shared | {"target": "risk", "target_category": "bad", "challengers": False}
    loans |= {"predictors": ["client", "branch", "hobby", "income", "debt"], "exclude": ["hobby"]}
    explain = survey | {"notebook": "explain", "model": "linear", "id_column": "id"}
    study.params("drivers", notebook="key_drivers", segment="hobby", bootstrap=50, **survey)
    teams = survey | {"benchmark": True, "filter": shared["filter"] | {"client": list(CLIENTS)}}
    teams |= {"predictors": [*survey["predictors"], "debt"], "min_base": 25, "top_box": 7}
    study.params("teams", notebook="key_drivers", bootstrap=50, **teams)
    study.params("components", notebook="ccr_vs_pls", rounds=1, **survey)
    study.params("new", **explain, new_data="../data/new.csv")
    study.params("rows", **explain, rows=["Acmeco-case-0-1", "Initek-case-2-1"])
    explain |= {"target": "risk", "predictors": card.model_.names, "scorecard": "../card.json"}
    study.params("scores", **explain, new_data="../data/new.csv")
    variables = {"branch": {"groups": groups}, "client": {"max_bins": 2}, "hobby": {"max_bins": 3}}
    variables["hobby"]["method"] = "manual"
    typed = {"variables": variables, "special_codes": [f"{name}-staff" for name in names]}
    study.params("typed", notebook="scorecard", later_data="../data/later.csv", **loans, **typed)
    study.params("edited", notebook="scorecard", bins="../bins.json", **loans)
    study.params("watched", notebook="scorecard", model="../card.json", target="risk", **shared)
    for name, code in zip(FOLDERS, CLIENTS, strict=False):
        alone = loans | {"for_each": None, "filter": {"client": [code]}, "bins": "../bins.json"}
        alone |= {"missing_codes": {"debt": words}, "headline": None, "comments": None}
        study.params(f"alone_{name}", notebook="scorecard", **alone)
    study.run("build")
    return study


def unpacked(content):
    """All the text in a file, with that of any archive or picture inside it."""
    if zipfile.is_zipfile(io.BytesIO(content)):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            return " ".join(unpacked(archive.read(name)) for name in archive.namelist())
    text = content.decode(errors="ignore")
    pictures = re.compile(r"base64,([\w+/=]+)")
    return html.unescape(pictures.sub(lambda m: unpacked(base64.b64decode(m[1])), text))


def files_of(study, report, folder):
    place = f"alone_{folder}" if report == "alone" else f"{report}/{folder}"
    files = sorted((study.reports / place).iterdir())
    assert len(files) >= 4
    return {path.name: unpacked(path.read_bytes()).casefold() for path in files}


REPORTS = ["drivers", "components", "new", "rows", "scores", "typed", "edited", "watched", "alone"]
REPORTS += ["teams"]


def test_a_folder_holds_nothing_of_other_clients_or_of_one_person(built):
    found = []
    for report in REPORTS:
        for own in FOLDERS:
            others = [name for name in CLIENTS.values() if name.casefold() != own]
            markers = [*others, LONER, r"973,?518", r"9\.735e\+0?5"]
            markers += [rf"\b\d{{4}}{re.escape(str(cents(name))[1:])}\b" for name in others]
            files = files_of(built, report, own)
            assert own in files["report.html"] and own in files["report.docx"]
            found += [
                (report, own, name, marker)
                for name, text in files.items()
                for marker in markers
                if re.search(marker.casefold(), text)
            ]
    assert not found


def test_a_team_report_has_only_its_own_scores_and_the_wholes(built):
    for own, other in (FOLDERS, FOLDERS[::-1]):
        tables, theirs = (
            json.loads(built.read(f"teams/{k}/results.json"))["tables"] for k in (own, other)
        )
        assert set(tables) == {"comparison", "priorities", "scores", "gaps", "codebook"}
        assert {row["group"].casefold() for row in tables["scores"]} == {own, "all"}
        values = [repr(row["value"]) for row in theirs["scores"] if row["variable"] == "income"]
        for name, text in files_of(built, "teams", own).items():
            assert values[0] not in text, name
            assert not re.search(r'[▁▂▃▄▅▆▇]|quartiles|centres\\?"', text), name
        assert values[1] in built.read(f"teams/{own}/results.json")  # the whole's


@pytest.mark.parametrize("report", ["drivers", "watched"])
def test_each_client_gets_its_own_headline_and_comment(built, report):
    for own in FOLDERS:
        files = files_of(built, report, own)
        for name in ("report.html", "report.docx", "slides.pptx"):
            assert f"for {own} alone" in files[name] and f"{own}-remark" in files[name]


def test_each_client_gets_its_own_cases(built):
    def cases(report, folder):
        row = json.loads(built.read(f"{report}/{folder}/results.json"))["tables"]["contributions"][
            0
        ]
        return [name for name in list(row)[2:] if "error" not in name]

    assert cases("new", "globex") == [f"id Globex-case-10-{n}" for n in range(4)]
    assert cases("scores", "acmeco") == [f"id Acmeco-case-9-{n}" for n in range(4)]
    assert cases("rows", "acmeco") == ["id Acmeco-case-0-1"]
    assert "None of the cases that were listed" in built.read("rows/globex/report.html")


def test_lookalike_codes_are_clients_of_their_own(built):
    index = built.read("index.html")
    assert all(name in index for name in CLIENTS.values())
    for folder in FOLDERS:
        assert "400 respondents" in built.read(f"drivers/{folder}/report.html")


@pytest.mark.parametrize("report", ["typed", "edited"])
def test_a_clients_scorecard_keeps_its_own_groups_and_codes(built, report):
    model = Scorecard.load(built.reports / report / "globex/model.json").model_
    bins = {variable.name: variable.bins for variable in model.variables}
    assert bins["branch"].groups == (("Globex-east",), ("Globex-west",))
    assert bins["debt"].missing_codes == ("Globex-withheld",)
