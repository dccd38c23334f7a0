"""Chromium, from PATH, on a stack's dashboard."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from anthill_cli.embedded.home import Address
from tests.harness.stack import SECRET

_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
_WEBGL = {
    True: ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"],
    False: ["--disable-3d-apis", "--disable-gpu"],
}


@contextmanager
def browsers():
    """Gives a function that launches one, with WebGL in software or with none."""
    with sync_playwright() as playwright:
        yield lambda webgl: playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=_QUIET + _WEBGL[webgl]
        )


def link_to(stack, colony_id=None):
    return Address(url=stack.url, secret=SECRET).login_link(colony_id)


def new_page(browser, toured=True, **options):
    page = browser.new_page(**{"viewport": {"width": 1280, "height": 800}} | options)
    page.set_default_timeout(60_000)
    if toured:
        page.add_init_script("localStorage.setItem('anthill.toured', 'yes')")
    return page
