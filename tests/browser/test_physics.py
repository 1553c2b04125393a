from playwright.sync_api import expect


def test_clicking_a_residual_selects_its_object(app):
    tab = app.tab("physics")
    app.button("Regression").click()
    expect(app.table("coefficients")).to_have_count(4)
    highest = app.plot("partial-residuals").evaluate(
        """plot => {
            const {y, customdata} = plot.firstChild._fullData[0], index = y.indexOf(Math.max(...y));
            return [index, customdata[index]];
        }"""
    )
    app.click_point("partial-residuals", 0, highest[0])
    expect(app.name).to_have_text(highest[1])
    expect(tab).to_contain_text(f"Structure function of {highest[1]}")
    names = {trace["name"] for trace in app.traces("structure-function-regression")}
    assert {"Power law", "Infinite OU", "DRW", "Binned"} <= names


def test_subsamples_are_compared(app):
    tab = app.tab("physics")
    app.button("Sub-samples").click()
    assert [trace["name"].split()[0] for trace in app.traces("distributions")] == [
        "Radio-loud",
        "Radio-quiet",
    ]
    expect(tab).to_contain_text("of simulated DRWs do")


def test_an_uploaded_spectrum_gives_a_mass(app, real_data):
    tab = app.tab("physics")
    app.button("Spectrum").click()

    def upload(name):
        with app.page.expect_file_chooser() as chooser:
            tab.get_by_text("Upload a spectrum").click()
        chooser.value.set_files(real_data / "spectra" / name)

    upload("spec-7866-57002-0608.fits")
    expect(tab).to_contain_text("needs the Fe II and host templates")
    app.button("Fetch the templates").click()
    expect(app.table("lines")).to_have_count(3)
    assert {"Broad line", "Fe II", "Narrow lines"} <= {trace["name"] for trace in app.traces("line-fits")}
    upload("spec-7102-56666-0216.fits")
    expect(tab).to_contain_text("SDSS classes this spectrum as a star")
    expect(app.table("lines")).to_have_count(0)
