"""Which records get a slide, and which words go with each."""

from dataclasses import dataclass, field

from drivers_lib.core.records import (
    Shown,
    ShownAppendix,
    ShownFigure,
    ShownFindings,
    ShownHeading,
    ShownTable,
)
from drivers_lib.export.own_words import paragraphs_of

OPENERS = ("heading", "findings", "appendix", "comment")  # what a comment may follow
# Stands for a heading in Markdown, which leaves no record.
UNSEEN: ShownHeading = {"kind": "heading", "words": "Comment", "level": 2, "name": ""}


@dataclass
class Topic:
    """A heading is one only if its section has a comment or a caution, and no exhibit to show."""

    record: ShownFindings | ShownTable | ShownFigure | ShownHeading | ShownAppendix
    comments: list[str] = field(default_factory=list)  # in paragraphs
    cautions: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def story(records: list[Shown]) -> list[Topic]:
    topics: list[Topic] = []
    in_findings = any(record["kind"] == "appendix" for record in records)
    for section in _sections(records):
        in_findings = in_findings and section[0]["kind"] != "appendix"
        topics += _topics(section, in_findings)
    if any(topic.record["kind"] == "appendix" for topic in topics):
        tables = (record for record in records if record["kind"] == "table")
        topics += [Topic(table) for table in tables if table["slide"] == "appendix"]
    if topics and topics[-1].record["kind"] == "appendix" and not topics[-1].comments:
        topics.pop()
    return topics


def _sections(records: list[Shown]) -> list[list[Shown]]:
    """A subsection is part of its section, unless it has a comment of its own."""
    sections: list[list[Shown]] = [[]]
    kinds = ["", *(record["kind"] for record in records), ""]
    for before, record, after in zip(kinds, records, kinds[2:], strict=False):
        opens = record["kind"] == "heading" and (record["level"] <= 2 or after == "comment")
        if opens or record["kind"] == "appendix":
            sections.append([])
        elif record["kind"] == "comment" and before not in OPENERS:
            sections.append([UNSEEN])
        sections[-1].append(record)
    return list(filter(None, sections))


def _topics(section: list[Shown], in_findings: bool) -> list[Topic]:
    """Words go with the slide before them, or else with the first. Cautions in the findings always
    show; any other does if it comes straight after a slide's exhibit."""
    opening = Topic(section[0] if section[0]["kind"] == "heading" else UNSEEN)
    topics, follows = [opening], False
    for record in section:
        if record["kind"] == "findings" or record["kind"] == "appendix":
            topics.append(Topic(record))
            follows = record["kind"] == "findings"
        elif record["kind"] == "table" or record["kind"] == "figure":
            if follows := record["slide"] not in (False, "appendix"):
                topics.append(Topic(record))
        elif record["kind"] == "heading":
            follows = False
        elif record["kind"] == "caution" and (follows or in_findings):
            topics[-1].cautions.append(record["words"])
        elif record["kind"] == "comment":
            topics[-1].comments += filter(None, paragraphs_of(record["words"]))
        elif record["kind"] == "text" or record["kind"] == "caution":
            topics[-1].notes.append(record["words"])
        elif record["kind"] == "bullets":
            topics[-1].notes += record["points"]
    if len(topics) == 1:
        return topics if opening.comments or opening.cautions else []
    first = topics[1]
    first.comments[:0], first.cautions[:0] = opening.comments, opening.cautions
    first.notes[:0] = opening.notes
    return topics[1:]
