"""Opens pages in a headless Chromium that can reach this machine only."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from testkit.commands import BIN

_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


@contextmanager
def browser_page(width=1500, height=900, **settings):
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    path = path or shutil.which("chromium", path=BIN)  # where `make test` puts it without root
    assert path, "this test needs Chromium; run it with `make test`, which gets one"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=_FLAGS)
        context = browser.new_context(viewport={"width": width, "height": height}, **settings)
        context.set_default_timeout(120_000)
        yield context.new_page()
        browser.close()
