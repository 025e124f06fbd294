"""What a worker does with a job: run the notebook with papermill, and hand it over for export."""

import asyncio
import logging
import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path, PureWindowsPath
from queue import Empty
from tempfile import TemporaryDirectory
from typing import Any

import nbformat
import papermill
from jupyter_client import AsyncKernelClient, AsyncKernelManager, KernelConnectionInfo
from jupyter_client.kernelspec import KernelSpec, KernelSpecManager
from jupyter_client.provisioning import LocalProvisioner
from jupyter_core.utils import run_sync
from nbclient.exceptions import CellTimeoutError, DeadKernelError
from nbconvert.filters import strip_ansi
from nbformat import NotebookNode

from drivers_lib.build import kernel
from drivers_lib.build.executors import Job
from drivers_lib.build.params import map_texts
from drivers_lib.build.provenance import check_same_software, fingerprint, text_hash
from drivers_lib.build.scratch import batch_folder
from drivers_lib.core.disclosure import shareable_settings
from drivers_lib.core.errors import DriversError
from drivers_lib.core.records import BATCH_FOLDER, BRAND_COLORS, BUILDING, FOR_EACH, INJECTED
from drivers_lib.export.description import Built, ReportDescription

# Failures are raised, and the build words them.
logging.getLogger("papermill").setLevel(logging.CRITICAL)


def build_report(job: Job) -> Built:
    if job.contents is not None:  # a worker may have joined the cluster since the build began
        check_same_software(job.provenance["library"], job.provenance["packages"])
    kernel.start_importing()
    with TemporaryDirectory(prefix="drivers-") as scratch, ThreadPoolExecutor(1) as pool:
        # The writers' libraries load while the notebook runs, when a core is free.
        export = pool.submit(import_module, "drivers_lib.export.report")
        folder, files = _lay_out(job, Path(scratch))
        notebook = _execute(job, _with_paths(job, files), folder, Path(scratch))
    return export.result().export_report(notebook, _describe(job))


def _lay_out(job: Job, scratch: Path) -> tuple[Path, dict[str, str]]:
    """The kernel's folder, and where the kernel finds each input."""
    if job.contents is None:
        return Path(job.folder), {typed: str(path) for typed, path in job.files.items()}
    files = {}
    for typed, content in job.contents.items():
        # Files that were side by side stay so.
        path = scratch / text_hash(str(job.files[typed].parent))[:8] / job.files[typed].name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content)
        files[typed] = str(path)
    return scratch, files


def _describe(job: Job) -> ReportDescription:
    # report.ipynb keeps no absolute path. Windows' rules know one from any system.
    names = {
        typed: path.name if PureWindowsPath(typed).root else typed
        for typed, path in job.files.items()
    }
    settings = shareable_settings(_with_paths(job, names))
    title = job.values.get("title") or Path(job.notebook.name).stem
    declared = job.notebook.parameters.get("show_code")
    show_code = job.values.get("show_code", bool(declared and declared.default == "True"))
    return ReportDescription(
        title, job.subject, job.brand, job.provenance, settings, show_code, job.own_words
    )


def _with_paths(job: Job, paths: dict[str, str]) -> dict[str, object]:
    return {
        key: map_texts(value, paths.__getitem__) if job.notebook.parameters[key].is_input else value
        for key, value in job.values.items()
    }


def _execute(job: Job, values: dict[str, object], folder: Path, scratch: Path) -> NotebookNode:
    notebook = nbformat.reads(job.notebook.text, as_version=4)
    notebook.cells = [
        cell for cell in notebook.cells if INJECTED not in cell.metadata.get("tags", [])
    ]
    variables = {BUILDING: "1", FOR_EACH: job.for_each, BRAND_COLORS: ",".join(job.brand.colors)}
    shared = batch_folder(job.build, fingerprint(job.provenance)) if job.for_each else ""
    variables[BATCH_FOLDER] = str(shared)
    try:
        with _kernel_manager(scratch, folder, variables) as manager:
            executed = papermill.execute_notebook(
                notebook,
                None,
                map_texts(values, str),  # papermill sorts the keys, and fails on a mix of types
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
        raise DriversError("The kernel died, perhaps for lack of memory.") from None
    # papermill takes sys.exit(0) for success, although the later cells never ran.
    for cell in executed.cells:
        if any(output.get("ename") == "SystemExit" for output in cell.get("outputs", [])):
            raise DriversError(f"{job.notebook.name} called sys.exit before its end.")
    return executed


def _failure(notebook: str, error: papermill.PapermillExecutionError) -> DriversError:
    """One line for a mistake in data or params, and for any other error its traceback too."""
    if error.ename == DriversError.__name__:
        return DriversError(error.evalue)
    cause = f"{notebook} failed at In [{error.exec_count}]: {error.ename}: {error.evalue}"
    return DriversError(strip_ansi("\n".join([cause, *error.traceback])))


@contextmanager
def _kernel_manager(
    scratch: Path, folder: Path, variables: dict[str, str]
) -> Iterator[AsyncKernelManager]:
    connection_file = scratch / "kernel.json"
    # Sockets in a private folder can't clash in parallel builds, as ports can.
    sockets = {"transport": "ipc", "ip": str(scratch / "socket")} if os.name == "posix" else {}
    manager = _Manager(
        kernel_name="python3",
        kernel_spec_manager=_Specs(),
        connection_file=str(connection_file),
        client_factory=_Client,
        **sockets,
    )
    manager.context.reconnect_ivl = 5  # milliseconds, not 100, until the kernel is listening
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


class _Specs(KernelSpecManager):
    """The stock one imports debugpy, which fails if another thread is importing just then."""

    def get_kernel_spec(self, kernel_name: str) -> KernelSpec:
        return KernelSpec(argv=["python"], language="python", display_name="Python 3")


class _Client(AsyncKernelClient):
    def start_channels(self, *channels: bool, **named: bool) -> None:
        """No heartbeat: we watch the process, and its thread can hang the sockets' closing."""
        super().start_channels(hb=False)

    async def wait_for_ready(self, timeout: float | None = None) -> None:
        """The stock one ends with 0.2 s of silence. nbclient skips old messages anyway."""
        async with asyncio.timeout(timeout):
            while await self.is_alive():
                self.kernel_info()
                with suppress(Empty):
                    await self.iopub_channel.get_msg(timeout=0.2)  # so no output will be lost
                    return
        raise DeadKernelError("The kernel died as it started.")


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
