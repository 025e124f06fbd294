"""How well the model predicts."""

from drivers_lib import show
from drivers_lib.core.outcome import Family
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
def quality(subject: Subject) -> show.Exhibits:
    """The model's fit, on rows that it never saw if there are any.

    >>> from drivers_lib import explanations
    >>> list(explanations.quality(explanations.example().subject).tables)
    ['quality']
    """
    table, fields = subject.quality, FIELDS | {"rmse": ("RMSE", Scale.of(subject).format)}
    columns = {name: fields[name] for name in table.columns}
    caption, note = "How well the model predicts", NOTES[subject.outcome.family]
    yield show.Table("quality", table, caption, columns, finding=verdict(subject), note=note)
    if subject.saved:
        yield show.Caution("If the scorecard was built on these rows, the figures flatter it.")


def verdict(subject: Subject) -> str:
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
