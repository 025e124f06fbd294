"""The analyst's headline, comments and cuts, made in the notebook that every file is read from."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from itertools import dropwhile, takewhile

from markupsafe import Markup, escape
from nbformat import NotebookNode, from_dict

from drivers_lib.core.errors import DriversError, listing
from drivers_lib.core.records import MIME, ShownFindings
from drivers_lib.export.description import OwnWords
from drivers_lib.export.outline import (
    BELOW_ALL,
    SUMMARY,
    SectionStart,
    markdown_pieces,
    output_start,
    possible_sections,
    section_key,
)

FRAME = Markup('<div class="drivers tex2jax_ignore mathjax_ignore">{}</div>')
HEADLINE = re.compile(r'(<(\w+) class="headline"[^>]*>).*?(</\2>)', re.DOTALL)
# These belong to no section: other reports and systems read an attachment such as model.json.
ALWAYS_KEPT = ("title", "attachment")


def apply_own_words(notebook: NotebookNode, own: OwnWords) -> list[str]:
    """Changes the notebook in place. Returns a warning for each comment that found no place."""
    if own.headline:
        _set_headline(notebook, own.headline)
    if not own.comments and not own.leave_out:
        return []
    editor = _Editor(own, _first(notebook, "findings"))
    cells = [edited for cell in notebook.cells for edited in editor.edit(cell)]
    for setting, names in {"comments": list(own.comments), "leave_out": own.leave_out}.items():
        for name in names:
            if not editor.has_met(name) and section_key(name) not in possible_sections(notebook):
                known = dict.fromkeys(repr(start.name or start.words) for start in editor.met)
                choices = f"It has {listing(known, most=len(known)) or 'none'}."
                raise DriversError(f"{setting}: the report has no section {name!r}. {choices}")
    notebook.cells = cells
    return [
        f"comments: these data give no section {name!r}, so its comment is not shown."
        for name in own.comments
        if not editor.has_met(name)
    ]


def paragraphs_of(comment: str) -> list[str]:
    return [" ".join(words.split()) for words in re.split(r"\n\s*\n", comment)]


class _Editor:
    """Goes through the cells in order, and knows which section it is in."""

    def __init__(self, own: OwnWords, findings: NotebookNode | None) -> None:
        self.own, self.findings = own, findings
        self.met: list[SectionStart] = []
        self.cutting = 0  # the level of the section that is being left out, if any

    def has_met(self, name: str) -> bool:
        return any(start.is_called(name) for start in self.met)

    def edit(self, cell: NotebookNode) -> Iterator[NotebookNode]:
        if cell.cell_type == "markdown":
            yield from self._markdown(cell)
        elif cell.cell_type == "code":
            yield self._code(cell)
        elif not self.cutting:
            yield cell

    def _enter(self, start: SectionStart | None) -> list[NotebookNode]:
        """Returns the comments that go under this heading."""
        if start is None:
            return []
        self.met.append(start)
        if start.level <= self.cutting:
            self.cutting = 0
        if not self.cutting and any(map(start.is_called, self.own.leave_out)):
            self.cutting = start.level
        if self.cutting:
            return []
        return [_comment(text) for name, text in self.own.comments.items() if start.is_called(name)]

    def _code(self, cell: NotebookNode) -> NotebookNode:
        kept, is_seen = [], False
        for output in cell.outputs:
            summary = SectionStart(BELOW_ALL, "", SUMMARY) if output is self.findings else None
            comments = self._enter(summary or output_start(output))
            is_seen = is_seen or not self.cutting
            if not self.cutting or _kind(output) in ALWAYS_KEPT:
                kept += [output, *comments]
        cell.outputs = kept
        if self.cutting and not is_seen:  # the code stays in report.ipynb, for later cells' sake
            tags = [tag for tag in cell.metadata.get("tags", []) if tag != "hide-input"]
            cell.metadata["tags"] = list(dict.fromkeys([*tags, "remove-input"]))
        return cell

    def _markdown(self, cell: NotebookNode) -> Iterator[NotebookNode]:
        """Markdown would not show a comment as typed, so the cell is split around an output."""
        source = ""
        for place, (piece, start) in enumerate(markdown_pieces(cell.source)):
            comments = self._enter(start)
            if not self.cutting:
                source += piece
            if start and comments:
                yield from_dict({**cell, "id": f"{cell.id}-{place}", "source": source})
                # A slide needs the heading's record, and the page has its markdown.
                heading = _output(Markup(), {"kind": "heading", **asdict(start)})
                yield _cell(f"{cell.id}-{place}-comment", [heading, *comments])
                source = ""
        if source.strip():
            yield from_dict({**cell, "source": source})


def _set_headline(notebook: NotebookNode, headline: str) -> None:
    findings = _first(notebook, "findings") or _add_findings(notebook)
    outputs = dropwhile(lambda output: output is not findings, _outputs(notebook))
    for output in takewhile(lambda output: not output_start(output), outputs):
        if _kind(output) in ("table", "figure"):
            _drop_echo(output.data, findings.data[MIME]["headline"])
    findings.data[MIME]["headline"] = headline
    findings.data["text/html"] = HEADLINE.sub(
        lambda found: f"{found[1]}{escape(headline)}{found[3]}", findings.data["text/html"], count=1
    )


def _drop_echo(bundle: NotebookNode, headline: str) -> None:
    """An exhibit on the first screen that restates the old headline would bring it back."""
    record = bundle[MIME]
    finding = record["finding"]
    if finding and f" {section_key(finding)} " in f" {section_key(headline)} ":
        html = bundle["text/html"].replace(f'<p class="finding">{escape(finding)}</p>', "", 1)
        if alt := record.get("alt"):
            record["alt"] = alt.removesuffix(finding).strip() or record["caption"]
            html = html.replace(f'"{escape(alt)}"', f'"{escape(record["alt"])}"')
        bundle["text/html"], record["finding"] = html, ""


def _add_findings(notebook: NotebookNode) -> NotebookNode:
    """For a notebook that shows none: under its title, or else at the top."""
    record = ShownFindings(kind="findings", headline="", points=[], level=None, actions=[])
    findings = _output(Markup('<div class="findings"><p class="headline"></p></div>'), record)
    for cell in notebook.cells:
        for place, output in enumerate(cell.get("outputs", [])):
            if _kind(output) == "title":
                cell.outputs.insert(place + 1, findings)
                return findings
    notebook.cells.insert(0, _cell("headline", []))
    notebook.cells[0].outputs.append(findings)
    return findings


def _first(notebook: NotebookNode, kind: str) -> NotebookNode | None:
    return next((output for output in _outputs(notebook) if _kind(output) == kind), None)


def _outputs(notebook: NotebookNode) -> Iterator[NotebookNode]:
    return (output for cell in notebook.cells for output in cell.get("outputs", []))


def _kind(output: NotebookNode) -> str | None:
    return output.get("data", {}).get(MIME, {}).get("kind")


def _comment(words: str) -> NotebookNode:
    html = Markup().join(map(Markup('<p class="comment">{}</p>').format, paragraphs_of(words)))
    return _output(html, {"kind": "comment", "words": words})


def _output(html: Markup, record: Mapping[str, object]) -> NotebookNode:
    bundle = {"text/html": str(FRAME.format(html)), MIME: record} if html else {MIME: record}
    return from_dict({"output_type": "display_data", "metadata": {}, "data": bundle})


def _cell(name: str, outputs: list[NotebookNode]) -> NotebookNode:
    empty = {"cell_type": "code", "source": "", "execution_count": None}
    return from_dict({**empty, "id": name, "metadata": {}, "outputs": outputs})
