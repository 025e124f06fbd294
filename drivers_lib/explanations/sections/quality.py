"""For the analyst: how well the model predicts."""

from drivers_lib import show
from drivers_lib.core.outcome import Family
from drivers_lib.explanations.sections.wording import FIELDS, Scale
from drivers_lib.explanations.subject import Subject

MEASURES = {Family.LINEAR: ("r2", "an R²"), Family.LOGISTIC: ("auc", "an AUC")}
FLATTERING = "If the {} was built on these rows, the figures flatter it."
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
    table, scale = subject.quality, Scale.of(subject)
    fields = FIELDS | {"rmse": ("RMSE", scale.format if scale.factor == 1 else ".3g")}
    columns = {name: fields[name] for name in table.columns}
    caption, note = "How well the model predicts", NOTES[subject.outcome.family]
    yield show.Table("quality", table, caption, columns, finding=_verdict(subject), note=note)
    if subject.saved:
        yield show.Caution(show.sentences(FLATTERING.format(subject.noun), *subject.remarks))


def _verdict(subject: Subject) -> str:
    table, (field, name) = subject.quality, MEASURES[subject.outcome.family]
    score, plain = table[field].iloc[0], table.iloc[2] if len(table) > 2 else None
    where = subject.study.account.file if subject.saved else "rows that it never saw"
    words = f"On {where}, the model has {name} of {show.number(score, '.2f')}"
    if plain is not None:
        words += f", against {show.number(plain[field], '.2f')} for {plain['model'].lower()}"
    if not subject.predicts:
        return f"{words}. That is not clearly better than chance."
    if subject.is_weak:
        return f"{words}. That is weak, so its explanations say little about the outcome."
    if subject.is_matched:
        return f"{words}. As it does no better, the bends in its effects may be noise."
    return f"{words}."
