import json
import subprocess
import sys

import numpy as np
import pandas as pd

from qsoexplore.cli import output


def test_json_is_strict_and_keeps_a_named_index(capsys):
    table = pd.DataFrame({"x": [1.5, np.nan], "n": pd.array([1, None])}, pd.Index(["007", "b"], name="id"))
    output.print_json({"rows": table, "big": np.float64("inf"), "flags": np.array([True])})
    rows = [{"id": "007", "x": 1.5, "n": 1}, {"id": "b", "x": None, "n": None}]
    assert json.loads(capsys.readouterr().out) == {"rows": rows, "big": None, "flags": [True]}


def test_text_in_tables_stays_text(capsys):
    output.print_table(pd.DataFrame({"[bold]x": ["[/oops]\x1b[31m"]}, [":smile:"]), "[title]")
    out = capsys.readouterr().out
    assert all(text in out for text in ("[bold]x", "[/oops]", ":smile:", "[title]"))
    assert "\x1b" not in out


def test_progress_gives_the_rate_and_time_left_of_a_resumed_run(capsys, monkeypatch):
    clock = [0.0]
    with monkeypatch.context() as patch, output.progress_bar() as progress:
        patch.setattr(output.time, "monotonic", lambda: clock[0])
        progress("Fitting", 500, 1000)
        clock[0] = 20
        progress("Fitting", 600, 1000)
    assert capsys.readouterr().err.splitlines() == [
        "Fitting: 500/1,000",
        "Fitting: 600/1,000, 5.0/s, 0:01:20 left",
    ]


def test_help_lists_the_commands_without_loading_heavy_libraries():
    code = "import sys; from qsoexplore.cli.main import main; main([]); print(*sys.modules)"
    words = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert {"fit", "simulate"} <= words
    assert not words & {"pandas", "numba", "scipy", "astropy", "sklearn"}
