"""report.pdf: the HTML, printed by an installed browser."""

import os
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from drivers_lib.core.errors import DriversError

BROWSERS = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "${ProgramFiles}/Google/Chrome/Application/chrome.exe",
    "${LocalAppData}/Google/Chrome/Application/chrome.exe",
    "microsoft-edge",
    "/Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
    "${ProgramFiles(x86)}/Microsoft/Edge/Application/msedge.exe",
    "${ProgramFiles}/Microsoft/Edge/Application/msedge.exe",
)
FLAGS = (
    "--headless --disable-gpu --no-first-run --disable-background-networking --disable-sync "
    "--disable-component-update --disable-quic --no-pdf-header-footer "
    "--generate-pdf-document-outline"
)


def find_browser() -> str:
    chosen = os.environ.get("DRIVERS_BROWSER")
    places = [chosen] if chosen else [os.path.expandvars(place) for place in BROWSERS]
    for browser in filter(None, map(shutil.which, places)):
        return browser
    raise DriversError(
        "--pdf needs Chromium, Google Chrome or Microsoft Edge, 131 or later. Install one "
        "(on Debian: apt install chromium), or set DRIVERS_BROWSER to its path."
    )


def print_pdf(html: Path, timeout: int) -> bytes:
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        pdf = Path(scratch) / "report.pdf"
        command = [find_browser(), *FLAGS.split(), html.resolve().as_uri()]
        command += [f"--user-data-dir={scratch}", f"--print-to-pdf={pdf}"]
        if hasattr(os, "geteuid") and os.geteuid() == 0:
            command.append("--no-sandbox")  # Chromium won't start as root without it
        run = subprocess.run(command, capture_output=True, timeout=timeout)
        if not pdf.exists():
            said = run.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            raise DriversError(f"The browser printed no PDF. It said: {said}")
        return pdf.read_bytes()
