"""A template's layouts, each read once, since python-pptx is slow to find a placeholder."""

from collections.abc import Sequence
from functools import cached_property

from pptx.enum.shapes import PP_PLACEHOLDER as Role
from pptx.presentation import Presentation
from pptx.shapes.base import BaseShape
from pptx.slide import SlideLayout

from drivers_lib.core.errors import DriversError
from drivers_lib.export.office.boxes import Box
from drivers_lib.export.slides.template import BODIES, TITLES, placeholders

FURNITURE = (Role.DATE, Role.FOOTER, Role.SLIDE_NUMBER)


class PageLayout:
    def __init__(self, page: SlideLayout) -> None:
        self.page, self.master = page, page.slide_master
        self._holders = [(each.placeholder_format.type, each) for each in placeholders(page, *Role)]

    def holders(self, *roles: Role) -> list[BaseShape]:
        return [holder for role, holder in self._holders if role in roles]

    @cached_property
    def title_box(self) -> Box:
        return Box.of(self.holders(*TITLES)[0])

    @cached_property
    def title_stretch(self) -> float:
        """How much wider than ordinary text a title may be. A template's font may be broad."""
        styles = self.holders(*TITLES)[0].element.xpath(".//a:defRPr/@cap")
        styles += self.master.element.xpath(".//p:titleStyle//a:defRPr/@cap")
        return 1.35 if styles[:1] == ["all"] else 1.12

    def distance(self, bodies: Sequence[Role] = ()) -> tuple[bool, bool, int, int]:
        """How far it is from having a title, one of these bodies, and nothing else."""
        own, is_cover = self.holders(*bodies), bool(self.holders(Role.CENTER_TITLE))
        parts = len(self._holders) - len(self.holders(*FURNITURE))
        wants_cover = Role.SUBTITLE in bodies
        room = max(((body.width or 0) * (body.height or 0) for body in own), default=0)
        return bool(bodies) and not own, is_cover != wants_cover, parts, 0 if wants_cover else -room


def choose_layouts(
    presentation: Presentation,
) -> tuple[PageLayout, PageLayout, PageLayout, PageLayout]:
    """Those for the cover, a divider, text and an exhibit."""
    pages = (page for master in presentation.slide_masters for page in master.slide_layouts)
    titled = [layout for layout in map(PageLayout, pages) if layout.holders(*TITLES)]
    if not titled:
        raise DriversError("The brand's template has no layout with a title.")
    cover = min(titled, key=lambda layout: layout.distance([Role.SUBTITLE]))
    text = min(titled, key=lambda layout: layout.distance(BODIES))
    # A template may have one master for covers and another for content.
    content = [layout for layout in titled if layout.master == text.master]
    bare = min(content, key=PageLayout.distance)
    dividers = (layout for layout in content if layout.page.element.get("type") == "secHead")
    return cover, next(dividers, bare), text, bare
