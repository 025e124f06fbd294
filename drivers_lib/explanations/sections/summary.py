"""The report's title and findings."""

from drivers_lib import show
from drivers_lib.core.errors import listing
from drivers_lib.explanations.result import ExplainedModel
from drivers_lib.explanations.sections.cases import story
from drivers_lib.explanations.sections.quality import verdict
from drivers_lib.explanations.sections.wording import Scale


@show.section
def summary(result: ExplainedModel, title: str = "", note: str = "") -> show.Exhibits:
    """The title, and what moves the predictions most.

    >>> from drivers_lib import explanations
    >>> section = explanations.summary(explanations.example(), "Why callers feel as they do")
    """
    subject, ranked, scale = result.subject, result.importance, Scale.of(result.subject)
    yield show.Title(
        title or f"Explaining predictions of “{subject.outcome.question}”",
        f"Shapley values for a {subject.name} model, from "
        f"{show.count(len(subject.study.X), 'row')} and {show.count(len(ranked), 'predictor')}",
    )
    moves = [
        (row["label"], scale.change(row["mean_absolute"], ""))
        for row in ranked.query("share > 0").head(3).to_dict("records")
    ]
    headline = "“{}” moves the model's predictions most: by {} on average, up or down."
    followers = listing(f"“{label}” ({size})" for label, size in moves[1:])
    cases = 0 if result.made_up else min(3, len(result.local.X))
    yield show.Findings(
        headline.format(*moves[0]) if moves else "The model gives every row the same prediction.",
        [
            f"Next {'come' if len(moves) > 2 else 'comes'} {followers}." if followers else "",
            scale.meaning,
            verdict(subject),
            *(story(result.local, row, scale) for row in range(cases)),
            "These figures describe the model. They do not show what would happen if a predictor "
            "were changed in real life.",
        ],
    )
    if note:
        yield show.Text(note)
