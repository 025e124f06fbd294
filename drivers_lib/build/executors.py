"""Jobs, and where they run: in processes here or on a Dask cluster, both as an `Executor`."""

import multiprocessing
import os
import signal
import sys
import tempfile
from collections.abc import Iterator, Mapping
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from importlib import import_module
from importlib.util import find_spec
from pathlib import PurePath
from types import ModuleType
from typing import Any

from drivers_lib.build import kernel
from drivers_lib.build.notebooks import Notebook
from drivers_lib.build.provenance import check_same_software, library_hash, versions
from drivers_lib.build.scratch import THIS_BUILD, remove, share
from drivers_lib.core.errors import DriversError
from drivers_lib.core.records import Provenance
from drivers_lib.export.description import Brand, Built, OwnWords

WORKER = "drivers_lib.build.worker"
PATIENCE = 20  # seconds to wait for a scheduler, and then for its first worker


@dataclass(frozen=True)
class Job:
    """One report's worth of work, as a worker receives it."""

    notebook: Notebook
    values: dict[str, Any]  # of the types that the notebook declares; input paths are as typed
    files: Mapping[str, PurePath]  # where each typed path is, on the machine that started the build
    folder: PurePath  # the params file's, and so the kernel's
    brand: Brand
    provenance: Provenance
    timeout: int  # seconds for any one cell
    subject: str = ""  # with for_each, such as "Region: North"
    for_each: str = ""  # and that value's column
    contents: dict[str, bytes] | None = None  # of the files, for a worker with no shared disk
    build: str = field(default_factory=lambda: THIS_BUILD)
    own_words: OwnWords = field(default_factory=OwnWords)


def run_job(job: Job) -> Built:
    """Imports the worker's libraries only where the job runs."""
    return import_module(WORKER).build_report(job)


@contextmanager
def local_pool(workers: int) -> Iterator[tuple[Executor, int]]:
    """The executor, and the number of jobs that it runs at once."""
    kernel.collect_seldom()
    if sys.platform == "win32":
        workers = min(workers, 61)  # the most that a pool can wait for there
    before = multiprocessing.active_children()
    with tempfile.TemporaryDirectory(prefix="drivers-", ignore_cleanup_errors=True) as scratch:
        context = multiprocessing.get_context("spawn")
        pool = ProcessPoolExecutor(workers, context, _start_worker, (scratch, THIS_BUILD))
        try:
            for _ in range(workers):
                pool.submit(int)  # a pool starts a worker only when it is given work
            yield pool, workers
        except BrokenExecutor:
            raise DriversError(
                "A worker was killed, perhaps for lack of memory. Try -j 1."
            ) from None
        finally:
            # Workers hold nothing of value and their kernels follow them, so don't wait for them.
            for process in set(multiprocessing.active_children()) - set(before):
                process.kill()
            pool.shutdown(cancel_futures=True)


@contextmanager
def dask_cluster(address: str) -> Iterator[tuple[Executor, int]]:
    if not find_spec("distributed"):
        raise DriversError("--scheduler needs Dask: pip install distributed")
    from distributed import Client

    try:
        client = Client(address, timeout=PATIENCE, set_as_default=False)
    except (OSError, ValueError) as error:
        raise DriversError(f"No Dask scheduler answers at {address}.") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=PATIENCE)
        except TimeoutError as error:
            raise DriversError(f"The scheduler at {address} has no workers.") from error
        problems = client.run(check_same_software, library_hash(), versions(), on_error="return")
        for worker, problem in problems.items():
            if problem is not None:
                raise DriversError(f"Refused {worker}. {problem}")
        try:
            yield client.get_executor(pure=False), sum(client.nthreads().values())
        finally:
            with suppress(OSError):  # the scheduler may be gone
                client.run(remove, THIS_BUILD, on_error="ignore")


def _start_worker(scratch: str, build: str) -> None:
    kernel.collect_seldom()
    share(build, scratch)
    tempfile.tempdir = scratch  # a killed worker can't tidy up, so the build does
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the build decides what Ctrl-C does
    kernel.when_orphaned(lambda: os._exit(1))
    kernel.start_importing()
    sys.modules["__main__"] = ModuleType("__main__")  # or each kernel would import the command
    # Slow imports that nbformat and papermill would try, to check web addresses and to read HDFS.
    sys.modules.update(rfc3987_syntax=None, pyarrow=None)  # type: ignore[call-overload]
    import_module(WORKER)
