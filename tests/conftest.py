import os
import shutil
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def root():
    """The checkout."""
    return Path(__file__).parent.parent


@pytest.fixture(scope="session")
def reference():
    """The folder of public data with other tools' results."""
    if not os.environ.get("DRIVERS_REFERENCE"):
        pytest.skip("DRIVERS_REFERENCE is not set")
    return Path(os.environ["DRIVERS_REFERENCE"])


@pytest.fixture
def page():
    """A Playwright page in the installed Chromium."""
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("no browser")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium)
        yield browser.new_page(viewport={"width": 1400, "height": 1000})
        browser.close()
