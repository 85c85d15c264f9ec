import os
import shutil
import signal

import pytest
from playwright.sync_api import sync_playwright

from redshank import Monitor
from redshank.chat.model import ChatModel

# The models here are tiny, and torch's threads would spend longer waiting than working.
os.environ.setdefault("OMP_NUM_THREADS", "1")
# A shell starts a background job with Ctrl-C ignored, and some tests send it.
signal.signal(signal.SIGINT, signal.default_int_handler)

OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
]


@pytest.fixture(scope="session")
def chat_model():
    return ChatModel.load()


@pytest.fixture
def monitor(chat_model):
    return Monitor(chat_model)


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
