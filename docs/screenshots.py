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
REAL = "survey=stripe82-sample"


def burn_in(app):
    app.plot("corner")
    app.button("Reset").click()
    for step in range(1, 15):
        app.page.get_by_text(f"Step {step} of").wait_for()
        app.button("Step").click()


def sandbox(app):
    app.button("Fit it").click()
    app.button("Try baselines").click()
    app.plot("sandbox-bias")


def lesson(app):
    app.tab("learn").locator(".qx-course button").nth(3).click()
    for step in (1, 2):
        app.page.locator(".qx-lesson").get_by_text(f"step {step} of").wait_for()
        app.button("Next").click()


def gallery(app):
    app.page.keyboard.press("v")


# For each page's link and theme: the images taken of it in turn, and what to do before each.
SCENES = {
    (REAL, "light"): {"fit": lambda app: app.plot("corner")},
    (f"{REAL}&tab=groups&space=three", "light"): {"groups": lambda app: app.plot("cloud")},
    ("survey=demo&sampler=classic", "dark"): {"burn-in": burn_in},
    (f"{REAL}&tab=review&object=2060885", "light"): {"review": App.settle, "gallery": gallery},
    ("survey=demo&tab=learn", "light"): {"sandbox": sandbox, "lesson": lesson},
}


def save(app, name):
    app.page.mouse.move(0, 0)
    app.page.evaluate("document.activeElement.blur()")
    app.page.wait_for_timeout(4000)
    app.page.wait_for_function("!document.querySelector('.qx-plot[data-state=waiting]')?.offsetParent")
    image = Image.open(io.BytesIO(app.page.screenshot())).convert("RGB")
    image.quantize(255, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE).save(
        IMAGES / f"{name}.png", optimize=True
    )


def main(wanted):
    IMAGES.mkdir(exist_ok=True)
    with Server(paths.home()) as server, chromium() as browser:
        for (query, theme), shots in SCENES.items():
            if wanted and wanted.isdisjoint(shots):
                continue
            app = App(browser, server, query, theme=theme)
            for name, prepare in shots.items():
                prepare(app)
                save(app, name)
                print(name, *app.errors)
            app.close()


if __name__ == "__main__":
    main(set(sys.argv[1:]))
