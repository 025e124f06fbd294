"""The report's page, as a reader's browser shows it."""

import re
import subprocess
from base64 import b64decode

import nbformat
import numpy as np
import pandas as pd
import pytest

from drivers_lib import key_drivers, load_study, show
from drivers_lib.core.colors import contrast
from drivers_lib.core.records import BUILDING
from drivers_lib.export.description import Brand, ReportDescription
from drivers_lib.export.report import export_report
from drivers_lib.key_drivers.sections.actions import sliders
from drivers_lib.show.sliders import Response

AWKWARD = "</script><img src=x> \"$5\" & '6'"
RATINGS = pd.DataFrame(
    {"gain": np.linspace(5, 1, 8), "score": [3, 1, 4, 1, 5, 9, 2, 6]},
    index=[f"The agent did thing {k} really well" for k in range(8)],
)
WIDE = pd.DataFrame({f"Column number {k}": [1.5] * 9 for k in range(9)})


@pytest.fixture
def publish(page, tmp_path, monkeypatch):
    """Open the page that a build would make of these exhibits."""

    def open_page(*exhibits, brand=None):
        cell, new = nbformat.v4.new_code_cell(), nbformat.v4.new_output
        monkeypatch.setenv(BUILDING, "1")
        monkeypatch.setattr(
            show.exhibit,
            "display",
            lambda bundle, raw: cell.outputs.append(new("display_data", bundle)),
        )
        show.Section(list(exhibits)).show()
        made = {"inputs": [], "seed": None, "packages": {}}
        about = ReportDescription("Report", "", brand or Brand(), made, {}, False)
        files = export_report(nbformat.v4.new_notebook(cells=[cell]), about).files
        (tmp_path / "report.html").write_bytes(files["report.html"])
        page.goto((tmp_path / "report.html").as_uri())

    return open_page


def report():
    gains = RATINGS[["gain"]]
    bars = show.Chart("bar", gains, format=".1f", low=gains.gain - 1, high=gains.gain + 1)
    yield show.Title("What drives satisfaction", "400 respondents")
    yield show.Findings(
        "Satisfaction fell from 7.4 in the spring to 7.0 in the summer. Improve “Speed” first.",
        ["Together the drivers account for 52% of the differences between people."] * 6,
        level=show.Level("7.0", "out of 10", "Satisfaction"),
        actions=[
            show.Action(f"Raise “{name}”", "+4.6", "+4.4 to +4.9") for name in gains.index[:3]
        ],
    )
    yield show.Figure(bars, "Gains", finding="Improve “Speed” first.", base="Base: 400.")
    yield show.Heading("Price matters most")
    yield show.Figure(bars, "Shares", finding="Price matters most.")
    yield show.Table("wide", WIDE, "Wide", finding="Price matters more.")
    yield show.Caution("Not a cause.")
    yield show.Sliders("Mean", 7.0, ".2f", [show.Slider("Speed", 3.0, 1.0, 5.0, ".1f", 0.5)])
    yield show.Appendix()
    yield show.Heading("Method")
    yield show.Table("few", WIDE.iloc[:2, :2], "Few", folded=True, marks={WIDE.columns[0]: [1, 0]})


def test_the_answer_fits_the_first_screen(publish, page):
    page.set_viewport_size({"width": 1280, "height": 800})
    publish(*report())
    answer = page.locator(".answer")
    box = answer.bounding_box()
    assert box["y"] + box["height"] <= 800
    for part in ("7.0 out of 10", "likely +4.4 to +4.9", "Figure 1. Gains", "Base: 400.", "52%"):
        assert part in answer.inner_text()


def test_a_finding_is_said_once_and_the_appendix_is_listed_apart(publish, page):
    publish(*report())
    assert page.locator(".finding").all_inner_texts() == ["Price matters more."]
    lists = [each.locator("a").all_inner_texts() for each in page.locator("nav ol").all()]
    assert lists == [["Price matters most"], ["Method", "Provenance"]]
    assert page.inner_text(page.get_attribute("nav .secondary a", "href")) == "Method"


def test_a_folded_table_keeps_its_number_and_opens_in_print(publish, page):
    publish(*report())
    is_shown = "document.querySelector('details table').checkVisibility()"
    assert page.inner_text("summary") == "Table 2. Few" and not page.evaluate(is_shown)
    page.emulate_media(media="print")
    assert page.evaluate(is_shown) and not page.is_visible(".sliders")


def test_without_scripts_the_page_is_whole_and_has_no_controls(publish, page):
    publish(*report())
    assert page.is_visible("input") and page.is_visible("th button")
    plain = page.context.browser.new_page(java_script_enabled=False)
    plain.goto(page.url)
    assert plain.locator("input:visible, button:visible").count() == 0
    assert plain.locator("td").all_inner_texts() == page.locator("td").all_inner_texts()


TEXTS = """selector => [...document.querySelectorAll(selector)]
    .filter(each => [...each.childNodes].some(node => node.nodeType == 3 && node.data.trim()))
    .map(each => getComputedStyle(each)).map(style => [style.color, parseFloat(style.fontSize)])"""


@pytest.mark.parametrize("color", ["#ffd400", "#7fdbff", "#ffffff", "#777777"])
def test_any_brand_colour_gives_readable_text(publish, page, color):
    publish(*report(), brand=Brand(colors=(color,)))
    colors = {color for color, _ in page.evaluate(TEXTS, "main *")}
    assert len(colors) == 3  # ink, grey and one accent
    for each in colors:
        text = "#" + bytes(map(int, re.findall(r"\d+", each))).hex()
        assert contrast(text, "#f4f5f7") >= 4.5


def test_on_a_phone_all_text_is_legible_and_what_is_hidden_has_a_cue(publish, page):
    own = show.axes()
    own.text(0.5, 0.5, "Small print", fontsize=6)
    kinds = ("bar", "column", "line", "scatter", "pie")
    figures = [show.Figure(show.Chart(kind, RATINGS), kind) for kind in kinds]
    page.set_viewport_size({"width": 390, "height": 800})
    publish(*report(), *figures, show.Figure(own, "own"))
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert min(size for _, size in page.evaluate(TEXTS, "figure *")) >= 11
    pictures = page.evaluate("[...document.images].map(each => [each.currentSrc, each.width])")
    assert len(pictures) == 5
    for address, width in pictures:
        svg = b64decode(address.partition(",")[2]).decode()
        scale = width / float(re.search(r'viewBox="0 0 ([\d.]+)', svg)[1])
        assert scale * min(map(float, re.findall(r"([\d.]+)px", svg))) >= 11
    page.wait_for_selector(".more")
    boxes = page.eval_on_selector_all(
        ".scroll",
        """all => all.map(box => [box.parentNode.innerText.match(/\\d\\. (\\w+)/)[1],
            box.scrollWidth > box.clientWidth, getComputedStyle(box, '::before').content])""",
    )
    assert [name for name, hides, _ in boxes if hides] == ["Wide", "column", "pie", "own"]
    assert all(hides == ("Scroll" in cue) for _, hides, cue in boxes)


def test_long_tables_sort_by_their_raw_values(publish, page):
    frame = pd.DataFrame(
        {
            "name": [*(f"Q{k}" for k in (10, 9, 8, 7, 6, 5, 4, 3)), AWKWARD],
            "value": [1.01, 1.03, np.nan, 1.02, -np.inf, 1000, -2, np.inf, 20],
            "worded": ["−3 ▼", "+10 ▲", "+2", "−20", "0", "+1,000", "–", "+3", "+4"],
        }
    )
    columns = {"name": AWKWARD, "value": ("Value", ",.0f"), "worded": ("Worded", "s")}
    publish(show.Table("long", frame, "Long", columns), show.Table("short", frame[:8], "Short"))
    names = list(frame["name"])

    def click(column):
        page.locator("th button").nth(column).click()
        shown = page.locator("table").first.locator("td:first-child").all_inner_texts()
        return [names.index(name) for name in shown]

    assert page.locator("th button").all_inner_texts() == [AWKWARD, "Value", "Worded"]
    assert click(1) == [7, 5, 8, 1, 3, 0, 6, 4, 2]
    assert click(1) == [4, 6, 0, 3, 1, 8, 5, 7, 2]
    assert click(1) == list(range(9))
    assert click(0) == [8, 7, 6, 5, 4, 3, 2, 1, 0]
    assert click(2) == [5, 1, 8, 7, 2, 4, 0, 3, 6]


def what_if(outcome, path):
    if outcome == "unused answers":
        response = Response(1.2, [-np.inf, 0.3, np.inf], [-100, 0, 100, 100], [-1, 1], [0.4, 0.6])
        slider = show.Slider(AWKWARD, 0.4, 0.0, 1.0, ".0%", 2.0)
        return show.Sliders(AWKWARD, 12.0, "+.1f", [slider], response)
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.integers(1, 6, (400, 3)), columns=[*"abc"])
    liking = frame @ [0.9, 0.6, 0.4] + random.normal(size=400)
    frame["y"] = {
        "mean": liking.round().clip(1, 7),
        "nps": (1.5 * liking - 1.5).round().clip(0, 10),
        "yes/no": (liking > 6).astype(int),
    }[outcome]
    frame.to_csv(path, index=False)
    study = load_study(path, "y", [*"abc"], labels={"a": AWKWARD})
    return sliders(key_drivers.analyse(study, metric=None if outcome == "yes/no" else outcome))


@pytest.mark.parametrize("outcome", ["mean", "nps", "yes/no", "unused answers"])
def test_the_sliders_give_pythons_numbers(publish, page, outcome, tmp_path):
    exhibit = what_if(outcome, tmp_path / "survey.csv")
    assert (exhibit.response is None) == (outcome == "mean")
    publish(exhibit)
    assert page.locator("label span").first.inner_text() == AWKWARD
    start = page.locator("output").all_inner_texts()
    values = [slider.now for slider in exhibit.sliders]
    for share in (0.0, 0.37, 1.0):
        for place, slider in enumerate(exhibit.sliders):
            values[place] = slider.low + share * (slider.high - slider.low)
            control = page.locator("input").nth(place)
            control.evaluate("(input, to) => { input.value = to }", values[place])
            control.dispatch_event("input")
            expected = [show.number(exhibit.result(values), exhibit.format)]
            expected += map(show.number, values, (each.format for each in exhibit.sliders))
            assert page.locator("output").all_inner_texts() == expected != start
    page.click("text=Reset")
    assert page.locator("output").all_inner_texts() == start


def test_print_leaves_a_long_folded_table_of_the_appendix_to_the_workbook(publish, page):
    long = pd.DataFrame({"n": range(51)})
    first, second = (show.Table(name, long, "Long", folded=True) for name in "ab")
    publish(first, show.Appendix(), second)
    page.emulate_media(media="print")
    shown = page.locator("details table").evaluate_all("all => all.map(t => t.checkVisibility())")
    assert shown == [True, False]


def test_a_printed_table_repeats_its_header(publish, page):
    publish(show.Table("long", pd.DataFrame({"Heading": range(90)}), "Long"))
    text = subprocess.check_output(["pdftotext", "-", "-"], input=page.pdf(), timeout=60)
    assert text.count(b"Heading") > 1
