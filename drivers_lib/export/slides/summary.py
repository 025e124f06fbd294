"""The summary's parts: the level as a big figure, the actions with their worth, and points."""

from dataclasses import replace

from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.util import Pt

from drivers_lib.core.records import ShownFindings
from drivers_lib.export.office.boxes import INSET, Box, write
from drivers_lib.export.office.paints import TINT, fill
from drivers_lib.export.office.words import (
    LINE_HEIGHT,
    text_height,
    text_width,
    with_short_labels,
    wrapped,
)
from drivers_lib.export.slides.canvas import WIDE, Canvas
from drivers_lib.export.slides.shapes import add_box, place
from drivers_lib.export.slides.tables import BROAD, ruled_table
from drivers_lib.export.slides.template import BODIES

LEVEL_SHARE, WORTH_SHARE = 0.23, 0.3  # of the slide's width
POINT_SIZES = (18, 16, 14)
BULLET, HEADER = 27, 26
AIRY = 1.4  # how much taller the actions are where there is room


def add_answer(canvas: Canvas, findings: ShownFindings) -> None:
    """The level on the left, and the actions beside it."""
    level, actions = findings["level"], findings["actions"]
    canvas.take(0)
    if not (level or actions):
        return
    beside = canvas.room.width * LEVEL_SHARE if level else 0
    worths = [text_width(a["worth"], BROAD * 16) for a in actions]
    worths += [text_width(f"likely {a['range']}", 13) for a in actions]
    worth_width = min(max([130, *worths]) + 2 * INSET, WORTH_SHARE * canvas.room.width)
    width = canvas.room.width - beside - worth_width - (2 * INSET if level else 0)
    brief = all(text_width(a["words"], 16) <= 1.5 * width for a in actions)
    size = 16 if brief and canvas.room.width > WIDE else 14
    words = [_wording(canvas, f"{n}. {a['words']}", width, size) for n, a in enumerate(actions, 1)]
    heights = [
        max(
            text_height(each, width - 2 * INSET, size),
            _worth_height(action["worth"], action["range"], worth_width),
        )
        + 10
        for each, action in zip(words, actions, strict=True)
    ]
    rest = replace(canvas, room=canvas.room.less(top=HEADER + AIRY * sum(heights) + 20))
    if fit(rest, findings["points"], POINT_SIZES[0]):
        heights = [AIRY * height for height in heights]
    box = canvas.take(max(HEADER + sum(heights), 150 if level else 0))
    canvas.take(0)
    if level:
        panel = box._replace(width=beside) if actions else box
        _add_level(canvas, panel, level["value"], level["unit"], level["label"])
    if not actions:
        return
    box = box.less(left=beside + 2 * INSET if level else 0)
    widths = [width, box.width - width]
    table = ruled_table(canvas.slide, box, widths, [HEADER, *heights], canvas.paints)
    ink, strong = canvas.paints.ink, canvas.paints.strong
    write(table.cell(0, 0).text_frame, "What to do", 14, ink, bold=True)
    worth = "What it is worth" if any(action["worth"] for action in actions) else ""
    write(table.cell(0, 1).text_frame, worth, 14, ink, bold=True)
    for row, action in enumerate(actions, 1):
        write(table.cell(row, 0).text_frame, words[row - 1], size, ink)
        write(table.cell(row, 1).text_frame, action["worth"], 16, strong, bold=True)
        if action["range"]:
            write(table.cell(row, 1).text_frame, f"likely {action['range']}", 12, ink)


def _wording(canvas: Canvas, action: str, width: float, size: int) -> str:
    forms = [with_short_labels(action, letters) for letters in (len(action), 80, 60, 40)]
    short = next((f for f in forms if len(wrapped(f, width - 2 * INSET, size)) <= 3), forms[-1])
    if short != action:
        canvas.note(action)
    return short


def _worth_height(worth: str, likely: str, width: float) -> float:
    return text_height(worth, width - 2 * INSET, 16) + (12 * LINE_HEIGHT if likely else 0)


def _add_level(canvas: Canvas, box: Box, value: str, unit: str, label: str) -> None:
    shape, width = add_box(canvas.slide, box), box.width - 2 * INSET
    fill(shape.fill, canvas.paints.nth(0), TINT)
    frame = shape.text_frame
    size = min(60, int(width / (1.2 * text_width(value, 1) or 1)))
    write(frame, value, size, canvas.paints.strong, bold=True)
    if unit:
        write(frame, unit, 16, canvas.paints.ink, bold=True)
    lines = int((box.height - 2 * INSET) / LINE_HEIGHT - size - (16 if unit else 0)) // 14
    what, _, whose = label.partition(" · ")  # a long question must not crowd out the base
    whose = whose and canvas.within(whose, 14, box.width, 2)
    lines -= len(wrapped(whose, width, 14)) if whose else 0
    for words in filter(None, [canvas.within(what, 14, box.width, max(1, lines)), whose]):
        write(frame, words, 14, canvas.paints.ink)
    frame.vertical_anchor = MSO_ANCHOR.MIDDLE
    for paragraph in frame.paragraphs:
        paragraph.alignment = PP_ALIGN.CENTER


def add_points(canvas: Canvas, points: list[str], *, alone: bool = False) -> list[str]:
    """Returns those that don't fit in readable type. A slide for them `alone` takes some."""
    count = next((n for n in range(len(points), 0, -1) if fit(canvas, points[:n])), 0)
    if alone and not count:  # a point that is longer than a slide is divided
        lines = wrapped(points[0], canvas.room.width - BULLET - 2 * INSET, POINT_SIZES[-1])
        most = max(1, int(canvas.room.height / (POINT_SIZES[-1] * LINE_HEIGHT)) - 1)
        parts = filter(None, [" ".join(lines[:most]), " ".join(lines[most:])])
        points, count = [*parts, *points[1:]], 1
    if count < len(points) < 2 * count:  # or the next slide would be all but empty
        count = len(points) // 2
    if count:
        _write_points(canvas, points[:count])
    return points[count:]


def fit(canvas: Canvas, points: list[str], size: int = POINT_SIZES[-1]) -> bool:
    room = canvas.room.less(left=BULLET)
    return sum(room.height_for(point, size) - INSET + size / 2.5 for point in points) <= room.height


def _write_points(canvas: Canvas, points: list[str]) -> None:
    holder = canvas.holder(canvas.room, *BODIES)
    place(holder, canvas.room)
    size = next((size for size in POINT_SIZES if fit(canvas, points, size)), POINT_SIZES[-1])
    if any(shape.has_table for shape in canvas.slide.shapes):  # no larger than the actions
        size = min(size, 16)
    write(holder.text_frame, "\n".join(points), size)
    holder.text_frame.vertical_anchor = MSO_ANCHOR.TOP
    for paragraph in holder.text_frame.paragraphs:
        paragraph.space_before, paragraph.space_after = Pt(0), Pt(size / 2.5)
        paragraph.line_spacing = 1.0
