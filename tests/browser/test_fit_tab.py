import io
import re

import pandas as pd
from playwright.sync_api import expect

PLOTS = ("curve", "psd", "traces", "corner", "covariance", "matrix", "memory")


def test_every_plot_has_data_and_the_tab_is_whole(app):
    tab = app.tab("fit")
    app.choose("sim0003")
    for name in PLOTS:
        assert max(trace["points"] for trace in app.traces(name)) > 10, name
    expect(tab.locator(".qx-status")).to_contain_text("Converged")
    assert tab.evaluate("tab => tab.scrollHeight <= tab.clientHeight")


def test_the_mcmc_visibly_advances(app):
    status = app.tab("fit").locator(".qx-status")
    app.button("Reset").click()
    expect(status).to_contain_text("Step 1 of")
    app.button("Step").click()
    expect(status).to_contain_text("Step 2 of")
    speed = app.page.get_by_role("slider", name="Speed")
    speed.press("Home")  # so that the run is far from its end when it is paused
    app.button("Play").click()
    app.page.wait_for_function("document.querySelector('[data-plot=traces] div').data[1].y.length > 4")
    app.button("Pause").click()
    assert "Rejected proposal" in [trace["name"] for trace in app.traces("corner")]
    speed.press("End")
    app.button("End").click()
    expect(status).to_contain_text(re.compile(r"Step (\d+) of \1"))


def test_figures_the_chain_and_a_snippet_can_be_taken_away(app):
    app.tab("fit")
    plot = app.plot("curve")
    assert b"Time (MJD)" in app.download(plot.get_by_text("SVG"))
    assert app.download(plot.get_by_text("PNG")).startswith(b"\x89PNG")
    chain = pd.read_csv(io.BytesIO(app.download("Chain CSV")))
    assert chain["kept"].sum() > 1000 and chain["alpha"].between(-3, 3).all()
    app.button("Copy as Python").click()
    expect(app.page.locator("dialog pre")).to_contain_text(f"survey.lightcurve('{app.name.inner_text()}'")
    app.button("Close").click()
