"""install.py must fetch from where the user's pip would. Nothing is installed here."""

import os
import runpy
import subprocess
import sys

import pytest

pytest.importorskip("pip")
INDEX = "https://ann:secret@packages.invalid/simple"


@pytest.fixture
def install(root, tmp_path, monkeypatch):
    """Given pip's settings and uv's exit code, the command that installs and its variables."""
    for name in [name for name in os.environ if name.startswith("PIP_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("XDG_CONFIG_DIRS", str(tmp_path))
    monkeypatch.setenv("PIP_CONFIG_FILE", str(tmp_path / "pip.conf"))
    monkeypatch.setattr(sys, "argv", ["install.py", "lab", "--into", str(tmp_path)])
    monkeypatch.setattr("venv.create", lambda *_, **__: None)
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    check_output = subprocess.check_output
    monkeypatch.setattr(
        subprocess, "check_output", lambda command: check_output([sys.executable, *command[1:]])
    )

    def run(settings, uv_exits=0):
        calls = []

        def call(command, cwd, env=None):
            calls.append((" ".join(map(str, command[1:])), env))
            return uv_exits if command[2] == "uv" else 0

        (tmp_path / "pip.conf").write_text(settings, "utf-8")
        monkeypatch.setattr(subprocess, "call", call)
        runpy.run_path(root / "install.py")["main"]()
        return calls[-1]

    return run


def test_uv_gets_pips_index_and_no_command_shows_its_password(install, monkeypatch):
    monkeypatch.setenv("PIP_FIND_LINKS", "/a /b")
    settings = f"[install]\nindex-url = {INDEX}\n[global]\nindex-url = other\nfind-links = /c"
    command, variables = install(settings)
    assert command.startswith("-m uv pip install") and "-e .[lab]" in command
    assert (variables["UV_DEFAULT_INDEX"], variables["UV_FIND_LINKS"]) == (INDEX, "/a,/b")
    assert "secret" not in command


@pytest.mark.parametrize(("settings", "uv_exits"), [("[global]\nno-index = true", 0), ("", 1)])
def test_pip_installs_if_uv_cannot(install, settings, uv_exits):
    command, _ = install(settings, uv_exits)
    assert command.startswith("-m pip install") and command.endswith("constraints.txt -e .[lab]")
