import re
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest

from qsoexplore.analysis.review.desk import Desk
from qsoexplore.errors import UserError
from qsoexplore.figures import style
from qsoexplore.figures.review import svg
from qsoexplore.figures.review.report import report
from qsoexplore.lightcurve import LightCurve
from tests.surveys_support import survey_of

HOSTILE = '<script>alert("x")</script>'


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.addresses, self.text = [], [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.addresses += [(tag, value) for name, value in attributes if name in ("href", "src")]

    def handle_data(self, data):
        self.text += data


def test_a_report_is_self_contained_and_keeps_text_as_text():
    demo = Desk.open("demo")
    whole = demo.survey.lightcurve("sim0003")
    curves = [
        LightCurve(whole.time[:count], whole.mag[:count], whole.err[:count], name=name, band=band)
        for name, band, count in ((HOSTILE, "<b>", None), (HOSTILE, "<i>", None), ("short", "<b>", 3))
    ]
    objects = pd.DataFrame({"object_id": [HOSTILE, "short"], "type": HOSTILE, "ra": 10.0, "dec": 1.0})
    desk = replace(demo, survey=survey_of(curves, objects), band="<b>")
    desk.store.set_note(HOSTILE, f"note {HOSTILE}")
    desk.store.add_tags("short", "<img src=x>")
    desk.store.mask(desk.survey.lightcurve(HOSTILE, "<b>"), [4])

    page = Page(report(desk, [HOSTILE, "short"], HOSTILE))
    assert not {"script", "img", "link", "i"} & set(page.tags)
    assert {tag for tag, _ in page.addresses} == {"a"}
    assert page.tags.count("section") == 2
    assert page.tags.count("svg") == 4  # it has no colours
    for words in (f"note {HOSTILE}", "<img src=x>", "<b> (mag)", "1 masked", "too short to fit", "simulated"):
        assert words in page.text
    with pytest.raises(UserError, match="1 to 1,000 objects"):
        report(desk, demo.survey.objects.index)


def test_points_are_drawn_where_the_axes_say():
    figure = style.figure(
        [style.points(np.array([10.0, 100, 1e6]), np.array([19.0, 20, 20]))],
        xaxis=style.axis("x", type="log", range=[0, 3]),
        yaxis=style.axis("y", range=[21, 18]),
    )
    picture = svg.drawn(figure, 400, 300)
    labels = {
        text: (int(x), int(y)) for x, y, text in re.findall(r'x="(\d+)" y="(\d+)"[^>]*>(\d+)<', picture)
    }
    dots = [(int(x), int(y)) for x, y in re.findall(r"M(\d+) (\d+)h0", picture)]
    assert dots == [(labels[x][0], labels[y][1] - 4) for x, y in (("10", "19"), ("100", "20"))]
    assert labels["19"][1] < labels["20"][1]


def test_a_thumbnail_of_a_long_curve_is_small_and_keeps_its_outlier():
    mag = np.full(100_000, 19.0)
    mag[12_345] = 20
    picture = svg.thumbnail(LightCurve(np.arange(len(mag)), mag, np.ones(len(mag))))
    assert len(picture) < 2000
    assert picture.count(" 94h0") == 1
