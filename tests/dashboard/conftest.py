import pytest
from playwright.sync_api import expect

from tests.harness.browser import browsers, new_page
from tests.harness.compose import ROOT

AXE = ROOT / "dashboard/node_modules/axe-core/axe.min.js"

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def launch():
    """Not for the session: while Playwright is open, this thread cannot run asyncio's tests."""
    with browsers() as launch:
        yield launch


@pytest.fixture(scope="module")
def browser(launch):
    """It has no WebGL, which the panels must not need."""
    return launch(webgl=False)


@pytest.fixture
def visit(browser, stack):
    """Opens a page. None may throw, run a stranger's script, break its policy or call another host."""
    pages, faults, own = [], [], (f"http://127.0.0.1:{stack.port_base + 6}/", "data:", "blob:", "file:")

    def visit(url, browser=browser, prepare=lambda page: None, **options):
        pages.append(page := new_page(browser, **options))
        page.on("pageerror", faults.append)
        page.on("dialog", faults.append)
        page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        page.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
        prepare(page)
        page.goto(url)
        return page

    yield visit
    for page in pages:
        page.context.close()
    assert not faults


@pytest.fixture
def accessible():
    """No serious finding by axe, and nothing wider than the window."""

    def check(page):
        expect(page.get_by_text("Loading", exact=True)).to_have_count(0)
        if not page.evaluate("'axe' in window"):
            page.evaluate(AXE.read_text())
        found = page.evaluate(
            "axe.run({resultTypes: ['violations'], preload: false}).then(result => result.violations)"
        )
        serious = [
            (one["id"], [node["html"][:200] for node in one["nodes"]])
            for one in found
            if one["impact"] in ("serious", "critical")
        ]
        assert not serious
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    return check
