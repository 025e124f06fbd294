"""Pictures and charts in the text. Nothing is drawn again for them."""

import io
import re
from base64 import b64decode

from docx.document import Document
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.shared import Emu, Pt
from PIL import Image

from drivers_lib.export.word.text import attribute

SCHEMAS = "http://schemas.openxmlformats.org/drawingml/2006"
NAMESPACES = (
    f'xmlns:c="{SCHEMAS}/chart" '
    'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006" '
    'xmlns:asvg="http://schemas.microsoft.com/office/drawing/2016/SVG/main"'
)
FIRST_ID = 1000  # above those of the drawings in a template's header
BLANK = b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGP4DwABAQEAsTj2FAAAAABJRU5ErkJggg=="
)


class Drawings:
    """Each method stores a drawing in the document, and returns the run that shows it."""

    def __init__(self, document: Document, width: int, height: int) -> None:
        self.main, self.width, self.height = document.part, width, height
        self.count = 0

    def picture(self, content: bytes, alt: str, height: int | None = None) -> str:
        """A PNG, JPEG or GIF, at its own size if there is room."""
        with Image.open(io.BytesIO(content)) as image:
            key, (across, down) = self._store(content, str(image.format).lower()), image.size
        size = self._fitted(Pt(0.75 * across), Pt(0.75 * down), height)
        return f"<w:r>{self._picture(key, '', size, alt)}</w:r>"

    def svg(self, content: bytes, alt: str, png: bytes = b"") -> str:
        """Word has drawn SVG since 2016, but wants a bitmap beside it for other programs.

        Without a real one, Word gets a blank, and those programs get the SVG in its place.
        """
        box = re.search(rb'viewBox="\S+ \S+ ([\d.]+) ([\d.]+)"', content)
        size = self._fitted(*(Pt(float(side)) for side in (box.groups() if box else (480, 300))))
        # Office tries only the first font of a list, and few machines have this one.
        vector = self._store(content.replace(b"'Helvetica Neue', Arial", b"Arial"), "svg+xml")
        usual = self._picture(self._store(png or BLANK, "png"), vector, size, alt)
        if png:
            return f"<w:r>{usual}</w:r>"
        other = self._picture(vector, vector, size, alt)
        choices = (
            f'<mc:Choice Requires="asvg">{usual}</mc:Choice><mc:Fallback>{other}</mc:Fallback>'
        )
        return f"<w:r><mc:AlternateContent>{choices}</mc:AlternateContent></w:r>"

    def chart(self, xml: bytes, workbook: bytes, size: tuple[int, int], alt: str) -> str:
        chart = self._part("charts/chart", "xml", CONTENT_TYPE.DML_CHART, xml)
        data = self._part("embeddings/data", "xlsx", CONTENT_TYPE.SML_SHEET, workbook)
        chart.relate_to(data, RELATIONSHIP_TYPE.PACKAGE)
        link = f'<c:chart r:id="{self.main.relate_to(chart, RELATIONSHIP_TYPE.CHART)}"/>'
        return f"<w:r>{self._inline('chart', link, size, alt)}</w:r>"

    def _fitted(self, across: int, down: int, height: int | None = None) -> tuple[int, int]:
        scale = min(1, self.width / max(1, across), (height or self.height) / max(1, down))
        return Emu(int(across * scale)), Emu(int(down * scale))

    def _part(self, stem: str, ending: str, kind: str, content: bytes) -> Part:
        self.count += 1
        name = PackURI(f"/word/{stem}{self.count}.{ending}")
        return Part(name, kind, content, self.main.package)

    def _store(self, content: bytes, kind: str) -> str:
        part = self._part("media/figure", kind.removesuffix("+xml"), f"image/{kind}", content)
        return self.main.relate_to(part, RELATIONSHIP_TYPE.IMAGE)

    def _picture(self, key: str, vector: str, size: tuple[int, int], alt: str) -> str:
        svg = vector and (
            '<a:extLst><a:ext uri="{96DAC541-7B7A-43D3-8B79-37D633B846F1}">'
            f'<asvg:svgBlip r:embed="{vector}"/></a:ext></a:extLst>'
        )
        picture = (
            '<pic:pic><pic:nvPicPr><pic:cNvPr id="0" name="Picture"/><pic:cNvPicPr/></pic:nvPicPr>'
            f'<pic:blipFill><a:blip r:embed="{key}">{svg}</a:blip><a:stretch><a:fillRect/>'
            '</a:stretch></pic:blipFill><pic:spPr><a:xfrm><a:off x="0" y="0"/>'
            f'<a:ext cx="{size[0]}" cy="{size[1]}"/></a:xfrm><a:prstGeom prst="rect"/>'
            "</pic:spPr></pic:pic>"
        )
        return self._inline("picture", picture, size, alt)

    def _inline(self, kind: str, inside: str, size: tuple[int, int], alt: str) -> str:
        name = f'id="{FIRST_ID + self.count}" name="{kind.title()} {self.count}"'
        return (
            '<w:drawing><wp:inline distT="0" distB="0" distL="0" distR="0">'
            f'<wp:extent cx="{size[0]}" cy="{size[1]}"/><wp:docPr {name} descr="{attribute(alt)}"/>'
            f'<a:graphic><a:graphicData uri="{SCHEMAS}/{kind}">{inside}</a:graphicData></a:graphic>'
            "</wp:inline></w:drawing>"
        )
