import pytest


@pytest.fixture(scope="module")  # Playwright occupies the thread's event loop while it lives
def browser():
    sync_api = pytest.importorskip("playwright.sync_api")
    from test.page.browser import chromium, find_chromium

    if not find_chromium():
        pytest.skip("no chromium on PATH")
    sync_api.expect.set_options(timeout=60_000)
    with chromium() as browser:
        yield browser


@pytest.fixture
def tab(browser):
    """A tab that must raise no error, open no dialog, and ask for nothing from elsewhere."""
    tab = browser.new_page(viewport={"width": 1366, "height": 768}, reduced_motion="reduce")
    tab.set_default_timeout(60_000)
    faults = []
    tab.on("pageerror", faults.append)
    tab.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    tab.on("request", lambda request: "//127.0.0." in request.url[:22] or faults.append(request.url))
    yield tab
    tab.context.close()
    assert not faults


@pytest.fixture
def start_page(ros):
    """Start lab_page on a free port; returns its process, with the `url` that it has published."""
    from std_msgs.msg import String

    from lab_common.node import LATCHED

    def start(**parameters):
        process = ros.start("induction_lab.page", {"port": 0, **parameters})
        urls = ros.listen(String, "lab_page/url", LATCHED)
        process.url = ros.wait(lambda: urls, "the page's address")[-1].data
        return process

    return start
