import io
import re
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from pptx import Presentation
from pptx.opc.constants import RELATIONSHIP_TYPE as Link

from drivers_lib import show
from drivers_lib.core.colors import AA, contrast
from drivers_lib.core.records import MIME
from drivers_lib.export.description import Brand
from drivers_lib.export.office.boxes import Box
from drivers_lib.export.office.labels import find_seats
from drivers_lib.export.office.words import as_title, wrapped
from drivers_lib.export.slides.deck import deck
from drivers_lib.show.prose import Action, Appendix, Level

STEM = "Thinking about your last call. How far do you agree or disagree with the statement that"
WAVES = ["May", "June", "July"]
TITLE = show.Title("Study", base="Base: 90 respondents, North.", question="How likely?")
FINDINGS = show.Findings(
    "It fell.",
    ["A point"],
    level=Level("7.2", "out of 10", "Satisfaction"),
    actions=[Action("Raise “Speed”", "+0.3 points", "+0.2 to +0.4")],
)


@pytest.fixture
def slides(monkeypatch):
    """The slides after the cover, for some exhibits or ready records."""

    def make(*exhibits, **brand):
        records = []
        monkeypatch.setattr(show.exhibit, "display", lambda b, raw: records.append(b.get(MIME)))
        for each in exhibits:
            records.append(each) if isinstance(each, dict) else each.show()
        made = deck("Title", "", list(filter(None, records)), Brand(**brand))
        return list(Presentation(io.BytesIO(made)).slides)[1:]

    return make


def figure(kind="bar", frame=None, finding="Found.", base="", **spec):
    frame = pd.DataFrame({"y": [1.0, 2, 3]}, index=WAVES) if frame is None else frame
    chart = show.Chart(kind, frame, **spec)
    return show.Figure(chart, "Caption", finding=finding, base=base, slide=True)


def comment(words):
    return {"kind": "comment", "words": words}


def words(slide):
    return "\n".join(slide.element.xpath(".//a:t/text()"))


def titles(slides):
    return [slide.shapes.title.text for slide in slides]


def notes(slide):
    return slide.notes_slide.notes_text_frame.text


def chart(slide):
    return next(shape.chart for shape in slide.shapes if shape.has_chart)


def rows(slide):
    table = next(shape.table for shape in slide.shapes if shape.has_table)
    return [[cell.text for cell in row.cells] for row in table.rows]


def sizes(shape):
    return {int(size) / 100 for size in shape.element.xpath(".//a:rPr/@sz")}


def template():
    """python-pptx's own, which is 4:3."""
    Presentation().save(saved := io.BytesIO())
    return saved.getvalue()


def test_the_summary_has_the_level_the_actions_and_the_points(slides):
    [summary] = slides(TITLE, FINDINGS)
    assert summary.shapes.title.text == "It fell."
    assert max(sizes(next(s for s in summary.shapes if "7.2" in getattr(s, "text", "")))) >= 48
    assert rows(summary)[1] == ["1. Raise “Speed”", "+0.3 points\nlikely +0.2 to +0.4"]
    assert summary.placeholders[1].text == "A point"


def test_many_points_go_on_in_readable_type_and_a_caution_stays_first(slides):
    points = [f"Point {n}. {STEM}" for n in range(30)]
    made = slides(show.Findings("It fell.", points), show.Caution("Beware"))
    bodies = [slide.placeholders[1] for slide in made]
    assert "\n".join(body.text for body in bodies).split("\n") == ["Beware", *points]
    assert min(min(sizes(body)) for body in bodies) >= 14


def test_a_divider_comes_only_before_slides_of_the_appendix(slides):
    made = slides(figure(), Appendix(), figure(finding="Later."))
    assert titles(made) == ["Found.", "Technical appendix", "Later."]
    assert titles(slides(figure(), Appendix(), show.Heading("Data"))) == ["Found."]


def test_a_table_of_the_findings_may_have_its_slide_in_the_appendix(slides):
    grid = show.Table("t", pd.DataFrame({"n": [1]}), "Grid", slide="appendix")
    assert titles(slides(grid, figure(), Appendix())) == ["Found.", "Technical appendix", "Grid"]
    assert titles(slides(grid, figure())) == ["Found."]


def test_a_slide_has_its_base_and_question_and_no_number(slides):
    usual, own = map(words, slides(TITLE, figure(), figure(base="Base: 40 respondents.")))
    assert "Base: 90 respondents, North. Question: How likely?" in usual
    assert "Base: 40 respondents. Question: How likely?" in own
    assert "Figure" not in usual


def test_titles_keep_one_size_and_lose_nothing(slides):
    long = f"“{STEM} staff are polite” is first, and “{STEM} waits are short” last. Act now."
    short, shortened = slides(figure(), figure(finding=long))
    assert sizes(short.shapes.title) == sizes(shortened.shapes.title) == {24}
    assert re.fullmatch(r"“Th.*….*polite” is first, and “.*….*short” last\.", *titles([shortened]))
    assert "Act now." in words(shortened)
    assert notes(shortened) == long


def test_a_title_shrinks_a_little_before_it_loses_a_word(slides):
    finding = (
        "“I would recommend this company as a place to work” is 3.27 out of 5 for Customer Care, "
        "not clearly different from 3.42 for the whole company."
    )
    [slide] = slides(figure(finding=finding))
    assert titles([slide]) == [finding] and sizes(slide.shapes.title) == {20}


@pytest.mark.parametrize("finding", ["word " * 60 + "end.", "語" * 200, "x" * 300])
def test_a_title_with_no_shorter_form_is_said_whole_below(finding):
    title, rest = as_title(finding, 600, 20)
    assert len(wrapped(title, 600, 20)) <= 2
    assert rest == finding


def test_a_comment_and_text_stay_with_their_section(slides):
    text = {"kind": "text", "words": "Background"}
    first, second, bare = slides(
        *[show.Heading("One"), comment("=Ours <b>"), text, figure(), figure()],
        *[show.Heading("Two"), comment("No chart")],
    )
    assert "=Ours <b>" in words(first)
    assert notes(first) == "Background"
    assert "Ours" not in words(second)
    assert words(bare).startswith("Two\nNo chart")


def test_a_comment_under_a_markdown_heading_goes_with_what_follows(slides):
    before, after = slides(figure(), comment("Ours"), figure())
    assert ("Ours" in words(before), "Ours" in words(after)) == (False, True)


def test_a_long_comment_is_shown_whole(slides):
    long = " ".join(f"word{n}" for n in range(900))
    _, *more = slides(show.Heading("One"), comment(long), figure())
    assert " ".join(slide.placeholders[1].text for slide in more) == long


def test_a_caution_in_the_findings_is_never_left_out(slides):
    unseen = show.Table("t", pd.DataFrame({"n": [1]}), "Folded")
    [slide] = slides(figure(), unseen, show.Caution("Not cause"), Appendix())
    assert "Not cause" in words(slide)


def test_bars_start_at_zero_with_intervals_values_and_grey(slides):
    [slide] = slides(figure(low=[0.5, 1, 2], high=[2, 3, 5], muted=[False, True, True]))
    drawn = chart(slide)
    find = drawn._chartSpace.xpath
    assert drawn.value_axis.minimum_scale == 0
    assert find(".//c:catAx/c:crosses/@val") == ["autoZero"]
    assert find(".//c:plus//c:v/text()") == ["1.0", "1.0", "2.0"]
    assert find(".//c:dPt/c:idx/@val") == ["1", "2"]
    assert set(map(float, find(".//c:dLbl//c:x/@val"))) == {0}  # not at the interval's end


def test_a_line_over_words_is_a_line_with_a_band(slides):
    [slide] = slides(figure("line", low=[-1, 1, 2], high=[2, 3, 5]))
    band, line = chart(slide).plots
    assert list(line.categories) == WAVES
    assert [series.values for series in line.series] == [(1, 2, 3)]
    assert [series.values for series in band.series] == [(-1, 1, 2), (3, 2, 3)]


def test_a_band_does_not_drop_to_zero_at_a_missing_wave(slides):
    frame = pd.DataFrame({"y": [1, None, 3]}, index=WAVES)
    [slide] = slides(figure("line", frame, low=frame["y"] - 1, high=frame["y"] + 1))
    assert len(chart(slide).plots) == 1
    assert chart(slide)._chartSpace.xpath(".//c:plus//c:pt/@idx") == ["0", "2"]


def test_lines_are_named_at_their_ends(slides):
    frame = pd.DataFrame({"Acme": [1, 2, 3], "Bolt": [2, 1, None]}, index=WAVES)
    drawn = chart(*slides(figure("line", frame, format=".0f")))
    assert drawn._chartSpace.xpath(".//c:dLbl//a:t/text()") == ["Acme 3", "Bolt 1"]
    assert not drawn.has_legend


def test_a_map_names_its_quadrants_and_the_points_that_are_not_missing(slides):
    frame = pd.DataFrame({"x": [1, None, 3], "y": [4, 5, 6]}, index=[*"abc"])
    spec = {"crosshair": (2, 5), "quadrants": [*"PQRS"], "muted": [False, False, True]}
    drawn = chart(*slides(figure("scatter", frame, **spec)))
    assert drawn.plots[0].series[0].values == (4, 6)
    assert drawn._chartSpace.xpath(".//c:dLbl//a:t/text()") == [*"acPQRS"]
    assert drawn._chartSpace.xpath(".//c:dPt/c:idx/@val") == ["1"]


def test_names_of_close_points_do_not_collide():
    spots = [(400 + 9 * (n % 3), 150 + 7 * (n // 3)) for n in range(9)]
    seats = find_seats(spots, ["A driver's name"] * 9, 12, Box(0, 0, 800, 300), [])
    for a, b in combinations([seat.box for seat in seats], 2):
        assert a.right <= b.left or b.right <= a.left or a.bottom <= b.top or b.bottom <= a.top


def test_leaders_in_a_crowd_seldom_run_through_another_point():
    crosses = []
    for seed in range(30):
        spots = np.random.default_rng(seed).normal((400, 150), (45, 30), (8, 2))
        seats = find_seats(spots.tolist(), ["A driver's name"] * 8, 12, Box(0, 0, 800, 300), [])
        for spot, (box, side, *_) in zip(spots, seats, strict=True):
            if not side:
                end = np.clip(spot, (box.left, box.top), (box.right, box.bottom))
                others = spots[np.linalg.norm(spots - spot, axis=1) > 8]
                gaps = np.linalg.norm(np.linspace(spot, end, 50)[:, None] - others, axis=2)
                crosses.append(gaps.min() < 4)
    assert len(crosses) > 50 and np.mean(crosses) < 0.04


def test_a_crowded_map_has_numbers_and_a_key(slides):
    names = [f"{STEM} {n}" for n in range(20)]
    frame = pd.DataFrame({"x": [0] * 19 + [9], "y": [0] * 19 + [9]}, index=names)
    [slide] = slides(figure("scatter", frame))
    assert chart(slide)._chartSpace.xpath(".//c:dLbl//a:t/text()")[:2] == ["1", "2"]
    assert "20. Thinking" in words(slide)
    assert names[7] in notes(slide)


def test_a_long_table_keeps_a_variables_bins_together(slides):
    names = [name for variable in "ABCDEFG" for name in [variable, "", "", "", "", ""]]
    frame = pd.DataFrame({"variable": names, "points": range(42)})
    pages = [rows(slide) for slide in slides(show.Table("t", frame, "Points", slide=True))]
    assert len(pages) > 1
    assert [int(row[1]) for page in pages for row in page[1:]] == list(range(42))
    assert all(page[0] == pages[0][0] and int(page[1][1]) % 6 == 0 for page in pages)


def test_with_a_template_no_colour_or_font_is_fixed(slides):
    table = show.Table("t", pd.DataFrame({"n": [1]}), "Table", slide=True)
    bars = figure(low=[0, 1, 2], high=[2, 3, 4], muted=[True] * 3)
    made = slides(TITLE, FINDINGS, table, bars, figure("line"), template=template())
    for part in [*(slide.part for slide in made), *(chart(slide).part for slide in made[2:])]:
        assert not re.search(b"srgbClr|typeface", part.blob)


@pytest.mark.parametrize("kind", ["bar", "line", "scatter"])
def test_a_control_character_in_a_label_is_shown_by_its_symbol(slides, kind):
    frame = pd.DataFrame({"x": [1.0, 2], "y": [3.0, 4]}, index=["bell\a", "b"])
    [slide] = slides(figure(kind, frame, finding="It rings\a."), author="A\a")
    assert titles([slide]) == ["It rings␇."] and "bell␇" in chart(slide).part.blob.decode()


def test_a_pale_brand_has_readable_text(slides):
    [summary] = slides(FINDINGS, colors=("#ffee00",))
    theme = summary.slide_layout.slide_master.part.part_related_by(Link.THEME).blob.decode()
    assert set(summary.element.xpath(".//a:rPr//a:schemeClr/@val")) == {"tx1", "tx2"}
    assert contrast("#" + re.search('<a:dk2><a:srgbClr val="(.{6})', theme)[1], "#ffffff") >= AA


def test_long_words_everywhere_leave_room_for_the_chart(slides):
    long = f"{STEM} " * 8
    bars = show.Figure(figure().drawing, long, finding=long, note=long, base=long, slide=True)
    exhibits = [show.Heading("One"), comment(long), bars, show.Caution(long)]
    slide = slides(*exhibits, template=template())[0]
    boxes = sorted(map(Box.of, list(slide.shapes)[2:]), key=lambda box: box.top)
    assert all(a.bottom <= b.top + 0.01 for a, b in combinations(boxes, 2))
    assert next(shape for shape in slide.shapes if shape.has_chart).height.pt > 100


def test_a_value_that_rounds_to_zero_has_no_sign(slides):
    frame = pd.DataFrame({"y": [-0.01, 2]})
    (slide,) = slides(figure(frame=frame, format="+.1f", low=[-1, 1], high=[1, 3]))
    codes = chart(slide)._chartSpace.xpath(".//c:dLbl/c:numFmt/@formatCode")
    assert codes == ['"0.0";"0.0"', "+0.0;-0.0;0.0"]
    (plain,) = slides(figure(frame=frame, format="+.1f"))
    assert chart(plain)._chartSpace.xpath(".//c:dLbl/c:numFmt/@formatCode") == codes[:1]


def test_a_map_ends_at_100_percent_and_has_room_for_its_lower_names(slides):
    frame = pd.DataFrame({"x": [0.01, 0.93], "y": [0.002, 0.3]}, index=["A", "B"])
    formats = {"format": ".0%", "x_format": ".0%"}
    (slide,) = slides(figure("scatter", frame, quadrants=tuple("abcd"), **formats))
    across, up = chart(slide).category_axis, chart(slide).value_axis
    assert across.maximum_scale == 1
    assert up.minimum_scale < 0 and up.tick_labels.number_format == "0%;;0%"


def test_a_scorecards_long_choices_and_its_points_share_one_slide(slides):
    choice = "Or accept the 69% who score 534 or more, which stops 50% of “Charged Off” cases and "
    action = Action(choice + "loses 27% of other cases", "“Charged Off” rate from 14.3% to 10.2%")
    findings = show.Findings(
        f"It ranks well. {STEM} it holds a third of the cases.",
        [f"Point {n}" for n in range(5)],
        level=Level("14.3%", "rate", "Held out"),
        actions=[action] * 3,
    )
    (slide,) = slides(show.Title("Loans", base="Base: 9.", question="loan_status"), findings)
    assert "Base: 9. Outcome: loan_status" in words(slide)


def test_words_keep_clear_of_the_numbers_before_them(slides):
    frame = pd.DataFrame({"name": ["a"], "points": [1], "best": ["b"]})
    (slide,) = slides(show.Table("t", frame, "Caption", slide=True))
    table = next(shape.table for shape in slide.shapes if shape.has_table)
    assert table.cell(1, 2).margin_left > table.cell(1, 0).margin_left
