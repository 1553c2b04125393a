"""A page costs seconds to start, so tests share one (`app`) unless they need their own (`open_app`)."""

import pytest

from tests.browser.harness import App, Server, chromium


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Under xdist, one process runs every browser test, so the shared page starts only once."""
    for item in items:
        if "browser" in item.fixturenames:
            item.add_marker(pytest.mark.xdist_group("browser"))


@pytest.fixture(scope="session")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="session")
def server(tmp_path_factory, real_data):
    """The demo, in a home of its own. Its fetch button reads the real data's folder, never the network."""
    env = {"QSOEXPLORE_MIRROR": str(real_data / "downloads")}
    with Server(tmp_path_factory.mktemp("browser-home"), env=env) as server:
        yield server


@pytest.fixture(scope="session")
def shared_page(browser, server):
    app = App(browser, server)
    yield app
    app.close()


@pytest.fixture
def app(shared_page):
    """The shared page, as the last test left it. Leave it on the demo, with no lesson or mask."""
    yield shared_page
    errors, shared_page.errors[:] = list(shared_page.errors), []
    assert not errors


@pytest.fixture
def open_app(browser, request):
    """`open_app(query="", server=None, size=(1440, 900), theme="light")` gives a page of the test's own."""
    apps = []

    def open_app(query="", server=None, **options):
        apps.append(App(browser, server or request.getfixturevalue("server"), query, **options))
        return apps[-1]

    yield open_app
    errors = [error for app in apps for error in app.errors]
    for app in apps:
        app.close()
    assert not errors
