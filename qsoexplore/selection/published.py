"""The papers' printed tables, bundled as CSV."""

import pandas as pd

from qsoexplore.paths import DATA


def printed_table(name: str) -> pd.DataFrame:
    """One file of data/papers, such as "takata-table3"."""
    return pd.read_csv(DATA / "papers" / f"{name}.csv", comment="#")
