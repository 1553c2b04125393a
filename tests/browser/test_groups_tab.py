from playwright.sync_api import expect

SCENE = "plot.firstChild._fullLayout.scene._scene"
# Where the 3-D point nearest the right-hand edge lies on the page, and its name.
OUTERMOST = f"""plot => {{
    const scene = {SCENE}, cloud = plot.firstChild._fullData[0], box = plot.getBoundingClientRect();
    const {{model, view, projection}} = scene.glplot.cameraParams;
    const apply = (v, m) => [0, 1, 2, 3].map(i => v.reduce((sum, value, j) => sum + m[4 * j + i] * value, 0));
    return Array.from(cloud.text, (name, i) => {{
        const place = [..."xyz"].map((axis, k) => cloud[axis][i] * scene.dataScale[k]);
        const [x, y, , w] = [model, view, projection].reduce(apply, [...place, 1]);
        return [box.x + box.width * (1 + x / w) / 2, box.y + box.height * (1 - y / w) / 2, name];
    }}).reduce((a, b) => (a[0] > b[0] ? a : b));
}}"""


def test_a_slider_changes_the_counts_and_reset_restores_them(app):
    tab = app.tab("groups")
    assert app.traces("cloud")[0]["points"] > 1900
    assert all(trace["points"] > 50 for trace in app.traces("margins"))
    missed = tab.locator(".qx-confusion td").nth(1)
    before = missed.inner_text()
    tab.get_by_role("slider", name="offset").press("End")
    expect(missed).not_to_have_text(before)
    app.button("Reset").click()
    expect(missed).to_have_text(before)
    row = app.table("misclassified").first
    row.click()
    expect(app.name).to_have_text(row.get_attribute("data-key"))
    assert tab.evaluate("tab => tab.scrollHeight <= tab.clientHeight")


def test_a_click_in_3d_changes_the_object_and_a_drag_only_the_camera(app):
    app.tab("groups")
    plot, mouse, first = app.plot("cloud"), app.page.mouse, app.name.inner_text()

    def eye():
        return [round(value, 2) for value in plot.evaluate(f"plot => Object.values({SCENE}.getCamera().eye)")]

    x, y, name = plot.evaluate(OUTERMOST)
    mouse.move(x, y)
    label = plot.locator(".hovertext")
    expect(label).to_contain_text(name[:3])
    name = label.text_content()[: len(name)]  # a neighbour may be in front
    assert name != first
    mouse.down()
    mouse.up()
    expect(plot.locator(".annotation-text")).to_have_text(name)
    expect(app.name).to_have_text(name)

    start = eye()
    app.choose("sim0003")
    expect(plot.locator(".annotation-text")).to_have_text("sim0003")
    mouse.move(x + 1, y)
    mouse.down()
    for shift in range(30, 330, 30):  # the refit's redraw can swallow a single jump
        mouse.move(x - shift, y)
        app.page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
        if eye() != start:
            break
    mouse.up()
    turned = None
    while turned != (turned := eye()):
        app.page.wait_for_timeout(500)
    assert turned != start and app.name.inner_text() == "sim0003"
    app.choose(name)
    expect(plot.locator(".annotation-text")).to_have_text(name)
    assert eye() == turned
