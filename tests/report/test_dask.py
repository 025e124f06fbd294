import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import drivers_lib

distributed = pytest.importorskip("distributed")
DASK = str(Path(sys.executable).with_name("dask"))
# Marks its start, and waits for as long as a file tells it to.
HELD = """
if signals := os.environ.get("SIGNALS"):
    Path(signals, f"started-{seed}").touch()
    assert "study" not in data + os.getcwd(), "the worker used the build's disk"
    while Path(signals, "hold").exists():
        time.sleep(0.05)
frame = pd.read_csv(data)
show.chart(show.Chart("bar", frame[["a", "b"]].sample(5, random_state=seed)), "A sample")
"""


@pytest.fixture
def cluster(tmp_path, eventually):
    """The address of a real scheduler on loopback, and a way to start workers for it."""
    processes = []

    def start(*arguments, **variables):
        options = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        environment = os.environ | {"SIGNALS": str(tmp_path)} | variables
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        processes.append(
            subprocess.Popen([DASK, *arguments, *options], cwd=tmp_path, env=environment, **quiet)
        )
        return processes[-1]

    notice = tmp_path / "scheduler.json"
    start("scheduler", "--port", "0", "--scheduler-file", notice)
    address = json.loads(eventually(lambda: notice.exists() and notice.read_text()))["address"]

    def add_worker(*options, **variables):
        return start("worker", address, "--nthreads", "1", *options, **variables)

    yield address, add_worker
    for process in reversed(processes):
        process.terminate()
        try:
            process.wait(timeout=60)
        finally:
            process.kill()


def test_a_cluster_gives_the_local_bytes_though_a_worker_is_killed(
    study, cluster, tmp_path, eventually
):
    address, add_worker = cluster
    doomed, _ = add_worker("--no-nanny"), add_worker()
    study.notebook("held", HELD)
    for seed in range(4):
        study.params(f"r{seed}", notebook="held", seed=seed)
    study.run("build")
    with distributed.Client(address, timeout=120) as client:
        client.wait_for_workers(2, timeout=120)

    (tmp_path / "hold").touch()
    build = study.start("build", "--scheduler", address, "-o", "remote")
    eventually(lambda: len(list(tmp_path.glob("started-*"))) == 2 or build.poll() is not None)
    doomed.kill()
    (tmp_path / "hold").unlink()
    said = "".join(build.communicate(timeout=300))
    assert "4 built" in said
    for seed in range(4):
        remote = study.folder / f"remote/r{seed}/report.html"
        assert remote.read_bytes() == (study.reports / f"r{seed}/report.html").read_bytes()


def test_a_worker_with_another_library_is_refused(study, cluster, tmp_path):
    address, add_worker = cluster
    other = tmp_path / "other/drivers_lib"
    shutil.copytree(
        Path(drivers_lib.__file__).parent, other, ignore=shutil.ignore_patterns("__pycache__")
    )
    (other / "newer.py").touch()
    add_worker(PYTHONPATH=str(other.parent))
    study.params("a")
    said = study.run("build", "--scheduler", address, fails=True)
    assert "another version of drivers-lib" in said
    assert not (study.reports / "a").exists()


def test_a_worker_does_a_batchs_shared_work_once(cluster, shares_work):
    address, add_worker = cluster
    add_worker()
    with distributed.Client(address, timeout=120) as client:
        client.wait_for_workers(1, timeout=120)
    shares_work("--scheduler", address)
