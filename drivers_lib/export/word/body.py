"""The text of a document as it is written, with what its parts share."""

from docx.document import Document
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Emu, Mm

from drivers_lib.export.description import Brand
from drivers_lib.export.word.drawings import NAMESPACES, Drawings
from drivers_lib.export.word.styles import Styles
from drivers_lib.export.word.text import NEW_PAGE, field_end, field_start, paragraph, run

DEEPEST_HEADING = 4
ROOM_FOR_CAPTION = Mm(40)


class Body:
    def __init__(self, document: Document, brand: Brand) -> None:
        page = document.sections[-1]
        width = (page.page_width or Mm(210)) - (page.left_margin or 0) - (page.right_margin or 0)
        height = (page.page_height or Mm(297)) - (page.top_margin or 0) - (page.bottom_margin or 0)
        self.document, self.room = document, Emu(width).twips
        self.styles = Styles(document, brand)
        self.drawings = Drawings(document, width, height - ROOM_FOR_CAPTION)
        self.blocks: list[str] = []
        self.headings: list[tuple[int, int, str]] = []  # each one's block, level and words
        self.in_appendix = False

    def add(self, *blocks: str) -> None:
        self.blocks += blocks

    def heading(self, words: str, page_level: int, runs: str = "") -> None:
        """The page's level 2 is Heading 1, except in the appendix, which is one itself."""
        level = max(1, page_level if self.in_appendix else page_level - 1)
        self._heading(words, min(level, DEEPEST_HEADING), runs or run(words), "")

    def start_appendix(self, words: str) -> None:
        self._heading(words, 1, run(words), NEW_PAGE)
        self.in_appendix = True

    def add_contents(self, after: int) -> None:
        """Before the first heading from that block on. Only Word could know the page numbers."""
        listed = [(block, level, words) for block, level, words in self.headings if level <= 2]
        later = [block for block, _, _ in listed if block >= after]
        if not later[1:]:
            return
        # In a report of three parts, the answer has the first page to itself.
        contents = paragraph(run("Contents"), "TOC Heading", NEW_PAGE if self.in_appendix else "")
        for block, level, words in listed:
            runs = f'<w:hyperlink w:anchor="_Toc{block}">{run(words)}</w:hyperlink>'
            if block == listed[0][0]:
                runs = field_start(r'TOC \o "1-2" \h \n') + runs
            if block == listed[-1][0]:
                runs += field_end()
            contents += paragraph(runs, f"toc {level}")
        self.blocks[later[0]] = contents + self.blocks[later[0]]

    def finish(self) -> None:
        """Put the blocks into the document."""
        spaces = f"{nsdecls('w', 'r', 'wp', 'a', 'pic', 'm')} {NAMESPACES}"
        text = self.styles.resolve("".join(self.blocks))
        # A new root: lxml is slow to move a large tree, and would drop the prefix "asvg".
        old = self.document.element
        root = parse_xml(f"<w:document {spaces}><w:body>{text}</w:body></w:document>")
        root[0].append(old.body.sectPr)
        root[:0] = old.xpath("w:background")
        self.document.part._element = root

    def _heading(self, words: str, level: int, runs: str, layout: str) -> None:
        block = len(self.blocks)
        mark = f'<w:bookmarkStart w:id="{block}" w:name="_Toc{block}"/>'
        self.headings.append((block, level, words))
        self.add(
            paragraph(f'{mark}{runs}<w:bookmarkEnd w:id="{block}"/>', f"heading {level}", layout)
        )
