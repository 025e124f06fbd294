"""Running a notebook with papermill."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import nbformat
import papermill
from jupyter_client import AsyncKernelClient, AsyncKernelManager, KernelConnectionInfo
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.provisioning import LocalProvisioner
from jupyter_core.utils import run_sync
from nbclient.exceptions import CellTimeoutError, DeadKernelError
from nbconvert.filters import strip_ansi
from nbformat import NotebookNode

from drivers_lib.build import kernel
from drivers_lib.build.jobs import Job, NotebookFailure
from drivers_lib.core.errors import DriversError
from drivers_lib.core.records import BRAND_COLORS, BUILDING, FOR_EACH
from drivers_lib.export.executed import is_injected

# Failures are raised, and the build words them.
logging.getLogger("papermill").setLevel(logging.CRITICAL)


def execute(job: Job, values: dict[str, object], folder: Path, scratch: Path) -> NotebookNode:
    notebook = nbformat.reads(job.notebook.text, as_version=4)
    notebook.cells = [cell for cell in notebook.cells if not is_injected(cell)]
    variables = {BUILDING: "1", FOR_EACH: job.for_each, BRAND_COLORS: ",".join(job.brand.colors)}
    try:
        with _kernel_manager(scratch, folder, variables) as manager:
            executed = papermill.execute_notebook(
                notebook,
                None,
                _with_text_keys(values),
                kernel_name="python3",
                language="python",
                km=manager,
                execution_timeout=job.timeout,
                progress_bar=False,
                request_save_on_cell_execute=False,
                coalesce_streams=True,
            )
    except papermill.PapermillExecutionError as error:
        raise _failure(job.notebook.name, error) from None
    except CellTimeoutError:
        limit = f"A cell ran for longer than the limit of {job.timeout:,} seconds"
        raise DriversError(f"{limit}. If it needs more, raise --timeout.") from None
    except DeadKernelError:
        raise NotebookFailure("The kernel died, perhaps for lack of memory.") from None
    # papermill takes sys.exit(0) for success, although the later cells never ran.
    for cell in executed.cells:
        if any(output.get("ename") == "SystemExit" for output in cell.get("outputs", [])):
            raise NotebookFailure(f"{job.notebook.name} called sys.exit before its end.")
    return executed


def _with_text_keys(value: object) -> object:
    """papermill hands keys to the notebook as text, but first sorts them, and fails on a mix."""
    if isinstance(value, dict):
        return {str(key): _with_text_keys(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_with_text_keys(item) for item in value]
    return value


def _failure(notebook: str, error: papermill.PapermillExecutionError) -> Exception:
    if error.ename == DriversError.__name__:
        return DriversError(error.evalue)
    cause = f"{notebook} failed at In [{error.exec_count}]: {error.ename}: {error.evalue}"
    return NotebookFailure(strip_ansi("\n".join([cause, *error.traceback])))


@contextmanager
def _kernel_manager(
    scratch: Path, folder: Path, variables: dict[str, str]
) -> Iterator[AsyncKernelManager]:
    connection_file = scratch / "kernel.json"
    # Sockets in a private folder can't clash in parallel builds, as ports can.
    sockets = {"transport": "ipc", "ip": str(scratch / "socket")} if os.name == "posix" else {}
    manager = _Manager(
        kernel_name="python3",
        kernel_spec_manager=KernelSpecManager(kernel_dirs=[]),
        connection_file=str(connection_file),
        **sockets,
    )
    process = kernel.CONTEXT.Process(
        target=kernel.run_kernel, args=(connection_file, folder, variables)
    )
    manager.provisioner = _Provisioner(kernel_spec=manager.kernel_spec, parent=manager)
    manager.provisioner.unstarted = process
    try:
        yield manager
    finally:
        for client in manager.clients:
            client.stop_channels()
        if process.pid:
            kernel.kill(process.pid)
            process.join()
        run_sync(manager.cleanup_resources)()


class _Manager(AsyncKernelManager):
    """Remembers its clients: nbclient leaves their sockets open when it is lent a manager."""

    clients: tuple[AsyncKernelClient, ...] = ()

    def client(self, **options: object) -> Any:  # the base classes disagree on its type
        self.clients += (super().client(context=self.context, **options),)
        return self.clients[-1]


class _Provisioner(LocalProvisioner):
    """Starts our own process where Jupyter would run a command."""

    unstarted: Any  # a Process, in the place of a Popen

    async def launch_kernel(self, cmd: list[str], **options: object) -> KernelConnectionInfo:
        self.process = self.unstarted
        self.unstarted.start()
        return self.connection_info

    async def poll(self) -> int | None:
        return self.unstarted.exitcode
