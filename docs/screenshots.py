"""Make the manual's screenshots: `python -m docs.screenshots [NAME ...]`, from the repository's root.

It shows the surveys in your own QSOEXPLORE_HOME, so fetch and fit stripe82-sample first.
"""

import io
import sys
from pathlib import Path

from PIL import Image

from qsoexplore import paths
from tests.browser.harness import App, Server, chromium

IMAGES = Path(__file__).parent / "images"


def fit(app):
    app.plot("corner")


def groups(app):
    app.tab("groups")
    app.button("3").click()
    app.plot("cloud")


def review(app):
    app.tab("review")
    app.choose("2060885")
    app.settle()


def gallery(app):
    app.tab("review")
    app.page.keyboard.press("v")


def classifiers(app):
    app.tab("classifiers")
    app.button("Takata: trials").click()
    app.plot("takata-success")


def physics(app):
    app.tab("physics")
    app.plot("partial-residuals")
    app.plot("structure-function-regression")


def sandbox(app):
    app.tab("learn")
    app.button("Fit it").click()
    app.button("Try baselines").click()
    app.plot("sandbox-bias")


def lesson(app):
    app.tab("learn").locator(".qx-course button").nth(3).click()
    for step in (1, 2):
        app.page.locator(".qx-lesson").get_by_text(f"step {step} of").wait_for()
        app.button("Next").click()


def burn_in(app):
    app.plot("corner")
    app.button("Reset").click()
    for step in range(1, 25):
        app.page.get_by_text(f"Step {step} of").wait_for()
        app.page.keyboard.press(".")


# Each page's link and theme, and the scenes that are set on it in turn. A scene names its image.
PAGES = {
    ("survey=stripe82-sample", "light"): [fit, groups],
    ("survey=stripe82-sample&tab=review", "light"): [review, gallery],
    ("survey=demo&tab=learn", "light"): [sandbox, classifiers, physics, lesson],
    ("survey=demo&sampler=classic", "dark"): [burn_in],
}


def save(app, name):
    app.page.mouse.move(0, 0)
    app.page.evaluate("document.activeElement.blur()")
    app.page.wait_for_timeout(4000)
    app.page.wait_for_function("![...document.querySelectorAll('.qx-job')].some(bar => bar.offsetParent)")
    app.page.wait_for_function("!document.querySelector('.qx-plot[data-state=waiting]')?.offsetParent")
    image = Image.open(io.BytesIO(app.page.screenshot())).convert("RGB")
    image.quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=1, dither=Image.Dither.NONE).save(
        IMAGES / f"{name}.png", optimize=True
    )


def main(wanted):
    IMAGES.mkdir(exist_ok=True)
    with Server(paths.home()) as server, chromium() as browser:
        for (query, theme), scenes in PAGES.items():
            named = {scene.__name__.replace("_", "-"): scene for scene in scenes}
            if not (names := [name for name in named if name in wanted or not wanted]):
                continue
            app = App(browser, server, query, theme=theme)
            for name in names:
                named[name](app)
                save(app, name)
                print(name, *app.errors, flush=True)
            app.close()


if __name__ == "__main__":
    main(set(sys.argv[1:]))
