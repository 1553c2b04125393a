"""A real `qsoexplore app` on loopback, and a Chromium page on it that can reach nothing else.

The browser tests, the dashboard benchmark and the docs' screenshots all use this.
"""

import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import psutil
from playwright.sync_api import expect, sync_playwright

PATIENCE = 240_000  # ms; only a broken page waits this long
_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--enable-unsafe-swiftshader",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1",
]
_MAIN = "import sys; from qsoexplore.cli.main import main; sys.exit(main())"

expect.set_options(timeout=PATIENCE)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Server:
    """`qsoexplore app ARGUMENTS`, run from an unrelated folder with `home` as its QSOEXPLORE_HOME."""

    def __init__(self, home, *arguments, env=None):
        self.home, self._arguments = Path(home), [str(argument) for argument in arguments]
        self._env = {**os.environ, "QSOEXPLORE_HOME": str(home), "OMP_NUM_THREADS": "1", **(env or {})}
        self._start()

    def _start(self):
        options = ["--no-browser", "--no-preheat", "--port", str(free_port()), *self._arguments]
        self.process = subprocess.Popen(
            [sys.executable, "-c", _MAIN, "app", *options],
            env=self._env,
            cwd=tempfile.gettempdir(),
            stdout=subprocess.PIPE,
            text=True,
        )
        announcement = self.process.stdout.readline()
        assert "http" in announcement, "the server did not start"
        self.url = re.search(r"http\S+", announcement)[0]

    def restart(self):
        self.stop()
        self._start()

    def stop(self):
        self.process.terminate()
        self.process.wait(60)
        self.process.stdout.close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()


def kernels(server):
    children = psutil.Process(server.process.pid).children()
    return [child for child in children if "ipykernel_launcher" in child.cmdline()]


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=_FLAGS)
        yield browser
        browser.close()


class App:
    """One viewer. `page` is playwright's; `errors` collects script errors and outside requests."""

    def __init__(self, browser, server, query="", size=(1440, 900), theme="light", wait=True):
        self.server, self.errors = server, []
        viewport = {"width": size[0], "height": size[1]}
        self.context = browser.new_context(viewport=viewport, color_scheme=theme)
        self.context.set_default_timeout(PATIENCE)
        self.context.on("request", self._check)
        self.page = self.context.new_page()
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.page.on("console", lambda message: message.type == "error" and self.errors.append(message.text))
        self.load(query, wait)

    def _check(self, request):
        if re.match(r"https?://(?!localhost:|127\.0\.0\.1:)", request.url):
            self.errors.append(f"outside request: {request.url}")

    def load(self, query="", wait=True):
        """Open the page afresh, in a new kernel."""
        url = self.server.url
        self.page.goto(url + ("&" if "?" in url else "?") + query if query else url, wait_until="commit")
        if wait:
            self.page.wait_for_selector(".qx-app[data-opened]")

    def close(self):
        self.page.goto("about:blank")  # which tells Voila to stop the kernel
        self.page.wait_for_timeout(300)
        self.context.close()

    def button(self, label):
        return self.page.get_by_role("button", name=label, exact=True).filter(visible=True).first

    def tab(self, name):
        """Switch to a tab, and return its locator."""
        self.page.locator(".qx-tabs button", has_text=name.title()).click()
        tab = self.page.locator(f".qx-tab-{name}")
        expect(tab).to_be_visible()
        return tab

    def choose(self, object_id):
        search = self.page.locator(".qx-search input")
        search.fill(object_id)
        search.press("Enter")
        search.blur()
        expect(self.name).to_have_text(object_id)

    @property
    def name(self):
        """The locator of the current object's name."""
        return self.page.locator(".qx-identity b")

    @property
    def notice(self):
        return self.page.locator(".qx-notice").first

    def table(self, name):
        """The locator of a kit.Table's rows."""
        return self.page.locator(f'[data-table="{name}"] tbody tr')

    def plot(self, name):
        """The locator of a kit.Plot, once it is drawn."""
        plot = self.page.locator(f'[data-plot="{name}"]')
        expect(plot).to_have_attribute("data-state", "drawn")
        return plot

    def traces(self, name):
        """What a plot has drawn: each trace's type, name and number of points."""
        return self.plot(name).evaluate(
            """plot => plot.firstChild._fullData.map(
                ({type, name, x, y, z}) => ({type, name, points: (z ?? y ?? x ?? []).length}))"""
        )

    def click_point(self, name, trace, index):
        """Click a point of a 2-D scatter plot with the real mouse."""
        plot = self.plot(name)
        plot.scroll_into_view_if_needed()
        x, y = plot.evaluate(
            """(plot, [trace, index]) => {
                const graph = plot.firstChild, data = graph._fullData[trace];
                const box = graph.getBoundingClientRect();
                const pixel = (letter) => {
                    const axis = graph._fullLayout[data[letter + "axis"].replace(letter, letter + "axis")];
                    return axis._offset + axis.d2p(data[letter][index]);
                };
                return [box.x + pixel("x"), box.y + pixel("y")];
            }""",
            [trace, index],
        )
        self.page.mouse.move(x, y)
        self.page.mouse.click(x, y)

    def download(self, button):
        """Click a button, given by its label or a locator, and return the bytes that it downloads."""
        with self.page.expect_download() as download:
            (self.button(button) if isinstance(button, str) else button).click()
        return Path(download.value.path()).read_bytes()

    def settle(self):
        """Wait until every plot on show is drawn or has a message."""
        self.page.wait_for_function(
            """() => {
                const plots = [...document.querySelectorAll(".qx-plot")].filter(plot => plot.offsetParent);
                return plots.length && plots.every(plot => ["drawn", "message"].includes(plot.dataset.state));
            }"""
        )
