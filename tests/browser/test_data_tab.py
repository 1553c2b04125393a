import numpy as np
import pytest
from playwright.sync_api import expect

from qsoexplore.surveys.readers.limits import MAX_UPLOAD_BYTES


@pytest.fixture
def tab(app):
    yield app.tab("data")
    app.button("Random").click()


def drop(tab, path):
    tab.locator(".qx-drop input").set_input_files(path)


def test_questions_are_answered_with_the_picker(app, tab, real_data):
    drop(tab, real_data / "formats" / "job01088.txt")
    expect(tab).to_contain_text("holds 2 bands")
    expect(app.table("upload-preview").first).to_contain_text("59101.519211")
    tab.get_by_label("Band", exact=True).select_option(label="c (27 epochs)")
    expect(tab).to_contain_text("total or difference flux")
    tab.get_by_label("Values are").select_option(index=3)
    tab.get_by_label("Reference mag").fill("18")
    tab.get_by_label("Reference mag").press("Enter")
    expect(tab).to_contain_text("Kept 27 of 27 rows")
    expect(app.name).to_have_text("job01088")

    expect(tab).to_contain_text("this curve is unlike those of the simulated survey demo")
    expect(app.page.locator(".qx-identity")).to_contain_text("No verdict")
    app.button("Judge it by simulations").click()
    expect(tab).to_contain_text("By simulations:")
    assert "Your curve" in [trace["name"] for trace in app.traces("upload-simulations")]
    assert app.traces("upload-curve")[-1]["points"] == 27
    expect(app.page.locator(".qx-identity")).to_contain_text("Simulations:")


def test_a_file_larger_than_a_websocket_message(app, tab, tmp_path):
    mags = 19 + 0.1 * np.sin(np.arange(40))
    rows = "".join(f"<b>big</b>,{58000 + day},{mag:.3f},0.02\n" for day, mag in enumerate(mags))
    (tmp_path / "big.csv").write_text("name,mjd,mag,err\n" + rows + ("#" * 999 + "\n") * 12_000)
    drop(tab, tmp_path / "big.csv")
    expect(app.name).to_have_text("<b>big</b>")
    expect(tab).to_contain_text("Kept 40 of 40 rows")

    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(MAX_UPLOAD_BYTES + 1)
    drop(tab, tmp_path / "huge.csv")
    expect(tab).to_contain_text("over the limit of 100 MB")


def test_fetching(app, tab):
    line = tab.locator(".qx-dataset", has_text="yang-features")
    if line.get_by_role("button", name="Installed").count() == 0:  # the page is shared with other tests
        line.get_by_role("button", name="Fetch 5 MB").click()
    expect(line).to_contain_text("Installed")
    tab.locator(".qx-dataset", has_text="67,507").get_by_role("button").click()
    expect(tab).to_contain_text("has no stripe82candidateVar")  # which the mirror lacks
