import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND",
]


# Playwright keeps an event loop running in this thread, so it must end before other tests start.
@pytest.fixture(scope="module")
def browser():
    found = filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome")))
    executable = next(found, None)
    if executable is None:
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up("the page tests need chromium on PATH")
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=executable, args=OFFLINE)
        yield chromium
        chromium.close()


@pytest.fixture
def open_page(browser):
    """Opens a file. A script error, policy violation, dialog or request fails the test."""
    context = browser.new_context(offline=True)
    faults = []

    def open_file(path, width=1280, height=900):
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": height})
        page.on("pageerror", lambda error: faults.append(error.message))
        page.on("console", lambda entry: entry.type == "error" and faults.append(entry.text))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda sent: sent.url != path.as_uri() and faults.append(sent.url))
        page.goto(path.as_uri())
        return page

    yield open_file
    context.close()
    assert faults == []
