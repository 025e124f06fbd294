import io
import json
import re
import zipfile
from html import unescape

import nbformat
import pandas as pd
import pytest

from drivers_lib import DriversError, show
from drivers_lib.build.own_words import own_words, own_words_by_value
from drivers_lib.build.params import read_params
from drivers_lib.core.records import MIME
from drivers_lib.export.outline import possible_sections, section_key

READ = ("report.html", "report.docx", "slides.pptx")
TYPED = "<b>Ours</b> & *theirs* \\1 $5 to $10"


def table(name):
    return show.Table(name, pd.DataFrame({"n": [1]}), f"Caption of {name}", slide=True)


def cells():
    return (
        [show.Title("Title"), show.Findings("Computed answer.", ["A point"])],
        [show.Heading("“Price” leads", name="price"), table("alpha"), show.Heading("Deeper", 3)],
        [show.Text("Said of alpha"), show.Attachment("model.sql", "SELECT 1")],
        {"text/plain": "Printed of alpha"},
        "More of alpha\n\n## The Method\nHow.\n```\n## Not a heading\n```\n\nLimits\n---\nFew.",
        [table("beta"), show.Appendix(), show.Heading("Data"), table("gamma")],
    )


def text_of(content):
    if not zipfile.is_zipfile(io.BytesIO(content)):
        return unescape(content.decode())
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return " ".join(
            unescape(archive.read(n).decode(errors="ignore")) for n in archive.namelist()
        )


def records(built):
    notebook = nbformat.reads(built.files["report.ipynb"].decode(), 4)
    nbformat.validate(notebook)
    bundles = (output.data for cell in notebook.cells for output in cell.get("outputs", []))
    return [bundle[MIME] for bundle in bundles if MIME in bundle]


def test_the_headline_is_replaced_everywhere_and_stays_text(export):
    built = export(*cells(), headline=TYPED)
    assert built.headline == TYPED
    assert all(TYPED in text_of(built.files[name]) for name in READ)
    assert not [name for name, file in built.files.items() if "Computed" in text_of(file)]
    assert b"<b>Ours" not in built.files["report.html"]


def test_a_figure_that_restated_the_old_headline_does_not_bring_it_back(export):
    bars = show.Chart("bar", pd.DataFrame({"n": [1]}))
    figure = show.Figure(bars, "Bars", finding="Computed answer.", slide=True)
    built = export([show.Findings("Computed answer. And more."), figure], headline="Ours")
    assert not [name for name, file in built.files.items() if "Computed" in text_of(file)]


@pytest.mark.parametrize("first", [show.Title("Title"), show.Text("No title")])
def test_a_notebook_without_findings_can_have_a_headline(export, first):
    built = export([first], headline="Ours", comments={"summary": "Remark"})
    assert built.headline == "Ours"
    assert all(words in text_of(built.files["report.html"]) for words in ("Ours", "Remark"))


@pytest.mark.parametrize(
    ("section", "above"),
    [
        ("summary", "Computed answer."),
        ("price", "“Price” leads"),
        ('"PRICE" leads', "“Price” leads"),
        ("the method", "The Method"),
        ("limits", "Limits"),
        ("appendix", "Technical appendix"),
    ],
)
def test_a_comment_goes_under_its_heading_and_stays_text(export, section, above):
    built = export(*cells(), comments={section: f"{TYPED}\n\nSecond"})
    shown = records(built)
    before = shown[shown.index({"kind": "comment", "words": f"{TYPED}\n\nSecond"}) - 1]
    assert before.get("words", before.get("headline")) == above
    assert all(text_of(built.files[name]).count(TYPED) == 1 for name in READ)
    page = built.files["report.html"].decode()
    assert page.count('<p class="comment">') == 2 and "<b>Ours" not in page
    assert all(page.count(words) == 1 for words in ("More of alpha", "How.", "Few."))


def test_a_section_leaves_every_file_and_the_rest_is_renumbered(export):
    built = export(*cells(), leave_out=["price"], comments={"deeper": "Remark on alpha"})
    assert not [name for name, file in built.files.items() if "of alpha" in text_of(file)]
    assert list(json.loads(built.files["results.json"])["tables"]) == ["beta", "gamma"]
    assert [each["number"] for each in records(built) if "number" in each] == ["Table 1", "Table 2"]
    assert built.files["model.sql"] == b"SELECT 1" and b"How." in built.files["report.html"]


@pytest.mark.parametrize(
    ("section", "gone", "kept"),
    [
        ("deeper", ["Said of alpha", "More of alpha"], ["Caption of alpha", "How."]),
        ("The method", ["How.", "Not a heading"], ["More of alpha", "Few."]),
        ("limits", ["Few.", "Caption of beta"], ["How.", "Caption of gamma"]),
        ("appendix", ["Caption of gamma", "Technical appendix"], ["Caption of beta", "Provenance"]),
        ("summary", ["A point"], ["Title", "Caption of alpha"]),
    ],
)
def test_a_section_runs_to_the_next_heading_of_its_level(export, section, gone, kept):
    built = export(*cells(), leave_out=[section])
    for name in READ[:2]:
        assert [words for words in gone + kept if words in text_of(built.files[name])] == kept


def test_the_code_of_a_section_goes_with_it(export):
    page = export(*cells(), leave_out=["price"], source="marker").files["report.html"]
    assert page.count(b"marker") == 2  # of five cells


def test_an_unknown_section_gets_one_line_with_the_known_ones(export):
    known = "'summary', 'price', 'Deeper', 'The Method', 'Limits', 'appendix' and 'Data'"
    for setting in ({"leave_out": ["prise"]}, {"comments": {"prise": "Remark"}}):
        with pytest.raises(DriversError, match=f"no section 'prise'. It has {known}.$"):
            export(*cells(), **setting)


def test_a_section_that_these_data_do_not_give_fails_nothing(export):
    source = "if waves:\n    show.heading(f'Up {rise}', name='trend')"
    built = export(*cells(), source=source, leave_out=["rivals"], comments={"trend": "Remark"})
    assert built.warnings == [
        "comments: these data give no section 'trend', so its comment is not shown."
    ]


def test_the_manual_lists_only_real_sections(root):
    manual = (root / "docs/building.md").read_text(encoding="utf-8")
    names = re.findall(r"`(\w+)`", manual.partition("| Notebook | Findings")[2].split("\n\n")[0])
    notebooks = {path.stem for path in root.glob("notebooks/*.ipynb")}
    keys = {section_key(name) for name in names if name not in notebooks}
    assert len(keys) > 20 and keys <= possible_sections(nbformat.v4.new_notebook())


def batch(study, labels, **values):
    params = read_params(study.params("a"))
    found = own_words_by_value(params, {"for_each": "client", **values}, labels)
    return {value: (words.headline, dict(words.comments)) for value, words in found.items()}


def test_words_go_to_their_own_value_by_code_or_label_and_plain_ones_to_all(study, capsys):
    headline = {1.0: "One", "south": "Two", "Gone": "Three"}
    comments = {"summary": "All", "data": {"1": "Own"}}
    assert batch(study, {1: "North", 2: "South"}, headline=headline, comments=comments) == {
        1: ("One", {"summary": "All", "data": "Own"}),
        2: ("Two", {"summary": "All"}),
    }
    assert "for_each has no value 'Gone'" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("labels", "headline", "advice"),
    [
        ({"1.1": "A", "1.10": "B"}, {1.10: "For B"}, "quote them"),
        ({"1.1": "A"}, {1.10: "For B, which the filter drops"}, "quote them"),
        ({1: "2", 2: "3"}, {"2": "Whose?"}, "could mean 2 values"),
        ({1: "2", 2: "3"}, {2.0: "Whose?"}, "could mean 2 values"),
        ({1: "North"}, {1.0: "This", "North": "Or this"}, "twice"),
    ],
)
def test_words_that_could_reach_the_wrong_client_are_refused(study, labels, headline, advice):
    with pytest.raises(DriversError, match=advice):
        batch(study, labels, headline=headline)


def test_words_by_value_need_a_batch(study):
    with pytest.raises(DriversError, match="headline: expected text"):
        own_words(read_params(study.params("a")), {"headline": {"Sales": "up"}})


def test_a_build_reads_the_keys_unless_the_notebook_declares_them(study):
    study.notebook("own", "show.findings('Computed', [headline])", parameters="headline: str")
    (study.folder / "params/own.yml").write_text("notebook: own\nheadline: Its own setting")
    study.params("a", headline="Typed headline", comments={"summary": "Typed comment"})
    study.params("wrong", leave_out=["nothing"])
    said = study.run("build", fails=True)
    assert "wrong: leave_out: the report has no section 'nothing'. It has 'summary'.\n" in said
    assert all(words in study.read("index.html") for words in ("Typed headline", "Computed"))
    assert "Typed comment" in study.read("a/report.html")
    assert "<li>Its own setting" in study.read("own/report.html")
