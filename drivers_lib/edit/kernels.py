"""A page's kernel, with socket files that no other kernel ever had."""

import secrets
from pathlib import Path

from jupyter_server.services.kernels.kernelmanager import ServerKernelManager


class OwnSockets(ServerKernelManager):
    """With shared names, a reloaded page takes those of a kernel that is still shutting down."""

    def _ip_default(self) -> str:
        return str(Path(self.connection_file).with_name(secrets.token_hex(4)))
