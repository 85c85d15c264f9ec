import pytest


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
