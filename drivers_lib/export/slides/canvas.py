"""New slides in a template's layouts, and the room that is left on one as it fills."""

from copy import deepcopy
from dataclasses import dataclass

from pptx.enum.shapes import PP_PLACEHOLDER as Role
from pptx.enum.text import MSO_ANCHOR
from pptx.shapes.autoshape import Shape
from pptx.slide import Slide
from pptx.util import Emu

from drivers_lib.export.description import Brand
from drivers_lib.export.office.boxes import INSET, Box, write
from drivers_lib.export.office.paints import TINT, Paint, Paints, fill, read_paints
from drivers_lib.export.office.words import LINE_HEIGHT, as_title, clipped
from drivers_lib.export.slides.layouts import PageLayout, choose_layouts
from drivers_lib.export.slides.shapes import add_box, add_picture, place
from drivers_lib.export.slides.template import BODIES, TITLES, open_template, placeholders

FOOT_HEIGHT, GAP = 43, 6
MOST_LINES, KEPT = 4, 200  # of any one text, and the height that texts leave for an exhibit
WIDE = 760  # a title of more points than this takes the larger type


@dataclass
class Canvas:
    slide: Slide
    room: Box
    paints: Paints

    def take(self, height: float) -> Box:
        box, self.room = self.room._replace(height=height), self.room.less(top=height + GAP)
        return box

    def say(self, text: str, size: int, *, bold: bool = False, tint: Paint | None = None) -> bool:
        """Words at the top of the room. Returns whether they are whole."""
        if short := self.within(text, size, self.room.width, self._spare_lines(size)):
            self._add(self.take(self.room.height_for(short, size)), short, size, bold, tint)
        return short == text

    def say_below(self, text: str, size: int, *, tint: Paint | None = None) -> bool:
        if short := self.within(text, size, self.room.width, self._spare_lines(size)):
            height = self.room.height_for(short, size)
            self._add(self.room.less(top=self.room.height - height), short, size, False, tint)
            self.room = self.room.less(bottom=height + (GAP if tint else 0))
        return short == text

    def note(self, text: str) -> None:
        """The speaker's notes hold in full whatever the slide shortens."""
        frame = self.slide.notes_slide.notes_text_frame
        if frame is not None:  # a template's notes may have no place for text
            frame.text = f"{frame.text}\n{text}".strip()

    def holder(self, box: Box, *roles: Role) -> Shape:
        """The slide's placeholder, or a text box if the template has none."""
        return (placeholders(self.slide, *roles) or [add_box(self.slide, box)])[0]

    def within(self, text: str, size: int, width: float, lines: int) -> str:
        if (short := clipped(text, width - 2 * INSET, size, lines)) != text:
            self.note(text)
        return short

    def _spare_lines(self, size: int) -> int:
        return max(1, min(MOST_LINES, int((self.room.height - KEPT) / (size * LINE_HEIGHT))))

    def _add(self, box: Box, text: str, size: int, bold: bool, tint: Paint | None) -> None:
        shape = add_box(self.slide, box)
        write(shape.text_frame, text, size, self.paints.ink, bold)
        shape.text_frame.vertical_anchor = MSO_ANCHOR.MIDDLE
        if tint:
            fill(shape.fill, tint, TINT)


class Slides:
    def __init__(self, brand: Brand) -> None:
        self.brand, self.presentation = brand, open_template(brand)
        self.cover, self.divider, self.with_text, self.bare = choose_layouts(self.presentation)
        self.paints = read_paints(self.bare.master, brand)
        self.width = Emu(self.presentation.slide_width or 0).pt
        self.foot = Emu(self.presentation.slide_height or 0).pt - FOOT_HEIGHT
        self.title_size = 24 if self.bare.title_box.width > WIDE else 20
        # Exhibits end where the template's own text does, clear of any artwork below it.
        ends = [Box.of(body).bottom for body in self.with_text.holders(*BODIES)[:1]]
        self.end = min([self.foot, *(end for end in ends if end > 0.7 * self.foot)])

    def add_cover(self, title: str, subtitle: str) -> None:
        canvas = self._add(self.cover)
        self._fit(canvas.holder(canvas.room, *TITLES), title, range(40, 17, -2))
        self._fit(canvas.holder(canvas.room, Role.SUBTITLE), subtitle, range(20, 11, -2))
        if self.brand.logo:
            box = Box(canvas.room.left + INSET, 43, 173, 65)
            add_picture(canvas.slide, box, self.brand.logo, "Logo", align=0)

    def add_divider(self, title: str) -> None:
        canvas = self._add(self.divider)
        self._fit(canvas.holder(canvas.room, *TITLES), title, range(36, 17, -2))

    def add(self, finding: str, *, with_text: bool = False, again: bool = False) -> Canvas:
        """A slide under a title of at most two lines. `again` is for one that continues another."""
        layout = self.with_text if with_text else self.bare
        canvas = self._add(layout)
        holder = canvas.holder(canvas.room, *TITLES)
        box, size = layout.title_box, self.title_size
        if (lack := 2 * size * LINE_HEIGHT + INSET - box.height) > 0:
            place(holder, box.less(bottom=-lack))
            canvas.room = canvas.room.less(top=lack)
        stretch = layout.title_stretch if self.brand.template else 1
        forms = {k: as_title(finding, box.width - 2 * INSET, k * stretch) for k in (size, size - 4)}
        size = next((k for k, (title, _) in forms.items() if "…" not in title), size)
        title, rest = forms[size]
        write(holder.text_frame, title, size)
        if title != finding:
            canvas.note(finding)
        if not again:
            canvas.say(rest, 16)
        if self.brand.logo:
            corner = Box(self.width - 194, self.foot + 6, 100, 29)
            add_picture(canvas.slide, corner, self.brand.logo, "Logo", align=1)
        return canvas

    def drop_empty_placeholders(self) -> None:
        for slide in self.presentation.slides:
            for holder in list(slide.placeholders):
                if not (holder.has_text_frame and holder.text):
                    holder.element.getparent().remove(holder.element)

    def _fit(self, shape: Shape, text: str, sizes: range) -> None:
        box = Box.of(shape)
        size = next((s for s in sizes if box.height_for(text, s) <= box.height), sizes[-1])
        write(shape.text_frame, text, size)

    def _add(self, layout: PageLayout) -> Canvas:
        slide = self.presentation.slides.add_slide(layout.page)
        title = layout.title_box
        room = Box(title.left, title.bottom, title.width, max(self.end - title.bottom, FOOT_HEIGHT))
        canvas = Canvas(slide, room, self.paints)
        # A new slide gets neither its layout's number nor its footer unless they are copied.
        for holder in layout.holders(Role.SLIDE_NUMBER, Role.FOOTER):
            copy = deepcopy(holder.element)
            copy.xpath(".//p:cNvPr")[0].set("id", str(max(s.shape_id for s in slide.shapes) + 1))
            slide.shapes.element.insert_element_before(copy, "p:extLst")
        if self.brand.footer:
            footer = canvas.holder(room._replace(top=self.foot, height=FOOT_HEIGHT), Role.FOOTER)
            footer.text_frame.clear()
            write(footer.text_frame, self.brand.footer, 10)
        return canvas
