"""The bin editor on simulated loans: from an entry to the last widget set, against 200 ms.

No open tool has such an editor, so there is no peer. The browser's painting is not included.
"""

import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from harness import Run, alone, measure

from drivers_lib.edit import Editor, open_project

LIMIT = 0.2  # seconds


def simulate(folder: Path, rows: int, *, awkward: bool) -> Path:
    """Twenty variables. The awkward ones have gaps, a special code, 500 categories and weights."""
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.normal(size=(rows, 19)).round(4)).add_prefix("x")
    kinds = rng.integers(500 if awkward else 50, size=rows)
    risk = data.to_numpy() @ np.linspace(0.6, 0.05, 19) + np.sin(kinds) / 2 - 2
    data["kind"] = pd.Categorical(kinds).rename_categories(lambda kind: f"kind {kind}")
    data["bad"] = (rng.logistic(size=rows) < risk).astype(int)
    text = "notebook: scorecard\ndata: loans.parquet\ntarget: bad\npredictors: ['x*', kind]\n"
    if awkward:
        data.loc[rng.random(rows) < 0.1, "x0"] = np.nan
        data.loc[rng.random(rows) < 0.05, "x0"] = -99
        data["w"] = rng.uniform(0.5, 2, rows)
        text += "weight: w\nspecial_codes: [-99]\n"
    data.to_parquet(folder / "loans.parquet")
    (folder / "loans.yml").write_text(f"{text}holdout: 0\n")  # the editor gets every row
    return folder / "loans.yml"


def entries(editor: Editor) -> dict[str, Callable[[int], object]]:
    """Each takes a number that makes it new, so that no cache has its answer."""
    table, fields = editor.variable.table, editor.variable.settings.fields
    first, context = table.rows.items[0], editor.context

    def largest() -> int:
        evidence = context.session.review(context.name).training
        return int(evidence.counts[: evidence.bins.regular].sum(axis=1).argmax())

    return {
        "change a setting": lambda n: setattr(fields["max_bins"], "value", str(9 - n)),
        "override": lambda n: setattr(first.woe, "value", str(n + 1)),
        "split": lambda n: table.rows.items[largest()].split.click(),
        "merge": lambda n: first.merge.click(),
        "type a cut": lambda n: setattr(first.cut, "value", str(-2.34567 - n / 100)),
        "nudge a cut": lambda n: first.cutting.children[2].click(),
    }


def slowest_redraw(editor: Editor) -> tuple[float, str]:
    """The worst kind of edit, by its median, while the Gini is being refitted beside it."""
    times = {}
    for name in ("x0", "kind"):
        editor.study.rows.items[editor.study.names.index(name)].open.click()
        for job, enter in entries(editor).items():
            if name == "kind" and "cut" in job:
                continue
            seconds = []
            for number in range(3):
                before, start = editor.context.session.state, time.perf_counter()
                enter(number)
                seconds.append(time.perf_counter() - start)
                assert editor.context.session.state is not before, editor.context.complaint.value
            times[f"{job} in {name}"] = float(np.median(seconds))
    return max((seconds, job) for job, seconds in times.items())


def check_counts(editor: Editor) -> None:
    session = editor.context.session
    part, bins = session.state.sample.training, session.bins("x0")
    places = pd.cut(
        part.frame["x0"].replace(-99, np.nan), [-np.inf, *bins.cuts, np.inf], right=False
    )
    sizes = pd.Series(part.outcomes.frequencies, places.index).groupby(places, observed=False).sum()
    assert np.allclose(session.review("x0").training.counts[: bins.regular].sum(axis=1), sizes)


def run(rows: int, *, awkward: bool = False) -> None:
    shape = f"{rows:,} × 20" + (", weights, gaps and 500 categories" if awkward else "")
    with TemporaryDirectory() as folder:
        params = simulate(Path(folder), rows, awkward=awkward)
        opened = measure(lambda: open_project(params), budget=0)
        alone(f"Open the editor, {shape}", opened)
        editor = Editor(opened.result)
        seconds, job = slowest_redraw(editor)
        editor.close()
        check_counts(editor)
        note = f"{job}; the limit is {LIMIT:g} s" + (" MISSED" if seconds > LIMIT else "")
        alone(f"Slowest redraw, {shape}", Run(seconds, 0, None), note)
        alone(f"Validation Gini, {shape}", measure(opened.result.session.state.assess, budget=0))


def main() -> None:
    run(100_000)
    run(1_000_000)
    run(1_000_000, awkward=True)


if __name__ == "__main__":
    main()
