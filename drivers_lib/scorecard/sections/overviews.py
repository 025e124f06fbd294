"""What each object shows when a cell ends with it."""

import pandas as pd

from drivers_lib import show
from drivers_lib.scorecard.binner import WoEBinner
from drivers_lib.scorecard.contest import Contest
from drivers_lib.scorecard.estimator import Scorecard
from drivers_lib.scorecard.result import Validation, shown_points
from drivers_lib.scorecard.samples import Samples
from drivers_lib.scorecard.sections import candidates, drift, performance, summary
from drivers_lib.scorecard.sections.card import chart_and_table
from drivers_lib.scorecard.sections.challengers import challengers
from drivers_lib.scorecard.sections.wording import FIELDS, MOST_BARS


@show.section
def of_binner(binner: WoEBinner) -> show.Exhibits:
    iv = binner.iv_.sort_values(ascending=False, kind="stable")
    table = iv.to_frame("iv").assign(variable=iv.index, label=iv.index)
    table = candidates.described(binner, table.assign(leak=iv.index.isin(binner.leaks_)))
    yield show.Figure(candidates.information_bars(table.head(MOST_BARS)), "Information value")
    yield show.Table("information_value", table, "Each variable's bins", candidates.INFORMATION)


@show.section
def of_card(card: Scorecard) -> show.Exhibits:
    model = card.model_
    if leaks := summary.leak_finding(model):
        yield show.Caution(leaks)
    if model.variables:
        note = "Counts and rates are the training sample's."
        yield from chart_and_table(model, shown_points(model), note)
    else:
        yield show.Text(f"No variable passed selection: every case scores {model.base_points:g}.")


@show.section
def of_samples(samples: Samples) -> show.Exhibits:
    rows = [(s.name, len(s.X), s.events.sum()) for s in (samples.training, *samples.held_out)]
    table = pd.DataFrame(rows, columns=["sample", "rows", "targets"])
    columns = FIELDS.pick("sample", {"rows": ("Rows", ",.0f")}, "targets")
    yield show.Table("samples", table, "The samples, unweighted", columns, note=samples.origin)


@show.section
def of_result(result: Validation) -> show.Exhibits:
    if result.monitoring:
        yield drift.score_chart(result)
        if result.shifts.compared:
            yield drift.variable_table(result)
    if result.can_rank:
        yield from performance.measures(result)
    else:
        yield summary.describe_samples(result)


@show.section
def of_contest(contest: Contest) -> show.Exhibits:
    table = contest.table.set_index("model")
    low, high = table["auc_low"], table["auc_high"]
    spec = show.Chart("bar", table[["auc"]], "AUC", format=".3f", low=low, high=high)
    yield show.Figure(spec, "Each model's AUC, with its 95% interval")
    yield challengers(contest).tables["challengers"]
