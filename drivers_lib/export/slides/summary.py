"""The summary's parts: the level as a big figure, the actions with their worth, and points."""

from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.util import Pt

from drivers_lib.core.records import ShownFindings
from drivers_lib.export.slides.canvas import Canvas
from drivers_lib.export.slides.shapes import INSET, Box, add_box, place, write
from drivers_lib.export.slides.tables import ruled_table
from drivers_lib.export.slides.template import BODIES
from drivers_lib.export.slides.theme import TINT, fill
from drivers_lib.export.slides.words import LINE_HEIGHT, text_width, wrapped

LEVEL_SHARE, WORTH_SHARE = 0.25, 0.3  # of the slide's width, and of the actions'
POINT_SIZES = (18, 16, 14)
BULLET, HEADER = 27, 26


def add_answer(canvas: Canvas, findings: ShownFindings) -> None:
    """The level on the left, and the actions beside it."""
    level, actions = findings["level"], findings["actions"]
    if not (level or actions):
        return
    beside = canvas.room.width * LEVEL_SHARE if level else 0
    width = (canvas.room.width - beside - 2 * INSET) * (1 - WORTH_SHARE)
    words = [f"{n}. {action['words']}" for n, action in enumerate(actions, 1)]
    size = 18 if all(len(wrapped(each, width - 2 * INSET, 18)) <= 2 for each in words) else 14
    lines = (len(wrapped(each, width - 2 * INSET, size)) for each in words)
    heights = [max(52, count * size * LINE_HEIGHT + INSET) for count in lines]
    canvas.take(0)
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
        write(table.cell(row, 1).text_frame, action["worth"], size, strong, bold=True)
        if action["range"]:
            write(table.cell(row, 1).text_frame, f"likely {action['range']}", 12, ink)


def _add_level(canvas: Canvas, box: Box, value: str, unit: str, label: str) -> None:
    shape, width = add_box(canvas.slide, box), box.width - 2 * INSET
    fill(shape.fill, canvas.paints.nth(0), TINT)
    frame = shape.text_frame
    size = min(60, int(width / (1.2 * text_width(value, 1) or 1)))
    write(frame, value, size, canvas.paints.strong, bold=True)
    if unit:
        write(frame, unit, 16, canvas.paints.ink, bold=True)
    lines = int((box.height - 2 * INSET) / LINE_HEIGHT - size - (16 if unit else 0)) // 14
    write(frame, canvas.within(label, 14, box.width, max(1, lines)), 14, canvas.paints.ink)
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
    write(holder.text_frame, "\n".join(points), size)
    holder.text_frame.vertical_anchor = MSO_ANCHOR.TOP
    for paragraph in holder.text_frame.paragraphs:
        paragraph.space_before, paragraph.space_after = Pt(0), Pt(size / 2.5)
        paragraph.line_spacing = 1.0
