"""Headless Chromium from PATH, kept off the network."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.*",
]


def find_chromium():
    return next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_chromium(), args=FLAGS)


def add_behaviour(tab, name):
    tab.get_by_label("New behaviour").fill(name)
    tab.keyboard.press("Enter")
    return tab.locator("#labels").get_by_title(name, exact=True)


def press_twice(button):
    """Returns the question in between. Run in the page, so that it cannot lapse on a loaded machine."""
    return button.evaluate("""async button => {
        button.click();
        const question = button.textContent;
        await new Promise(resolve => setTimeout(resolve, 500));
        button.click();
        return question;
    }""")


def overflows(tab):
    return tab.locator("html").evaluate("page => page.scrollWidth > page.clientWidth")
