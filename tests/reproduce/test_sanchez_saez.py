import numpy as np
import pandas as pd

from qsoexplore.physics import regression
from qsoexplore.reproduce import Options, sanchez_saez


def test_every_printed_figure_has_a_counterpart(real, monkeypatch):
    """A short run. tests/analysis/test_physics.py checks the headline slope."""
    monkeypatch.setattr(sanchez_saez, "OBJECTS", 100)
    for name, value in {"BURN_IN": 25, "BLOCK": 50, "MOST_BLOCKS": 1}.items():
        monkeypatch.setattr(regression, name, value)
    result = sanchez_saez.run(Options(survey=str(real.folder("stripe82-sample")), trials=5, workers=1))
    rows = pd.DataFrame([row.record() for row in result.rows]).set_index(["source", "quantity"])
    counts = rows.groupby("source").size()
    assert counts[[f"Table {n}" for n in (1, 2, 3, 8, 9)]].tolist() == [50, 28, 42, 18, 15]
    assert np.isfinite(rows["ours"]).all()
    assert rows.loc[("Table 3", "#11 log A: slope on log L/L_Edd"), "paper"] == -0.19
    weights = rows.loc["Table 1"].filter(like="PC1: log", axis=0)
    assert weights["paper"] @ weights["ours"] > 0.7
    assert result.notes[0].startswith("The survey differs")
