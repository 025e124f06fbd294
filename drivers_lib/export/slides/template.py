"""The presentation that a deck starts from: the user's template, or a plain wide one."""

import io
import zipfile
from typing import Any

from pptx import Presentation
from pptx.enum.shapes import PP_PLACEHOLDER as Role
from pptx.enum.text import MSO_ANCHOR
from pptx.opc.constants import RELATIONSHIP_TYPE as Link
from pptx.opc.package import Part, XmlPart
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls, qn
from pptx.presentation import Presentation as Deck
from pptx.shapes.base import BaseShape
from pptx.util import Inches

from drivers_lib.core.errors import DriversError
from drivers_lib.export.description import Brand
from drivers_lib.export.office.files import rezipped
from drivers_lib.export.office.paints import in_brand_colors

TITLES = (Role.TITLE, Role.CENTER_TITLE)
BODIES = [Role.OBJECT, Role.BODY]
# The parts of a template that make its look. Views, comments and revisions are not among them.
DESIGN = (
    Link.SLIDE_MASTER,
    Link.NOTES_MASTER,
    Link.HANDOUT_MASTER,
    Link.THEME,
    Link.TABLE_STYLES,
    Link.FONT,
    Link.PRES_PROPS,
)
# The plain template's placeholders: left, top, width and height in inches.
PLACES = {
    Role.TITLE: (0.55, 0.3, 12.2, 1.0),
    Role.BODY: (0.55, 1.4, 12.2, 5.5),
    Role.CENTER_TITLE: (1.2, 1.8, 11.2, 2.2),
    Role.SUBTITLE: (1.2, 4.1, 11.2, 1.8),
    Role.FOOTER: (0.55, 7.0, 8.6, 0.35),
    Role.DATE: (9.2, 7.0, 1.3, 0.35),
    Role.SLIDE_NUMBER: (12.05, 7.0, 0.7, 0.35),
}
STRIPE = (
    f'<p:sp {nsdecls("p", "a")}><p:nvSpPr><p:cNvPr id="99" name="Stripe"/><p:cNvSpPr/><p:nvPr/>'
    '</p:nvSpPr><p:spPr><a:xfrm><a:off x="0" y="0"/><a:ext cx="411480" cy="6858000"/></a:xfrm>'
    '<a:prstGeom prst="rect"/><a:solidFill><a:schemeClr val="accent1"/></a:solidFill></p:spPr>'
    "</p:sp>"
)


def open_template(brand: Brand) -> Deck:
    if not brand.template:
        return _plain(brand)
    try:
        presentation = Presentation(io.BytesIO(rezipped(brand.template)))
    except (zipfile.BadZipFile, KeyError, ValueError) as error:
        raise DriversError("The brand's template is not a PowerPoint file.") from error
    _keep_only_the_design(presentation)
    return presentation


def _keep_only_the_design(presentation: Deck) -> None:
    """A template's own slides may be another client's, and so may whatever describes them."""
    main, package = presentation.part, presentation.part.package
    for key, link in list(package._rels.items()):
        if link.reltype != Link.OFFICE_DOCUMENT:
            package.drop_rel(key)
    for listing in main._element.xpath("p:custShowLst | .//*[local-name()='sectionLst']/.."):
        listing.getparent().remove(listing)
    for key, link in list(main.rels.items()):
        if link.reltype not in DESIGN:
            _unlink(main, key)
        elif link.reltype == Link.PRES_PROPS:  # it says which slides to show, print and publish
            link.target_part.blob = f"<p:presentationPr {nsdecls('p')}/>".encode()
    # A slide stays in the file while anything links to it, such as a button on a layout.
    for part in list(package.iter_parts()):
        for key, link in list(part.rels.items()):
            if link.reltype == Link.SLIDE:
                _unlink(part, key)


def _unlink(part: Part, key: str) -> None:
    part.rels.pop(key)
    if isinstance(part, XmlPart):
        for mention in part._element.xpath(".//*[@r:id]"):
            if mention.get(qn("r:id")) == key:
                mention.getparent().remove(mention)


def placeholders(page: Any, *roles: Role) -> list[Any]:
    """Those of a slide or a layout. python-pptx's annotations don't let either be iterated."""
    return [holder for holder in page.placeholders if holder.placeholder_format.type in roles]


def _plain(brand: Brand) -> Deck:
    presentation = Presentation()
    presentation.slide_width, presentation.slide_height = Inches(13.333), Inches(7.5)
    presentation.element.xpath("p:sldSz")[0].attrib.pop("type")
    for layout in list(presentation.slide_layouts):
        if layout.element.get("type") not in ("title", "obj", "secHead", "titleOnly"):
            presentation.slide_layouts.remove(layout)
    master = presentation.slide_master
    theme = master.part.part_related_by(Link.THEME)
    theme.blob = in_brand_colors(theme.blob, brand)
    for holder in placeholders(master, *PLACES):
        _put(holder, holder.placeholder_format.type)
    for layout in (presentation.slide_layouts[0], presentation.slide_layouts[2]):
        title, below = placeholders(layout, *TITLES, Role.SUBTITLE, Role.BODY)
        _put(title, Role.CENTER_TITLE)
        _put(below, Role.SUBTITLE)
        title.text_frame.vertical_anchor = MSO_ANCHOR.BOTTOM
        title.element.addprevious(parse_xml(STRIPE))
    for page in (master, *presentation.slide_layouts):
        for paragraph in page.element.xpath(".//a:lvl1pPr[@algn='ctr']"):
            paragraph.set("algn", "l")
        # Pale grey text, and a divider in capitals.
        for style in page.element.xpath(".//a:defRPr//a:tint"):
            style.getparent().remove(style)
        for style in page.element.xpath(".//a:defRPr[@cap]"):
            style.attrib.pop("cap")
    master.element.xpath(".//p:titleStyle//a:defRPr")[0].attrib.update({"b": "1", "sz": "2400"})
    master.element.xpath(".//p:titleStyle//a:schemeClr")[0].set("val", "tx2")
    return presentation


def _put(holder: BaseShape, role: Role) -> None:
    holder.left, holder.top, holder.width, holder.height = map(Inches, PLACES[role])
