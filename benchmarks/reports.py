"""What a user waits for at the command line: whole reports, batches, and the first build.

Memory is the peak over the command and all its processes, with shared pages counted once.
"""

import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import psutil
from harness import Run, alone, compare

BIN = Path(sys.executable).parent
CORES = os.cpu_count() or 1


def command(study: Path, *words: object, **variables: str) -> Run:
    start, peak = time.perf_counter(), 0
    arguments = [str(BIN / str(words[0])), *map(str, words[1:])]
    environment = os.environ | variables | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen(arguments, cwd=study, env=environment, **quiet)
    with ThreadPoolExecutor(1) as waiter:
        ended = waiter.submit(lambda: (process.wait(), time.perf_counter()))
        while not ended.done():
            with suppress(psutil.Error):
                parent = psutil.Process(process.pid)
                family = [parent, *parent.children(recursive=True)]
                peak = max(peak, sum(member.memory_full_info().pss for member in family))
            wait([ended], timeout=0.5)
    status, end = ended.result()
    assert status == 0, arguments
    return Run(end - start, peak / 1e6, None)


def tracker(study: Path, markets: int) -> dict:
    """Params for a simulated tracking study, with 400 respondents and 12 ratings per market."""
    rng = np.random.default_rng(markets)
    latent = rng.normal(size=(400 * markets, 1)) + rng.normal(size=(400 * markets, 12))
    frame = pd.DataFrame(np.clip(latent.round() + 4, 1, 7).astype(int)).add_prefix("q")
    frame["overall"] = (latent @ np.linspace(0.02, 0.2, 12) + rng.normal(size=len(frame))).round(2)
    frame["market"] = [f"m{row % markets:03}" for row in range(len(frame))]
    frame.to_csv(study / f"data/tracker{markets}.csv", index=False)
    return {"data": f"../data/tracker{markets}.csv", "target": "overall", "predictors": ["q*"]}


def build(study: Path, name: str, values: dict) -> Run:
    (study / f"params/{name}.yml").write_text(json.dumps(values))
    return command(study, "drivers", "build", f"params/{name}.yml")


def single(study: Path) -> Run:
    own = {"notebook": "key_drivers", "filter": {"market": ["m000"]}}
    return build(study, "single", tracker(study, 1) | own)


def batch(study: Path, markets: int) -> Run:
    values = tracker(study, markets) | {"notebook": "key_drivers", "for_each": "market"}
    return build(study, f"tracker{markets}", values)


def teams(study: Path, units: int) -> Run:
    """Each market against the whole, which grows with their number."""
    values = tracker(study, units) | {"notebook": "key_drivers", "for_each": "market"}
    run = build(study, f"teams{units}", values | {"benchmark": True})
    return Run(run.seconds / units, run.megabytes, None)


def stock_tools(study: Path, markets: int) -> Run:
    """The same notebook by plain papermill and nbconvert, as many at a time as there are cores."""
    values = tracker(study, markets)

    def one(market: int) -> float:
        own = json.dumps(values | {"filter": {"market": [f"m{market:03}"]}})
        executed, one_thread = study / f"plain{market}.ipynb", {"OPENBLAS_NUM_THREADS": "1"}
        words = "--cwd", "params", "-y", own, "notebooks/key_drivers.ipynb", executed
        run = command(study, "papermill", *words, **one_thread)
        command(study, "jupyter", "nbconvert", "--to", "html", "--no-input", executed)
        return run.megabytes

    start = time.perf_counter()
    with ThreadPoolExecutor(CORES) as pool:
        peaks = sorted(pool.map(one, range(markets)))
    return Run(time.perf_counter() - start, sum(peaks[-CORES:]), None)


def examples(study: Path) -> None:
    cold = command(study, "drivers", "build", NUMBA_CACHE_DIR=str(study / "cache"))
    alone("All examples, first build", cold, "with compiling")
    command(study, "drivers", "build", "--force")
    alone("All examples", command(study, "drivers", "build", "--force"), "aim: 90 s")
    alone("All examples, up to date", command(study, "drivers", "build"), "aim: 0.5 s")
    for params in sorted(study.glob("params/*.yml")):
        for page in (study / "reports" / params.stem).rglob("report.html"):
            page.unlink()
        alone(f"Example {params.stem}", command(study, "drivers", "build", params), "aim: 5 s")


def tenfold(study: Path) -> None:
    """An example of each kind on ten times its rows, drawn with replacement."""
    for name in ("call_centre", "adult", "meats", "explain_adult"):
        text = (study / f"params/{name}.yml").read_text()
        source = text.split("data: ")[1].split()[0]
        frame = pd.read_csv(study / "params" / source, dtype=str, keep_default_na=False)
        frame.sample(frac=10, replace=True, random_state=0).to_csv(
            study / "data/large.csv", index=False
        )
        (study / "params/large.yml").write_text(text.replace(source, "../data/large.csv"))
        run = command(study, "drivers", "build", "params/large.yml")
        alone(f"Example {name} on {10 * len(frame):,} rows", run)


def untuned(study: Path) -> None:
    rng = np.random.default_rng(0)
    latent = rng.normal(size=(3000, 1)) + rng.normal(size=(3000, 100))
    frame = pd.DataFrame(np.clip(latent.round() + 3, 1, 5)).add_prefix("q")
    gaps = rng.random(frame.shape) < rng.uniform(0, 0.6, 100)
    frame["overall"] = (latent[:, :20].mean(axis=1) + rng.normal(5, 1, 3000)).round(1)
    frame["weight"], frame["wave"] = rng.uniform(0.3, 3, 3000), rng.integers(1, 4, 3000)
    frame.to_csv(study / "data/complete.csv", index=False)
    frame.iloc[:, :100] = frame.iloc[:, :100].mask(gaps)
    frame.to_csv(study / "data/gaps.csv", index=False)
    usual = {"notebook": "key_drivers", "data": "../data/gaps.csv", "target": "overall"}
    some = {"predictors": list(frame.columns[:24]), "weight": "weight", "segment": "wave"}
    for job, values in {
        "24 drivers, weights and 3 segments": some,
        "the same, yes/no": some | {"top_box": 6},
    }.items():
        alone(f"3,000 rows with 30% gaps: {job}", build(study, "gaps", usual | values))
    every = usual | {"predictors": ["q*"]}
    complete = build(study, "complete", every | {"data": "../data/complete.csv"})
    run = build(study, "gaps", every)
    compare("3,000 rows with 30% gaps: 100 drivers", run, "complete data", complete, target=0.5)


def scoring(study: Path) -> None:
    people = pd.read_csv(study / "data/adult.csv.gz")
    for rows in (100_000, 1_000_000):
        people.sample(rows, replace=True, random_state=0).to_csv(study / "in.csv", index=False)
        run = command(
            study, "drivers", "score", "reports/adult/model.json", "in.csv", "-o", "o.csv"
        )
        alone(f"drivers score, {rows:,} rows of CSV", run)


def main() -> None:
    with TemporaryDirectory() as scratch:
        study = Path(scratch)
        command(study, "drivers", "init", ".")
        examples(study)
        tenfold(study)
        untuned(study)
        scoring(study)
        command(study, "drivers", "copy", "key_drivers")
        peer = "papermill and nbconvert"
        compare("One report", single(study), peer, stock_tools(study, 1), target=2.5)
        compare("A batch of 12 reports", batch(study, 12), peer, stock_tools(study, 12), target=5)
        for markets in (50, 200):
            run = batch(study, markets)
            alone(f"A batch of {markets} reports", run, f"{run.seconds / markets:.2f} s each")
        few = teams(study, 10)
        compare("Each of 200 team reports", teams(study, 200), "each of 10", few, target=1)


if __name__ == "__main__":
    main()
