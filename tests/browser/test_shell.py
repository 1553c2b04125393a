import re
import subprocess
import sys
import time
from types import SimpleNamespace
from urllib.error import HTTPError, URLError
from urllib.request import Request, urlopen

import pytest
from playwright.sync_api import expect

from qsoexplore import LightCurve, paths
from qsoexplore.cli.main import main
from qsoexplore.figures import style
from tests.browser.harness import Server, free_port, kernels
from tests.surveys_support import small_survey, survey_of

MARKUP = "<script>alert(1)</script><b>=1+1"


def test_the_keyboard_moves_between_objects_tabs_and_looks(app):
    app.choose("sim0003")
    keys, root = app.page.keyboard, app.page.locator(".qx-app")
    keys.press("1")
    keys.press("ArrowRight")
    expect(app.name).to_have_text("sim0004")
    expect(app.page).to_have_url(re.compile("object=sim0004.*tab=fit"))
    keys.press("t")
    keys.press("p")
    expect(root).to_have_class(re.compile("qx-dark.*qx-projector"))
    app.page.wait_for_function(
        """paper => {
            const layout = document.querySelector('[data-plot=curve] div')._fullLayout;
            return layout.font.size > 15 && layout.template.layout.paper_bgcolor === paper;
        }""",
        arg=style.DARK[style.PAPER],
    )
    for key in "tp?":
        keys.press(key)
    expect(app.page.locator("dialog[open]")).to_contain_text("Next object")
    keys.press("Escape")
    expect(root).not_to_have_class(re.compile("qx-dark|qx-projector"))


def test_a_class_needs_the_token_and_a_link_restores_the_view_with_ids_as_text(home, open_app):
    curves = [curve for _, curve in small_survey(quasars=2, stars=0).lightcurves()]
    named = [
        LightCurve(c.time, c.mag, c.err, name=name, band="g")
        for c, name in zip(curves, ("a", MARKUP), strict=True)
    ]
    survey_of(named, name="odd").fits(workers=1)
    query = "survey=odd&object=%3Cscript%3Ealert%281%29%3C%2Fscript%3E%3Cb%3E%3D1%2B1&band=g&model=drw"
    query += "&tab=groups&ratio=0.2&space=three&plane=1,2,3,-4.5"
    with Server(home, "--host", "127.0.0.1") as server:
        assert "/login" in urlopen(server.url.partition("?")[0]).url
        app = open_app(query, server, size=(1280, 720))
        expect(app.name).to_have_text(MARKUP)
        expect(app.plot("cloud").locator(".annotation-text")).to_have_text(MARKUP)
        expect(app.page.get_by_role("spinbutton", name="offset")).to_have_value("-4.5")
        expect(app.page.get_by_role("spinbutton", name="QSO/star")).to_have_value("0.2")
        expect(app.page).to_have_url(f"{server.url.partition('?')[0]}?{query}")
        (kernel,) = kernels(server)
        app.page.goto("about:blank")
        kernel.wait(100)  # sooner than idle kernels are culled


def test_plain_voila_works_offline_and_a_malformed_link_opens_the_default_view(open_app):
    port = free_port()
    command = [sys.executable, "-m", "voila", "app.ipynb", "--no-browser", f"--port={port}"]
    voila = subprocess.Popen([*command, "--VoilaKernelManager.fill_delay=600"], cwd=paths.NOTEBOOK.parent)
    try:
        assert status_for_foreign_host(port, voila) == 403
        app = open_app("object=nobody&ratio=2", SimpleNamespace(url=f"http://localhost:{port}/"))
        expect(app.notice).to_contain_text("This link could not be opened")
        expect(app.page.get_by_text("Simulated data")).to_be_visible()
        expect(app.page).to_have_url(re.compile("survey=demo.*ratio=1"))
        app.plot("corner")  # the epochs are drawn first, and their band comes with the fit
        assert app.traces("curve")[0]["points"] > 100
        app.page.goto("about:blank")
    finally:
        voila.terminate()
        voila.wait(60)


def status_for_foreign_host(port, voila):
    """Waits for the server, then asks it for the page under a name that is not localhost."""
    while voila.poll() is None:
        try:
            return urlopen(Request(f"http://localhost:{port}/", headers={"Host": "other.example"})).status
        except HTTPError as error:
            return error.code
        except URLError:
            time.sleep(0.1)


@pytest.mark.parametrize(
    ("arguments", "message"), [(["nowhere"], "no survey"), (["--host", ""], "cannot listen")]
)
def test_the_app_command_refuses_mistakes_in_one_line(arguments, message, capsys):
    assert main(["app", *arguments]) == 2
    assert message in capsys.readouterr().err
