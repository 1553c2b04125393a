import io

import pandas as pd
from playwright.sync_api import expect

from tests.selection.two_seasons import two_seasons

PLOTS = {
    "Takata: models": ["lags", "bhattacharyya", "types", "criteria", "bic"],
    "Yang: ensembles": ["rates", "roc", "importances"],
    "Yang: less data": ["bands", "added", "years", "epochs", "completeness"],
    "Takata: trials": ["rates", "significance", "success"],
}


def has_data(app, plot):
    return any(trace["points"] for trace in app.traces(plot))


def test_candidates_are_listed_explained_and_downloaded(app):
    tab = app.tab("classifiers")
    for plot in ("scores", "tradeoff", "reasons"):
        assert has_data(app, f"classifier-{plot}")
    listed = tab.get_by_text("candidates, ")
    before = listed.inner_text()
    cut = tab.get_by_role("spinbutton").last
    cut.fill("0.99")
    cut.press("Enter")
    expect(listed).not_to_have_text(before)

    downloaded = pd.read_csv(io.BytesIO(app.download("Download CSV")), comment="#")
    assert listed.inner_text().startswith(f"{len(downloaded):,} candidates")
    assert downloaded["probability"].min() >= 0.99
    app.table("candidates").first.click()
    expect(tab.get_by_text(f"Why {downloaded['object_id'][0]} has probability")).to_be_visible()


def test_every_analysis_of_both_papers_is_drawn(server, open_app):
    two_seasons(server.home / "surveys" / "two-seasons").fits(workers=1)
    app = open_app("survey=two-seasons&tab=classifiers")
    for page, plots in PLOTS.items():
        app.button(page).click()
        paper = page.split(":")[0].lower()
        for plot in plots:
            if plot in ("bic", "years", "epochs", "completeness"):
                app.page.locator(f'.qx-card:has([data-plot="{paper}-{plot}"])').get_by_text(
                    "Run", exact=True
                ).click()
            assert has_data(app, f"{paper}-{plot}")
        if page == "Yang: ensembles":
            expect(app.plot("yang-tree")).to_contain_text("quasars")
    expect(app.table("takata-planes")).to_have_count(7)
    app.button("Show in 3-D").click()
    expect(app.plot("cloud")).to_contain_text("Success rate, Inf4")
