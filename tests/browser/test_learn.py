import re

from playwright.sync_api import expect

STEPS = (5, 5, 5, 4, 4)


def test_each_lesson_plays_to_its_end(app):
    bar = app.page.locator(".qx-lesson")
    for number, count in enumerate(STEPS):
        app.tab("learn").locator(".qx-course button").nth(number).click()
        for step in range(1, count + 1):
            expect(bar).to_contain_text(f"step {step} of {count}")
            if step == count:
                app.settle()
            app.button("Finish" if step == count else "Next").click()
        expect(bar).to_be_hidden()
        expect(app.notice).to_be_hidden()
    assert [trace["name"] for trace in app.traces("sandbox-bias")][::2] == [
        "Truth",
        "Flat in log τ",
        "JAVELIN's prior",
    ]
    app.tab("groups").locator('[data-dial="ratio"] [type="number"]').fill("1")
    app.page.keyboard.press("Enter")


def test_a_remote_turns_the_page_while_a_slider_has_the_focus(app):
    tab, bar = app.tab("learn"), app.page.locator(".qx-lesson")
    tab.locator(".qx-course button").nth(2).click()
    expect(bar).to_contain_text("step 1 of")
    tab.get_by_role("slider", name="Years").press("PageDown")
    expect(bar).to_contain_text("step 2 of")
    expect(tab.get_by_role("spinbutton", name="Years")).to_have_value("10")
    app.button("End lesson").click()
    expect(bar).to_be_hidden()


def test_the_sandbox_redraws_and_fits(app):
    tab = app.tab("learn")
    tab.get_by_role("button", name="4", exact=True).click()
    epochs = tab.locator('[data-dial="sandbox-epochs"] [type="number"]')
    epochs.fill("3")  # below the limit
    epochs.press("Enter")
    expect(epochs).to_have_value("10")
    expect(app.plot("sandbox-curve").locator(".scatterlayer .point")).to_have_count(10)
    app.button("Fit it").click()
    expect(tab.locator("table").first).to_contain_text(re.compile(r"DRW.*Mixed OU \(M = 4\).*Infinite OU"))
    expect(app.plot("sandbox-covariance").locator(".scatterlayer .trace")).to_have_count(4)
