import csv
import html

import pandas as pd
import pytest
from playwright.sync_api import expect

from qsoexplore.analysis.population import MODEL
from qsoexplore.lightcurve import LightCurve
from qsoexplore.surveys.survey import Survey
from tests.browser.harness import Server
from tests.surveys_support import survey_of

SCRIPT, FORMULA = "<script>window.hacked=1</script>", "=1+1"
LINK = "tab=review&plane=-0.775,0.146,0.201,0.151,1.56"  # Takata et al.'s
BAD_EPOCH = 20
EPOCHS, MASKED = 3, 7  # the traces of a one-band curve


@pytest.fixture
def hostile_survey():
    """Ten of each class from the demo, and two quasars with hostile IDs that one bad epoch hides."""
    demo = Survey.open("demo")
    typical = demo.objects.join(demo.stored_fits()["epochs"]).query("epochs > 50")
    quasars, stars = (list(typical.index[typical["type"] == kind][:12]) for kind in ("quasar", "RR Lyrae"))
    curves = []
    for source, name in zip(quasars + stars, [SCRIPT, FORMULA, *quasars[2:], *stars], strict=True):
        curve = demo.lightcurve(source)
        mag = curve.mag.copy()
        mag[BAD_EPOCH] += 3 * (name != source)
        curves.append(LightCurve(curve.time, mag, curve.err, name=name, band="r"))
    labels = pd.DataFrame(
        {"object_id": [curve.name for curve in curves], "label": ["QSO"] * 12 + ["STAR"] * 12}
    )
    survey_of(curves, labels, "hostile").fits(MODEL, workers=1)


def test_a_review_outlives_the_server_and_text_stays_text(hostile_survey, home, open_app):
    with Server(home, "hostile") as server:
        app = open_app(LINK, server)
        page, keys = app.page, app.page.keyboard
        diagnosis, note = page.locator(".qx-diagnosis b"), page.get_by_label("Note")
        app.table("review-queue").filter(has_text=SCRIPT).click()
        expect(app.name).to_have_text(SCRIPT)
        expect(diagnosis).to_contain_text("without it this is a quasar")
        keys.press("m")
        expect(diagnosis).to_have_text("With one epoch masked this is a quasar")
        page.wait_for_function(f"{_points(MASKED)} === 1")
        app.click_point("review-curves", EPOCHS, 0)
        expect(diagnosis).to_have_text("With two epochs masked this is a quasar")
        keys.type(f"a{SCRIPT}\nn{FORMULA}\n")  # a tag, a note and a verdict, without a pause
        for _ in range(3):  # the key is held, which must not judge the next objects
            keys.down("q")
        keys.up("q")
        expect(app.table("review-queue").filter(has_text=SCRIPT)).to_contain_text("Quasar")

        page.goto("about:blank")
        server.restart()
        app.load(LINK)
        app.button("Gallery").click()
        page.locator(".qx-gallery button", has_text=SCRIPT).click()
        expect(diagnosis).to_have_text("With two epochs masked this is a quasar")
        expect(note).to_have_value(FORMULA)
        expect(page.locator(".qx-tags button")).to_have_text(SCRIPT)
        expect(page.locator(".qx-verdicts .mod-primary")).to_have_text("Quasar")

        (row,) = csv.DictReader(app.download("Export CSV").decode().splitlines())
        assert (row["object_id"], row["note"], row["catalogue_label"]) == (SCRIPT, f"'{FORMULA}", "QSO")
        report = app.download("Queue report").decode()
        assert html.escape(SCRIPT) in report
        assert "<script" not in report

        app.button("Lasso").click()
        plot = app.plot("review-lasso")
        place = plot.evaluate(
            """(plot, name) => plot.firstChild.data.flatMap(
                (trace, n) => trace.customdata.includes(name) ? [n, trace.customdata.indexOf(name)] : [])""",
            SCRIPT,
        )
        app.click_point("review-lasso", *place)
        expect(plot.locator(".hovertext")).to_have_text(SCRIPT)
        assert page.evaluate("window.hacked") is None
        _draw_round(page, plot.locator(".nsewdrag").bounding_box())
        expect(app.table("review-queue")).to_have_count(24)
        page.goto("about:blank")


def _points(trace):
    return f"""document.querySelector('[data-plot="review-curves"]').firstChild.data?.[{trace}].x.length"""


def _draw_round(page, box):
    left, top = box["x"] + 3, box["y"] + 3
    right, bottom = left + box["width"] - 6, top + box["height"] - 6
    page.mouse.move(left, top)
    page.mouse.down()
    for corner in ((right, top), (right, bottom), (left, bottom)):
        page.mouse.move(*corner, steps=2)
    page.mouse.up()
