"""Install this clone into .venv, on any system: python install.py [editor lab ...]

uv does the work, because it is several times as fast as pip. It does not read pip's settings, so
they are passed on. Where that is not possible, or uv fails, pip does the work.
"""

from __future__ import annotations

import argparse
import ast
import compileall
import os
import subprocess
import sys
import venv
from pathlib import Path

CLONE = Path(__file__).resolve().parent
# pip's setting: uv's variable, and what separates its values.
UV_VARIABLES = {
    "index-url": ("UV_DEFAULT_INDEX", " "),
    "extra-index-url": ("UV_INDEX", " "),
    "find-links": ("UV_FIND_LINKS", ","),
    "trusted-host": ("UV_INSECURE_HOST", " "),
    "cert": ("SSL_CERT_FILE", " "),
    "timeout": ("UV_HTTP_TIMEOUT", " "),
    "default-timeout": ("UV_HTTP_TIMEOUT", " "),
}
# These do not change what is installed, or from where.
HARMLESS = {
    "break-system-packages",
    "cache-dir",
    "config-file",
    "disable-pip-version-check",
    "no-cache-dir",
    "progress-bar",
    "require-virtualenv",
    "retries",
    "root-user-action",
}


def pip_settings(python: Path) -> dict[str, str]:
    """What `pip install` would go by, from its files and variables."""
    listed = subprocess.check_output([python, "-X", "utf8", "-m", "pip", "config", "list"])
    lines = [line.partition("=") for line in listed.decode().splitlines()]
    return {
        key.removeprefix(section): ast.literal_eval(value)
        for section in ("global.", "install.", ":env:.")  # a later one wins
        for key, _, value in lines
        if key.startswith(section)
    }


def install_with_uv(python: Path, wanted: list[str]) -> bool:
    """Returns whether that worked."""
    settings = pip_settings(python)
    if settings.keys() - {*UV_VARIABLES, *HARMLESS, "constraint"}:
        return False
    get_uv = ["-m", "pip", "install", "--quiet", "--only-binary=uv", "-c", "constraints.txt", "uv"]
    if subprocess.call([python, *get_uv], cwd=CLONE):
        return False
    # Variables, because an index's address may hold a password, and anyone can list commands.
    variables = {
        variable: separator.join(settings[name].split())
        for name, (variable, separator) in UV_VARIABLES.items()
        if name in settings
    }
    command = [python, "-m", "uv", "pip", "install", "--python", python, *wanted]
    command += ["--index-strategy=unsafe-best-match"]  # pip's rule: look in every index
    command += [f"--constraint={file}" for file in settings.get("constraint", "").split()]
    if sys.dont_write_bytecode:  # otherwise Python compiles the few modules that a build imports
        command.append("--compile-bytecode")
    return subprocess.call(command, cwd=CLONE, env=os.environ | variables) == 0


def main() -> None:
    if sys.version_info < (3, 11):  # noqa: UP036 - any Python may run this file
        sys.exit("Python 3.11 or later is needed, as in: make PYTHON=python3.12")
    parser = argparse.ArgumentParser(description="Install this clone into a virtual environment.")
    parser.add_argument("extras", nargs="*", help="such as editor, lab, models or dask")
    parser.add_argument("--into", type=Path, default=CLONE / ".venv", help="by default, .venv")
    parser.add_argument("--pins", type=Path, default=CLONE / "constraints.txt", help="the versions")
    options = parser.parse_args()

    programs = options.into.absolute() / ("Scripts" if os.name == "nt" else "bin")
    python = programs / "python"
    print(f"Installing into {options.into}; this happens once.", flush=True)
    if not any(programs.glob("pip*")):
        venv.create(options.into, with_pip=True, symlinks=os.name != "nt")
    if sys.dont_write_bytecode:  # no installer compiles the clone's own modules
        compileall.compile_dir(CLONE / "drivers_lib", quiet=1)
    project = f".[{','.join(options.extras)}]" if options.extras else "."
    wanted = ["-c", options.pins.resolve().as_uri(), "-e", project]  # uv splits a path at spaces
    if not install_with_uv(python, wanted):
        print("Installing with pip, which takes a few minutes.", flush=True)
        if subprocess.call([python, "-m", "pip", "install", *wanted], cwd=CLONE):
            sys.exit("The install failed: pip's reason is above.")


if __name__ == "__main__":
    main()
