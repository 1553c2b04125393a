import json

import numpy as np
import pandas as pd

from qsoexplore.dashboard import kit
from qsoexplore.figures import style


def test_a_plot_sends_each_array_once():
    plot, sent, x = kit.Plot("test"), [], np.arange(1000.0)
    plot.send = lambda content, buffers: sent.append((content, buffers))
    plot.show(style.figure([{"x": x, "y": x**2, "marker": {"size": np.float64("nan")}}]))
    assert not sent
    plot._receive(plot, {"type": "ready"}, [])
    plot.show(style.figure([{"x": x, "y": x**3}]))
    assert [len(buffers) for _, buffers in sent] == [2, 1]
    assert np.array_equal(np.frombuffer(sent[1][1][0]), x**3)
    assert json.dumps(sent[0][0], allow_nan=False)


def test_a_table_sorts_all_of_its_rows_and_sends_a_page():
    table = kit.Table("test")
    rows = pd.DataFrame({"value": np.arange(500) / -10}, pd.Index(map(str, range(500)), name="id"))
    table.show(rows, {"value": ".2f"})
    table.sort(1)
    assert table.content["cells"][0] == ["499", "−49.90"]
    assert len(table.content["cells"]) < table.content["total"] == 500
    table.sort(0)
    assert list(table.rows.index[:11]) == [str(number) for number in range(11)]
    table.selected = "300"
    assert "300" in table.content["keys"]


def test_text_stays_text():
    assert kit.Text("<script>").value == "&lt;script&gt;"
    assert style.escape("<b>%{x}</b>") == "&lt;b&gt;&#37;{x}&lt;/b&gt;"
