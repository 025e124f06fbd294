"""The report's title and findings, and how well the model predicts."""

from drivers_lib import show
from drivers_lib.core.errors import listing
from drivers_lib.core.outcome import Family
from drivers_lib.explanations.result import ExplainedModel
from drivers_lib.explanations.sections.cases import story
from drivers_lib.explanations.sections.wording import FIELDS, Scale
from drivers_lib.explanations.subject import Subject

# The main measure's field and name, and the level below which there is little to explain.
MEASURES = {Family.LINEAR: ("r2", "an R²", 0.1), Family.LOGISTIC: ("auc", "an AUC", 0.6)}
NOTES = {
    Family.LINEAR: "R² is the share of the variation predicted. RMSE is the typical size of an "
    "error.",
    Family.LOGISTIC: "AUC is the chance of ranking an event above a non-event: 0.5 is guessing, "
    "and 1 is perfect. The Brier score is the mean squared error of the predicted chance.",
}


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
            _verdict(subject),
            *(story(result.local, row, scale) for row in range(cases)),
            "These figures describe the model. They do not show what would happen if a predictor "
            "were changed in real life.",
        ],
    )
    if note:
        yield show.Text(note)


@show.section
def quality(subject: Subject) -> show.Exhibits:
    """The model's fit, on rows that it never saw if there are any.

    >>> from drivers_lib import explanations
    >>> list(explanations.quality(explanations.example().subject).tables)
    ['quality']
    """
    table, fields = subject.quality, FIELDS | {"rmse": ("RMSE", Scale.of(subject).format)}
    columns = {name: fields[name] for name in table.columns}
    caption, note = "How well the model predicts", NOTES[subject.outcome.family]
    yield show.Table("quality", table, caption, columns, finding=_verdict(subject), note=note)
    if subject.saved:
        yield show.Caution("If the scorecard was built on these rows, the figures flatter it.")


def _verdict(subject: Subject) -> str:
    table, (field, name, weak) = subject.quality, MEASURES[subject.outcome.family]
    score, plain = table[field].iloc[0], table.iloc[2] if len(table) > 2 else None
    where = subject.study.account.file if subject.saved else "rows that it never saw"
    words = f"On {where}, the model has {name} of {show.number(score, '.2f')}"
    if plain is not None:
        words += f", against {show.number(plain[field], '.2f')} for {plain['model'].lower()}"
    if score < weak:
        return f"{words}. That is weak, so its explanations say little about the outcome."
    if plain is not None and round(score, 2) <= round(plain[field], 2):
        return f"{words}. As it does no better, the bends in its effects may be noise."
    return f"{words}."
