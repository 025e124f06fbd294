"""A fresh Jupyter kernel for each report, without paying for its imports each time.

Each kernel is forked from a server process that has imported the libraries and run no notebook,
so no state passes between reports. Off Linux, forking is unsafe, and kernels start from nothing.
"""

import atexit
import gc
import multiprocessing
import multiprocessing.forkserver
import os
import shutil
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from drivers_lib.core.errors import DriversError

PRELOAD = "drivers_lib.build.preload"
FORKING = sys.platform == "linux"
CONTEXT = (
    multiprocessing.get_context("forkserver") if FORKING else multiprocessing.get_context("spawn")
)


def collect_seldom() -> None:
    """A build's processes make many objects and little garbage, which is sought too often."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)  # and need not be sought at the end


def start_importing() -> None:
    """Start the server, and return while it imports."""
    # A Dask worker is a daemon, which may have no children in case it orphans them. Ours follow it.
    multiprocessing.current_process().daemon = False
    if FORKING:
        CONTEXT.set_forkserver_preload([PRELOAD])
        multiprocessing.forkserver.ensure_running()


def when_orphaned(action: Callable[[], object]) -> None:
    """Run `action` as soon as the process that started this one has ended, however it ended."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            action()

    threading.Thread(target=watch, daemon=True).start()


def kill(pid: int) -> None:
    """End a kernel, and whatever its cells started."""
    if os.name == "posix":
        with suppress(OSError):
            os.killpg(pid, signal.SIGKILL)
    with suppress(OSError):
        os.kill(pid, signal.SIGTERM)


def run_kernel(connection_file: Path, folder: Path, variables: dict[str, str]) -> None:
    """The kernel process's whole life. The connection file's folder is its scratch space."""
    scratch = connection_file.parent

    def end() -> None:
        shutil.rmtree(scratch, ignore_errors=True)
        kill(os.getpid())

    if os.name == "posix":
        os.setsid()  # a group of its own, so that what a cell starts ends with it
    when_orphaned(end)
    import_module(PRELOAD)
    from ipykernel.kernelapp import IPKernelApp

    # An empty IPython folder keeps a user's own start-up files out of the report.
    os.environ.update(variables, IPYTHONDIR=str(scratch))
    os.chdir(folder)
    with Path(os.devnull).open("w") as nowhere:
        os.dup2(nowhere.fileno(), 1)
        os.dup2(nowhere.fileno(), 2)
    app = IPKernelApp.instance()
    app.initialize(["-f", str(connection_file), "--HistoryManager.enabled=False"])
    assert app.shell is not None
    # The build sees only an error's name, so every kind of DriversError must go by that one.
    app.shell.set_custom_exc(
        (DriversError,),
        lambda shell, _, error, trace, tb_offset: shell.showtraceback((DriversError, error, trace)),
    )
    app.start()
