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


@dataclass
class Topic:
    """A heading is one only if its section has a comment and nothing else to show."""

    record: ShownFindings | ShownTable | ShownFigure | ShownHeading | ShownAppendix
    comments: list[str] = field(default_factory=list)
    cautions: list[str] = field(default_factory=list)


def story(records: list[Shown]) -> list[Topic]:
    sections: list[list[Shown]] = [[]]
    for record in records:
        if record["kind"] in ("heading", "appendix"):
            sections.append([])
        sections[-1].append(record)
    topics: list[Topic] = []
    in_findings = any(record["kind"] == "appendix" for record in records)
    for section in filter(None, sections):
        in_findings = in_findings and section[0]["kind"] != "appendix"
        topics += _topics(section, in_findings)
    if topics and topics[-1].record["kind"] == "appendix":
        topics.pop()
    return topics


def _topics(section: list[Shown], in_findings: bool) -> list[Topic]:
    """A caution shares the slide that it follows. In the findings, none is left out."""
    topics: list[Topic] = []
    early, follows = list[str](), False
    for record in section:
        if record["kind"] == "caution":
            if follows or in_findings:
                (topics[-1].cautions if topics else early).append(record["words"])
        elif record["kind"] == "findings" or record["kind"] == "appendix":
            topics.append(Topic(record))
            follows = record["kind"] == "findings"
        elif record["kind"] == "table" or record["kind"] == "figure":
            if follows := record["slide"]:
                topics.append(Topic(record))
    comments = [record["words"] for record in section if record["kind"] == "comment"]
    if not topics and (comments or early) and section[0]["kind"] == "heading":
        topics.append(Topic(section[0]))
    if topics:
        topics[0].comments, topics[0].cautions = comments, early + topics[0].cautions
    return topics
