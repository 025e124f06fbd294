"""Office's zipped files: opened as templates, and saved with the same bytes on any day."""

import io
import zipfile
from datetime import datetime

from docx.document import Document
from pptx.presentation import Presentation

from drivers_lib.export.office.words import legible


def saved(file: Document | Presentation, title: str, author: str) -> bytes:
    properties = file.core_properties
    properties.title, properties.author = legible(title)[:255], legible(author)[:255]
    properties.modified = properties.created = datetime(2000, 1, 1)
    properties.last_modified_by = properties.comments = ""
    file.save(buffer := io.BytesIO())
    return rezipped(buffer.getvalue())


def rezipped(content: bytes, kind: bytes = b"presentation") -> bytes:
    """The file without its dates, and not as a template, which is refused for that one word."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as source, zipfile.ZipFile(buffer, "w") as copy:
        for name in source.namelist():
            part = source.read(name)
            if name == "[Content_Types].xml":
                part = part.replace(b"template.main+xml", kind + b".main+xml")
            copy.writestr(zipfile.ZipInfo(name), part, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
