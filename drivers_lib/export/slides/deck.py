"""slides.pptx: a cover, the summary, and a slide for each exhibit that asks for one."""

from base64 import b64decode

from drivers_lib.core.records import Shown, ShownFigure, ShownFindings, ShownTable
from drivers_lib.export.description import Brand
from drivers_lib.export.office.bars import MOST_BARS
from drivers_lib.export.office.boxes import write
from drivers_lib.export.office.charts import native_chart
from drivers_lib.export.office.files import saved
from drivers_lib.export.office.scatter import SMALL
from drivers_lib.export.office.words import all_legible
from drivers_lib.export.slides.canvas import GAP, Canvas, Slides
from drivers_lib.export.slides.shapes import add_box, add_chart, add_picture
from drivers_lib.export.slides.story import Topic, story
from drivers_lib.export.slides.summary import add_answer, add_points, fit
from drivers_lib.export.slides.tables import PagedTable


def deck(title: str, subtitle: str, records: list[Shown], brand: Brand) -> bytes:
    # An exhibit that has no slide may be a very long table.
    records = [all_legible(each) if each.get("slide", True) else each for each in records]
    slides = Slides(brand)
    slides.add_cover(title, "\n".join(filter(None, [subtitle, brand.credits])))
    sources = ((each["base"], each["question"]) for each in records if each["kind"] == "title")
    teller = _Teller(slides, *next(sources, ("", "")))
    for topic in story(records):
        teller.tell(topic)
    slides.drop_empty_placeholders()
    return saved(slides.presentation, title, brand.author)


class _Teller:
    def __init__(self, slides: Slides, base: str, question: str) -> None:
        self.slides, self.base, self.question = slides, base, question

    def tell(self, topic: Topic) -> None:
        record = topic.record
        if record["kind"] == "appendix":
            self.slides.add_divider(record["words"])
            self._points(record["words"], topic.comments)
        elif record["kind"] == "heading":
            self._points(record["words"], topic.comments + topic.cautions)
        elif record["kind"] == "findings":
            self._summary(record, topic)
        else:
            self._exhibit(record, topic)

    def _summary(self, findings: ShownFindings, topic: Topic) -> None:
        headline = findings["headline"]
        canvas = self._slide(headline, with_text=True)
        later = _add_words(canvas, topic)
        add_answer(canvas, findings)
        points = findings["points"] + topic.cautions
        if not fit(canvas, points):  # a warning must not be what is left over
            points = topic.cautions + findings["points"]
        self._points(headline, add_points(canvas, points) + later, again=True)

    def _points(self, title: str, points: list[str], *, again: bool = False) -> None:
        while points:
            canvas = self._slide(title, with_text=True, again=again)
            points, again = add_points(canvas, points, alone=True), True

    def _exhibit(self, record: ShownTable | ShownFigure, topic: Topic) -> None:
        title, caption = record["finding"] or record["caption"], record["caption"]

        canvas = self._slide(title, base=record["base"])
        canvas.say_below(record["note"], 11)
        whole = canvas.say_below("\n".join(topic.cautions), 12, tint=canvas.paints.nth(1))
        later = _add_words(canvas, topic) + ([] if whole else topic.cautions)
        if record["kind"] == "table":
            below = canvas.room.less(
                top=canvas.room.height_for(f"{caption} (part 10 of 10)", 14) + GAP
            )
            table = PagedTable(record["columns"], below)
            pages = table.pages
            for page, rows in enumerate(pages, 1):
                if page > 1:
                    canvas = self._slide(title, base=record["base"], again=True)
                    canvas.say_below(record["note"], 11)
                _caption(canvas, record, f"part {page} of {len(pages)}" if len(pages) > 1 else "")
                table.add(canvas.slide, canvas.room, rows, canvas.paints)
        elif "chart" in record:
            _add_chart(canvas, record)
        else:
            _caption(canvas, record, "")
            add_picture(canvas.slide, canvas.room, b64decode(record["png"]), record["alt"])
        self._points(title, later, again=True)

    def _slide(
        self, title: str, *, base: str = "", with_text: bool = False, again: bool = False
    ) -> Canvas:
        canvas = self.slides.add(title, with_text=with_text, again=again)
        kind = "Question" if "?" in self.question else "Outcome"
        question = self.question and f"{kind}: {self.question}"
        canvas.say_below(" ".join(filter(None, [base or self.base, question])), 11)
        return canvas


def _add_chart(canvas: Canvas, figure: ShownFigure) -> None:
    spec = figure["chart"]
    is_cut = spec["kind"] == "bar" and len(spec["index"]) > MOST_BARS
    _caption(canvas, figure, f"the first {MOST_BARS} of {len(spec['index'])}" if is_cut else "")
    plot = native_chart(spec, canvas.room, canvas.paints)
    if plot.note:
        canvas.note(plot.note)
    if plot.key:
        box = add_box(canvas.slide, canvas.room.less(left=plot.box.width))
        write(box.text_frame, plot.key, SMALL, canvas.paints.ink)
    add_chart(canvas.slide, plot, figure["alt"])


def _caption(canvas: Canvas, record: ShownTable | ShownFigure, remark: str) -> None:
    if not record["finding"]:  # the caption is the title
        canvas.say(remark.capitalize(), 14, bold=True)
    else:
        canvas.say(record["caption"] + (f" ({remark})" if remark else ""), 14, bold=True)


def _add_words(canvas: Canvas, topic: Topic) -> list[str]:
    """The section's text and comment. Returns a comment that needs a slide of its own."""
    for words in topic.notes:
        canvas.note(words)
    whole = canvas.say("\n".join(topic.comments), 14, tint=canvas.paints.nth(0))
    return [] if whole else topic.comments
