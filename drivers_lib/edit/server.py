"""Serving the bin editor as a page of its own."""

import asyncio
import os
import secrets
import signal
import webbrowser
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from typing import TYPE_CHECKING

from drivers_lib.build.notebooks import find_notebook
from drivers_lib.core.errors import DriversError
from drivers_lib.edit.project import open_project

if TYPE_CHECKING:
    from voila.app import Voila

HOST = "127.0.0.1"
TEMPLATE = Path(__file__).parent / "template"
IDLE_SECONDS = 600  # after which a closed tab's kernel ends; its edits are in the draft


def edit(path: Path, *, port: int | None = None, open_browser: bool = True) -> None:
    """Serve the editor on this computer alone, behind a token, until interrupted."""
    if not find_spec("voila"):
        raise DriversError('The editor needs Voila: pip install "voila>=0.5.8", or use make edit.')
    open_project(path)  # so that a mistake in the data is one line here, and not a broken page
    if not os.access(path.resolve().parent, os.W_OK):
        raise DriversError(f"The editor keeps its work beside {path}, and can't write there.")
    token = secrets.token_urlsafe(24)
    with TemporaryDirectory(prefix="drivers-edit-") as scratch:
        server = _server(_notebook_for(path, Path(scratch)), port, token)

        def announce() -> None:
            # An exception could land in a task that swallows it, so the loop stops between tasks.
            loop = asyncio.get_event_loop()
            for name in {"SIGINT", "SIGTERM", "SIGHUP"} & vars(signal).keys():
                signal.signal(vars(signal)[name], lambda *_: loop.call_soon_threadsafe(loop.stop))
            address = f"http://{HOST}:{server.port}/?token={token}"
            print(f"The editor is at {address}\nPress Ctrl+C to stop it.", flush=True)
            if open_browser:
                # The browser's command line, which anyone can list, names only this private file.
                door = Path(scratch) / "open.html"
                door.write_text(f'<meta http-equiv="refresh" content="0;url={address}">', "utf-8")
                Thread(target=webbrowser.open, args=[door.as_uri()], daemon=True).start()

        server.launch_browser = announce  # Voila calls it once the port is open
        try:
            server.start()
        except SystemExit:
            raise DriversError(f"Port {server.port} is not free. Choose another --port.") from None


def _notebook_for(params: Path, scratch: Path) -> Path:
    """A copy of the editor's notebook that names the params file, in a folder of its own."""
    from papermill.iorw import load_notebook_node, write_ipynb
    from papermill.parameterize import parameterize_notebook

    notebook = load_notebook_node(str(find_notebook("bin_editor", params.parent)))
    notebook = parameterize_notebook(notebook, {"params": str(params.resolve())})
    notebook.cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    notebook.metadata.title = f"{params.stem} · Bin editor"
    copy = scratch / "served" / "bin_editor.ipynb"
    copy.parent.mkdir()
    write_ipynb(notebook, str(copy))
    return copy


def _server(notebook: Path, port: int | None, token: str) -> "Voila":
    from traitlets.config import Config
    from voila.app import Voila
    from voila.configuration import VoilaConfiguration

    config = Config(
        KernelSpecManager={"kernel_dirs": []},  # so that the kernel is this very Python
        MappingKernelManager={"cull_idle_timeout": IDLE_SECONDS},
        VoilaConfiguration={"show_tracebacks": True},
    )
    scratch = notebook.parent.parent
    if os.name == "posix":  # other users of the computer could listen to a kernel's TCP ports
        config.KernelManager.transport = "ipc"
        config.MappingKernelManager.kernel_manager_class = "drivers_lib.edit.kernels.OwnSockets"
    server = Voila(config=config, ip=HOST, token=token, open_browser=True, log_level="ERROR")
    server.notebook_path, server.root_dir = str(notebook), str(notebook.parent)
    server.connection_dir_root = str(scratch)
    # No pings: a closed page closes its socket anyway, and a late answer would cut off an open one.
    server.tornado_settings = {"ws_ping_interval": 0}
    if port:
        server.port, server.port_retries = port, 0
    # Not `initialize`, which would let a user's own Voila settings open the server to others.
    server.voila_configuration = VoilaConfiguration(parent=server)
    server.setup_template_dirs()
    server.template_paths = [str(TEMPLATE), *server.template_paths]
    return server
