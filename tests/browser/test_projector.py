"""What a class must see is on the first screen of a small projector."""

import pytest
from playwright.sync_api import expect

FIRST_SCREEN = {
    "review": ["review-curves", "review-plane"],
    "learn": ["sandbox-curve", "sandbox-psd"],
    "physics": ["partial-residuals", "structure-function-regression"],
}


@pytest.fixture
def projector(app):
    size = app.page.viewport_size
    app.page.set_viewport_size({"width": 1280, "height": 720})
    app.button("Projector").click()
    expect(app.page.locator(".qx-projector")).to_be_visible()
    yield app
    app.button("Projector").click()
    expect(app.page.locator(".qx-projector")).to_have_count(0)
    app.page.set_viewport_size(size)


def test_the_key_plots_need_no_scrolling(projector):
    for name, plots in FIRST_SCREEN.items():
        tab = projector.tab(name)
        if name == "physics":
            projector.button("Regression").click()
        tab.evaluate("tab => tab.scrollTo(0, 0)")
        for plot in plots:
            expect(projector.plot(plot)).to_be_in_viewport(ratio=0.99)
